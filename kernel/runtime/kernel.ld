/* One kernel, whole in L1. `tt-dprint cflags` defines `dprint_default_address`. */
ENTRY(dprint_entry_)
GROUP(-lgcc)

PROVIDE(memcpy = dprint_memcpy_);
PROVIDE(memmove = dprint_memmove_);
PROVIDE(memset = dprint_memset_);
PROVIDE(memcmp = dprint_memcmp_);
PROVIDE(strlen = dprint_strlen_);
PROVIDE(__cxa_guard_acquire = dprint_guard_acquire_);
PROVIDE(__cxa_guard_release = dprint_guard_release_);
PROVIDE(__cxa_atexit = dprint_at_exit_);
PROVIDE(atexit = dprint_at_exit_);
PROVIDE(__dso_handle = 0);

PHDRS {
    code PT_LOAD FLAGS(5);
    data PT_LOAD FLAGS(6);
}

SECTIONS {
    . = DEFINED(dprint_load_address) ? dprint_load_address : dprint_default_address;
    .text : { *(.text .text.*) } :code
    .rodata : ALIGN(4) {
        *(.rodata .rodata.* .srodata .srodata.*)
        . = ALIGN(4);
        dprint_constructors_start_ = .;
        KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*) .init_array))
        dprint_constructors_end_ = .;
    } :code
    .data : ALIGN(4) { *(.data .data.* .sdata .sdata.*) } :data
    __global_pointer$ = .; /* small variables on both sides of it take one instruction to reach */
    .bss : ALIGN(4) { *(.sbss .sbss.* .bss .bss.* COMMON) } :data
    /DISCARD/ : { *(.eh_frame .fini_array) }
}

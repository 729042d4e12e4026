/* One kernel, whole in L1 from `dprint_load_address`, which the command line defines. */
ENTRY(dprint_entry_)

PHDRS {
    code PT_LOAD FLAGS(5);
    data PT_LOAD FLAGS(6);
}

SECTIONS {
    . = dprint_load_address;
    .text : { KEEP(*(.text.entry)) *(.text .text.*) } :code
    .rodata : ALIGN(4) {
        *(.rodata .rodata.* .srodata .srodata.*)
        . = ALIGN(4);
        dprint_constructors_start_ = .;
        KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*) .init_array))
        dprint_constructors_end_ = .;
    } :code
    .data : ALIGN(4) { *(.data .data.* .sdata .sdata.*) } :data
    .bss : ALIGN(4) { *(.sbss .sbss.* .bss .bss.* COMMON) } :data
    /DISCARD/ : { *(.eh_frame .fini_array) }
}

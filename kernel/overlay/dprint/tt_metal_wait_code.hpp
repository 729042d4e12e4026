// The instructions of the wait marks, and their entries in the ELF file (<dprint/wire/waits.h>).
//
// They are macros of the assembler, so that each `asm` in a kernel has one line: the compiler takes every line for an
// instruction when it lays out branches. They use no stack and no register that the compiler has: tt-metal's kernels
// leave tp unused, and gp holds a constant, which is put back.
//
// The shared routines are in the kernel, not the firmware. Wormhole's NCRISC runs kernels from a memory of its own, and
// tt-metal never lets it jump there from L1.
#ifndef DPRINT_TT_METAL_WAIT_CODE_HPP
#define DPRINT_TT_METAL_WAIT_CODE_HPP

#include <cstddef>

#include <dprint/wire/waits.h>

#define DPRINT_ASM_TEXT_(text) #text
#define DPRINT_ASM_SET_(name, value) ".set .Ldprint_" name ", " DPRINT_ASM_TEXT_(value) "\n"

#ifdef COMPILE_FOR_TRISC
#define DPRINT_SLOT_VALUE_BYTES_ 2
#else
#define DPRINT_SLOT_VALUE_BYTES_ 4
#endif

static_assert(offsetof(dprint_wait_slot, caller) == 4 && offsetof(dprint_wait_slot, compute.key) == 8 &&
                  offsetof(dprint_wait_slot, compute.queued) == 12 && DPRINT_WAIT_VARIES == 0xFFFFFD59,
              "the text below has these numbers");

// A value comes as a form and a text. The form is `value` for a register, and `valuei` for a constant.
// clang-format off
__asm__(".ifndef .Ldprint_least\n"
        DPRINT_ASM_SET_("least", DPRINT_LOOP_LEAST_INSTRUCTIONS)
        DPRINT_ASM_SET_("most", DPRINT_LOOP_MOST_INSTRUCTIONS)
        DPRINT_ASM_SET_("beyond", DPRINT_LOOP_BEYOND_RETURN)
        DPRINT_ASM_SET_("unplaced", DPRINT_WAIT_UNPLACED)
        DPRINT_ASM_SET_("value_bytes", DPRINT_SLOT_VALUE_BYTES_) R"(
.set .Ldprint_count, 0
.irp name, zero,ra,sp,gp,tp,t0,t1,t2,s0,s1,a0,a1,a2,a3,a4,a5,a6,a7,s2,s3,s4,s5,s6,s7,s8,s9,s10,s11,t3,t4,t5,t6
    .set .Ldprint_number_\name, .Ldprint_count
    .set .Ldprint_count, .Ldprint_count + 1
.endr

# ---- Entries.

.macro dprint_register_byte form, value
    .ifc \form, value
        .byte .Ldprint_number_\value
    .else
        .byte 0
    .endif
.endm

.macro dprint_value_word form, value
    .ifc \form, value
        .word 0xFFFFFD59
    .else
        .word \value
    .endif
.endm

.macro dprint_entry address, kind, distance, key_form=valuei, key=0, wanted_form=valuei, wanted=0
    .pushsection )" DPRINT_WAITS_SECTION R"(, "", @progbits
    .word \address
    .byte \kind
    dprint_register_byte \key_form, \key
    dprint_register_byte \wanted_form, \wanted
    .byte \distance
    dprint_value_word \key_form, \key
    dprint_value_word \wanted_form, \wanted
    .popsection
.endm

.macro dprint_use kind, key_form, key
.Ldprint_use\@:
    dprint_entry .Ldprint_use\@, \kind, 0, \key_form, \key
.endm

# ---- A load or store in the slot. One instruction reaches it, except for a Blackhole's packer.

.macro dprint_access operation, register, address
    .if \address < 2048
        \operation \register, \address(zero)
    .else
        sw t0, -4(sp) # only where the rings have no room for saved registers, as under the profiler
        lui t0, %hi(\address)
        \operation \register, %lo(\address)(t0)
        lw t0, -4(sp)
    .endif
.endm

# The stores to a slot that is out of reach, with gp as their base.
.macro dprint_far_routines slot
    .ifndef dprint_clear
        .pushsection .text.dprint_far, "ax", @progbits
        .option push
        .option norelax
        .balign 4
dprint_stall:
        lui gp, %hi(\slot)
        sw ra, %lo(\slot+4)(gp)
        sw tp, %lo(\slot)(gp)
        j .Ldprint_far_return
dprint_queue:
        lui gp, %hi(\slot)
        addi tp, tp, -4
        sw tp, %lo(\slot+12)(gp)
        addi tp, tp, 4
        j .Ldprint_far_return
dprint_clear:
        lui gp, %hi(\slot)
        sw zero, %lo(\slot)(gp)
.Ldprint_far_return:
        lui gp, %hi(__global_pointer$)
        addi gp, gp, %lo(__global_pointer$)
        jr tp
        .option pop
        .popsection
    .endif
.endm

.macro dprint_clear_mark slot
    .if \slot < 2048
        sw zero, \slot(zero)
    .else
        dprint_far_routines \slot
        jal tp, dprint_clear
    .endif
.endm

# ---- Loops.

# The routine that a blocked loop calls in each round. Only the first round stores anything. Subsection 1 is for the
# stores of values.
.macro dprint_loop_routine name, slot, saved
    .ifndef \name
        .pushsection .text.\name, "ax", @progbits
        .option push
        .option norelax
        .balign 4
\name:  addi tp, tp, .Ldprint_beyond + 4 * (.Ldprint_most - .Ldprint_least) # for a call inside its loop
        .rept .Ldprint_most - .Ldprint_least
            addi tp, tp, -4
        .endr
        .if \slot < 2048
            lw gp, \slot(zero)
        .else
            lui gp, %hi(\slot)
            lw gp, %lo(\slot)(gp)
        .endif
        beq gp, tp, .L\name\()_return
        .subsection 2
        .if \slot >= 2048 && \saved
            # With saved registers the slot's values are unused, so tp can wait there.
            lui gp, %hi(\slot)
            sw tp, %lo(\slot+8)(gp)
            lbu tp, %lo(\slot+7)(gp)
            sw ra, %lo(\slot+4)(gp)
            addi tp, tp, 1
            sb tp, %lo(\slot+7)(gp)
            lw tp, %lo(\slot+8)(gp)
            sw tp, %lo(\slot)(gp)
        .else
            dprint_access lbu, gp, (\slot+7)
            dprint_access sw, ra, (\slot+4)
            addi gp, gp, 1
            dprint_access sb, gp, (\slot+7)
            dprint_access sw, tp, \slot
        .endif
.L\name\()_return:
        lui gp, %hi(__global_pointer$)
        addi gp, gp, %lo(__global_pointer$)
        jr -.Ldprint_beyond(tp)
        .option pop
        .popsection
    .endif
.endm

# Has the shared routine save a register, unless it does already.
.set .Ldprint_page_in_gp, -1
.macro dprint_save_register saved, form, value
    .ifc \form, value
        .ifndef .Ldprint_word_of_\value
            .set .Ldprint_word_of_\value, \saved + 4 * .Ldprint_number_\value
            .pushsection .text.dprint_wait, 1
            .if (.Ldprint_word_of_\value + 2048) / 4096 != .Ldprint_page_in_gp
                .set .Ldprint_page_in_gp, (.Ldprint_word_of_\value + 2048) / 4096
                lui gp, .Ldprint_page_in_gp
            .endif
            sw \value, %lo(.Ldprint_word_of_\value)(gp)
            .popsection
        .endif
    .endif
.endm

.macro dprint_store_value name, address, form, value
    .ifc \form, value
        .pushsection .text.\name, 1
        mv gp, \value
        .if .Ldprint_value_bytes == 2
            dprint_access sh, gp, \address
        .else
            dprint_access sw, gp, \address
        .endif
        .popsection
    .endif
.endm

.macro dprint_mark_loop slot, saved, kind, key_form, key, wanted_form, wanted
    .if \saved
        dprint_loop_routine dprint_wait, \slot, 1
        dprint_save_register \saved, \key_form, \key
        dprint_save_register \saved, \wanted_form, \wanted
.Ldprint_mark\@: jal tp, dprint_wait
    .else
        # There is no room to save registers, so the loop has a routine of its own, which stores its values in the slot.
        dprint_loop_routine dprint_wait_\@, \slot, 0
        dprint_store_value dprint_wait_\@, (\slot+8), \key_form, \key
        dprint_store_value dprint_wait_\@, (\slot+8+.Ldprint_value_bytes), \wanted_form, \wanted
.Ldprint_mark\@: jal tp, dprint_wait_\@
    .endif
    dprint_clear_mark \slot
    dprint_entry .Ldprint_mark\@, \kind, .Ldprint_unplaced, \key_form, \key, \wanted_form, \wanted
.endm

# ---- Other waits.

.macro dprint_mark_stall slot, kind, wanted
    .if \slot >= 2048
        dprint_far_routines \slot
    .endif
    .ifndef dprint_stall
        .pushsection .text.dprint_stall, "ax", @progbits
        .balign 4
dprint_stall:
        dprint_access sw, ra, (\slot+4)
        dprint_access sw, tp, \slot
        jr tp
        .popsection
    .endif
.Ldprint_mark\@: jal tp, dprint_stall
    dprint_entry .Ldprint_mark\@, \kind, 4, valuei, 0, valuei, \wanted
.endm

.macro dprint_mark_queued slot, kind
    .if \slot < 2048
.Ldprint_mark\@: auipc tp, 0
        dprint_access sw, tp, (\slot+12)
    .else
        dprint_far_routines \slot
.Ldprint_mark\@: jal tp, dprint_queue
    .endif
    dprint_entry .Ldprint_mark\@, \kind, 0
.endm
.endif
)");
// clang-format on

#endif

/*
 * Sends a short print into this RISC's ring, of which it is the only writer. tests/model/ring.pml checks the protocol.
 *
 * There is one sender for each number of words, in assembler. It takes the header in a0 and the words in the next
 * registers, and leaves them there. So a site only loads what has changed, and in a loop it may be a bare call.
 */
#ifndef DPRINT_KERNEL_RING_H
#define DPRINT_KERNEL_RING_H

#include <dprint/kernel/launch.h>

/* clang-format off */
/* Loads the cursor into t1 and the limit into t2, and stores the cursor. The linker makes one instruction of each. */
#ifdef DPRINT_STATE_ADDRESS_
#define DPRINT_OWN_(member) "n"(DPRINT_STATE_ADDRESS_ + __builtin_offsetof(struct dprint_state_, member))
#define DPRINT_LOAD_CURSOR_ "lui t0, %%hi(%[cursor])\nlw t1, %%lo(%[cursor])(t0)\nlhu t2, %%lo(%[limit])(t0)\n"
#define DPRINT_STORE_CURSOR_ "sw t1, %%lo(%[cursor])(t0)\n"
#else
#define DPRINT_OWN_(member) "i"(&dprint_own_.member)
#define DPRINT_LOAD_CURSOR_ "lw t1, %[cursor]\nlw t2, %[limit]\n"
#define DPRINT_STORE_CURSOR_ "sw t1, %[cursor], t0\n"
#endif

/* A load or a store at a constant address, for which it may need t3. */
#define DPRINT_ACCESS_(instruction, address) \
    ".if " address " >= 0 && " address " < 2048\n" instruction ", " address "(zero)\n" \
    ".else\nlui t3, %%hi(" address ")\n" instruction ", %%lo(" address ")(t3)\n.endif\n"

/* Word n of a record's arguments lies at 4 + 4n. */
#define DPRINT_EACH_WORD_(instruction, base) \
    ".irp n, 1, 2, 3, 4, 5, 6, 7\n.if \\n <= %[count]\n" instruction " a\\n, 4 + 4 * \\n(" base ")\n.endif\n.endr\n"

/* The stamp, the arguments, and then as dprint_commit_() and dprint_count_sent_(). */
#define DPRINT_FAST_PATH_ \
    "0: " DPRINT_LOAD_CURSOR_ \
    ".if %[bytes] > %[limit_bytes]\naddi t3, t1, %[bytes] - %[limit_bytes]\nbgeu t3, t2, 1f\n" \
    ".else\nbgeu t1, t2, 1f\n.endif\n" \
    "lui t2, %%hi(%[clock])\n" \
    "lw t2, %%lo(%[clock])(t2)\n" \
    DPRINT_EACH_WORD_("sw", "t1") \
    "sw t2, 4(t1)\n" \
    ".if !%[overwrites]\nsw zero, %[bytes](t1)\n.endif\n" \
    "sw a0, 0(t1)\n" \
    "addi t1, t1, %[bytes]\n" \
    DPRINT_STORE_CURSOR_ \
    DPRINT_ACCESS_("sh t1", "%[write_word]") \
    ".if %[overwrites]\n" \
    DPRINT_ACCESS_("lw t2", "%[sent]") "addi t2, t2, 1\n" DPRINT_ACCESS_("sw t2", "%[sent]") \
    ".endif\n" \
    "2: ret\n"

/* Unless the print is muted, hands it to dprint_spill_(). The frame has the record's form, and `ra` after it. */
#define DPRINT_SLOW_PATH_ \
    "1: bltz t1, 2b\n" \
    DPRINT_ACCESS_("lw t2", "%[reported]") \
    "bltz t2, 2b\n" \
    "addi sp, sp, -%[frame]\n" \
    "sw a0, 0(sp)\n" DPRINT_EACH_WORD_("sw", "sp") "sw ra, %[bytes](sp)\n" \
    "addi a1, sp, 4\n" \
    "li a2, %[count]\n" \
    "call %[spill]\n" \
    "mv t0, a0\n" \
    "lw a0, 0(sp)\n" DPRINT_EACH_WORD_("lw", "sp") "lw ra, %[bytes](sp)\n" \
    "addi sp, sp, %[frame]\n" \
    "bnez t0, 0b\n" \
    "ret"

#define DPRINT_IN_HEADER_(member) "n"(dprint_constant_header_ + __builtin_offsetof(struct dprint_ring_header, member))
#define DPRINT_DEFINE_SENDER_(words) \
    DPRINT_SHARED_ __attribute__((naked)) void dprint_send_##words##_(void) { \
        __asm__ volatile(DPRINT_FAST_PATH_ DPRINT_SLOW_PATH_ : : \
                         [count] "n"(words), [bytes] "n"(8 + 4 * (words)), [frame] "n"((12 + 4 * (words) + 15) & ~15), \
                         [cursor] DPRINT_OWN_(cursor), [limit] DPRINT_OWN_(limit), \
                         [limit_bytes] "n"(DPRINT_LIMIT_BYTES), [clock] "n"(dprint_constant_clock_low_address_), \
                         [write_word] "n"(dprint_constant_write_word_), [sent] DPRINT_IN_HEADER_(sent), \
                         [reported] DPRINT_IN_HEADER_(reported), \
                         [overwrites] "n"(DPRINT_WHEN_FULL == DPRINT_OVERWRITE), [spill] "i"(dprint_spill_)); \
    }
DPRINT_DEFINE_SENDER_(0)
DPRINT_DEFINE_SENDER_(1)
DPRINT_DEFINE_SENDER_(2)
DPRINT_DEFINE_SENDER_(3)
DPRINT_DEFINE_SENDER_(4)
DPRINT_DEFINE_SENDER_(5)
DPRINT_DEFINE_SENDER_(6)
DPRINT_DEFINE_SENDER_(7)

/* TAKES applies a macro to the number of each register that a sender keeps. LEAVES lists those that it may change. */
#define DPRINT_TAKES_0_(m) m(0)
#define DPRINT_TAKES_1_(m) DPRINT_TAKES_0_(m), m(1)
#define DPRINT_TAKES_2_(m) DPRINT_TAKES_1_(m), m(2)
#define DPRINT_TAKES_3_(m) DPRINT_TAKES_2_(m), m(3)
#define DPRINT_TAKES_4_(m) DPRINT_TAKES_3_(m), m(4)
#define DPRINT_TAKES_5_(m) DPRINT_TAKES_4_(m), m(5)
#define DPRINT_TAKES_6_(m) DPRINT_TAKES_5_(m), m(6)
#define DPRINT_TAKES_7_(m) DPRINT_TAKES_6_(m), m(7)
#define DPRINT_LEAVES_7_ "ra", "t0", "t1", "t2", "t3", "t4", "t5", "t6", "memory"
#define DPRINT_LEAVES_6_ "a7", DPRINT_LEAVES_7_
#define DPRINT_LEAVES_5_ "a6", DPRINT_LEAVES_6_
#define DPRINT_LEAVES_4_ "a5", DPRINT_LEAVES_5_
#define DPRINT_LEAVES_3_ "a4", DPRINT_LEAVES_4_
#define DPRINT_LEAVES_2_ "a3", DPRINT_LEAVES_3_
#define DPRINT_LEAVES_1_ "a2", DPRINT_LEAVES_2_
#define DPRINT_LEAVES_0_ "a1", DPRINT_LEAVES_1_
#define DPRINT_PINNED_(n) dprint_a##n __asm__("a" #n) = (n) == 0 ? header : words[(n) - ((n) != 0)]
#define DPRINT_OPERAND_(n) "r"(dprint_a##n)
#define DPRINT_CALL_SENDER_(count) \
    case count: { \
        register uint32_t DPRINT_TAKES_##count##_(DPRINT_PINNED_); \
        __asm__ volatile("call %0" : : "i"(dprint_send_##count##_), DPRINT_TAKES_##count##_(DPRINT_OPERAND_) \
                         : DPRINT_LEAVES_##count##_); \
        break; \
    }

/* `count` is a constant, so one call remains. */
DPRINT_INLINE_ void dprint_send_short_(uint32_t id, const uint32_t *words, uint32_t count) {
    uint32_t header = id | count;
    DPRINT_OPAQUE_(header);
    switch (count) {
        DPRINT_CALL_SENDER_(0) DPRINT_CALL_SENDER_(1) DPRINT_CALL_SENDER_(2) DPRINT_CALL_SENDER_(3)
        DPRINT_CALL_SENDER_(4) DPRINT_CALL_SENDER_(5) DPRINT_CALL_SENDER_(6) DPRINT_CALL_SENDER_(7)
    default: __builtin_unreachable();
    }
}
/* clang-format on */

#endif

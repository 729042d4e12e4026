/* Writes records into this RISC's ring, of which it is the only writer. tests/model/ring.pml checks the protocol. */
#ifndef DPRINT_KERNEL_RING_H
#define DPRINT_KERNEL_RING_H

#include <dprint/kernel/launch.h>

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Warray-bounds"
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wstringop-overflow"
#endif

/* The fast path, for a record that fits. */
DPRINT_INLINE_ void dprint_send_quickly_(uint32_t header, const uint32_t *words, uint32_t count) {
    const uint32_t cursor = dprint_own_.cursor;
    /* While the arguments are still needed, the stamp cannot take a register of theirs. */
    DPRINT_WORD_AT_(cursor)[1] = dprint_clock_();
#pragma GCC unroll 8
    for (uint32_t i = 0; i < count; i++) {
        DPRINT_WORD_AT_(cursor)[2 + i] = words[i];
    }
    dprint_commit_(cursor, header, 8 + 4 * count);
    dprint_count_sent_(0);
}

/* clang-format off */
/*
 * The slow path of a sender, whose header is in a0 and whose arguments are in the next registers. It keeps all of those.
 * The compiler then sees a sender that has no frame and changes no argument, so a print in a loop need not load them
 * again. The frame holds `ra`, the header, a word for the stamp, and the arguments.
 */
#define DPRINT_EACH_SAVED_(instruction) \
    instruction " ra, 0(sp)\n" \
    instruction " a0, 4(sp)\n" \
    ".irp n, 1, 2, 3, 4, 5, 6, 7\n.if \\n <= %[count]\n" \
    instruction " a\\n, 8 + 4 * \\n(sp)\n" \
    ".endif\n.endr\n"
#define DPRINT_SPILL_(words) \
    __asm__ volatile("addi sp, sp, -%[frame]\n" \
                     DPRINT_EACH_SAVED_("sw") \
                     "addi a1, sp, 8\n" \
                     "li a2, %[count]\n" \
                     "call %[spill]\n" \
                     "mv t0, a0\n" \
                     DPRINT_EACH_SAVED_("lw") \
                     "addi sp, sp, %[frame]\n" \
                     "beqz t0, 1f\n" \
                     "tail %[sender]\n" \
                     "1: ret" \
                     : \
                     : [spill] "i"(dprint_spill_), [sender] "i"(dprint_send_##words##_), [count] "n"(words), \
                       [frame] "n"((12 + 4 * (words) + 15) & ~15) \
                     : DPRINT_LEAVES_##words##_ "t0", "t1", "t2", "t3", "t4", "t5", "t6", "memory")

/* Each of these applies a macro to the numbers of the registers that a print of so many words takes, or leaves. */
#define DPRINT_TAKES_0_(m) m(0)
#define DPRINT_TAKES_1_(m) DPRINT_TAKES_0_(m), m(1)
#define DPRINT_TAKES_2_(m) DPRINT_TAKES_1_(m), m(2)
#define DPRINT_TAKES_3_(m) DPRINT_TAKES_2_(m), m(3)
#define DPRINT_TAKES_4_(m) DPRINT_TAKES_3_(m), m(4)
#define DPRINT_TAKES_5_(m) DPRINT_TAKES_4_(m), m(5)
#define DPRINT_TAKES_6_(m) DPRINT_TAKES_5_(m), m(6)
#define DPRINT_TAKES_7_(m) DPRINT_TAKES_6_(m), m(7)
#define DPRINT_LEAVES_7_
#define DPRINT_LEAVES_6_ "a7",
#define DPRINT_LEAVES_5_ "a6", DPRINT_LEAVES_6_
#define DPRINT_LEAVES_4_ "a5", DPRINT_LEAVES_5_
#define DPRINT_LEAVES_3_ "a4", DPRINT_LEAVES_4_
#define DPRINT_LEAVES_2_ "a3", DPRINT_LEAVES_3_
#define DPRINT_LEAVES_1_ "a2", DPRINT_LEAVES_2_
#define DPRINT_LEAVES_0_ "a1", DPRINT_LEAVES_1_
#define DPRINT_PARAMETER_(n) uint32_t word##n
#define DPRINT_WORD_OF_(n) word##n
#define DPRINT_UNUSED_(n) __attribute__((unused)) uint32_t word##n

/* Two functions for each length of a record, so that a site only loads registers and calls. Word 0 is the header. */
#define DPRINT_DEFINE_SENDER_(count) \
    DPRINT_SHARED_ DPRINT_NO_CLONE_ void dprint_send_##count##_(DPRINT_TAKES_##count##_(DPRINT_PARAMETER_)); \
    DPRINT_SHARED_ DPRINT_NO_CLONE_ __attribute__((naked)) \
    void dprint_spill_##count##_(DPRINT_TAKES_##count##_(DPRINT_UNUSED_)) { \
        DPRINT_SPILL_(count); \
    } \
    DPRINT_SHARED_ DPRINT_NO_CLONE_ void dprint_send_##count##_(DPRINT_TAKES_##count##_(DPRINT_PARAMETER_)) { \
        if (__builtin_expect(dprint_fits_(8 + 4 * count), 1)) { \
            const uint32_t record[] = {DPRINT_TAKES_##count##_(DPRINT_WORD_OF_)}; \
            dprint_send_quickly_(record[0], record + 1, count); \
        } else if (!dprint_is_muted_()) { \
            dprint_spill_##count##_(DPRINT_TAKES_##count##_(DPRINT_WORD_OF_)); \
        } \
    }
#if __has_attribute(noclone)
#define DPRINT_NO_CLONE_ __attribute__((noclone))
#else
#define DPRINT_NO_CLONE_
#endif

DPRINT_DEFINE_SENDER_(0)
DPRINT_DEFINE_SENDER_(1)
DPRINT_DEFINE_SENDER_(2)
DPRINT_DEFINE_SENDER_(3)
DPRINT_DEFINE_SENDER_(4)
DPRINT_DEFINE_SENDER_(5)
DPRINT_DEFINE_SENDER_(6)
DPRINT_DEFINE_SENDER_(7)

/* `count` is a constant, so one call remains. */
DPRINT_INLINE_ void dprint_send_short_(uint32_t id, const uint32_t *w, uint32_t count) {
    /* If a sender has only one site, GCC would build the header both here and there. */
    uint32_t header = id | count;
    DPRINT_OPAQUE_(header);
    switch (count) {
    case 0: dprint_send_0_(header); break;
    case 1: dprint_send_1_(header, w[0]); break;
    case 2: dprint_send_2_(header, w[0], w[1]); break;
    case 3: dprint_send_3_(header, w[0], w[1], w[2]); break;
    case 4: dprint_send_4_(header, w[0], w[1], w[2], w[3]); break;
    case 5: dprint_send_5_(header, w[0], w[1], w[2], w[3], w[4]); break;
    case 6: dprint_send_6_(header, w[0], w[1], w[2], w[3], w[4], w[5]); break;
    default: dprint_send_7_(header, w[0], w[1], w[2], w[3], w[4], w[5], w[6]); break;
    }
}
/* clang-format on */

#pragma GCC diagnostic pop

#endif

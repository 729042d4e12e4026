/* The copy of a tile into the ring, at little more than one load and one store for each word. */
#ifndef DPRINT_KERNEL_COPY_H
#define DPRINT_KERNEL_COPY_H

#include <dprint/kernel/ring.h>

/* Four loads come before their stores, so that the latency of L1 is paid once for all four. */
#define DPRINT_GROUP_BYTES_ 16u
#define DPRINT_ROUND_BYTES_ 512u

/*
 * Copies whole groups until `from` has reached `stop`. It jumps into the first round of the unrolled loop, so a length
 * that is no multiple of a round costs nothing more. A word takes eight bytes of code.
 */
DPRINT_INLINE_ void dprint_copy_groups_(uint32_t *to, uint32_t *from, uint32_t stop) {
    const uint32_t first_round = (stop - *from) % DPRINT_ROUND_BYTES_;
    uint32_t a, b, c, d;
    *to += first_round;
    *from += first_round;
    __asm__ volatile(".option push\n"
                     ".option norvc\n"
                     "auipc %[a], 0\n"
                     "sub %[a], %[a], %[first_code]\n"
                     "jalr zero, 5 * 4 + 2 * %[round](%[a])\n" /* past these five instructions and a round */
                     "1: addi %[to], %[to], %[round]\n"
                     "addi %[from], %[from], %[round]\n"
                     ".set .Ldprint_at, -%[round]\n"
                     ".rept %[round] / 16\n"
                     "lw %[a], .Ldprint_at(%[from])\n"
                     "lw %[b], .Ldprint_at + 4(%[from])\n"
                     "lw %[c], .Ldprint_at + 8(%[from])\n"
                     "lw %[d], .Ldprint_at + 12(%[from])\n"
                     "sw %[a], .Ldprint_at(%[to])\n"
                     "sw %[b], .Ldprint_at + 4(%[to])\n"
                     "sw %[c], .Ldprint_at + 8(%[to])\n"
                     "sw %[d], .Ldprint_at + 12(%[to])\n"
                     ".set .Ldprint_at, .Ldprint_at + 16\n"
                     ".endr\n"
                     "bne %[from], %[stop], 1b\n"
                     ".option pop"
                     : [to] "+&r"(*to), [from] "+&r"(*from), [a] "=&r"(a), [b] "=&r"(b), [c] "=&r"(c), [d] "=&r"(d)
                     : [first_code] "r"(2 * first_round), [stop] "r"(stop), [round] "I"(DPRINT_ROUND_BYTES_)
                     : "memory");
}

/* Copies whole groups into the ring, whose end must not cut a group. Returns where the ring goes on. */
DPRINT_INLINE_ uint32_t dprint_copy_into_ring_(uint32_t to, uint32_t from, uint32_t bytes, uint32_t end) {
    const uint32_t from_end = from + bytes;
    const uint32_t at_ring_end = from + (end - to);
    for (uint32_t stop = at_ring_end < from_end ? at_ring_end : from_end;; stop = from_end) {
        dprint_copy_groups_(&to, &from, stop);
        to = dprint_fold_(to, end);
        if (from == from_end) {
            return to;
        }
    }
}

#endif

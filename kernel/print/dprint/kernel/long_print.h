/* Prints that do not fit one record: a head, fragments and an end. Each step returns false once the print is lost. */
#ifndef DPRINT_KERNEL_LONG_PRINT_H
#define DPRINT_KERNEL_LONG_PRINT_H

#include <dprint/kernel/ring.h>

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Warray-bounds"

/* Four loads come before their stores, so that the latency of L1 is paid once for all four. */
DPRINT_INLINE_ void dprint_copy_four_(dprint_word_ *to, const dprint_word_ *from) {
    uint32_t a = from[0];
    uint32_t b = from[1];
    uint32_t c = from[2];
    uint32_t d = from[3];
    to[0] = a;
    to[1] = b;
    to[2] = c;
    to[3] = d;
}

/* Copies as many whole runs as there are in `count`, and returns how many words that was. `run` is a constant. */
DPRINT_INLINE_ uint32_t dprint_copy_runs_(dprint_word_ *to, const dprint_word_ *from, uint32_t count, uint32_t run) {
    const uint32_t copied = count - count % run;
#pragma GCC unroll 1
    for (const dprint_word_ *end = from + copied; from != end; from += run, to += run) {
#pragma GCC unroll 16
        for (uint32_t i = 0; i < run; i += 4) {
            dprint_copy_four_(to + i, from + i);
        }
    }
    return copied;
}

DPRINT_INLINE_ void dprint_copy_words_(dprint_word_ *to, const dprint_word_ *from, uint32_t count) {
    uint32_t copied = dprint_copy_runs_(to, from, count, 16);
    copied += dprint_copy_runs_(to + copied, from + copied, count - copied, 4);
#pragma GCC unroll 1
    for (; copied != count; copied++) {
        to[copied] = from[copied];
    }
}

/* Sends as many of the words as the fast path has room for, as one fragment. Returns how many that was. */
DPRINT_SHARED_ uint32_t dprint_send_fitting_(const dprint_word_ *from, uint32_t count) {
    const uint32_t cursor = dprint_own_.cursor;
    if (cursor >= dprint_own_.limit) {
        return 0;
    }
    uint32_t fitting = (dprint_own_.limit - cursor + DPRINT_LIMIT_BYTES - 8) / 4;
    if (fitting > count) {
        fitting = count;
    }
    dprint_copy_words_(DPRINT_WORD_AT_(cursor) + 1, from, fitting);
    dprint_commit_(cursor, DPRINT_CONTROL_WORD(DPRINT_CONTROL_FRAGMENT, fitting), 4 + 4 * fitting);
    return fitting;
}

/* Each small fragment takes the cursor over the ring's end or waits for the host, and opens the fast path again. */
DPRINT_SMALL_ bool dprint_send_rest_(const dprint_word_ *from, uint32_t count) {
    while (count != 0) {
        uint32_t sent = count < 4 ? count : 4;
        uint32_t following = count == sent ? 0 : 8 + 4 * (count - sent);
        dprint_send_slowly_(DPRINT_CONTROL_WORD(DPRINT_CONTROL_FRAGMENT, sent), from, sent, following);
        if (!dprint_is_open_()) {
            return false;
        }
        if (sent != count) {
            sent += dprint_send_fitting_(from + sent, count - sent);
        }
        from += sent;
        count -= sent;
    }
    return true;
}

DPRINT_SHARED_ bool dprint_send_fragments_(const dprint_word_ *from, uint32_t count) {
    __asm__ volatile("" ::: "memory");
    uint32_t sent = count == 0 ? 0 : dprint_send_fitting_(from, count);
    return sent == count || dprint_send_rest_(from + sent, count - sent);
}

DPRINT_INLINE_ bool dprint_send_head_(uint32_t id) {
    dprint_word_ stamp;
    if (!dprint_fits_(8) && !dprint_spill_(id | DPRINT_LONG, &stamp, 0)) {
        return dprint_is_open_();
    }
    const uint32_t cursor = dprint_own_.cursor;
    DPRINT_WORD_AT_(cursor)[1] = dprint_clock_();
    dprint_commit_(cursor, id | DPRINT_LONG, 8);
    dprint_count_sent_(0);
    return true;
}

DPRINT_SHARED_ bool dprint_begin_long_(uint32_t id, const uint32_t *words, uint32_t count) {
    return dprint_send_head_(id) && dprint_send_fragments_(words, count);
}

DPRINT_SHARED_ bool dprint_end_long_(void) {
    if (!dprint_fits_(4)) {
        dprint_send_slowly_(DPRINT_CONTROL_WORD(DPRINT_CONTROL_END, 0), 0, 0, 0);
        return dprint_is_open_();
    }
    dprint_commit_(dprint_own_.cursor, DPRINT_CONTROL_WORD(DPRINT_CONTROL_END, 0), 4);
    return true;
}

/* Sends the aligned words that hold these bytes. The host skips the extra ones, which is cheaper than shifting. */
DPRINT_INLINE_ bool dprint_send_bytes_(uint32_t address, uint32_t bytes) {
    return dprint_send_fragments_((const dprint_word_ *)(uintptr_t)(address & ~3u), (address % 4 + bytes + 3) / 4);
}

#pragma GCC diagnostic pop

#endif

/* Prints that do not fit one record: a head, fragments and an end. Each step returns false once the print is lost. */
#ifndef DPRINT_KERNEL_LONG_PRINT_H
#define DPRINT_KERNEL_LONG_PRINT_H

#include <dprint/kernel/ring.h>

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Warray-bounds"

DPRINT_INLINE_ const dprint_word_ *dprint_copy_words_(dprint_word_ *to, const dprint_word_ *from, uint32_t count) {
    for (const dprint_word_ *end = from + (count & ~7u); from != end; from += 8, to += 8) {
#pragma GCC unroll 8
        for (uint32_t i = 0; i < 8; i++) {
            to[i] = from[i];
        }
    }
    for (const dprint_word_ *end = from + count % 8; from != end;) {
        *to++ = *from++;
    }
    return from;
}

/* No mark can be due here: the head took it, and a drop ends the print. */
DPRINT_SHARED_ bool dprint_send_fragments_(const dprint_word_ *from, uint32_t count) {
    /* Waiting for half the ring keeps fragments large. */
    const uint32_t enough = DPRINT_CAPACITY_ / 8;
    uint32_t write = dprint_set_up_ring_();
    uint32_t offset = DPRINT_OFFSET(write);
    const uint32_t start = write - offset;
    __asm__ volatile("" ::: "memory");
    while (count != 0) {
        uint32_t room = dprint_make_room_(start, offset, 4 + 4 * (count < enough ? count : enough));
        if (room == 0) {
            return false;
        }
        uint32_t words = count < room / 4 - 1 ? count : room / 4 - 1;
        offset = dprint_put_(offset, DPRINT_CONTROL_WORD(DPRINT_CONTROL_FRAGMENT, words));
        count -= words;
        while (words != 0) {
            uint32_t until_end = (DPRINT_CAPACITY_ - offset) / 4;
            uint32_t run = words < until_end ? words : until_end;
            from = dprint_copy_words_(DPRINT_SLOT_(offset), from, run);
            offset = run == until_end ? 0 : offset + 4 * run;
            words -= run;
        }
        DPRINT_STORE_HALF_(DPRINT_WRITE_OFFSET_, offset);
    }
    return true;
}

DPRINT_SHARED_ bool dprint_begin_long_(uint32_t id, const uint32_t *words, uint32_t count) {
    return dprint_spill_(id | DPRINT_LONG, words, 0) && dprint_send_fragments_(words, count);
}

DPRINT_SHARED_ bool dprint_end_long_(void) {
    uint32_t record[DPRINT_ARGUMENT_WORD_];
    record[DPRINT_HEADER_WORD_] = DPRINT_CONTROL_WORD(DPRINT_CONTROL_END, 0);
    return dprint_send_slowly_(record, record + DPRINT_STAMP_WORD_);
}

/* Sends the aligned words that hold these bytes. The host skips the extra ones, which is cheaper than shifting. */
DPRINT_INLINE_ bool dprint_send_bytes_(uint32_t address, uint32_t bytes) {
    return dprint_send_fragments_((const dprint_word_ *)(uintptr_t)(address & ~3u), (address % 4 + bytes + 3) / 4);
}

DPRINT_SHARED_ bool dprint_send_string_(uint32_t address) {
    if (address == 0 || DPRINT_IS_CONSTANT_STRING(address)) {
        return true;
    }
    const volatile char *end = (const volatile char *)(uintptr_t)address;
    __asm__ volatile("" ::: "memory");
    while (*end++ != 0) {
    }
    return dprint_send_bytes_(address, (uint32_t)(uintptr_t)end - address);
}

#pragma GCC diagnostic pop

#endif

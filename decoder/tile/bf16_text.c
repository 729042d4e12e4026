#include "decoder/tile/bf16_text.h"

#include <stdatomic.h>

#include "decoder/format/value.h"
#include "decoder/numbers/data_format.h"

#define SLOT_BYTES 16u
#define LONGEST_TEXT 24u

/*
 * A slot is the text without its sign, and in its last byte the length, or zero if it is not known yet. Threads that
 * race store the same words. The few values of 16 digits do not fit, and are made each time.
 */
static _Atomic uint64_t slots[1u << 15][2];

static __attribute__((noinline)) void append_slowly(struct bytes *out, uint16_t bits) {
    size_t start = out->size + (bits >> 15);
    format_float(out, float_from_bits((uint32_t)bits << 16), &(struct dprint_spec)DPRINT_EMPTY_SPEC);
    bytes_append_char(out, ' ');
    if (!out->failed && out->size - start < SLOT_BYTES) {
        uint64_t words[2] = {0, (uint64_t)(out->size - start) << 56};
        memcpy(words, out->data + start, out->size - start);
        atomic_store_explicit(&slots[bits & 0x7FFF][0], words[0], memory_order_relaxed);
        atomic_store_explicit(&slots[bits & 0x7FFF][1], words[1], memory_order_release);
    }
}

void bf16_append_values(struct bytes *out, const uint8_t *values, uint32_t count) {
    char *at = bytes_reserve(out, (size_t)count * LONGEST_TEXT);
    for (uint32_t i = 0; i < count && at != NULL; i++) {
        uint16_t bits = 0;
        memcpy(&bits, values + sizeof bits * i, sizeof bits);
        uint64_t tail = atomic_load_explicit(&slots[bits & 0x7FFF][1], memory_order_acquire);
        uint64_t head = atomic_load_explicit(&slots[bits & 0x7FFF][0], memory_order_relaxed);
        if (tail == 0) {
            out->size = (size_t)(at - out->data);
            append_slowly(out, bits);
            at = bytes_reserve(out, (size_t)count * LONGEST_TEXT);
            continue;
        }
        *at = '-';
        at += bits >> 15;
        memcpy(at, &head, sizeof head);
        memcpy(at + sizeof head, &tail, sizeof tail);
        at += tail >> 56;
    }
    if (at != NULL) {
        out->size = (size_t)(at - out->data);
    }
}

/*
 * Stamps and most arguments change by about the same amount from one print of a site to the next. Stored as those
 * differences they compress to a fraction. The change is exact for any words, so damaged batches survive it too.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define DELTA_SLOT_BITS 13
struct delta_history {
    bool is_version_1; /* of the capture */
    uint32_t slots[1u << DELTA_SLOT_BITS][8];
};

/* Any other record is stored as it is. */
static inline bool delta_is_print(uint32_t first_word) {
    return (first_word & 0xFu) != 14;
}

/*
 * The length in words of the record that starts with this word, or zero. It is the capture's own rule, and must not
 * follow a change of the wire, or stored captures would decode to other words.
 */
static inline uint32_t delta_record_words(const struct delta_history *history, uint32_t first_word) {
    const uint32_t count = first_word & 0xFu;
    if (delta_is_print(first_word)) {
        return first_word == count ? 0 : count <= 7 ? 2 + count : count == 15 ? 2 : 0;
    }
    switch (first_word & 0xFFFFu) {
    case 0xC01E: /* the mark of version 1 */
        return history->is_version_1 ? 2 : 0;
    case 0xC02E: /* a fragment */
        return 1 + (first_word >> 16);
    case 0xC03E: /* an end */
        return first_word >> 16 == 0 ? 1 : 0;
    case 0xC04E: /* a mark */
        return history->is_version_1 ? 0 : 3;
    case 0xC05E: /* a mark with an op */
        return history->is_version_1 ? 0 : 5;
    default:
        return 0;
    }
}

/* Both places need BATCH_PADDING more bytes. */
void delta_encode(struct delta_history *history, uint32_t source, const void *from, void *to, size_t size);
void delta_decode(struct delta_history *history, uint32_t source, const void *from, void *to, size_t size);

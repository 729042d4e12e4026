/*
 * Stamps and most arguments change by about the same amount from one print of a site to the next. Stored as those
 * differences they compress to a fraction. The change is exact for any words, so damaged batches survive it too.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define DELTA_SLOT_BITS 13
struct delta_history {
    uint32_t wire_version; /* whose framing finds the records. It equals the capture's version */
    uint32_t slots[1u << DELTA_SLOT_BITS][8];
};

/* Both places need BATCH_PADDING more bytes. */
void delta_encode(struct delta_history *history, uint32_t source, const void *from, void *to, size_t size);
void delta_decode(struct delta_history *history, uint32_t source, const void *from, void *to, size_t size);

/* The print block and the mark of wire version 1, as saved L1 images and captures hold them. */
#pragma once

#include <dprint/wire/block.h>
#include <dprint/wire/records.h>

/* The block holds one write position for each ring, then one status for each ring, and then the rings. */
struct dprint_ring_status {
    uint32_t signature;  /* DPRINT_SIGNATURE once the RISC has set the ring up */
    int16_t limit;       /* the RISC's own note of how far it may write */
    uint16_t stalled_at; /* the RISC's own note of where it gave up waiting */
    uint32_t dropped;    /* prints lost since set-up */
    uint32_t waited;     /* time spent on a full ring, in ticks */
    uint16_t launch;     /* kernels started since set-up */
    uint8_t mark_due;    /* `dropped` or `launch` changed since the last mark */
    uint8_t state;       /* enum dprint_risc_state */
    /* The host writes the rest, a whole word at a time. */
    uint32_t read;     /* a position, or DPRINT_MUTED. In `overwrite` mode the RISC's: dropped << 16 | oldest offset */
    uint32_t reported; /* how much of `dropped` a server has shown, so that the next one does not show it again */
};
DPRINT_STATIC_ASSERT(sizeof(struct dprint_ring_status) == 28, "the status has no padding");

#define DPRINT_STATUS_OFFSET(rings, ring) (4u * (rings) + (ring) * (uint32_t)sizeof(struct dprint_ring_status))
#define DPRINT_RING_BYTES(block_bytes, rings) (((block_bytes) / (rings)-DPRINT_RING_HEADER_BYTES) & ~3u)
#define DPRINT_RING_OFFSET(block_bytes, rings, ring) \
    (DPRINT_RING_HEADER_BYTES * (rings) + DPRINT_RING_BYTES(block_bytes, rings) * (ring))

#define DPRINT_SIGNATURE(block_bytes, risc_mask, when_full) \
    ((((0xD91u << 20 | (uint32_t)(when_full) << 16 | (uint32_t)(block_bytes)) * DPRINT_HASH_PRIME) ^ \
      (uint32_t)(risc_mask)) * \
     DPRINT_HASH_PRIME)

/* A position is a generation above a byte offset into the ring. */
#define DPRINT_OFFSET(position) ((position)&0xFFFFu)

/* As dprint_record_length(). The only mark has the launch as its value, and `dropped` in the word after it. */
DPRINT_PURE uint32_t dprint_record_words(uint32_t header) {
    switch (header & 0xFFFFu) {
    case DPRINT_CONTROL_WORD(DPRINT_CONTROL_MARK, 0):
        return 2;
    case DPRINT_CONTROL_WORD(DPRINT_CONTROL_LAUNCH_MARK, 0):
    case DPRINT_CONTROL_WORD(DPRINT_CONTROL_OP_MARK, 0):
        return 0;
    default:
        return dprint_record_length(header);
    }
}

/* Where a kernel's print block lies, as its ELF file says. */
#pragma once

#include <dprint/wire/block.h>
#include <dprint/wire/section.h>

#include "util/error.h"

/*
 * Reads the body of a layout entry of any known version, and fills in the members that an older version lacks.
 * Fails for a version that we do not know, and for a block that its architecture cannot have.
 */
bool layout_parse(struct dprint_layout *layout, const void *body, size_t size, struct dprint_error *error);

/* Completes a layout of today's version for a block that holds its rings. `ring_bytes` includes their headers. */
void layout_make(struct dprint_layout *layout, uint32_t address, uint32_t ring_bytes);

/* The fewest bytes that layout_make() needs for this many rings, and the most that it takes. */
uint32_t layout_fewest_bytes(uint32_t rings);
uint32_t layout_most_bytes(void);

/* Whether two kernels can share a print block. */
bool layouts_agree(const struct dprint_layout *a, const struct dprint_layout *b);

/* Whether the two have bytes in common on some core. */
bool layouts_overlap(const struct dprint_layout *a, const struct dprint_layout *b);

static inline uint32_t layout_ring_count(const struct dprint_layout *layout) {
    return (uint32_t)__builtin_popcount(layout->risc_mask);
}

/* The bytes at the block's address that must be zero for the block to be as new. The rings need no clearing. */
#define MAX_FRONT_BYTES DPRINT_FRONT_BYTES(DPRINT_MAX_RISCS, DPRINT_MAX_LOG_DEPTH)
uint32_t layout_front_bytes(const struct dprint_layout *layout);

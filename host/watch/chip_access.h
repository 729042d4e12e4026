/* Reads of one chip for a report, and the coordinates by which its NoCs address its cores. */
#pragma once

#include "host/watch/access.h"
#include "host/watch/reader.h"

#define NOC_COORDINATE_BITS 6u
#define NOC_COORDINATE_MASK ((1u << NOC_COORDINATE_BITS) - 1)

struct noc_place {
    uint32_t x, y;
    struct dprint_core core;
};

/* Set all but `places`. */
struct chip_access {
    struct hang_reader *reader;
    struct snapshot *snapshot;
    uint32_t chip, index;               /* the second counts in the snapshot's chips */
    const struct dprint_metal_map *map; /* of any kernel: all have these registers at the same addresses */
    VECTOR(struct noc_place) places;    /* of the Tensix cores. It is empty until it is first needed */
};

static inline struct core_access chip_access_core(const struct chip_access *chip, struct dprint_core core) {
    return (struct core_access){.device = chip->reader->device, .core = core, .snapshot = chip->snapshot};
}

/* The Tensix core that has these coordinates on the NoCs, or null. */
const struct dprint_core *chip_access_find(struct chip_access *chip, uint32_t x, uint32_t y);

static inline void chip_access_free(struct chip_access *chip) {
    VECTOR_FREE(&chip->places);
}

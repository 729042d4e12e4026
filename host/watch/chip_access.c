#include "host/watch/chip_access.h"

static void read_places(struct chip_access *chip) {
    VECTOR_FOR(core, &chip->reader->cores) {
        struct core_access access = chip_access_core(chip, *core);
        uint32_t word = 0;
        if (core->chip != chip->chip || core->type != DPRINT_TENSIX) {
            continue;
        }
        if (!access_read_register(&access, chip->map->own_place_address, &word)) {
            return;
        }
        VECTOR_PUSH(&chip->places, (struct noc_place){word & NOC_COORDINATE_MASK,
                                                      word >> NOC_COORDINATE_BITS & NOC_COORDINATE_MASK, *core});
    }
}

const struct dprint_core *chip_access_find(struct chip_access *chip, uint32_t x, uint32_t y) {
    if (chip->places.count == 0) {
        read_places(chip);
    }
    VECTOR_FOR(place, &chip->places) {
        if (place->x == x && place->y == y) {
            return &place->core;
        }
    }
    return NULL;
}

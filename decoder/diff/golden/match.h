/* Gives each printed tile its place in the golden tensor. */
#pragma once

#include "decoder/diff/golden/comparer.h"
#include "util/vector.h"

#define NO_TILE SIZE_MAX

struct printed_tile {
    struct record *record;
    struct elements elements; /* in that record */
    size_t data_size;
    size_t order; /* in the capture */

    /* match_tiles() fills in the rest. */
    size_t place;  /* a golden tile, or NO_TILE */
    bool repeated; /* another printed tile has that place */
};

struct golden_tile {
    size_t printed; /* the index of the first one that has this place, or NO_TILE */
    size_t equals;  /* how many other golden tiles have the same content; zero where pages made that needless */
};

/*
 * A tile goes to its page if it has one. Otherwise it goes to an equal golden tile, or to one that is clearly the
 * most similar. The tiles have one shape, and are sorted by RISC and then by order. False if memory ran out.
 */
bool match_tiles(const struct comparer *comparer, struct printed_tile *printed, size_t count,
                 struct golden_tile *places);

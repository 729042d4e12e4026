/* Compares printed tiles with golden ones, a pair at a time. */
#pragma once

#include "decoder/diff/compare.h"
#include "decoder/diff/golden/golden.h"

struct comparer {
    const struct golden *golden;
    const struct tolerance *tolerance;
    double *actual, *expected, *expected_rounded; /* room for a tile each */
};

/* `sample` is any printed tile. The comparer is the caller's to free, also if memory ran out. */
bool comparer_open(struct comparer *comparer, const struct golden *golden, const struct tolerance *tolerance,
                   const struct elements *sample);
void comparer_free(struct comparer *comparer);

struct difference comparer_compare(const struct comparer *comparer, const struct elements *printed, size_t place,
                                   struct mismatches *found);

/* A quick look at a few elements. False means that the tile has a mismatch at that place. */
bool comparer_may_pass(const struct comparer *comparer, const struct elements *printed, size_t place);

/* Whether a tile with that many mismatches at its place has no more at another one. It may overlook such a place. */
bool comparer_fits_elsewhere(const struct comparer *comparer, const struct elements *printed, size_t place,
                             uint64_t mismatches);

size_t comparer_tile_bytes(const struct comparer *comparer);

/* Compares printed tiles with golden ones, a pair at a time. */
#pragma once

#include "decoder/diff/compare.h"

struct workbench {
    const struct golden *golden;
    const struct tolerance *tolerance;
    double *actual, *expected, *expected_rounded; /* room for a tile each */
};

/* `shape` is any printed tile. The workbench is the caller's to free, also if memory ran out. */
bool workbench_open(struct workbench *bench, const struct golden *golden, const struct tolerance *tolerance,
                    const struct elements *shape);
void workbench_free(struct workbench *bench);

struct difference workbench_compare(const struct workbench *bench, const struct elements *printed, size_t place,
                                    struct mismatches *found);

/* A quick look at a few elements. False means that the tile has a mismatch at that place. */
bool workbench_may_pass(const struct workbench *bench, const struct elements *printed, size_t place);

/* Whether a tile with that many mismatches at its place has no more at another one. It may overlook such a place. */
bool workbench_fits_elsewhere(const struct workbench *bench, const struct elements *printed, size_t place,
                              uint64_t mismatches);

size_t workbench_tile_bytes(const struct workbench *bench);

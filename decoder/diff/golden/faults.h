/* What is wrong with a capture's tiles, measured against a golden tensor. */
#pragma once

#include "decoder/diff/golden/collection.h"

struct fault {
    enum dprint_finding_type type;
    size_t place;
    const struct printed_tile *tile;  /* null for a missing one */
    const struct printed_tile *other; /* the first print of a repeated one; the one before a missing one, if known */
    size_t equals;                    /* other golden tiles that could be meant */
    bool fits_elsewhere;              /* as well as at its place. Only the shown ones are checked */
    uint64_t mismatches;
    struct mismatch worst;
    double worst_error;
};

/* It starts zeroed. */
struct comparison {
    struct golden golden;
    struct comparer comparer;
    struct golden_tile *places;
    size_t copy_size; /* how many printed tiles should make up the tensor once */
    VECTOR(struct fault) faults;
    size_t fault_counts[DPRINT_FINDING_EXTRA + 1];
    struct difference total;
    size_t compared, without_page;
    size_t unplaced, free_places; /* tiles that are like no golden one, and the places that they may have */
    size_t largest_place;         /* of the total's largest error */
};

/* Places and compares every tile. False if memory ran out. The array and the tolerance must outlive the comparison. */
bool comparison_find_faults(struct comparison *comparison, struct collection *collection, const struct npy *array,
                            const struct tolerance *tolerance);

void comparison_free(struct comparison *comparison);

/* Finds which of many tiles is most like a given one, in spite of rounding noise and of wrong elements. */
#pragma once

#include "decoder/diff/values.h"

#define SKETCH_FEATURES 64u

/* Each feature is a weighted sum of neighbouring elements. So a wrong element or face row spoils only one. */
struct sketch {
    float features[SKETCH_FEATURES];
};

/* `width` is that of the whole tile. */
void sketch_make(struct sketch *sketch, const double *values, uint32_t width, struct tile_shape shape);

/* A sketch, and the caller's number for it. Of a query, nearest_find() also fills in the rest. */
struct sketched {
    const struct sketch *sketch;
    size_t id;

    size_t nearest; /* the id of a candidate */
    float margin;   /* from -1 to 1: by which share of the features it beats the closest rival */
    float distance; /* from the candidate; only for putting queries in order */
};

struct sketched_list {
    struct sketched *items;
    size_t count;
};

/*
 * Splits both lists at random features until the parts are small, and compares only within a part. So a query can miss
 * its nearest candidate, and another call may find it. It reorders the lists. There must be a candidate.
 */
void nearest_find(struct sketched_list candidates, struct sketched_list queries, uint64_t *random);

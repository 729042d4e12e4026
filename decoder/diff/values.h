/* A tile's elements as plain numbers, row by row. The usual formats have fast paths. */
#pragma once

#include "decoder/events/elements.h"

/* Of a tile, or of the part of one that is not padding. */
struct tile_shape {
    uint32_t rows, columns;
};

static inline bool shapes_equal(struct tile_shape a, struct tile_shape b) {
    return a.rows == b.rows && a.columns == b.columns;
}

/* Room for such elements, in whole face rows, and zeroed. It is for free(); null if memory ran out. */
double *values_allocate(const struct elements *elements);

void values_load(const struct elements *elements, double *values);

/* Replaces each value by what the elements' format keeps of it, as tile_round() does. */
void values_round(const struct elements *elements, double *values);

/* The same for values that agree. `width` is that of the whole tile. */
uint64_t values_hash(const double *values, uint32_t width, struct tile_shape shape);

/* NaN equals NaN here, and the two zeros equal each other. */
static inline bool values_agree(double a, double b) {
    return a == b || (a != a && b != b);
}

/* How far two sets of values lie apart, and whether that passes. */
#pragma once

#include <dprint/diff.h>

#include "decoder/diff/mismatch.h"
#include "decoder/diff/values.h"

struct tolerance {
    double absolute, relative; /* an element passes within absolute + relative * |expected| */
    bool by_elements;          /* every element must pass */
    bool by_correlation;
    double correlation; /* the lowest that passes */
};

/* Checks the caller's options, which may be null. */
bool tolerance_from_options(struct tolerance *tolerance, const struct dprint_diff_options *given,
                            struct dprint_error *error);

static inline bool tolerance_is_exact(const struct tolerance *tolerance) {
    return tolerance->absolute == 0 && tolerance->relative == 0 && !tolerance->by_correlation;
}

/* Moments about the means, which stay exact enough for values far from zero. */
struct correlation {
    double count, means[2], squares[2], product;
};

/* It starts zeroed. */
struct difference {
    uint64_t elements;
    uint64_t mismatches;      /* beyond the tolerance */
    uint64_t unlike_specials; /* mismatches with a NaN or an infinity */
    double largest_error;     /* between finite values */
    uint32_t largest_row, largest_column;
    struct correlation correlation; /* of the finite values */
};

/* Arrays in the shape of `elements`. A value passes if it is close to either expected one. */
struct compared_values {
    const struct elements *elements;
    struct tile_shape shape;
    const double *actual, *expected, *expected_rounded;
};

struct difference compare_values(const struct compared_values *values, const struct tolerance *tolerance,
                                 struct mismatches *found);

/* The same for one row, which needs no `elements`. It marks each mismatch. */
struct difference compare_row(const struct compared_values *values, const struct tolerance *tolerance,
                              bool *mismatches);

/* Keeps the place of the larger error. */
void difference_add(struct difference *total, const struct difference *part);

/* NaN if either side is constant. */
double difference_correlation(const struct difference *difference);

bool difference_passes(const struct difference *difference, const struct tolerance *tolerance);

struct dprint_diff_figures difference_figures(const struct difference *difference);

/* How far a recorded tensor lies from the values that were expected, and where. */
#pragma once

#include <dprint/tensor.h>

#include "decoder/diff/compare.h"

/* Of a tensor on one chip or several. It starts zeroed. Positions are those on one chip. */
struct distance {
    struct difference difference;
    struct worst_element {
        double error; /* infinite for a NaN or an infinity on one side */
        double actual, expected;
        uint64_t index;
        uint32_t chip;
    } worst;
    uint32_t lowest[DPRINT_MAX_DIMENSIONS],
        highest[DPRINT_MAX_DIMENSIONS]; /* around the mismatches, if there are any */
};

/* Gives the expected values from an index on. An element also passes if it is close to its `rounded` one. */
typedef void expectation(const void *context, uint64_t first, size_t count, double *values, double *rounded);

/* Adds one chip's record, which must have its elements. It takes them in pieces. False if memory ran out. */
bool distance_add(struct distance *distance, const struct dprint_record *record, expectation *expect,
                  const void *context, const struct tolerance *tolerance);

void distance_merge(struct distance *total, const struct distance *part);

/* Indented lines on the mismatches and on the worst element. `tensor` gives the shape. */
void distance_append_text(struct bytes *out, const struct distance *distance,
                          const struct dprint_recorded_tensor *tensor, const struct mismatch_names *names);

/* Sets the members that come from the elements. */
void distance_describe(const struct distance *distance, struct dprint_compared_tensor *compared);

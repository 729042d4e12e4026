/* Where two sets of elements differ. */
#pragma once

#include "decoder/diff/values.h"

#define LISTED_MISMATCHES 4u

struct mismatch {
    uint32_t row, column;
    double value, expected;
};

/* It starts zeroed. */
struct mismatches {
    uint64_t count;
    struct mismatch listed[LISTED_MISMATCHES]; /* the first ones */
    struct mismatch worst;
    double worst_error; /* infinite for a NaN */
    bool worst_is_listed;

    /* Only of a whole tile. */
    uint32_t rows, columns; /* masks */
    uint32_t by_face[4];
    uint32_t first_byte, last_byte; /* as stored */
};

void mismatches_add(struct mismatches *found, const struct elements *elements, struct mismatch mismatch);

/* How a report names the two sides, and an element's position. */
struct mismatch_names {
    const char *value, *expected;
    bool expected_first;
    /* Null: positions count within the tile. */
    void (*append_position)(struct bytes *out, const void *context, uint32_t row, uint32_t column);
    const void *context;
};

/* Indented lines: the rows, columns and faces, the bytes if they lie close together, and the first few values. */
void mismatches_append_text(struct bytes *out, const struct mismatches *found, const struct elements *elements,
                            const struct mismatch_names *names);

/* Where two sets of elements differ. */
#pragma once

#include "decoder/values/elements.h"

#define LISTED_MISMATCHES 4u

/* It starts zeroed. */
struct mismatches {
    uint64_t count;
    uint32_t rows, columns; /* masks; of a tile */
    uint32_t by_face[4];
    uint32_t first_byte, last_byte; /* of the tile as stored */
    struct mismatch {
        uint32_t row, column;
        double value, expected;
    } listed[LISTED_MISMATCHES];
};

void mismatches_add(struct mismatches *found, const struct elements *elements, struct mismatch mismatch);

/* Indented lines: the rows, columns and faces, the bytes if they lie close together, and the first few values. */
void mismatches_append_text(struct bytes *out, const struct mismatches *found, const struct elements *elements,
                            const char *own_name, const char *other_name);

/* NaN equals NaN here, and the two zeros equal each other. */
static inline bool values_agree(double a, double b) {
    return a == b || (a != a && b != b);
}

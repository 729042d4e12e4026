/* The same tile, or other elements, in two runs. */
#pragma once

#include "decoder/diff/compare.h"

/* The first run has the expected values. */
struct elements_pair {
    struct elements elements[2];
    struct mismatches found;
    struct difference difference;
};

enum pair_outcome { PAIR_PASSES, PAIR_DIFFERS, PAIR_IS_UNLIKE, PAIR_OUT_OF_MEMORY };

/* Compares `pair->elements`. They are unlike if their shapes differ, or one has none. */
enum pair_outcome elements_pair_compare(struct elements_pair *pair, const struct tolerance *tolerance);

/* For a pair that differs: "3 of 1024 elements differ", and the lines that say which. */
void elements_pair_append_text(struct bytes *out, const struct elements_pair *pair, const struct tolerance *tolerance);

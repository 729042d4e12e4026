#include "decoder/diff/runs/elements_pair.h"

#include <inttypes.h>

enum pair_outcome elements_pair_compare(struct elements_pair *pair, const struct tolerance *tolerance) {
    const struct elements *a = &pair->elements[0];
    const struct elements *b = &pair->elements[1];
    if (a->format == NULL || b->format == NULL || a->rows != b->rows || a->columns != b->columns) {
        return PAIR_IS_UNLIKE;
    }
    SCOPED_MEMORY double *expected = values_allocate(a);
    SCOPED_MEMORY double *actual = values_allocate(b);
    if (expected == NULL || actual == NULL) {
        return PAIR_OUT_OF_MEMORY;
    }
    values_load(a, expected);
    values_load(b, actual);
    const struct compared_values values = {.elements = b,
                                           .shape = {.rows = b->rows, .columns = b->columns},
                                           .actual = actual,
                                           .expected = expected,
                                           .expected_rounded = expected};
    pair->difference = compare_values(&values, tolerance, &pair->found);
    return difference_passes(&pair->difference, tolerance) ? PAIR_PASSES : PAIR_DIFFERS;
}

void elements_pair_append_text(struct bytes *out, const struct elements_pair *pair, const struct tolerance *tolerance) {
    static const struct mismatch_names names = {.expected = "A", .value = "B", .expected_first = true};
    bytes_printf(out, "%" PRIu64 " of %" PRIu64 " elements differ", pair->found.count, pair->difference.elements);
    if (tolerance->by_correlation) {
        bytes_printf(out, "; PCC %.6f", difference_correlation(&pair->difference));
    }
    bytes_append_char(out, '\n');
    if (pair->found.count == 0) {
        return;
    }
    /* The format with more bits has enough digits for the values of both. */
    struct elements shown = pair->elements[1];
    if (pair->elements[0].format->bits > shown.format->bits) {
        shown.format = pair->elements[0].format;
        shown.type = DPRINT_TYPE_ARRAY; /* the places in a tile were counted in the other format */
    }
    mismatches_append_text(out, &pair->found, &shown, &names);
}

/* Compares the recorded results of ttnn calls with a golden tensor. */
#pragma once

#include "decoder/diff/distance.h"
#include "decoder/diff/result.h"
#include "decoder/tile/npy.h"

/* A result whose shape fits the array. */
struct fitting_result {
    uint64_t number, call_number;
    struct dprint_compared_tensor compared;
    struct distance distance;
    struct record *first;  /* of its first chip, without the elements */
    uint32_t chips;        /* that have been compared */
    uint32_t joined_along; /* the array's dimension that holds one chip's part after another, plus one; or zero */
    struct bytes failing_chips;
};

/* Set the first two members, and zero the rest. */
struct results {
    const struct npy *golden;
    const struct tolerance *tolerance;
    VECTOR(struct fitting_result) fitting;
    size_t without_values, other_shapes;
    struct bytes others;   /* lists the first of those with other shapes */
    uint64_t latest_other; /* its number */

    /* Decided at the first result of a float type. */
    bool has_looked_at_bits, is_bfloat16_view;
};

/* Takes a tensor that the filter keeps. */
bool results_take(struct results *results, const struct record *record, struct dprint_error *error);

/* For results of which some fit. `is_chosen` says that a filter on ops has chosen them, and so all are judged. */
void results_report(struct dprint_diff *diff, struct results *results, bool is_chosen);

/* Says why none fits, if there are any. Returns whether it has. */
bool results_explain(const struct results *results, const char *capture, struct dprint_error *error);

void results_free(struct results *results);

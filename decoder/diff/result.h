/*
 * The result that both comparisons give: golden/ compares a capture with a tensor, and runs/ one run with another,
 * for whose tensors it has calls/.
 */
#pragma once

#include <dprint/diff.h>
#include <math.h>

#include "decoder/events/elements.h"
#include "util/map.h"

struct dprint_diff {
    bool agrees;
    struct bytes text;
    VECTOR(struct dprint_finding) findings;
    VECTOR(struct dprint_compared_tensor) tensors;
    struct dprint_diff_figures figures;
    struct map texts; /* that those point at, as keys */
};

#define UNKNOWN_FIGURES ((struct dprint_diff_figures){.pcc = NAN, .largest_error = NAN})

/* Goes with every verdict from taps that finds nothing. */
#define TAPS_CAVEAT "A tap does not see what becomes of a page after its push; `exec --tensors values` records results."

/* Null if memory ran out. */
struct dprint_diff *diff_create(struct dprint_error *error);

/* The result's own copy: a reader's texts die with it. If memory ran out, it is empty, and the result will fail. */
const char *diff_keep_text(struct dprint_diff *diff, const char *text);

/* Adds a tensor, and counts its figures into the result's. */
void diff_add_tensor(struct dprint_diff *diff, const struct dprint_compared_tensor *tensor);

/* Adds a finding. It takes the core, the RISC and the op from the record, which may be null. */
void diff_add_finding(struct dprint_diff *diff, struct dprint_finding finding, const struct record *record);

/* Returns the result if `ok`, and no memory ran out. Otherwise it destroys it, and returns null. */
struct dprint_diff *diff_finish(struct dprint_diff *diff, bool ok, struct dprint_error *error);

/* The order of RISCs in a report: by chip, core type, row, column and RISC. */
int source_compare_places(const struct dprint_source *a, const struct dprint_source *b);

/* As in "op 12 (Matmul)". */
void record_append_op_name(struct bytes *out, const struct record *record);

/* As in "0:1-2:BR, op 12 (Matmul), writer.cpp:8, CB 1 tile 0: Float16_b 32x32 at 0x7ac0". */
void record_append_tile_origin(struct bytes *out, const struct record *record, const struct elements *elements);

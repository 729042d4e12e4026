/*
 * The result that both comparisons give: golden/ compares a capture with a tensor, and runs/ one run with another.
 * Neither uses the other.
 */
#pragma once

#include <dprint/diff.h>

#include "decoder/events/elements.h"
#include "util/map.h"

struct dprint_diff {
    bool agrees;
    struct bytes text;
    VECTOR(struct dprint_finding) findings;
    struct map risc_names; /* that the findings point at, as keys */
};

/* Null if memory ran out. */
struct dprint_diff *diff_create(struct dprint_error *error);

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

/* What the two comparisons share: their inputs and their result. */
#pragma once

#include <dprint/diff.h>
#include <dprint/reader.h>

#include "decoder/diff/compare.h"
#include "decoder/tile/npy.h"
#include "util/vector.h"

#define MAX_DIFF_BYTES (1u << 30) /* of records that are held at one time */

struct dprint_diff {
    bool agrees;
    struct bytes text;
    VECTOR(struct dprint_finding) findings;
    VECTOR(char *) risc_names; /* that the findings point at */
};

struct diff_input {
    struct dprint_reader *reader;
    const char *name;
    struct dprint_filter *filter;
};

/* Gives the next record that the filter keeps, or null at the end. */
bool diff_input_next(const struct diff_input *input, const struct record **record, struct dprint_error *error);

/* Adds a finding. It takes the core, the RISC and the op from the record, which may be null. */
void diff_add_finding(struct dprint_diff *diff, struct dprint_finding finding, const struct record *record);

/* Each fills in the result, which starts zeroed. */
bool diff_tensor(const struct diff_input *input, const struct npy *golden, const struct tolerance *tolerance,
                 struct dprint_diff *diff, struct dprint_error *error);
bool diff_runs(const struct diff_input inputs[2], const struct tolerance *tolerance, struct dprint_diff *diff,
               struct dprint_error *error);

/* By chip, core type, row, column and RISC. */
int source_compare_places(const struct dprint_source *a, const struct dprint_source *b);

/* As in "op 12 (Matmul)". */
void record_append_op_name(struct bytes *out, const struct record *record);

/* As in "0:1-2:BR, op 12 (Matmul), writer.cpp:8, CB 1 tile 0: Float16_b 32x32 at 0x7ac0". */
void record_append_tile_origin(struct bytes *out, const struct record *record, const struct elements *elements);

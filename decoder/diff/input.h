/* One capture of a comparison, with its filter. */
#pragma once

#include <dprint/diff.h>
#include <dprint/reader.h>

#include "decoder/events/record.h"

#define MAX_DIFF_BYTES (1u << 30) /* of records that are held at one time */

enum side { SIDE_A, SIDE_B };

static inline enum side other_side(enum side side) {
    return side == SIDE_A ? SIDE_B : SIDE_A;
}

/* How far all readings of a comparison have come. */
struct progress {
    struct dprint_diff_options options;
    double shares[2]; /* of each capture, in this reading */
    size_t captures;
    double start, span; /* of this reading, in the whole */
    uint64_t records;
};

/* The caller's options, which may be null, must have been checked. */
struct progress progress_of(const struct dprint_diff_options *options);

/* It starts zeroed. */
struct diff_input {
    struct dprint_reader *reader;
    const char *name;
    struct dprint_filter *filter; /* the caller's, or null */
    struct progress *progress;
    size_t index; /* in that */
};

bool diff_input_open(struct diff_input *input, const struct dprint_diff_input *given, struct progress *progress,
                     struct dprint_error *error);

/* Opens two that have been read once more. The filters then serve the new ones. */
bool diff_inputs_reopen(struct diff_input again[2], const struct diff_input *const inputs[2],
                        struct dprint_error *error);

/* Gives the next record that the filter keeps, or null at the end. Whether it keeps a tensor is left to the caller. */
bool diff_input_next(const struct diff_input *input, const struct record **record, struct dprint_error *error);

/* After its last record: a line about the chips whose kernels its server could not see, if there are any. */
void diff_input_append_unseen(struct bytes *out, const struct diff_input *input);

static inline bool diff_input_is_filtered(const struct diff_input *input) {
    return input->filter != NULL && !dprint_filter_is_empty(input->filter);
}

static inline void diff_input_free(struct diff_input *input) {
    dprint_reader_close(input->reader);
}

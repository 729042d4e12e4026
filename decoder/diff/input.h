/* One capture of a comparison, with its filter. */
#pragma once

#include <dprint/diff.h>
#include <dprint/reader.h>

#include "decoder/events/record.h"

#define MAX_DIFF_BYTES (1u << 30) /* of records that are held at one time */

/* It starts zeroed. */
struct diff_input {
    struct dprint_reader *reader;
    const char *name;
    struct dprint_filter *filter; /* the caller's, or null */
};

bool diff_input_open(struct diff_input *input, const struct dprint_diff_input *given, struct dprint_error *error);

/* Gives the next record that the filter keeps, or null at the end. */
bool diff_input_next(const struct diff_input *input, const struct record **record, struct dprint_error *error);

static inline bool diff_input_is_filtered(const struct diff_input *input) {
    return input->filter != NULL && !dprint_filter_is_empty(input->filter);
}

static inline void diff_input_free(struct diff_input *input) {
    dprint_reader_close(input->reader);
}

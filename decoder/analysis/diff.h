/* The two comparisons. Each appends a report for people, and says whether the sides agree. */
#pragma once

#include <dprint/reader.h>

#include "decoder/values/npy.h"

struct diff_input {
    struct dprint_reader *reader;
    const char *name;
    bool (*keep)(void *context, const struct dprint_record *record);
    void *context;
};

/* Gives the next record that is kept, or null at the end. */
static inline bool diff_input_next(const struct diff_input *input, const struct record **record,
                                   struct dprint_error *error) {
    const struct dprint_record *view = NULL;
    enum dprint_next next = DPRINT_NEXT_RECORD;
    while ((next = dprint_reader_next(input->reader, &view, error)) == DPRINT_NEXT_RECORD &&
           (view->source == NULL || !input->keep(input->context, view))) {
    }
    *record = record_of(view);
    return next != DPRINT_NEXT_FAILED;
}

#define MAX_DIFF_BYTES (1u << 30) /* of records that wait for their counterparts */

/* Each RISC's prints, by their text and elements. Times and the order between RISCs do not count. */
bool diff_captures(const struct diff_input inputs[2], struct bytes *report, bool *agree, struct dprint_error *error);

/* An element passes within absolute + relative * |golden| of the golden value, or of what its format keeps of that. */
struct tolerance {
    double absolute, relative;
    bool by_elements; /* every element must pass */
    bool by_correlation;
    double correlation; /* the lowest that passes */
};

/* The capture's whole tiles against the array's. */
bool diff_tiles(const struct diff_input *input, const struct npy *golden, const struct tolerance *tolerance,
                struct bytes *report, bool *agree, struct dprint_error *error);

/* By rank, chip, core type, row, column and RISC. */
int source_compare(const struct dprint_source *a, const struct dprint_source *b);

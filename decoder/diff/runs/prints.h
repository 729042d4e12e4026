/* Compares one RISC's prints in two runs, up to the first that differs. */
#pragma once

#include "decoder/diff/compare.h"
#include "decoder/diff/runs/backlog.h"

/* What all RISCs share. */
struct print_comparer {
    const struct tolerance *tolerance;
    struct backlog_totals *totals;
    struct bytes texts[2]; /* of the two prints in hand */
};

/* It starts zeroed. */
struct print_stream {
    struct backlog backlog;
    uint64_t agreed;
    struct record *divergence; /* the first record that differs: that of run A, if it has one */
    int64_t time_ns;           /* of that, in run A */
    struct bytes report;
};

/* Takes a print or a gap. `other_has_ended` spares memory: nothing more will come to be compared with it. */
bool print_stream_take(struct print_stream *stream, struct print_comparer *comparer, enum side side,
                       const struct record *record, bool other_has_ended, struct dprint_error *error);

/* For the end of both runs: a print that still waits is missing in the other run. */
bool print_stream_finish(struct print_stream *stream, struct print_comparer *comparer, struct dprint_error *error);

/* Makes this record the divergence, with an empty report. False if memory ran out. */
bool print_stream_diverge_at(struct print_stream *stream, const struct record *record, enum side side);

void print_stream_free(struct print_stream *stream, struct backlog_totals *totals);

/* Compares what passed through the tapped buffers of two runs, and finds the op in which they part. */
#pragma once

#include "decoder/analysis/backlog.h"

/* The tiles that one RISC pushed, buffer by buffer. It starts zeroed. */
struct tap_streams {
    VECTOR(struct backlog) by_buffer;
    bool has_gap[2]; /* after a gap, a run's tiles may belong to any launch */
};

/* Set the first two members, and zero the rest. */
struct taps {
    const struct tolerance *tolerance;
    struct backlog_totals *totals;
    void *tree; /* for tsearch() */
    VECTOR(struct op_buffer *) buffers;
};

/* Whether this record is one of a tap's complete series. */
bool record_is_tap(const struct record *record);

bool taps_take(struct taps *taps, struct tap_streams *streams, enum side side, const struct record *record,
               struct dprint_error *error);

/* For the end of both runs: the tiles that still wait are missing in the other run. */
bool taps_finish_streams(struct taps *taps, struct tap_streams *streams, struct dprint_error *error);

/* Adds the findings and the text, if anything was tapped. Returns whether no tile differs. */
bool taps_report(struct taps *taps, struct dprint_diff *diff);

void tap_streams_free(struct tap_streams *streams, struct backlog_totals *totals);
void taps_free(struct taps *taps);

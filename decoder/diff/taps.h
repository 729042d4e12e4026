/* Compares what passed through the tapped buffers of two runs, and finds the op in which they first differ. */
#pragma once

#include "decoder/diff/backlog.h"

/* The tiles that one RISC pushed into one buffer. */
struct tap_stream {
    struct backlog backlog;
    bool has_pair;
    uint32_t paired_ops[2]; /* the ops of the latest two tiles that were compared with each other */
};

/* The tiles that one RISC pushed. It starts zeroed. */
struct tap_streams {
    VECTOR(struct tap_stream) by_buffer;
    void *launches;  /* of each op, for tsearch() */
    bool has_gap[2]; /* after a gap, a run's tiles may belong to any launch */
};

/* One buffer in one launch of an op, on all cores. */
struct op_buffer {
    uint32_t op, repeat, buffer;
    uint64_t start_cycle; /* of a tile of run A; for the report, the least of the launch's buffers */
    bool is_input;        /* a data-movement RISC fills it */
    uint64_t tiles, differing;

    /* The earliest tile that differs. */
    struct record *first;
    struct dprint_finding finding;
    struct bytes details;
};

static inline int compare_launches(const struct op_buffer *left, const struct op_buffer *right) {
    return left->op != right->op ? compare_numbers(left->op, right->op) : compare_numbers(left->repeat, right->repeat);
}

/* Set the first two members, and zero the rest. */
struct taps {
    const struct tolerance *tolerance;
    struct backlog_totals *totals;
    void *tree; /* for tsearch() */
    VECTOR(struct op_buffer *) buffers;
    bool has_repeats; /* an op has run more than once, as in a replayed trace */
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

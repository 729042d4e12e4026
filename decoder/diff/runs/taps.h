/* Compares what passed through the tapped buffers of two runs, and finds the op in which they first differ. */
#pragma once

#include "decoder/diff/compare.h"
#include "decoder/diff/runs/backlog.h"
#include "decoder/events/op_key.h"
#include "decoder/output/timeline.h"

/* The tiles that one RISC pushed into one buffer. */
struct tap_stream {
    struct backlog backlog;
    bool has_pair;
    struct op_key paired_ops[2]; /* the ops of the latest two tiles that were compared with each other */
};

/* The tiles that one RISC pushed. It starts zeroed. */
struct tap_streams {
    VECTOR(struct tap_stream) by_buffer;
    struct map launches[2]; /* of each op */
    bool has_gap[2];        /* after a gap, a run's tiles may belong to any launch */
};

/* One buffer in one launch of an op, on all cores of a chip. */
struct op_buffer_key {
    struct op_key op; /* without the rank, in which the two runs may differ */
    uint32_t repeat;  /* how often the op had run before */
    uint32_t buffer;
};

struct op_buffer {
    struct op_buffer_key key;
    int64_t start_ns; /* of its earliest tile in run A */
    bool is_input;    /* a data-movement RISC fills it */
    uint64_t tiles, differing;

    /* The earliest tile that differs. */
    struct record *first;
    struct dprint_finding finding;
    struct bytes details;
};

/* Set the first two members, and zero the rest. */
struct taps {
    const struct tolerance *tolerance;
    struct backlog_totals *totals;
    struct map buffers;
    struct timeline timeline; /* of run A */
    bool has_repeats;         /* an op has run more than once, as in a replayed trace */
};

/* Whether this record is one of a tap's complete series. Then it gives the page. */
bool record_open_tap(const struct record *record, struct elements *elements);

bool taps_take(struct taps *taps, struct tap_streams *streams, enum side side, const struct record *record,
               struct dprint_error *error);

/* For the end of both runs: the tiles that still wait are missing in the other run. */
bool taps_finish_streams(struct taps *taps, struct tap_streams *streams, struct dprint_error *error);

void tap_streams_free(struct tap_streams *streams, struct backlog_totals *totals);
void taps_free(struct taps *taps);

/* Gathers the launches of each op on each chip, which come core by core, into its runs. A replayed op has several. */
#pragma once

#include "decoder/events/op_key.h"
#include "util/map.h"

#define MOST_KERNELS_OF_AN_OP 4u

struct op_run {
    uint64_t begin, end;  /* cycles: of its first RISC's start, and of its last one's end */
    bool has_open_launch; /* whose end was not seen */

    /* op_runs_finish() sets these. */
    bool is_partial; /* launches were lost meanwhile, so it may have been longer */
    bool has_gap;
    uint64_t gap; /* since the end of the run before it */

    /* For a trace. */
    bool is_placed, shows_launches;
    double zero_us;
};

struct cycle_range {
    uint64_t begin, end;
};

struct ordered_run {
    const struct timed_op *op;
    struct op_run *run;
};

/* What one type of core has run, on one chip and for one process. It has one clock. */
struct op_track {
    const struct dprint_source *source; /* any of its own */
    uint32_t process;
    VECTOR(struct cycle_range) losses;

    /* op_runs_finish() sets these. */
    VECTOR(struct ordered_run) runs; /* by their beginnings */
    uint64_t busy, idle;             /* the cycles of all runs, and of the gaps that are known */
};

struct timed_op {
    struct dprint_record first; /* only its source, op and texts are used. An unseen op has no source */
    struct op_key key;
    struct op_track *track; /* null for an unseen op */
    VECTOR(struct op_run) runs;
    uint64_t prints;
    uint64_t cores[8]; /* a bit for each */
    const char *kernels[MOST_KERNELS_OF_AN_OP];
    bool has_more_kernels;
};

struct source_state {
    struct timed_op *op; /* of its latest record */

    /* Of its latest launch. */
    struct timed_op *launched_op;
    size_t launched_run;
    uint64_t begin, end;
};

/* It starts zeroed. */
struct op_runs {
    struct map ops, tracks;
    struct map unseen, seen; /* ops on all chips */
    VECTOR(struct source_state) sources;
    uint64_t launches_lost;
    bool has_launches;
};

/* Counts a print, and notes an unseen op. It ignores other records. False if memory ran out. */
bool op_runs_take(struct op_runs *runs, const struct record *record);

/* Returns the launch's run, which is valid until the next call; or null if memory ran out. */
struct op_run *op_runs_take_launch(struct op_runs *runs, const struct record *record);

/* `is_filtered` says that launches were left out, so that only neighbouring ids show a gap to be one. */
bool op_runs_finish(struct op_runs *runs, bool is_filtered);

/* Whether one of the map `unseen` has stayed so. */
bool op_runs_lacks(const struct op_runs *runs, const struct timed_op *unseen);

uint32_t timed_op_core_count(const struct timed_op *op);

/* Appends the names of its kernels, with commas between. */
void timed_op_append_kernels(struct bytes *out, const struct timed_op *op);

void op_runs_free(struct op_runs *runs);

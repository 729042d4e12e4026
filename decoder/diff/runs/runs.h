/* Reads two runs side by side, and compares each RISC's prints, its taps and how it ended. */
#pragma once

#include "decoder/diff/calls/calls.h"
#include "decoder/diff/runs/endings.h"
#include "decoder/diff/runs/prints.h"
#include "decoder/diff/runs/tapped_ops.h"
#include "decoder/diff/runs/taps.h"

/* One RISC, in both runs. */
struct risc_pair {
    const struct dprint_source *source; /* of either */
    struct print_stream prints;
    struct tap_streams taps;
    struct endings endings; /* such as that its kernel has not returned */
};

/* What only the first reading gathers. It starts zeroed. */
struct survey {
    struct calls calls;
    struct tapped_ops tapped_ops;
    bool is_complete;
};

static inline void survey_free(struct survey *survey) {
    calls_free(&survey->calls);
    tapped_ops_free(&survey->tapped_ops);
}

/* Set the survey, and zero the rest. */
struct runs {
    struct survey *survey;
    struct map pairs; /* by place */
    VECTOR(struct risc_pair *) by_source[2];
    struct backlog_totals totals;
    struct print_comparer comparer;
    struct taps taps;
    struct endings endings; /* hangs, and failures that are no one RISC's */
    bool ended[2];
};

/* The tolerance and the inputs must outlive `runs`. */
bool runs_compare(struct runs *runs, const struct diff_input *const inputs[2], const struct tolerance *tolerance,
                  struct dprint_error *error);

void runs_free(struct runs *runs);

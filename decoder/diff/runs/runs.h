/* Reads two runs side by side, and compares each RISC's prints, its taps and how it ended. */
#pragma once

#include "decoder/diff/input.h"
#include "decoder/diff/runs/endings.h"
#include "decoder/diff/runs/prints.h"
#include "decoder/diff/runs/taps.h"

/* One RISC, in both runs. */
struct risc_pair {
    const struct dprint_source *source; /* of either */
    struct print_stream prints;
    struct tap_streams taps;
    struct endings endings; /* such as that its kernel has not returned */
};

/* It starts zeroed. */
struct runs {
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

/* The text and the findings of a comparison of two runs. */
#pragma once

#include "decoder/diff/result.h"
#include "decoder/diff/runs/runs.h"

/* Fills in the result. */
/* Returns false if the runs have nothing to compare. */
bool runs_report(struct dprint_diff *diff, const struct runs *runs, const struct tolerance *tolerance);

/* Its first part: adds the findings and the text, if anything was tapped. Returns whether no tile differs. */
bool taps_report(struct dprint_diff *diff, const struct taps *taps);

/* The text and the findings of a comparison of two runs. */
#pragma once

#include "decoder/diff/result.h"
#include "decoder/diff/runs/runs.h"

/* Fills in the result. */
void runs_report(struct dprint_diff *diff, const struct runs *runs);

/* Its first part: adds the findings and the text, if anything was tapped. Returns whether no tile differs. */
bool taps_report(struct dprint_diff *diff, const struct taps *taps);

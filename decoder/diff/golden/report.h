/* The text and the findings of a comparison with a golden tensor. */
#pragma once

#include "decoder/diff/golden/faults.h"
#include "decoder/diff/result.h"

/* Fills in the result. It sorts the faults. */
void golden_report(struct dprint_diff *diff, struct comparison *comparison, const struct collection *collection);

/* What follows a figure that leaves NaNs and infinities out, or nothing. */
const char *golden_scope(const struct difference *difference);

/* The line with the PCC. */
void golden_append_correlation(struct bytes *out, const struct difference *difference);

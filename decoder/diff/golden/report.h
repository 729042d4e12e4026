/* The text and the findings of a comparison with a golden tensor. */
#pragma once

#include "decoder/diff/golden/faults.h"
#include "decoder/diff/result.h"

/* Fills in the result. It sorts the faults. */
void golden_report(struct dprint_diff *diff, struct comparison *comparison, const struct collection *collection);

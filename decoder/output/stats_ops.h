/* The table of ops, the slowest first. */
#pragma once

#include "decoder/output/op_runs.h"

/* Counts a print, a launch or an unseen op. False if memory ran out. */
static inline bool stats_ops_count(struct op_runs *runs, const struct record *record) {
    return record->view.type == DPRINT_RECORD_LAUNCH ? op_runs_take_launch(runs, record) != NULL
                                                     : op_runs_take(runs, record);
}

/* Appends it after an empty line, or nothing if it has no row. The runs must be finished. */
void stats_ops_append(const struct op_runs *runs, bool show_rank, struct bytes *out);

/* The main table of the statistics: counts by site, by op or by kernel. */
#pragma once

#include "decoder/output/output.h"

struct stats_row;

/* Set `by`, and zero the rest. */
struct stats_rows {
    enum dprint_grouping by;
    void *tree;                      /* of the rows, for tsearch() */
    VECTOR(struct stats_row *) rows; /* the same rows, in the order in which they first appeared */
    uint64_t launches_lost;
};

/* Counts a print or a launch, and ignores any other record. False if memory ran out. */
bool stats_rows_count(struct stats_rows *rows, const struct record *record);

/* Appends the table after an empty line, or nothing if it has no row. Call it once. */
void stats_rows_append(struct stats_rows *rows, bool show_rank, struct bytes *out);

void stats_rows_free(struct stats_rows *rows);

/* The main table of the statistics: counts by site or by kernel. */
#pragma once

#include "decoder/output/output.h"
#include "util/map.h"

/* Set `by`, and zero the rest. */
struct stats_rows {
    enum dprint_grouping by;
    struct map rows;
    struct map by_site; /* from a site's address to its row */
    uint64_t launches_lost;

    /* Neighbouring records mostly count in the same row. */
    struct stats_row *latest;
    const struct dprint_site *latest_site;
    const char *latest_kernel; /* a decoder has one address for each name */
};

/* Counts a print or a launch, and ignores any other record. False if memory ran out. */
bool stats_rows_count(struct stats_rows *rows, const struct record *record);

/* Appends the table after an empty line, or nothing if it has no row. */
void stats_rows_append(const struct stats_rows *rows, struct bytes *out);

void stats_rows_free(struct stats_rows *rows);

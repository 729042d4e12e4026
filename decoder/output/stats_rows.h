/* The main table of the statistics: counts by site, by op or by kernel. */
#pragma once

#include "decoder/output/output.h"
#include "util/map.h"

/* All that decides where a launch, or a print in it, counts. A decoder has one address for each name. */
struct launch_key {
    const struct dprint_source *source;
    uint32_t process, op;
    const char *op_name, *kernel;
};

/* Set `by`, and zero the rest. */
struct stats_rows {
    enum dprint_grouping by;
    struct map rows;
    struct map by_site; /* from a site's address to its row */
    uint64_t launches_lost;

    /* Neighbouring records mostly count in the same row. */
    struct stats_row *latest;
    const struct dprint_site *latest_site;
    struct launch_key latest_launch;
};

/* Counts a print or a launch, and ignores any other record. False if memory ran out. */
bool stats_rows_count(struct stats_rows *rows, const struct record *record);

/* Appends the table after an empty line, or nothing if it has no row. */
void stats_rows_append(const struct stats_rows *rows, bool show_rank, struct bytes *out);

void stats_rows_free(struct stats_rows *rows);

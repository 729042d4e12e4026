/* Which records the filter flags leave in. */
#pragma once

#include "host/cli/arguments.h"
#include "host/server/selection.h"

struct filter {
    bool active;
    const struct dprint_selection *selection; /* offline, where no server has applied it */
    bool by_core;
    struct core_list cores[DPRINT_CORE_TYPE_COUNT];
    struct risc_list riscs;
    number_list ranks, chips, launches, buffers;
    bool by_buffer;
    struct bytes places;   /* struct source_place */
    struct bytes verdicts; /* by source: enum verdict, as one byte */
};

/* `filter` starts zeroed, and is the caller's to free, also on failure. `selection` may be null. */
bool filter_open(struct filter *filter, const struct arguments *arguments, const struct dprint_selection *selection,
                 struct dprint_error *error);

/* A gap stays if it might hide a print that would. */
bool filter_keeps(struct filter *filter, const struct dprint_record *record);

void filter_free(struct filter *filter);

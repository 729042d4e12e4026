/*
 * One time for the records of several chips. The host's time places each chip once, and from there on its cycles count.
 * So the order within a chip is exact, also on a simulator, whose clock is far slower than its nominal rate.
 */
#pragma once

#include <dprint/record.h>

#include "util/map.h"

/* It starts zeroed. */
struct timeline {
    struct map chips; /* by rank, process and chip */
};

/* Takes a record that has a source. If memory runs out, it gives the host's time. */
int64_t timeline_ns(struct timeline *timeline, const struct dprint_record *record);

static inline void timeline_free(struct timeline *timeline) {
    map_free(&timeline->chips);
}

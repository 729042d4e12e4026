/* The unfinished cores of a snapshot, sorted into groups that are in the same state. */
#pragma once

#include "decoder/hang/snapshot.h"

/* Its cores have the same RISCs, in the same waits at the same lines. */
struct group {
    VECTOR(const struct hang_core *) cores; /* in the snapshot's order; never empty */
};
typedef VECTOR(struct group) group_vector;

enum grouping {
    GROUP_STUCK,    /* the wanted and present values are equal too, and so is how far their buffers have come */
    GROUP_FAILURES, /* only cores with a failed assertion, by where it is */
};

static inline void group_free(struct group *group) {
    VECTOR_FREE(&group->cores);
}

/* Whether the two run the same kernel, and are in the same wait at the same line. */
bool riscs_share_state(const struct hang_risc *a, const struct hang_risc *b);

/* Whether the two have the same RISCs, in the same waits at the same lines. */
bool cores_share_state(const struct snapshot *snapshot, const struct hang_core *a, const struct hang_core *b);

/* Orders its cores by chip, row and column, and keeps each once. */
void group_sort(struct group *group);

/*
 * The smallest group comes first, since the odd core out is the likeliest cause. A rank that was read for a failed
 * assertion gives only failures, because its other cores were in the middle of their work. `groups` starts zeroed.
 */
void groups_find(const struct snapshot *snapshot, enum grouping grouping, group_vector *groups);
void groups_free(group_vector *groups);
#define SCOPED_GROUPS SCOPED_BY(groups_free) group_vector

/* The values of one RISC's wait over a group. */
struct value_range {
    int64_t least, most;
};

struct wait_ranges {
    struct value_range wanted, present;
    struct value_range filled, free, pushed, popped; /* of a circular buffer */
};

/* tt-metal counts pushes and pops in 16 bits, and our own runtime in 32. */
static inline bool counters_wrap(const struct hang_risc *risc) {
    return risc->kernel == NULL || risc->kernel->under_metal;
}

/* `offset` counts the RISCs of each core. */
struct wait_ranges group_wait_ranges(const struct snapshot *snapshot, const struct group *group, uint32_t offset);

/* Appends as in "2" or "0 to 5". */
void value_range_append(struct bytes *out, struct value_range range);

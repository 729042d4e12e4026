/* The unfinished cores of a snapshot, sorted into groups that are in the same state. */
#pragma once

#include "decoder/hang/snapshot.h"

/* Its cores have the same RISCs, in the same waits at the same lines. */
struct group {
    VECTOR(const struct hang_core *) cores; /* in the snapshot's order; never empty */
};
typedef VECTOR(struct group) group_vector;

enum grouping {
    GROUP_EXACTLY,    /* the wanted and present values are equal too */
    GROUP_FOR_PEOPLE, /* the same, unless that would split one state into many groups */
    GROUP_FAILURES,   /* only cores with a failed assertion, by where it is */
};

/* How much a core's name must say. */
enum core_naming { NAME_CORE, NAME_CHIP, NAME_RANK };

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
    struct value_range filled, free, pushed; /* of a circular buffer */
};

/* `offset` counts the RISCs of each core. */
struct wait_ranges group_wait_ranges(const struct snapshot *snapshot, const struct group *group, uint32_t offset);

/* Appends as in "2" or "0 to 5". */
void value_range_append(struct bytes *out, struct value_range range);

/* Appends as in "Core 2,2". Of several cores, it gives their number and the rectangles that they fill. */
void group_append_cores(struct bytes *out, const struct group *group, enum core_naming naming);

/* Appends what follows the coordinates, as in " of chip 1 of rank 2". */
void core_append_owners(struct bytes *out, const struct hang_core *core, enum core_naming naming);

/*
 * Which waits explain a hang. A RISC whose supplier on the same core is held up in turn is only a victim, and gives no
 * cause. The rest are ordered by how much they prove.
 */
#pragma once

#include "decoder/hang/progress.h"

enum cause_kind {
    /* Nothing that any other core does could end these. */
    CAUSE_OVERWRITTEN,
    CAUSE_HALT,
    CAUSE_HEADER_POOL,
    CAUSE_TOO_LARGE,   /* for the buffer, or the buffer is not configured */
    CAUSE_MISCOUNT,    /* a buffer has had more pops than pushes, or more pages than it holds */
    CAUSE_NO_SUPPLIER, /* of a buffer: there is none, or it has finished */
    CAUSE_RESPONSES,
    CAUSE_ROUTER_ENDED,
    CAUSE_NO_CONNECTION,
    CAUSE_OVERSHOOT,
    CAUSE_CYCLE,
    CAUSE_COPROCESSOR,
    CAUSE_LONE_MUX,

    /* These may wait for something that cannot be read. */
    CAUSE_RUNNING,
    CAUSE_NOT_READY,
    CAUSE_LINK,
    CAUSE_SIGNAL,
    CAUSE_OPEN_BUFFER, /* its supplier is one of several, or not known */
    CAUSE_OTHER_WAIT,
    CAUSE_NOTHING_HERE, /* all that the core does is to wait behind others */
};

static inline bool cause_is_proof(enum cause_kind kind) {
    return kind < CAUSE_RUNNING;
}

struct cause {
    enum cause_kind kind;
    const struct group *group;
    uint32_t offset; /* of the RISC, on each of the group's cores */

    /* Reasons to suspect one wait for a semaphore more than another. */
    bool has_culprit;  /* a core is seen to have left a signal out, or to have got it in error */
    bool is_abandoned; /* all that could signal it have finished */
    bool is_behind;    /* its cores are the op's laggards */
    bool is_partial;   /* some signals have come */
};

/* It starts zeroed. */
struct causes {
    group_vector groups;
    VECTOR(struct cause) list; /* the likeliest cause first. Each group has at least one */
};

void causes_find(struct causes *causes, const struct snapshot *snapshot);
void causes_free(struct causes *causes);

/* Null on a core that has no RISC. */
static inline const struct hang_risc *cause_risc(const struct snapshot *snapshot, const struct cause *cause) {
    const struct hang_core *core = cause->group->cores.items[0];
    return core->risc_count == 0 ? NULL : core_risc(snapshot, core, cause->offset);
}

/* Whether the second says the same of other cores, so that one sentence will do for both. */
bool causes_are_alike(const struct snapshot *snapshot, const struct cause *a, const struct cause *b);

/* Most are worth nothing unless the chips stood still: between two reads of kernels that move, any count may be off. */
bool cause_can_be_told(const struct snapshot *snapshot, const struct cause *cause);

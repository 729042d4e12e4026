/*
 * Which waits explain a hang. A RISC whose supplier on the same core is held up in turn is only a victim, and gives no
 * finding. The rest are ordered by how much they prove.
 */
#pragma once

#include "decoder/hang/progress.h"

enum finding_kind {
    /* Nothing that any other core does could end these. */
    FOUND_OVERWRITTEN,
    FOUND_HALT,
    FOUND_HEADER_POOL,
    FOUND_TOO_LARGE,   /* for the buffer, or the buffer is not configured */
    FOUND_MISCOUNT,    /* a buffer has had more pops than pushes, or more pages than it holds */
    FOUND_NO_SUPPLIER, /* of a buffer: there is none, or it has finished */
    FOUND_RESPONSES,
    FOUND_ROUTER_ENDED,
    FOUND_NO_CONNECTION,
    FOUND_OVERSHOOT,
    FOUND_CYCLE,
    FOUND_COPROCESSOR,
    FOUND_LONE_MUX,

    /* These may wait for something that cannot be read. */
    FOUND_RUNNING,
    FOUND_NOT_READY,
    FOUND_LINK,
    FOUND_SIGNAL,
    FOUND_OPEN_BUFFER, /* its supplier is one of several, or not known */
    FOUND_OTHER_WAIT,
    FOUND_NOTHING_HERE, /* all that the core does is to wait behind others */
};

static inline bool finding_is_proof(enum finding_kind kind) {
    return kind < FOUND_RUNNING;
}

struct finding {
    enum finding_kind kind;
    const struct group *group;
    uint32_t offset; /* of the RISC, on each of the group's cores */

    /* Reasons to suspect one wait for a semaphore more than another. */
    bool has_culprit;  /* a core is seen to have left a signal out, or to have got it in error */
    bool is_abandoned; /* all that could signal it have finished */
    bool is_behind;    /* its cores are the op's laggards */
    bool is_partial;   /* some signals have come */
};

/* It starts zeroed. */
struct findings {
    group_vector groups;
    VECTOR(struct finding) list; /* the likeliest cause first. Each group has at least one */
};

void findings_make(struct findings *findings, const struct snapshot *snapshot);
void findings_free(struct findings *findings);

/* Null on a core that has no RISC. */
static inline const struct hang_risc *finding_risc(const struct snapshot *snapshot, const struct finding *finding) {
    const struct hang_core *core = finding->group->cores.items[0];
    return core->risc_count == 0 ? NULL : core_risc(snapshot, core, finding->offset);
}

/* Whether the second says the same of other cores, so that one sentence will do for both. */
bool findings_are_alike(const struct snapshot *snapshot, const struct finding *a, const struct finding *b);

/* Most are worth nothing unless the chips stood still: between two reads of kernels that move, any count may be off. */
bool finding_can_be_told(const struct snapshot *snapshot, const struct finding *finding);

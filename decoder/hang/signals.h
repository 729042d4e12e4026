/* Who could signal a semaphore that a RISC waits for, and what the chips show of signals that were sent. */
#pragma once

#include "decoder/hang/analysis.h"
#include "decoder/hang/groups.h"

/* It starts zeroed. */
struct signallers {
    bool are_unknown;              /* a hook or a kernel's file that would tell is missing */
    risc_vector near;              /* of its op and chip */
    bool have_sent;                /* `near` has only those whose core's latest atomic went to this very semaphore */
    bool sends_itself;             /* the latest atomic of the waiter's own core went there too */
    bool by_fabric;                /* the op signals over the fabric, and this may be such a semaphore */
    bool has_no_peer;              /* then its senders are on chips that were not read, as those of another host */
    risc_vector far;               /* of its op on other chips */
    const struct hang_risc *model; /* of its op on any chip, with a kernel that signals over the fabric; or null */
};

static inline bool signallers_are_seen(const struct signallers *signallers) {
    return !signallers->are_unknown && !signallers->has_no_peer;
}

void signallers_find(const struct snapshot *snapshot, const struct hang_risc *waiter, struct signallers *signallers);

static inline void signallers_free(struct signallers *signallers) {
    VECTOR_FREE(&signallers->near);
    VECTOR_FREE(&signallers->far);
}

/* Whether no RISC that could signal is left. It is true also if there never was one. */
bool signallers_have_finished(const struct signallers *signallers);

/* Whether one of the kernel's names contains the other, as `done_address` does `done`. Either may be null. */
bool names_agree(const char *a, const char *b);

bool kernel_has_named_use(const struct kernel_facts *kernel, enum dprint_wait_kind kind, const char *name);

/* Whether it sets a semaphore of its own core that may be the one of this name, which may be null. */
bool kernel_may_reset(const struct kernel_facts *kernel, const char *name);

/* What the waiter lacks, or zero if its value is past the wanted one or was not read. */
int64_t wait_shortfall(const struct hang_wait *wait);

/* The one core whose atomics fall short of those of its like by what the waiter lacks; or null. */
const struct hang_core *find_silent_core(const struct snapshot *snapshot, const struct hang_risc *waiter,
                                         const struct signallers *signallers);

/* The one core of the waiter's chip where that address holds just what it lacks, and nobody uses it; or null. */
const struct hang_word *find_stray_signal(const struct snapshot *snapshot, const struct hang_risc *waiter);

/* The one of these RISCs to whose core the waiter's own core has sent its latest signal, or null. */
const struct hang_risc *find_partner(const struct snapshot *snapshot, const struct hang_risc *waiter,
                                     const risc_vector *among);

/* The open or closing connection between this core and a router, or null. Of several, one that is in trouble. */
const struct hang_link *find_own_link(const struct snapshot *snapshot, const struct hang_core *core);

/* A mux of the core's op and chip, or null. One that has not finished comes first. */
const struct hang_risc *find_mux(const struct snapshot *snapshot, const struct hang_core *core);

#include "decoder/hang/signals.h"

#include "decoder/hang/progress.h"

#define SIGNAL_USES \
    (USE_BIT(DPRINT_USE_SEMAPHORE) | USE_BIT(DPRINT_USE_SIGNAL) | USE_BIT(DPRINT_USE_LOCAL_SIGNAL) | \
     USE_BIT(DPRINT_USE_FABRIC_SIGNAL))

bool names_agree(const char *a, const char *b) {
    return a != NULL && b != NULL && (strstr(a, b) != NULL || strstr(b, a) != NULL);
}

int64_t wait_shortfall(const struct hang_wait *wait) {
    return wait->is_counted && wait->present < wait->wanted ? wait->wanted - wait->present : 0;
}

bool kernel_has_named_use(const struct kernel_facts *kernel, enum dprint_wait_kind kind, const char *name) {
    VECTOR_FOR(use, &kernel->uses) {
        if (use->kind == kind && names_agree(use->subject, name)) {
            return true;
        }
    }
    return false;
}

static bool may_signal(const struct hang_risc *other, const struct hang_risc *waiter) {
    const struct kernel_facts *kernel = other->kernel;
    if (other == waiter || !(kernel->signals || (kernel->signals_locally && other->core == waiter->core))) {
        return false;
    }
    /* A kernel that names no semaphore gets the address some other way. */
    return kernel->semaphores.varies || kernel->semaphores.constant == 0 || waiter->wait.semaphore == NO_SEMAPHORE_ID ||
           id_set_has(kernel->semaphores, waiter->wait.semaphore);
}

/* The NoC on which the core's latest atomic went to this address of that core, or null. */
static const struct hang_noc *find_signal(const struct hang_core *core, const struct hang_core *target,
                                          uint32_t address) {
    for (const struct hang_noc *noc = core->nocs; noc < core->nocs + MAX_HANG_NOCS; noc++) {
        if (noc->signal_address != 0 && (address == 0 || noc->signal_address == address) &&
            noc->signal_x == target->core.x && noc->signal_y == target->core.y) {
            return noc;
        }
    }
    return NULL;
}

typedef bool risc_test(const struct snapshot *snapshot, const struct hang_risc *other, const struct hang_risc *waiter);

/* Keeps those that pass, unless none does. Returns whether any has. */
static bool narrow(risc_vector *riscs, risc_test *passes, const struct snapshot *snapshot,
                   const struct hang_risc *waiter) {
    size_t kept = 0;
    VECTOR_FOR(risc, riscs) {
        if (passes(snapshot, *risc, waiter)) {
            riscs->items[kept++] = *risc;
        }
    }
    riscs->count = kept != 0 ? kept : riscs->count;
    return kept != 0;
}

static bool has_sent(const struct snapshot *snapshot, const struct hang_risc *other, const struct hang_risc *waiter) {
    return other->core != waiter->core &&
           find_signal(risc_core(snapshot, other), risc_core(snapshot, waiter), waiter->wait.key) != NULL;
}

/* A sender and its receivers have the same semaphores, and each waits for those that the other signals. */
static bool is_other_side(const struct snapshot *snapshot, const struct hang_risc *other,
                          const struct hang_risc *waiter) {
    (void)snapshot;
    return !riscs_share_kernel(other, waiter) ||
           kernel_has_named_use(other->kernel, DPRINT_USE_SIGNAL, waiter->place.subject);
}

static bool is_on_other_chip(const struct snapshot *snapshot, const struct hang_risc *other,
                             const struct hang_risc *waiter) {
    return !cores_share_chip(risc_core(snapshot, other), risc_core(snapshot, waiter));
}

/* Kernels on different chips need the same address, which only a global semaphore is sure to have. */
static bool may_come_by_fabric(const struct signallers *signallers, const struct hang_risc *waiter) {
    VECTOR_FOR(risc, &signallers->far) {
        if (waiter->wait.semaphore == NO_SEMAPHORE_ID || signallers->near.count == 0 ||
            kernel_has_named_use((*risc)->kernel, DPRINT_USE_FABRIC_SIGNAL, waiter->place.subject)) {
            return true;
        }
    }
    return false;
}

static bool has_peer(const struct snapshot *snapshot, const struct hang_core *core) {
    VECTOR_FOR(chip, &snapshot->chips) {
        if (chip_is_peer(snapshot, chip, core)) {
            return true;
        }
    }
    return false;
}

void signallers_find(const struct snapshot *snapshot, const struct hang_risc *waiter, struct signallers *signallers) {
    const struct hang_core *own = risc_core(snapshot, waiter);
    VECTOR_FOR(other, &snapshot->riscs) {
        const struct hang_core *core = risc_core(snapshot, other);
        if (core->op != own->op || !cores_share_op(core, own)) {
            continue;
        }
        if (other->kernel == NULL || !other->kernel->lists_uses || (other->kernel->unlisted_uses & SIGNAL_USES) != 0) {
            signallers->are_unknown |= !other->is_compute && cores_share_chip(core, own);
            continue;
        }
        if (other->kernel->signals_by_fabric) {
            VECTOR_PUSH(&signallers->far, other);
        }
        if (cores_share_chip(core, own) && may_signal(other, waiter)) {
            VECTOR_PUSH(&signallers->near, other);
        }
    }
    signallers->by_fabric = may_come_by_fabric(signallers, waiter);
    signallers->far.count = signallers->by_fabric ? signallers->far.count : 0;
    signallers->model = signallers->far.count != 0 ? signallers->far.items[0] : NULL;
    if (!narrow(&signallers->far, is_on_other_chip, snapshot, waiter)) {
        signallers->far.count = 0;
    }
    signallers->has_no_peer = signallers->by_fabric && signallers->far.count == 0 && !has_peer(snapshot, own);
    narrow(&signallers->near, is_other_side, snapshot, waiter);
    signallers->sends_itself =
        find_signal(own, own, waiter->wait.key) != NULL && waiter->kernel != NULL && waiter->kernel->signals;
    signallers->have_sent = narrow(&signallers->near, has_sent, snapshot, waiter);
}

static bool all_have_finished(const risc_vector *riscs) {
    VECTOR_FOR(risc, riscs) {
        if ((*risc)->state != RISC_FINISHED) {
            return false;
        }
    }
    return true;
}

bool signallers_have_finished(const struct signallers *signallers) {
    return signallers_are_seen(signallers) && all_have_finished(&signallers->near) &&
           all_have_finished(&signallers->far);
}

/* The counters run on from op to op, so they say something only if all but one agree. */
static const struct hang_core *find_short_counter(const struct snapshot *snapshot, const struct hang_risc *waiter,
                                                  const risc_vector *senders) {
    const struct hang_core *own = risc_core(snapshot, waiter);
    const struct hang_core *short_core = NULL;
    uint32_t usual = 0;
    VECTOR_FOR(sender, senders) {
        const uint32_t atomics = find_signal(risc_core(snapshot, *sender), own, waiter->wait.key)->atomics;
        usual = atomics > usual ? atomics : usual;
    }
    VECTOR_FOR(sender, senders) {
        const struct hang_core *core = risc_core(snapshot, *sender);
        const uint32_t missing = usual - find_signal(core, own, waiter->wait.key)->atomics;
        if (missing != 0 && (short_core != NULL || missing != wait_shortfall(&waiter->wait))) {
            return NULL;
        }
        short_core = missing != 0 ? core : short_core;
    }
    return senders->count >= 3 ? short_core : NULL;
}

static bool has_signalled(const struct hang_core *core, uint32_t address) {
    for (const struct hang_noc *noc = core->nocs; noc < core->nocs + MAX_HANG_NOCS; noc++) {
        if (noc->signal_address == address) {
            return true;
        }
    }
    return false;
}

/* Of the stuck cores that run the senders' kernel, the only one that has not signalled that semaphore anywhere. */
static const struct hang_core *find_mute_core(const struct snapshot *snapshot, const struct hang_risc *waiter,
                                              const struct hang_risc *sender) {
    const struct hang_core *own = risc_core(snapshot, waiter);
    const struct hang_core *mute = NULL;
    VECTOR_FOR(other, &snapshot->riscs) {
        const struct hang_core *core = risc_core(snapshot, other);
        if (core != own && other->index == sender->index && cores_share_chip(core, own) && cores_share_op(core, own) &&
            riscs_share_kernel(other, sender) && core_is_stuck(snapshot, core) &&
            !has_signalled(core, waiter->wait.key)) {
            if (mute != NULL) {
                return NULL;
            }
            mute = core;
        }
    }
    return mute;
}

/* Whether the core's own RISC is at the sender's line, after as many pushes. */
static bool keeps_up(const struct snapshot *snapshot, const struct hang_core *core, const struct hang_risc *sender) {
    bool is_there = false;
    for (uint32_t i = 0; i < core->risc_count; i++) {
        is_there |= riscs_share_state(core_risc(snapshot, core, i), sender);
    }
    for (uint32_t id = 0; id < MAX_HANG_IDS; id++) {
        is_there &= core->buffers[id].pushed == risc_core(snapshot, sender)->buffers[id].pushed;
    }
    return is_there;
}

const struct hang_core *find_silent_core(const struct snapshot *snapshot, const struct hang_risc *waiter,
                                         const struct signallers *signallers) {
    if (!signallers->have_sent || wait_shortfall(&waiter->wait) == 0) {
        return NULL;
    }
    const struct hang_core *core = find_short_counter(snapshot, waiter, &signallers->near);
    core = core != NULL ? core : find_mute_core(snapshot, waiter, signallers->near.items[0]);
    /* One that is held up at an earlier point has only not come to its signal. */
    VECTOR_FOR(sender, &signallers->near) {
        const struct hang_core *other = risc_core(snapshot, *sender);
        if (core != NULL && other != core && keeps_up(snapshot, core, *sender)) {
            return core;
        }
    }
    return NULL;
}

bool kernel_may_reset(const struct kernel_facts *kernel, const char *name) {
    VECTOR_FOR(use, &kernel->uses) {
        if (use->kind == DPRINT_USE_LOCAL_SIGNAL &&
            (name == NULL || use->subject == NULL || names_agree(use->subject, name))) {
            return true;
        }
    }
    return false;
}

/* A core that runs the waiter's kernel has the semaphore for the same purpose, unless it waits for another. */
static bool explains_value(const struct snapshot *snapshot, const struct hang_risc *risc,
                           const struct hang_risc *waiter) {
    const bool awaits_one = risc->state == RISC_WAITING && wait_is_for_semaphore(&risc->wait);
    if (awaits_one && risc->wait.key == waiter->wait.key) {
        return true;
    }
    /* A multicast of a semaphore sends the sender's own copy. */
    return cores_share_op(risc_core(snapshot, risc), risc_core(snapshot, waiter)) &&
           (risc->kernel == NULL || risc->kernel->multicasts || kernel_may_reset(risc->kernel, waiter->place.subject) ||
            (!awaits_one && riscs_share_kernel(risc, waiter)));
}

static bool uses_semaphore(const struct snapshot *snapshot, const struct hang_word *word,
                           const struct hang_risc *waiter) {
    VECTOR_FOR(risc, &snapshot->riscs) {
        const struct hang_core *core = risc_core(snapshot, risc);
        if (core->core.x == word->x && core->core.y == word->y && cores_share_chip(core, risc_core(snapshot, waiter)) &&
            explains_value(snapshot, risc, waiter)) {
            return true;
        }
    }
    return false;
}

/* Memory that no semaphore covers holds anything, so a second such value makes both meaningless. */
const struct hang_word *find_stray_signal(const struct snapshot *snapshot, const struct hang_risc *waiter) {
    const struct hang_chip *chip = core_chip(snapshot, risc_core(snapshot, waiter));
    const int64_t shortfall = wait_shortfall(&waiter->wait);
    const struct hang_word *stray = NULL;
    VECTOR_FOR(word, &snapshot->words) {
        if (&snapshot->chips.items[word->chip] == chip && word->address == waiter->wait.key && shortfall != 0 &&
            word->value == shortfall && !uses_semaphore(snapshot, word, waiter)) {
            if (stray != NULL) {
                return NULL;
            }
            stray = word;
        }
    }
    return stray;
}

const struct hang_risc *find_partner(const struct snapshot *snapshot, const struct hang_risc *waiter,
                                     const risc_vector *among) {
    VECTOR_FOR(risc, among) {
        if ((*risc)->core != waiter->core &&
            find_signal(risc_core(snapshot, waiter), risc_core(snapshot, *risc), 0) != NULL) {
            return *risc;
        }
    }
    return NULL;
}

const struct hang_link *find_own_link(const struct snapshot *snapshot, const struct hang_core *core) {
    const struct hang_link *own = NULL;
    VECTOR_FOR(link, &snapshot->links) {
        if (core_is_on(core, &snapshot->chips.items[link->chip]) && link->has_client && link->state != LINK_UNUSED &&
            link->client_x == core->core.x && link->client_y == core->core.y &&
            (own == NULL || link->has_ended || link->queued > own->queued)) {
            own = link;
        }
    }
    return own;
}

const struct hang_risc *find_mux(const struct snapshot *snapshot, const struct hang_core *core) {
    const struct hang_risc *mux = NULL;
    VECTOR_FOR(risc, &snapshot->riscs) {
        if (risc->kernel != NULL && risc->kernel->is_mux && cores_share_chip(risc_core(snapshot, risc), core) &&
            cores_share_op(risc_core(snapshot, risc), core) && (mux == NULL || mux->state == RISC_FINISHED)) {
            mux = risc;
        }
    }
    return mux;
}

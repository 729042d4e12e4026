#include "decoder/hang/causes.h"

#include "decoder/hang/signals.h"
#include "util/error.h"

static bool has_ended_router(const struct snapshot *snapshot) {
    VECTOR_FOR(link, &snapshot->links) {
        if (link->has_ended) {
            return true;
        }
    }
    return false;
}

static bool has_links(const struct snapshot *snapshot, const struct hang_core *core) {
    VECTOR_FOR(link, &snapshot->links) {
        if (core_is_on(core, &snapshot->chips.items[link->chip])) {
            return true;
        }
    }
    return false;
}

static enum cause_kind judge_buffer(const struct snapshot *snapshot, const struct hang_risc *risc) {
    const struct hang_wait *wait = &risc->wait;
    const struct hang_buffer *buffer = wait->is_counted ? &risc_core(snapshot, risc)->buffers[wait->key] : NULL;
    if (buffer != NULL && wait->wanted > buffer->pages) {
        return CAUSE_TOO_LARGE;
    }
    if (wait_is_met(wait)) {
        return CAUSE_NOTHING_HERE;
    }
    if (buffer != NULL && (buffer->filled < 0 || (uint32_t)buffer->filled > buffer->pages)) {
        return CAUSE_MISCOUNT;
    }
    SCOPED(suppliers) suppliers = {0};
    find_suppliers(snapshot, risc, &suppliers);
    size_t finished = 0;
    size_t others = 0;
    VECTOR_FOR(supplier, &suppliers.riscs) {
        finished += (*supplier)->state == RISC_FINISHED;
        others += *supplier != risc;
    }
    if (suppliers.certainty != UNKNOWN && finished == others && (finished != 0 || suppliers.riscs.count == 0)) {
        return CAUSE_NO_SUPPLIER;
    }
    return suppliers.certainty == CERTAIN && finished == 0 ? CAUSE_NOTHING_HERE : CAUSE_OPEN_BUFFER;
}

static enum cause_kind judge_semaphore(const struct snapshot *snapshot, const struct hang_risc *risc,
                                       struct cause *cause) {
    const struct hang_wait *wait = &risc->wait;
    if (wait_is_met(wait)) {
        return CAUSE_NOTHING_HERE;
    }
    SCOPED(signallers) signallers = {0};
    signallers_find(snapshot, risc, &signallers);
    cause->is_abandoned = signallers_have_finished(&signallers);
    cause->has_culprit =
        find_silent_core(snapshot, risc, &signallers) != NULL || find_stray_signal(snapshot, risc) != NULL;
    /* The cores at a collective's end have each had their own share of pages. */
    cause->is_behind &= !signallers.by_fabric && !cause->is_abandoned;
    cause->is_partial = wait->is_counted && wait->present != 0;
    /* Another core may set a flag to any value, so only a count that has been passed is final. */
    if (wait->is_counted && wait->present > wait->wanted && (wait->wanted != 0 || cause->is_abandoned)) {
        return CAUSE_OVERSHOOT;
    }
    return signallers.by_fabric && has_ended_router(snapshot) ? CAUSE_ROUTER_ENDED : CAUSE_SIGNAL;
}

static enum cause_kind judge_fabric(const struct snapshot *snapshot, const struct hang_risc *risc) {
    const struct hang_core *core = risc_core(snapshot, risc);
    if (has_ended_router(snapshot)) {
        return CAUSE_ROUTER_ENDED;
    }
    if (risc->wait.kind == DPRINT_WAIT_FABRIC_READY) {
        return CAUSE_NOT_READY;
    }
    const bool is_direct = has_links(snapshot, core) && find_mux(snapshot, core) == NULL;
    return is_direct && risc->wait.kind == DPRINT_WAIT_FABRIC && find_own_link(snapshot, core) == NULL
               ? CAUSE_NO_CONNECTION
               : CAUSE_LINK;
}

/* A mux runs for as long as its clients do. */
static enum cause_kind judge_mux(const struct snapshot *snapshot, const struct hang_core *core) {
    VECTOR_FOR(risc, &snapshot->riscs) {
        const struct hang_core *other = risc_core(snapshot, risc);
        if (risc->state != RISC_FINISHED && (risc->kernel == NULL || !risc->kernel->is_mux) &&
            cores_share_chip(other, core) && cores_share_op(other, core)) {
            return CAUSE_NOTHING_HERE;
        }
    }
    return has_ended_router(snapshot) ? CAUSE_ROUTER_ENDED : CAUSE_LONE_MUX;
}

/* The first compute RISC that is held stands for all, unless a buffer holds one of them. */
static enum cause_kind judge_compute(const struct snapshot *snapshot, const struct hang_risc *risc) {
    const struct hang_core *core = risc_core(snapshot, risc);
    bool is_known = true;
    for (uint32_t i = 0; i < core->risc_count; i++) {
        const struct hang_risc *other = core_risc(snapshot, core, i);
        if (!other->is_compute || other->state == RISC_FINISHED) {
            continue;
        }
        if (other < risc || !risc_may_await_coprocessor(other)) {
            return CAUSE_NOTHING_HERE;
        }
        is_known &= other->state == RISC_WAITING || risc_marks_every_wait(other);
    }
    return is_known ? CAUSE_COPROCESSOR : CAUSE_OTHER_WAIT;
}

static enum cause_kind judge_wait(const struct snapshot *snapshot, const struct hang_risc *risc, struct cause *cause) {
    const struct hang_wait *wait = &risc->wait;
    if (wait_is_for_buffer(wait)) {
        return judge_buffer(snapshot, risc);
    }
    if (wait_is_for_semaphore(wait)) {
        return judge_semaphore(snapshot, risc, cause);
    }
    if (wait_is_for_fabric(wait)) {
        return judge_fabric(snapshot, risc);
    }
    if (wait_is_for_noc(wait) && wait->is_counted) {
        return wait->wanted != 0 ? CAUSE_RESPONSES : CAUSE_NOTHING_HERE;
    }
    return wait->kind == DPRINT_WAIT_HEADER_POOL ? CAUSE_HEADER_POOL : CAUSE_OTHER_WAIT;
}

static enum cause_kind judge(const struct snapshot *snapshot, const struct hang_risc *risc, struct cause *cause) {
    if (risc_may_await_coprocessor(risc)) {
        return judge_compute(snapshot, risc);
    }
    switch (risc->state) {
    case RISC_WAITING:
        return judge_wait(snapshot, risc, cause);
    case RISC_RUNNING:
        return risc->kernel != NULL && risc->kernel->is_mux ? judge_mux(snapshot, risc_core(snapshot, risc))
                                                            : CAUSE_RUNNING;
    case RISC_FAILED:
    case RISC_STOPPED:
        return CAUSE_HALT;
    case RISC_FINISHED:
        return CAUSE_NOTHING_HERE;
    default:
        return CAUSE_OTHER_WAIT;
    }
}

static bool group_has(const struct group *group, const struct hang_core *core) {
    VECTOR_FOR(member, &group->cores) {
        if (*member == core) {
            return true;
        }
    }
    return false;
}

static uint32_t first_unfinished(const struct snapshot *snapshot, const struct hang_core *core) {
    for (uint32_t i = 0; i < core->risc_count; i++) {
        if (core_risc(snapshot, core, i)->state != RISC_FINISHED) {
            return i;
        }
    }
    return 0;
}

/* A cycle that comes with a proof is that proof's consequence. */
static void add_causes(struct causes *causes, const struct snapshot *snapshot, const struct group *group,
                       const struct laggards *laggards) {
    const struct hang_core *core = group->cores.items[0];
    const size_t first = causes->list.count;
    bool has_proof = core->is_overwritten;
    for (uint32_t i = 0; i < core->risc_count && !core->is_overwritten; i++) {
        struct cause cause = {.group = group, .offset = i, .is_behind = group_has(&laggards->group, core)};
        cause.kind = judge(snapshot, core_risc(snapshot, core, i), &cause);
        has_proof |= cause_is_proof(cause.kind);
        if (cause.kind != CAUSE_NOTHING_HERE) {
            VECTOR_PUSH(&causes->list, cause);
        }
    }
    SCOPED(deadlock) cycle = {0};
    if (!has_proof && find_deadlock(snapshot, core, &cycle)) {
        const uint32_t offset = (uint32_t)(cycle.riscs.items[0] - core_risc(snapshot, core, 0));
        VECTOR_PUSH(&causes->list, (struct cause){.kind = CAUSE_CYCLE, .group = group, .offset = offset});
    } else if (causes->list.count == first) {
        VECTOR_PUSH(&causes->list, (struct cause){.kind = core->is_overwritten ? CAUSE_OVERWRITTEN : CAUSE_NOTHING_HERE,
                                                  .group = group,
                                                  .offset = first_unfinished(snapshot, core)});
    }
}

/* A later op on another chip may only wait for the earlier one, unless it has a proof of its own. */
static int by_suspicion(const void *a, const void *b, void *snapshot) {
    const struct cause *left = a;
    const struct cause *right = b;
    const struct hang_core *left_core = left->group->cores.items[0];
    const struct hang_core *right_core = right->group->cores.items[0];
    const int orders[] = {
        cause_is_proof(right->kind) - cause_is_proof(left->kind),
        compare_numbers(left_core->process, right_core->process),
        compare_ops(snapshot, left_core, right_core),
        compare_numbers(left->kind, right->kind),
        right->has_culprit - left->has_culprit,
        right->is_abandoned - left->is_abandoned,
        right->is_behind - left->is_behind,
        right->is_partial - left->is_partial,
        (left->group > right->group) - (left->group < right->group),
        compare_numbers(left->offset, right->offset),
    };
    for (size_t i = 0; i < COUNT_OF(orders); i++) {
        if (orders[i] != 0) {
            return orders[i];
        }
    }
    return 0;
}

static bool op_comes_earlier(const group_vector *groups, const struct group *group) {
    for (const struct group *earlier = groups->items; earlier < group; earlier++) {
        if (cores_share_op(earlier->cores.items[0], group->cores.items[0])) {
            return true;
        }
    }
    return false;
}

void causes_find(struct causes *causes, const struct snapshot *snapshot) {
    groups_find(snapshot, GROUP_STUCK, &causes->groups);
    VECTOR_FOR(first, &causes->groups) {
        if (op_comes_earlier(&causes->groups, first)) {
            continue;
        }
        SCOPED(laggards) laggards = {0};
        laggards_find(snapshot, first->cores.items[0], &laggards);
        VECTOR_FOR(group, &causes->groups) {
            if (cores_share_op(group->cores.items[0], first->cores.items[0])) {
                add_causes(causes, snapshot, group, &laggards);
            }
        }
    }
    if (causes->list.count != 0) {
        qsort_r(causes->list.items, causes->list.count, sizeof(struct cause), by_suspicion, (void *)snapshot);
    }
}

void causes_free(struct causes *causes) {
    groups_free(&causes->groups);
    VECTOR_FREE(&causes->list);
}

/* Whether the sentence for it speaks of one RISC's wait, and not of the rest of the core. */
static bool is_about_one_risc(enum cause_kind kind) {
    return kind == CAUSE_RESPONSES || kind == CAUSE_OVERSHOOT || kind == CAUSE_NOT_READY || kind == CAUSE_LINK ||
           kind == CAUSE_SIGNAL;
}

/* Among waits for a semaphore, a core whose values differ from those of many is the odd one. */
bool causes_are_alike(const struct snapshot *snapshot, const struct cause *a, const struct cause *b) {
    const struct hang_core *first = a->group->cores.items[0];
    const struct hang_core *second = b->group->cores.items[0];
    if (a->kind != b->kind || a->offset != b->offset || !cores_share_op(first, second)) {
        return false;
    }
    if (!is_about_one_risc(a->kind)) {
        return cores_share_state(snapshot, first, second);
    }
    const struct hang_risc *left = cause_risc(snapshot, a);
    const struct hang_risc *right = cause_risc(snapshot, b);
    const bool have_equal_values = left->wait.wanted == right->wait.wanted && left->wait.present == right->wait.present;
    return riscs_share_state(left, right) &&
           (a->kind != CAUSE_SIGNAL ||
            (!a->has_culprit && !b->has_culprit && a->is_abandoned == b->is_abandoned && a->is_behind == b->is_behind &&
             a->is_partial == b->is_partial && (have_equal_values || a->group->cores.count == b->group->cores.count)));
}

bool cause_can_be_told(const struct snapshot *snapshot, const struct cause *cause) {
    VECTOR_FOR(rank, &snapshot->ranks) {
        if (rank->rank == cause->group->cores.items[0]->rank && rank->reason != HANG_SIMULATOR_STOPPED) {
            return (rank->still_ns != 0 && rank->reason != HANG_LONG_OP) || rank->reason == HANG_DEADLOCK ||
                   cause->kind <= CAUSE_HEADER_POOL;
        }
    }
    return false;
}

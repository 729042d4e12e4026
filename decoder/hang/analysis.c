#include "decoder/hang/analysis.h"

bool risc_may_await_coprocessor(const struct hang_risc *risc) {
    if (!risc->is_compute || (risc->kernel != NULL && !risc->kernel->under_metal)) {
        return false;
    }
    if (risc->state != RISC_WAITING) {
        return risc->state == RISC_RUNNING;
    }
    /* Its own pushes and pops reach the buffer's counters through the co-processor, so it knows more than they do. */
    if (wait_is_for_buffer(&risc->wait)) {
        return wait_is_met(&risc->wait);
    }
    return risc->wait.kind == DPRINT_WAIT_COPROCESSOR || risc->wait.kind == DPRINT_WAIT_MAILBOX;
}

static bool is_blocked_at_buffer(const struct hang_risc *risc) {
    return risc->state == RISC_WAITING && wait_is_for_buffer(&risc->wait) && !wait_is_met(&risc->wait);
}

static void find_compute_suppliers(const struct snapshot *snapshot, const struct hang_risc *risc,
                                   struct suppliers *suppliers) {
    const struct hang_core *core = risc_core(snapshot, risc);
    for (uint32_t i = 0; i < core->risc_count; i++) {
        const struct hang_risc *other = core_risc(snapshot, core, i);
        if (other != risc && other->is_compute && (is_blocked_at_buffer(other) || other->state == RISC_FAILED)) {
            VECTOR_PUSH(&suppliers->riscs, other);
        }
    }
    suppliers->certainty = risc->state == RISC_WAITING && suppliers->riscs.count != 0 ? INFERRED : POSSIBLE;
}

static bool lists_uses(const struct hang_risc *risc) {
    return risc->kernel != NULL && risc->kernel->lists_uses;
}

bool core_misses_uses(const struct snapshot *snapshot, const struct hang_core *core, uint32_t uses) {
    for (uint32_t i = 0; i < core->risc_count; i++) {
        const struct kernel_facts *kernel = core_risc(snapshot, core, i)->kernel;
        if (kernel != NULL && (kernel->unlisted_uses & uses) != 0) {
            return true;
        }
    }
    return false;
}

static struct id_set buffers_supplied(const struct hang_risc *supplier, const struct hang_wait *wait) {
    if (!lists_uses(supplier)) {
        return (struct id_set){.varies = true};
    }
    return wait->kind == DPRINT_WAIT_PAGES ? supplier->kernel->pushes : supplier->kernel->pops;
}

void find_buffer_users(const struct snapshot *snapshot, const struct hang_core *core, uint32_t id, bool by_push,
                       risc_vector *users) {
    for (uint32_t i = 0; i < core->risc_count; i++) {
        const struct hang_risc *risc = core_risc(snapshot, core, i);
        if (lists_uses(risc) && id_set_has(by_push ? risc->kernel->pushes : risc->kernel->pops, id)) {
            VECTOR_PUSH(users, risc);
        }
    }
}

/* A buffer has one producer and one consumer, so a kernel that names it settles the matter. */
static void find_buffer_suppliers(const struct snapshot *snapshot, const struct hang_risc *risc,
                                  struct suppliers *suppliers) {
    const struct hang_core *core = risc_core(snapshot, risc);
    const bool for_pages = risc->wait.kind == DPRINT_WAIT_PAGES;
    find_buffer_users(snapshot, core, risc->wait.key, for_pages, &suppliers->riscs);
    if (suppliers->riscs.count != 0) {
        return;
    }
    if (core_misses_uses(snapshot, core, USE_BIT(for_pages ? DPRINT_USE_PUSH : DPRINT_USE_POP))) {
        suppliers->certainty = UNKNOWN;
        return;
    }
    for (uint32_t i = 0; i < core->risc_count; i++) {
        const struct hang_risc *other = core_risc(snapshot, core, i);
        if (buffers_supplied(other, &risc->wait).varies) {
            VECTOR_PUSH(&suppliers->riscs, other);
        }
    }
    suppliers->certainty = suppliers->riscs.count == 0 ? CERTAIN : POSSIBLE;
}

void find_suppliers(const struct snapshot *snapshot, const struct hang_risc *risc, struct suppliers *suppliers) {
    suppliers->riscs.count = 0;
    suppliers->certainty = CERTAIN;
    if (risc->state == RISC_RUNNING && risc->kernel != NULL && risc->kernel->unmarked_waits != 0) {
        suppliers->certainty = UNKNOWN;
    } else if (risc_may_await_coprocessor(risc)) {
        find_compute_suppliers(snapshot, risc, suppliers);
    } else if (is_blocked_at_buffer(risc)) {
        find_buffer_suppliers(snapshot, risc, suppliers);
    } else {
        suppliers->certainty = POSSIBLE;
    }
}

/* One RISC in a breadth-first search along the waits. */
struct visit {
    const struct hang_risc *risc;
    size_t from;              /* the visit that waits for this one */
    enum certainty certainty; /* the weakest step on the way here */
};
typedef VECTOR(struct visit) visit_vector;

static void trace_back(const visit_vector *visits, size_t last, risc_vector *cycle) {
    for (size_t at = last; at != 0; at = visits->items[at].from) {
        VECTOR_PUSH(cycle, visits->items[at].risc);
    }
    VECTOR_PUSH(cycle, visits->items[0].risc);
    for (size_t i = 0; i < cycle->count / 2; i++) {
        const struct hang_risc *swapped = cycle->items[i];
        cycle->items[i] = cycle->items[cycle->count - 1 - i];
        cycle->items[cycle->count - 1 - i] = swapped;
    }
}

static bool find_cycle(const struct snapshot *snapshot, const struct hang_risc *start, struct deadlock *deadlock) {
    SCOPED_MEMORY visit_vector visits = {0};
    SCOPED(suppliers) suppliers = {0};
    const struct hang_risc *first = core_risc(snapshot, risc_core(snapshot, start), 0);
    bool seen[DPRINT_MAX_RISCS] = {0};
    bool is_doubtful = false;
    VECTOR_PUSH(&visits, (struct visit){.risc = start});
    for (size_t next = 0; next < visits.count && !is_doubtful; next++) {
        struct visit visit = visits.items[next];
        find_suppliers(snapshot, visit.risc, &suppliers);
        /* With one candidate there is no doubt, unless its kernel is not known. A RISC that has ended is a cause. */
        if (suppliers.certainty == POSSIBLE && suppliers.riscs.count == 1 && is_blocked_at_buffer(visit.risc) &&
            lists_uses(suppliers.riscs.items[0])) {
            suppliers.certainty = CERTAIN;
        }
        is_doubtful = suppliers.certainty > INFERRED;
        enum certainty certainty = suppliers.certainty > visit.certainty ? suppliers.certainty : visit.certainty;
        VECTOR_FOR(supplier, &suppliers.riscs) {
            size_t index = (size_t)(*supplier - first);
            if (*supplier == start && deadlock->riscs.count == 0) {
                trace_back(&visits, next, &deadlock->riscs);
                deadlock->certainty = certainty;
            } else if (*supplier != start && !seen[index]) {
                seen[index] = true;
                VECTOR_PUSH(&visits, (struct visit){.risc = *supplier, .from = next, .certainty = certainty});
            }
        }
    }
    return !is_doubtful && deadlock->riscs.count != 0;
}

static bool is_better(const struct deadlock *cycle, const struct deadlock *best) {
    if (best->riscs.count == 0) {
        return true;
    }
    return cycle->certainty != best->certainty ? cycle->certainty < best->certainty
                                               : cycle->riscs.count < best->riscs.count;
}

bool find_deadlock(const struct snapshot *snapshot, const struct hang_core *core, struct deadlock *deadlock) {
    for (uint32_t i = 0; i < core->risc_count; i++) {
        SCOPED(deadlock) cycle = {0};
        if (find_cycle(snapshot, core_risc(snapshot, core, i), &cycle) && is_better(&cycle, deadlock)) {
            const struct deadlock worse = *deadlock;
            *deadlock = cycle;
            cycle = worse;
        }
    }
    return deadlock->riscs.count != 0;
}

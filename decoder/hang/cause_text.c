#include "decoder/hang/cause_text.h"

#include "decoder/hang/analysis.h"
#include "decoder/hang/risc_text.h"
#include "util/error.h"

#define MAX_NAMED_SUPPLIERS 3u

/* The wait of one RISC of a group. */
struct cause {
    const struct snapshot *snapshot;
    const struct hang_risc *risc; /* of the group's first core */
    struct wait_ranges ranges;
    struct suppliers suppliers;
};

static void append_core(struct bytes *out, const struct snapshot *snapshot, const struct hang_risc *risc) {
    struct dprint_core core = risc_core(snapshot, risc)->core;
    bytes_printf(out, " of core %u,%u", core.x, core.y);
}

/* How many suppliers are like this one; zero if an earlier one is, and so stands for it. */
static size_t count_alike(const risc_vector *riscs, size_t index) {
    size_t count = 0;
    for (size_t i = 0; i < riscs->count; i++) {
        if (riscs_are_alike(riscs->items[i], riscs->items[index])) {
            if (i < index) {
                return 0;
            }
            count++;
        }
    }
    return count;
}

static void append_whereabouts(struct bytes *out, const struct cause *cause, const struct hang_risc *supplier,
                               size_t cores) {
    bytes_printf(out, " on %s", supplier->name);
    if (cores > 1) {
        bytes_printf(out, " of %zu cores", cores);
    } else if (supplier->core != cause->risc->core) {
        append_core(out, cause->snapshot, supplier);
    }
}

struct candidate {
    const struct hang_risc *risc;
    size_t cores; /* on which a RISC is like it */
};

static int by_rarity(const void *a, const void *b) {
    const struct candidate *left = a;
    const struct candidate *right = b;
    if (left->cores != right->cores) {
        return left->cores < right->cores ? -1 : 1;
    }
    return (left->risc > right->risc) - (left->risc < right->risc);
}

/* As in "a.cpp on BR, which has finished, or b.cpp on NC, which waits for CB 0". The odd one comes first. */
static void append_candidates(struct bytes *out, const struct cause *cause) {
    const risc_vector *riscs = &cause->suppliers.riscs;
    SCOPED_MEMORY VECTOR(struct candidate) candidates = {0};
    for (size_t i = 0; i < riscs->count; i++) {
        size_t cores = count_alike(riscs, i);
        if (cores != 0) {
            VECTOR_PUSH(&candidates, (struct candidate){riscs->items[i], cores});
        }
    }
    if (candidates.count != 0) {
        qsort(candidates.items, candidates.count, sizeof *candidates.items, by_rarity);
    }
    for (size_t i = 0; i < candidates.count && i < MAX_NAMED_SUPPLIERS; i++) {
        const struct hang_risc *risc = candidates.items[i].risc;
        bytes_append_string(out, i == 0 ? "" : ", or ");
        if (i != 0 && riscs_share_kernel(risc, candidates.items[i - 1].risc)) {
            bytes_append_string(out, "the same");
        } else {
            risc_append_kernel(out, risc);
        }
        append_whereabouts(out, cause, risc, candidates.items[i].cores);
        bytes_append_string(out, ", which ");
        risc_append_brief(out, risc);
    }
    if (candidates.count > MAX_NAMED_SUPPLIERS) {
        bytes_append_string(out, ", or another");
    }
}

static void append_buffer_supplier(struct bytes *out, const struct cause *cause) {
    bool for_pages = cause->risc->wait.kind == DPRINT_WAIT_PAGES;
    const char *role = for_pages ? "producer" : "consumer";
    const struct suppliers *suppliers = &cause->suppliers;
    if (suppliers->certainty == UNKNOWN) {
        bytes_printf(out, "its %s is not known, because this tt-metal's %s are not seen", role,
                     for_pages ? "pushes" : "pops");
        return;
    }
    if (suppliers->riscs.count == 0) {
        bytes_printf(out, "it has no %s: no kernel on this core %s it", role, for_pages ? "pushes to" : "pops from");
        return;
    }
    if (suppliers->certainty != CERTAIN || suppliers->riscs.count != 1) {
        bytes_printf(out, "its %s is %s", role, suppliers->certainty == CERTAIN ? "" : "(a guess) ");
        append_candidates(out, cause);
        return;
    }
    const struct hang_risc *supplier = suppliers->riscs.items[0];
    bytes_printf(out, "its %s, ", role);
    risc_append_kernel(out, supplier);
    append_whereabouts(out, cause, supplier, 1);
    bytes_append_string(out, ", ");
    risc_append_brief(out, supplier);
    if (for_pages && supplier->state == RISC_FINISHED && cause->risc->wait.is_counted) {
        bytes_append_string(out, " after pushing ");
        append_count(out, cause->ranges.pushed, "page");
    }
}

/* Null unless the buffer's size is known. */
static const struct hang_buffer *buffer_of(const struct cause *cause) {
    const struct hang_wait *wait = &cause->risc->wait;
    return wait_is_for_buffer(wait) && wait->is_counted ? &risc_core(cause->snapshot, cause->risc)->buffers[wait->key]
                                                        : NULL;
}

static void append_buffer_cause(struct bytes *out, const struct cause *cause) {
    const struct hang_wait *wait = &cause->risc->wait;
    const struct hang_buffer *buffer = buffer_of(cause);
    if (buffer != NULL && buffer->pages == 0) {
        bytes_printf(out, "CB %u is not configured on this core.\n", wait->key);
        return;
    }
    bytes_printf(out, "CB %u needs ", wait->key);
    append_count(out, cause->ranges.wanted, wait->kind == DPRINT_WAIT_PAGES ? "page" : "free page");
    if (buffer != NULL) {
        bytes_append_string(out, " and has ");
        value_range_append(out, cause->ranges.present);
    }
    bytes_append_string(out, "; ");
    append_buffer_supplier(out, cause);
    bytes_append_string(out, ".\n");
    if (buffer != NULL && wait->wanted > buffer->pages) {
        bytes_printf(out, "CB %u holds only %u page%s, so that wait can never end.\n", wait->key, buffer->pages,
                     plural(buffer->pages));
    } else if (buffer != NULL && buffer->filled < 0) {
        bytes_printf(out, "More pages of CB %u have been popped than pushed.\n", wait->key);
    } else if (buffer != NULL && (uint32_t)buffer->filled > buffer->pages) {
        bytes_printf(out, "More pages have been pushed to CB %u than it holds.\n", wait->key);
    }
}

static void append_semaphore_cause(struct bytes *out, const struct cause *cause) {
    const struct hang_wait *wait = &cause->risc->wait;
    if (wait->kind == DPRINT_WAIT_SEMAPHORE_EQUAL && wait->is_counted &&
        cause->ranges.present.least > cause->ranges.wanted.most) {
        bytes_append_string(out, "The value of ");
        risc_append_subject(out, cause->risc);
        bytes_append_string(out, " is past the wanted one, and this wait ends only when they are equal.\n");
    }
    if (cause->suppliers.certainty == UNKNOWN) {
        bytes_append_string(out, "This tt-metal's signals are not seen, so it is not known who signals ");
        risc_append_subject(out, cause->risc);
    } else if (cause->suppliers.riscs.count == 0) {
        bytes_append_string(out, "No other kernel of this launch was found that signals ");
        risc_append_subject(out, cause->risc);
    } else {
        bytes_append_string(out, "The signal for ");
        risc_append_subject(out, cause->risc);
        bytes_append_string(out, " should come from (a guess) ");
        append_candidates(out, cause);
    }
    bytes_append_string(out, ".\n");
}

static void append_cause(struct bytes *out, const struct cause *cause) {
    const struct hang_risc *risc = cause->risc;
    if (wait_is_met(&risc->wait)) {
        if (risc_may_await_coprocessor(risc)) {
            bytes_printf(out, "CB %u's counts lag: %s's last %s still in the co-processor's queue (inferred).\n",
                         risc->wait.key, risc->name, risc->wait.kind == DPRINT_WAIT_PAGES ? "pop is" : "push is");
        }
    } else if (wait_is_for_buffer(&risc->wait)) {
        append_buffer_cause(out, cause);
    } else if (wait_is_for_semaphore(&risc->wait)) {
        append_semaphore_cause(out, cause);
    }
}

static bool can_never_end(const struct cause *cause) {
    const struct hang_buffer *buffer = buffer_of(cause);
    return buffer != NULL && cause->risc->wait.wanted > buffer->pages;
}

/* Whether its suppliers are only held up in turn. */
static bool is_consequence(const struct cause *cause) {
    VECTOR_FOR(supplier, &cause->suppliers.riscs) {
        if ((*supplier)->state != RISC_WAITING && !risc_may_await_coprocessor(*supplier)) {
            return false;
        }
    }
    return cause->suppliers.riscs.count != 0 || wait_is_met(&cause->risc->wait);
}

static void append_step(struct bytes *out, const struct snapshot *snapshot, const struct hang_risc *waiter,
                        const struct hang_risc *supplier, bool spans_cores) {
    bytes_printf(out, "waits for %s", supplier == waiter ? "itself" : supplier->name);
    if (spans_cores) {
        append_core(out, snapshot, supplier);
    }
    bytes_append_string(out, " (");
    if (risc_may_await_coprocessor(waiter)) {
        bytes_append_string(out, "co-processor, inferred");
    } else {
        risc_append_subject(out, waiter);
    }
    bytes_append_char(out, ')');
}

static void append_deadlock(struct bytes *out, const struct snapshot *snapshot, const struct hang_core *core) {
    SCOPED(deadlock) deadlock = {0};
    if (!find_deadlock(snapshot, core, &deadlock)) {
        return;
    }
    const risc_vector *cycle = &deadlock.riscs;
    bool spans_cores = false;
    VECTOR_FOR(risc, cycle) {
        spans_cores |= (*risc)->core != cycle->items[0]->core;
    }
    bytes_printf(out, "This %s: %s", deadlock.certainty == GUESSED ? "may be a deadlock (a guess)" : "is a deadlock",
                 cycle->items[0]->name);
    if (spans_cores) {
        append_core(out, snapshot, cycle->items[0]);
    }
    for (size_t i = 0; i < cycle->count; i++) {
        bytes_append_string(out, i == 0 ? " " : ", which ");
        append_step(out, snapshot, cycle->items[i], cycle->items[(i + 1) % cycle->count], spans_cores);
    }
    bytes_append_string(out, ".\n");
}

/* With none of the three RISCs held by a buffer, what the co-processor waits for is the kernel's own doing. */
static void append_coprocessor_cause(struct bytes *out, const struct snapshot *snapshot, const struct hang_core *core) {
    bool waits = false;
    for (uint32_t i = 0; i < core->risc_count; i++) {
        const struct hang_risc *risc = core_risc(snapshot, core, i);
        if (!risc->is_compute || risc->state == RISC_FINISHED) {
            continue;
        }
        if (!risc_may_await_coprocessor(risc) || !risc_marks_every_wait(risc)) {
            return;
        }
        waits |= risc->state == RISC_WAITING && risc->wait.kind != DPRINT_WAIT_MAILBOX;
    }
    if (waits) {
        bytes_append_string(out,
                            "No buffer holds the compute kernel up. A guess: its tile_regs_acquire, _commit, _wait and "
                            "_release do not pair.\n");
    }
}

void causes_append(struct bytes *out, const struct snapshot *snapshot, const struct group *group,
                   bool with_consequences) {
    const struct hang_core *core = group->cores.items[0];
    SCOPED(bytes) causes = {0};
    SCOPED(bytes) consequences = {0};
    append_deadlock(&causes, snapshot, core);
    append_coprocessor_cause(&causes, snapshot, core);
    for (uint32_t i = 0; i < core->risc_count; i++) {
        struct cause cause = {.snapshot = snapshot, .risc = core_risc(snapshot, core, i)};
        if (cause.risc->state != RISC_WAITING) {
            continue;
        }
        cause.ranges = group_wait_ranges(snapshot, group, i);
        find_suppliers(snapshot, cause.risc, &cause.suppliers);
        if (can_never_end(&cause)) {
            append_cause(out, &cause);
        } else {
            append_cause(is_consequence(&cause) ? &consequences : &causes, &cause);
        }
        suppliers_free(&cause.suppliers);
    }
    bytes_append(out, causes.data, causes.size);
    if (with_consequences) {
        bytes_append(out, consequences.data, consequences.size);
    }
}

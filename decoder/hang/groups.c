#include "decoder/hang/groups.h"

#include <inttypes.h>

#include "util/error.h"

typedef bool core_match(const struct snapshot *snapshot, const struct hang_core *a, const struct hang_core *b);

bool riscs_share_state(const struct hang_risc *a, const struct hang_risc *b) {
    return a->index == b->index && a->state == b->state && riscs_share_kernel(a, b) &&
           places_equal(&a->place, &b->place) && a->wait.kind == b->wait.kind && a->wait.key == b->wait.key &&
           a->wait.after_return == b->wait.after_return && a->wait.is_counted == b->wait.is_counted &&
           wait_is_met(&a->wait) == wait_is_met(&b->wait);
}

bool cores_share_state(const struct snapshot *snapshot, const struct hang_core *a, const struct hang_core *b) {
    bool same = cores_share_op(a, b) && a->core.type == b->core.type && a->risc_count == b->risc_count &&
                a->is_polling == b->is_polling && a->is_overwritten == b->is_overwritten;
    for (uint32_t i = 0; same && i < a->risc_count; i++) {
        same = riscs_share_state(core_risc(snapshot, a, i), core_risc(snapshot, b, i));
    }
    return same;
}

static bool same_values(const struct snapshot *snapshot, const struct hang_core *a, const struct hang_core *b) {
    bool same = cores_share_state(snapshot, a, b);
    for (uint32_t i = 0; same && i < a->risc_count; i++) {
        const struct hang_wait *left = &core_risc(snapshot, a, i)->wait;
        const struct hang_wait *right = &core_risc(snapshot, b, i)->wait;
        same = left->wanted == right->wanted && left->present == right->present;
    }
    return same;
}

static bool same_progress(const struct snapshot *snapshot, const struct hang_core *a, const struct hang_core *b) {
    return same_values(snapshot, a, b) && memcmp(a->buffers, b->buffers, sizeof a->buffers) == 0;
}

/* Whether each failure of `a` is one of `b` too. */
static bool failures_within(const struct snapshot *snapshot, const struct hang_core *a, const struct hang_core *b) {
    for (uint32_t i = 0; i < a->risc_count; i++) {
        const struct hang_risc *risc = core_risc(snapshot, a, i);
        if (risc->state == RISC_FAILED && (i >= b->risc_count || !riscs_share_state(risc, core_risc(snapshot, b, i)))) {
            return false;
        }
    }
    return true;
}

static bool same_failures(const struct snapshot *snapshot, const struct hang_core *a, const struct hang_core *b) {
    return cores_share_op(a, b) && failures_within(snapshot, a, b) && failures_within(snapshot, b, a);
}

static bool has_failure(const struct snapshot *snapshot, const struct hang_core *core) {
    for (uint32_t i = 0; i < core->risc_count; i++) {
        if (core_risc(snapshot, core, i)->state == RISC_FAILED) {
            return true;
        }
    }
    return false;
}

static void add_core(const struct snapshot *snapshot, group_vector *groups, const struct hang_core *core,
                     core_match *matches) {
    VECTOR_FOR(group, groups) {
        if (matches(snapshot, group->cores.items[0], core)) {
            VECTOR_PUSH(&group->cores, core);
            return;
        }
    }
    struct group group = {0};
    if (!VECTOR_PUSH(&group.cores, core) || !VECTOR_PUSH(groups, group)) {
        VECTOR_FREE(&group.cores);
    }
}

static int by_size(const void *a, const void *b) {
    const struct group *left = a;
    const struct group *right = b;
    if (left->cores.count != right->cores.count) {
        return left->cores.count < right->cores.count ? -1 : 1;
    }
    return (left->cores.items[0] > right->cores.items[0]) - (left->cores.items[0] < right->cores.items[0]);
}

static int by_place(const void *a, const void *b) {
    const struct hang_core *left = *(const struct hang_core *const *)a;
    const struct hang_core *right = *(const struct hang_core *const *)b;
    const uint32_t left_key[] = {left->rank, left->core.chip, left->core.y, left->core.x};
    const uint32_t right_key[] = {right->rank, right->core.chip, right->core.y, right->core.x};
    for (size_t i = 0; i < COUNT_OF(left_key); i++) {
        if (left_key[i] != right_key[i]) {
            return compare_numbers(left_key[i], right_key[i]);
        }
    }
    return (left > right) - (left < right);
}

void group_sort(struct group *group) {
    size_t kept = 0;
    if (group->cores.count != 0) {
        qsort(group->cores.items, group->cores.count, sizeof(const struct hang_core *), by_place);
    }
    VECTOR_FOR(core, &group->cores) {
        if (kept == 0 || group->cores.items[kept - 1] != *core) {
            group->cores.items[kept++] = *core;
        }
    }
    group->cores.count = kept;
}

void groups_find(const struct snapshot *snapshot, enum grouping grouping, group_vector *groups) {
    VECTOR_FOR(core, &snapshot->cores) {
        if ((grouping == GROUP_FAILURES) != (core_reason(snapshot, core) == HANG_ASSERTION)) {
            continue;
        }
        if (grouping == GROUP_FAILURES && has_failure(snapshot, core)) {
            add_core(snapshot, groups, core, same_failures);
        } else if (grouping == GROUP_STUCK && core_is_stuck(snapshot, core)) {
            add_core(snapshot, groups, core, same_progress);
        }
    }
    if (groups->count != 0) {
        qsort(groups->items, groups->count, sizeof *groups->items, by_size);
    }
}

void groups_free(group_vector *groups) {
    VECTOR_FOR(group, groups) {
        VECTOR_FREE(&group->cores);
    }
    VECTOR_FREE(groups);
}

static void widen(struct value_range *range, int64_t value, bool is_first) {
    if (is_first || value < range->least) {
        range->least = value;
    }
    if (is_first || value > range->most) {
        range->most = value;
    }
}

struct wait_ranges group_wait_ranges(const struct snapshot *snapshot, const struct group *group, uint32_t offset) {
    struct wait_ranges ranges = {0};
    VECTOR_FOR(core, &group->cores) {
        const struct hang_wait *wait = &core_risc(snapshot, *core, offset)->wait;
        bool is_first = core == group->cores.items;
        widen(&ranges.wanted, wait->wanted, is_first);
        widen(&ranges.present, wait->present, is_first);
        if (wait_is_for_buffer(wait) && wait->is_counted) {
            const struct hang_buffer *buffer = &(*core)->buffers[wait->key];
            widen(&ranges.filled, buffer->filled, is_first);
            widen(&ranges.free, (int64_t)buffer->pages - buffer->filled, is_first);
            widen(&ranges.pushed, buffer->pushed, is_first);
            const uint32_t popped = buffer->pushed - (uint32_t)buffer->filled;
            widen(&ranges.popped, counters_wrap(core_risc(snapshot, *core, offset)) ? (uint16_t)popped : popped,
                  is_first);
        }
    }
    return ranges;
}

void value_range_append(struct bytes *out, struct value_range range) {
    bytes_printf(out, "%" PRId64, range.least);
    if (range.most != range.least) {
        bytes_printf(out, " to %" PRId64, range.most);
    }
}

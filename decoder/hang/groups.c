#include "decoder/hang/groups.h"

#include <inttypes.h>

#define MAX_VARIANTS 3u /* groups that differ only in their values */
#define MAX_RECTANGLES 8u

typedef bool core_match(const struct snapshot *snapshot, const struct hang_core *a, const struct hang_core *b);

static bool same_risc_state(const struct hang_risc *a, const struct hang_risc *b) {
    return a->index == b->index && a->state == b->state && riscs_share_kernel(a, b) &&
           places_equal(&a->place, &b->place) && a->wait.kind == b->wait.kind && a->wait.key == b->wait.key &&
           a->wait.after_return == b->wait.after_return && a->wait.is_counted == b->wait.is_counted &&
           wait_is_met(&a->wait) == wait_is_met(&b->wait);
}

static bool same_state(const struct snapshot *snapshot, const struct hang_core *a, const struct hang_core *b) {
    bool same = a->op == b->op && a->core.type == b->core.type && a->risc_count == b->risc_count;
    for (uint32_t i = 0; same && i < a->risc_count; i++) {
        same = same_risc_state(core_risc(snapshot, a, i), core_risc(snapshot, b, i));
    }
    return same;
}

static bool same_values(const struct snapshot *snapshot, const struct hang_core *a, const struct hang_core *b) {
    bool same = same_state(snapshot, a, b);
    for (uint32_t i = 0; same && i < a->risc_count; i++) {
        const struct hang_wait *left = &core_risc(snapshot, a, i)->wait;
        const struct hang_wait *right = &core_risc(snapshot, b, i)->wait;
        same = left->wanted == right->wanted && left->present == right->present;
    }
    return same;
}

/* Whether each failure of `a` is one of `b` too. */
static bool failures_within(const struct snapshot *snapshot, const struct hang_core *a, const struct hang_core *b) {
    for (uint32_t i = 0; i < a->risc_count; i++) {
        const struct hang_risc *risc = core_risc(snapshot, a, i);
        if (risc->state == RISC_FAILED && (i >= b->risc_count || !same_risc_state(risc, core_risc(snapshot, b, i)))) {
            return false;
        }
    }
    return true;
}

static bool same_failures(const struct snapshot *snapshot, const struct hang_core *a, const struct hang_core *b) {
    return a->op == b->op && failures_within(snapshot, a, b) && failures_within(snapshot, b, a);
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

/* With many variants, those that most cores share still stand apart, and the rest are joined. */
static void add_variants(const struct snapshot *snapshot, const struct group *state, group_vector *groups) {
    group_vector variants = {0};
    group_vector rest = {0};
    VECTOR_FOR(core, &state->cores) {
        add_core(snapshot, &variants, *core, same_values);
    }
    VECTOR_FOR(core, &state->cores) {
        size_t alike = 0;
        VECTOR_FOR(variant, &variants) {
            if (same_values(snapshot, variant->cores.items[0], *core)) {
                alike = variant->cores.count;
            }
        }
        bool stands_apart = variants.count <= MAX_VARIANTS || 2 * alike >= state->cores.count;
        add_core(snapshot, stands_apart ? groups : &rest, *core, stands_apart ? same_values : same_state);
    }
    if (rest.count != 0 && VECTOR_PUSH(groups, rest.items[0])) {
        rest.count = 0;
    }
    groups_free(&variants);
    groups_free(&rest);
}

void groups_find(const struct snapshot *snapshot, enum grouping grouping, group_vector *groups) {
    group_vector states = {0};
    VECTOR_FOR(core, &snapshot->cores) {
        if (grouping == GROUP_FAILURES && has_failure(snapshot, core)) {
            add_core(snapshot, groups, core, same_failures);
        } else if (grouping == GROUP_EXACTLY && core_is_unfinished(snapshot, core)) {
            add_core(snapshot, groups, core, same_values);
        } else if (grouping == GROUP_FOR_PEOPLE && core_is_unfinished(snapshot, core)) {
            add_core(snapshot, &states, core, same_state);
        }
    }
    VECTOR_FOR(state, &states) {
        add_variants(snapshot, state, groups);
    }
    groups_free(&states);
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

struct core_rectangle {
    struct dprint_core first;
    uint32_t last_x, last_y;
};
typedef VECTOR(struct core_rectangle) rectangle_vector;

/* Joins a run of cores in one row to the rectangle above it, if they are equally wide. */
static void add_run(rectangle_vector *rectangles, struct core_rectangle run) {
    VECTOR_FOR(above, rectangles) {
        if (above->first.chip == run.first.chip && above->first.x == run.first.x && above->last_x == run.last_x &&
            above->last_y + 1 == run.last_y) {
            above->last_y = run.last_y;
            return;
        }
    }
    VECTOR_PUSH(rectangles, run);
}

static void find_rectangles(const struct group *group, rectangle_vector *rectangles) {
    for (size_t i = 0; i < group->cores.count;) {
        struct dprint_core first = group->cores.items[i]->core;
        struct dprint_core next = first;
        for (; i < group->cores.count && core_equals(group->cores.items[i]->core, next); i++) {
            next.x++;
        }
        add_run(rectangles, (struct core_rectangle){.first = first, .last_x = next.x - 1, .last_y = first.y});
    }
}

static void append_rectangle(struct bytes *out, const struct core_rectangle *rectangle, bool with_chip) {
    bytes_printf(out, "%u,%u", rectangle->first.x, rectangle->first.y);
    if (rectangle->last_x != rectangle->first.x || rectangle->last_y != rectangle->first.y) {
        bytes_printf(out, " to %u,%u", rectangle->last_x, rectangle->last_y);
    }
    if (with_chip) {
        bytes_printf(out, " of chip %u", rectangle->first.chip);
    }
}

void group_append_cores(struct bytes *out, const struct group *group, bool with_chips) {
    bool is_ethernet = group->cores.items[0]->core.type == DPRINT_ETHERNET;
    rectangle_vector rectangles = {0};
    find_rectangles(group, &rectangles);
    if (group->cores.count == 1) {
        bytes_append_string(out, is_ethernet ? "Ethernet core " : "Core ");
    } else {
        bytes_printf(out, "%zu %scores (", group->cores.count, is_ethernet ? "Ethernet " : "");
    }
    for (size_t i = 0; i < rectangles.count && i < MAX_RECTANGLES; i++) {
        bytes_append_string(out, i == 0 ? "" : "; ");
        append_rectangle(out, &rectangles.items[i], with_chips);
    }
    if (rectangles.count > MAX_RECTANGLES) {
        bytes_append_string(out, "; and more");
    }
    if (group->cores.count != 1) {
        bytes_append_char(out, ')');
    }
    VECTOR_FREE(&rectangles);
}

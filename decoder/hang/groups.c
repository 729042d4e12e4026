#include "decoder/hang/groups.h"

#include <ctype.h>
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
    bool same = cores_share_op(a, b) && a->core.type == b->core.type && a->risc_count == b->risc_count;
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

/* With many variants, those that most cores share still stand apart, and the rest are joined. */
static void add_variants(const struct snapshot *snapshot, const struct group *state, group_vector *groups) {
    SCOPED_GROUPS variants = {0};
    SCOPED_GROUPS rest = {0};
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
}

void groups_find(const struct snapshot *snapshot, enum grouping grouping, group_vector *groups) {
    SCOPED_GROUPS states = {0};
    VECTOR_FOR(core, &snapshot->cores) {
        if ((grouping == GROUP_FAILURES) != (core_reason(snapshot, core) == HANG_ASSERTION)) {
            continue;
        }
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
    const struct hang_core *first;
    uint32_t last_x, last_y;
};
typedef VECTOR(struct core_rectangle) rectangle_vector;

/* Joins neighbours in one row to the rectangle above them, if they are equally wide. */
static void add_row(rectangle_vector *rectangles, struct core_rectangle row) {
    VECTOR_FOR(above, rectangles) {
        if (cores_share_chip(above->first, row.first) && above->first->core.x == row.first->core.x &&
            above->last_x == row.last_x && above->last_y + 1 == row.last_y) {
            above->last_y = row.last_y;
            return;
        }
    }
    VECTOR_PUSH(rectangles, row);
}

static bool continues_row(const struct core_rectangle *row, const struct hang_core *core) {
    return cores_share_chip(row->first, core) && core->core.x == row->last_x + 1 && core->core.y == row->last_y;
}

static void find_rectangles(const struct group *group, rectangle_vector *rectangles) {
    for (size_t i = 0; i < group->cores.count;) {
        const struct hang_core *first = group->cores.items[i++];
        struct core_rectangle row = {first, first->core.x, first->core.y};
        for (; i < group->cores.count && continues_row(&row, group->cores.items[i]); i++) {
            row.last_x++;
        }
        add_row(rectangles, row);
    }
}

void core_append_owners(struct bytes *out, const struct hang_core *core, enum core_naming naming) {
    if (naming >= NAME_CHIP) {
        bytes_printf(out, " of chip %u", core->core.chip);
    }
    if (naming == NAME_RANK) {
        bytes_printf(out, " of rank %u", core->rank);
    }
}

static void append_rectangle(struct bytes *out, const struct core_rectangle *rectangle, enum core_naming naming) {
    const struct dprint_core first = rectangle->first->core;
    bytes_printf(out, "%u,%u", first.x, first.y);
    if (rectangle->last_x != first.x || rectangle->last_y != first.y) {
        bytes_printf(out, " to %u,%u", rectangle->last_x, rectangle->last_y);
    }
    core_append_owners(out, rectangle->first, naming);
}

void group_append_cores(struct bytes *out, const struct group *group, enum core_naming naming) {
    const char *noun = core_type_get(group->cores.items[0]->core.type)->noun;
    SCOPED_MEMORY rectangle_vector rectangles = {0};
    find_rectangles(group, &rectangles);
    if (group->cores.count == 1) {
        bytes_printf(out, "%c%s ", toupper(noun[0]), noun + 1);
    } else {
        bytes_printf(out, "%zu %ss (", group->cores.count, noun);
    }
    for (size_t i = 0; i < rectangles.count && i < MAX_RECTANGLES; i++) {
        bytes_append_string(out, i == 0 ? "" : "; ");
        append_rectangle(out, &rectangles.items[i], naming);
    }
    if (rectangles.count > MAX_RECTANGLES) {
        bytes_append_string(out, "; and more");
    }
    if (group->cores.count != 1) {
        bytes_append_char(out, ')');
    }
}

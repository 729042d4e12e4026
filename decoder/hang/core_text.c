#include "decoder/hang/core_text.h"

#include "decoder/events/op_key.h"
#include "decoder/hang/analysis.h"
#include "decoder/hang/risc_text.h"
#include "util/error.h"
#include "util/utf8.h"

#define MAX_ALIGNED_BYTES \
    40u /* of the column of lines. One long name would push all the others' text off the screen \
         */
#define MAX_OTHER_PLACES 4u
#define MAX_WORKING_KERNELS 8u

/* While a buffer holds one compute RISC, the others stop somewhere behind it, and their places say nothing. */
static bool only_follows(const struct snapshot *snapshot, const struct hang_risc *risc) {
    SCOPED(suppliers) suppliers = {0};
    if (risc_may_await_coprocessor(risc) && risc->last_print == NULL) {
        find_suppliers(snapshot, risc, &suppliers);
    }
    return suppliers.riscs.count != 0;
}

static bool is_shown(const struct snapshot *snapshot, const struct hang_risc *risc, bool only_failed) {
    return only_failed ? risc->state == RISC_FAILED : !only_follows(snapshot, risc);
}

static void append_followers(struct bytes *out, const struct snapshot *snapshot, const struct hang_core *core) {
    SCOPED_MEMORY risc_vector followers = {0};
    for (uint32_t i = 0; i < core->risc_count; i++) {
        if (only_follows(snapshot, core_risc(snapshot, core, i))) {
            VECTOR_PUSH(&followers, core_risc(snapshot, core, i));
        }
    }
    for (size_t i = 0; i < followers.count; i++) {
        bytes_printf(out, "%s%s", i == 0 ? "\n    " : list_separator(i, followers.count), followers.items[i]->name);
    }
    if (followers.count != 0) {
        bytes_printf(out, " %s not finished, and %s for no buffer", followers.count == 1 ? "has" : "have",
                     followers.count == 1 ? "waits" : "wait");
    }
}

static int widest_line(const struct snapshot *snapshot, const struct hang_core *core, bool only_failed) {
    SCOPED(bytes) line = {0};
    size_t widest = 0;
    for (uint32_t i = 0; i < core->risc_count; i++) {
        line.size = 0;
        risc_append_line(&line, core_risc(snapshot, core, i));
        if (is_shown(snapshot, core_risc(snapshot, core, i), only_failed) && line.size <= MAX_ALIGNED_BYTES) {
            widest = max_u64(widest, line.size);
        }
    }
    return (int)widest;
}

static void append_last_print(struct bytes *out, const struct hang_risc *risc, const struct group *group,
                              enum core_naming naming) {
    if (risc->last_print == NULL) {
        return;
    }
    bytes_append_string(out, "; its last print");
    if (group->cores.count > 1) {
        bytes_append_string(out, " on ");
        core_append_name(out, group->cores.items[0], naming);
    }
    bytes_append_string(out, " was at ");
    utf8_append_printable(out, risc->last_print);
}

void group_append_riscs(struct bytes *out, const struct snapshot *snapshot, const struct group *group,
                        enum core_naming naming, bool only_failed) {
    const struct hang_core *core = group->cores.items[0];
    const int width = widest_line(snapshot, core, only_failed);
    SCOPED(bytes) line = {0};
    bytes_append_string(out, "\n  ");
    const size_t start = out->size;
    group_append_cores(out, group, naming);
    capitalize(out, start);
    bytes_append_char(out, ':');
    for (uint32_t i = 0; i < core->risc_count; i++) {
        const struct hang_risc *risc = core_risc(snapshot, core, i);
        if (is_shown(snapshot, risc, only_failed)) {
            line.size = 0;
            risc_append_line(&line, risc);
            bytes_printf(out, "\n    %-3s  %-*s  ", risc->name, width, bytes_string(&line));
            risc_append_activity(out, snapshot, group, i);
            append_last_print(out, risc, group, naming);
        }
    }
    if (!only_failed) {
        append_followers(out, snapshot, core);
    }
}

void verdict_append_riscs(struct bytes *out, const struct snapshot *snapshot, const struct verdict *verdict) {
    SCOPED(group) shown = {0};
    VECTOR_FOR(core, &verdict->group.cores) {
        if (cores_share_state(snapshot, *core, verdict->lead->group->cores.items[0])) {
            VECTOR_PUSH(&shown.cores, *core);
        }
    }
    if (shown.cores.count != 0) {
        group_append_riscs(out, snapshot, &shown, verdict->naming, false);
    }
}

/* Cores on which the RISC with one offset is at one place. */
struct spot {
    struct group group;
    uint32_t offset;
};
typedef VECTOR(struct spot) spot_vector;

static void spots_free(spot_vector *spots) {
    VECTOR_FOR(spot, spots) {
        group_free(&spot->group);
    }
    VECTOR_FREE(spots);
}

static bool is_at_spot(const struct snapshot *snapshot, const struct spot *spot, const struct hang_core *core,
                       uint32_t offset) {
    const struct hang_risc *known = core_risc(snapshot, spot->group.cores.items[0], spot->offset);
    const struct hang_risc *risc = core_risc(snapshot, core, offset);
    return offset == spot->offset && cores_share_op(core, spot->group.cores.items[0]) && risc->index == known->index &&
           risc->state == known->state && riscs_share_kernel(risc, known) &&
           places_equal(&risc->place, &known->place) && risc->wait.kind == known->wait.kind &&
           risc->wait.key == known->wait.key && risc->wait.is_counted == known->wait.is_counted;
}

static void add_to_spot(spot_vector *spots, const struct snapshot *snapshot, const struct hang_core *core,
                        uint32_t offset) {
    VECTOR_FOR(spot, spots) {
        if (is_at_spot(snapshot, spot, core, offset)) {
            VECTOR_PUSH(&spot->group.cores, core);
            return;
        }
    }
    struct spot spot = {.offset = offset};
    if (!VECTOR_PUSH(&spot.group.cores, core) || !VECTOR_PUSH(spots, spot)) {
        group_free(&spot.group);
    }
}

static void append_spot(struct bytes *out, const struct snapshot *snapshot, struct spot *spot,
                        const struct verdict *verdict) {
    group_sort(&spot->group);
    const struct hang_core *core = spot->group.cores.items[0];
    const struct hang_risc *risc = core_risc(snapshot, core, spot->offset);
    bytes_append_string(out, "\n    ");
    group_append_cores(out, &spot->group, verdict->naming);
    if (core->op != 0 && !cores_share_op(core, verdict->group.cores.items[0])) {
        bytes_append_string(out, ", in ");
        op_append(out, core->process, core->op, (struct op_texts){0});
    }
    bytes_printf(out, ": %s", risc->name);
    risc_append_at(out, risc);
    if (core_reason(snapshot, core) == HANG_SIMULATOR_STOPPED) {
        append_last_print(out, risc, &spot->group, verdict->naming);
        return;
    }
    bytes_append_char(out, ' ');
    if (risc->state == RISC_WAITING) {
        bytes_append_string(out, "waits for ");
        risc_append_need(out, snapshot, &spot->group, spot->offset);
    } else {
        risc_append_brief(out, risc);
    }
}

static void append_spots(struct bytes *out, const struct snapshot *snapshot, spot_vector *spots,
                         const struct verdict *verdict, size_t limit) {
    size_t cores = 0;
    for (size_t i = 0; i < spots->count; i++) {
        if (i < limit) {
            append_spot(out, snapshot, &spots->items[i], verdict);
        } else {
            cores += spots->items[i].group.cores.count;
        }
    }
    if (cores != 0) {
        bytes_printf(out, "\n    %zu more at %zu other place%s, which JSON lists", cores, spots->count - limit,
                     plural(spots->count - limit));
    }
}

/* Each core stands once, with the RISC of its best cause. */
void verdict_append_other_cores(struct bytes *out, const struct snapshot *snapshot, const struct verdict *verdict) {
    SCOPED_BY(spots_free) spot_vector spots = {0};
    SCOPED_MEMORY bool *is_listed = calloc(snapshot->cores.count, sizeof *is_listed);
    if (is_listed == NULL) {
        out->failed = true;
        return;
    }
    VECTOR_FOR(core, &verdict->group.cores) {
        is_listed[*core - snapshot->cores.items] = true;
    }
    VECTOR_FOR(cause, &verdict->causes.list) {
        VECTOR_FOR(core, &cause->group->cores) {
            if (!is_listed[*core - snapshot->cores.items] && (*core)->risc_count != 0) {
                is_listed[*core - snapshot->cores.items] = true;
                add_to_spot(&spots, snapshot, *core, cause->offset);
            }
        }
    }
    bytes_append_string(out, spots.count != 0 ? "\n  Other cores:" : "");
    append_spots(out, snapshot, &spots, verdict, MAX_OTHER_PLACES);
}

void snapshot_append_working_riscs(struct bytes *out, const struct snapshot *snapshot, const struct verdict *verdict) {
    SCOPED_BY(spots_free) spot_vector spots = {0};
    VECTOR_FOR(risc, &snapshot->riscs) {
        const struct hang_core *core = risc_core(snapshot, risc);
        if (risc->state == RISC_RUNNING || risc_may_await_coprocessor(risc) ||
            (risc->state == RISC_WAITING && wait_is_for_noc(&risc->wait))) {
            add_to_spot(&spots, snapshot, core, (uint32_t)(risc - core_risc(snapshot, core, 0)));
        }
    }
    bytes_append_string(out, spots.count != 0 ? "\n  These kernels were at work:" : "");
    append_spots(out, snapshot, &spots, verdict, MAX_WORKING_KERNELS);
}

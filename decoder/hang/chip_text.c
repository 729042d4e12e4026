#include "decoder/hang/chip_text.h"

#include "decoder/events/op_key.h"
#include "util/error.h"

#define MAX_TABLE_ROWS 8u
#define MAX_LISTED_PLACES 3u
#define MAX_NAMED_LINKS 3u

typedef VECTOR(const struct hang_chip *) chip_vector;

static void append_names(struct bytes *out, const chip_vector *chips, enum core_naming naming) {
    SCOPED(chip_set) set = {0};
    VECTOR_FOR(chip, chips) {
        chip_set_add(&set, (*chip)->rank, (*chip)->chip);
    }
    chip_set_append(out, &set, naming);
}

/* As in " (mesh 1,1)" or " (mesh 0,0 to 2,7)". Nothing unless that is short. */
static void append_places(struct bytes *out, const chip_vector *chips) {
    struct hang_chip least = {.row = UINT32_MAX, .column = UINT32_MAX};
    struct hang_chip most = {0};
    VECTOR_FOR(chip, chips) {
        if (!(*chip)->has_place) {
            return;
        }
        least.row = min_u32(least.row, (*chip)->row);
        least.column = min_u32(least.column, (*chip)->column);
        most.row = max_u32(most.row, (*chip)->row);
        most.column = max_u32(most.column, (*chip)->column);
    }
    if (chips->count <= MAX_LISTED_PLACES) {
        for (size_t i = 0; i < chips->count; i++) {
            bytes_printf(out, "%s%u,%u", i == 0 ? " (mesh " : "; ", chips->items[i]->row, chips->items[i]->column);
        }
        bytes_append_char(out, ')');
    } else if (((uint64_t)most.row - least.row + 1) * ((uint64_t)most.column - least.column + 1) == chips->count) {
        bytes_printf(out, " (mesh %u,%u to %u,%u)", least.row, least.column, most.row, most.column);
    }
}

static void append_subject(struct bytes *out, const chip_vector *chips, enum core_naming naming) {
    const size_t start = out->size;
    append_names(out, chips, naming);
    capitalize(out, start);
    append_places(out, chips);
}

static void append_op(struct bytes *out, uint32_t process, uint32_t op, const char *name) {
    op_append(out, process, op, (struct op_texts){.name = name});
}

void chips_append_lag(struct bytes *out, const struct snapshot *snapshot, const struct hang_core *core,
                      enum core_naming naming) {
    SCOPED_MEMORY chip_vector behind = {0};
    size_t ahead = 0;
    VECTOR_FOR(chip, &snapshot->chips) {
        const struct hang_core *busy = chip_busy_core(snapshot, chip);
        if (busy != NULL && cores_share_op(busy, core)) {
            VECTOR_PUSH(&behind, chip);
        }
        ahead += busy != NULL && !busy->is_moving && compare_ops(snapshot, core, busy) < 0;
    }
    if (ahead != 0 && behind.count != 0) {
        append_subject(out, &behind, naming);
        bytes_append_string(out, behind.count == 1 ? " is behind: it is still in " : " are behind: they are still in ");
        append_op(out, core->process, core->op, core->op_texts.name);
        bytes_printf(out, ", while %zu other chip%s in a later op.\n", ahead, ahead == 1 ? " waits" : "s wait");
    }
}

/* What chips in that standing have done of the op, as in "has not launched op 4". */
static void append_standing(struct bytes *out, enum standing standing, size_t count, uint32_t op) {
    const char *has = count == 1 ? "has" : "have";
    switch (standing) {
    case STANDING_BEHIND:
        bytes_printf(out, "%s not come to op %u", has, op);
        break;
    case STANDING_NOT_LAUNCHED:
        bytes_printf(out, "%s not launched op %u", has, op);
        break;
    case STANDING_SKIPPED:
        bytes_printf(out, "never launched op %u", op);
        break;
    case STANDING_OTHER_OP:
        bytes_printf(out, "%s another op with the number %u", has, op);
        break;
    case STANDING_FINISHED:
        bytes_printf(out, "%s finished op %u", has, op);
        break;
    case STANDING_PAST:
    case STANDING_IN_OP:
        bytes_printf(out, "%s past op %u", count == 1 ? "is" : "are", op);
        break;
    }
}

/* What it does in place of the op. */
static void append_alternative(struct bytes *out, const struct snapshot *snapshot, const struct hang_chip *chip,
                               enum standing standing) {
    const struct hang_core *busy = chip_busy_core(snapshot, chip);
    if (standing == STANDING_NOT_LAUNCHED) {
        bytes_append_string(out, ", and runs nothing");
    } else if (busy != NULL && busy->op != 0) {
        bytes_append_string(out, busy->is_moving ? ": it is at work in " : ": it is in ");
        append_op(out, busy->process, busy->op, busy->op_texts.name);
    } else if (standing == STANDING_SKIPPED) {
        bytes_append_string(out, ": it has gone on to ");
        append_op(out, chip->process, chip->last_op, chip->last_op_name);
    }
}

/* Starts a sentence, unless no peer has that standing. Returns the first that has. */
static const struct hang_chip *append_peers(struct bytes *out, const struct snapshot *snapshot,
                                            const struct hang_core *core, enum core_naming naming,
                                            enum standing standing, size_t *count) {
    SCOPED_MEMORY chip_vector chips = {0};
    VECTOR_FOR(chip, &snapshot->chips) {
        if (chip_is_peer(snapshot, chip, core) && chip_standing(snapshot, chip, core) == standing) {
            VECTOR_PUSH(&chips, chip);
        }
    }
    *count = chips.count;
    if (chips.count == 0) {
        return NULL;
    }
    append_subject(out, &chips, naming);
    bytes_append_char(out, ' ');
    append_standing(out, standing, chips.count, core->op);
    return chips.items[0];
}

bool chips_append_absent(struct bytes *out, const struct snapshot *snapshot, const struct hang_core *core,
                         enum core_naming naming) {
    const size_t start = out->size;
    for (enum standing standing = STANDING_BEHIND; standing < STANDING_FINISHED; standing++) {
        size_t count = 0;
        const struct hang_chip *first = append_peers(out, snapshot, core, naming, standing, &count);
        if (count == 1) {
            append_alternative(out, snapshot, first, standing);
        }
        bytes_append_string(out, count != 0 ? ".\n" : "");
    }
    return out->size != start;
}

void chips_append_finished(struct bytes *out, const struct snapshot *snapshot, const struct hang_core *core,
                           enum core_naming naming) {
    for (enum standing standing = STANDING_FINISHED; standing < STANDING_IN_OP; standing++) {
        size_t count = 0;
        if (append_peers(out, snapshot, core, naming, standing, &count) != NULL) {
            bytes_append_string(out, ", and a signal over the fabric is still missing.\n");
        }
    }
}

bool chip_is_listed(const struct snapshot *snapshot, const struct hang_chip *chip) {
    const struct hang_core *busy = chip_busy_core(snapshot, chip);
    return chip->last_op != 0 || chip->has_place || (busy != NULL && busy->is_moving);
}

/* Chips of which the same can be said. */
struct row {
    chip_vector chips;
    const struct hang_core *busy; /* of the first; null if they are idle */
    enum standing standing;
};
typedef VECTOR(struct row) row_vector;

static void rows_free(row_vector *rows) {
    VECTOR_FOR(row, rows) {
        VECTOR_FREE(&row->chips);
    }
    VECTOR_FREE(rows);
}

static bool belongs_to(const struct row *row, const struct row *other, const struct hang_chip *chip) {
    const struct hang_chip *first = row->chips.items[0];
    if (row->standing != other->standing || (row->busy == NULL) != (other->busy == NULL)) {
        return false;
    }
    return row->busy == NULL ? first->process == chip->process && first->last_op == chip->last_op
                             : cores_share_op(row->busy, other->busy) && row->busy->is_moving == other->busy->is_moving;
}

static void add_chip(row_vector *rows, const struct snapshot *snapshot, const struct hang_chip *chip,
                     const struct hang_core *lead) {
    const bool is_comparable = lead != NULL && lead->op != 0 && lead->process == chip->process;
    struct row own = {.busy = chip_busy_core(snapshot, chip),
                      .standing = is_comparable ? chip_standing(snapshot, chip, lead) : STANDING_IN_OP};
    VECTOR_FOR(row, rows) {
        if (belongs_to(row, &own, chip)) {
            VECTOR_PUSH(&row->chips, chip);
            return;
        }
    }
    if (!VECTOR_PUSH(&own.chips, chip) || !VECTOR_PUSH(rows, own)) {
        VECTOR_FREE(&own.chips);
    }
}

/* An idle chip is further than one that is still in its last op. */
static uint64_t position_of(const struct row *row) {
    return row->busy != NULL ? 2 * (uint64_t)row->busy->op : 2 * (uint64_t)row->chips.items[0]->last_op + 1;
}

static int by_progress(const void *a, const void *b, void *snapshot) {
    const struct row *left = a;
    const struct row *right = b;
    int order = compare_numbers(left->chips.items[0]->process, right->chips.items[0]->process);
    if (order == 0 && left->busy != NULL && right->busy != NULL) {
        order = compare_ops(snapshot, left->busy, right->busy);
    }
    order = order != 0 ? order : compare_numbers(position_of(left), position_of(right));
    return order != 0 ? order
                      : (left->chips.items[0] > right->chips.items[0]) - (left->chips.items[0] < right->chips.items[0]);
}

static void append_row(struct bytes *out, const struct row *row, const struct hang_core *lead) {
    const struct hang_chip *first = row->chips.items[0];
    if (row->busy != NULL) {
        bytes_append_string(out, row->busy->is_moving ? "at work in " : "stuck in ");
        bytes_append_string(out, row->busy->op == 0 ? "no op" : "");
        append_op(out, row->busy->process, row->busy->op, row->busy->op_texts.name);
    } else {
        bytes_append_string(out, first->last_op == 0 ? "idle, with no op so far" : "idle after ");
        append_op(out, first->process, first->last_op, first->last_op_name);
    }
    const bool is_plain = row->busy == NULL && first->last_op == (lead == NULL ? 0 : lead->op);
    if (lead != NULL && !is_plain && (row->standing == STANDING_SKIPPED || row->standing == STANDING_FINISHED)) {
        bytes_append_string(out, "; ");
        append_standing(out, row->standing, row->chips.count, lead->op);
    }
}

void chips_append_table(struct bytes *out, const struct snapshot *snapshot, const struct hang_core *lead,
                        enum core_naming naming) {
    SCOPED_BY(rows_free) row_vector rows = {0};
    SCOPED(bytes) label = {0};
    VECTOR_FOR(chip, &snapshot->chips) {
        if (chip_is_listed(snapshot, chip)) {
            add_chip(&rows, snapshot, chip, lead);
        }
    }
    if (rows.count == 0) {
        return;
    }
    qsort_r(rows.items, rows.count, sizeof *rows.items, by_progress, (void *)snapshot);
    size_t width = 0;
    size_t left_out = 0;
    for (size_t i = 0; i < rows.count && i < MAX_TABLE_ROWS; i++) {
        label.size = 0;
        append_subject(&label, &rows.items[i].chips, naming);
        width = max_u64(width, label.size);
    }
    for (size_t i = 0; i < rows.count; i++) {
        if (i >= MAX_TABLE_ROWS) {
            left_out += rows.items[i].chips.count;
            continue;
        }
        label.size = 0;
        append_subject(&label, &rows.items[i].chips, naming);
        bytes_printf(out, "\n  %-*s  ", (int)width, bytes_string(&label));
        append_row(out, &rows.items[i], lead);
    }
    if (left_out != 0) {
        bytes_printf(out, "\n  %zu more chip%s further on.", left_out, left_out == 1 ? " is" : "s are");
    }
}

void links_append_summary(struct bytes *out, const struct snapshot *snapshot, enum core_naming naming) {
    size_t ended = 0;
    size_t jammed = 0;
    if (snapshot->links.count == 0) {
        return;
    }
    VECTOR_FOR(link, &snapshot->links) {
        ended += link->has_ended;
    }
    if (ended == 0) {
        bytes_printf(out, "\n  Fabric: all %zu routers run", snapshot->links.count);
    } else {
        bytes_printf(out, "\n  Fabric: %zu of %zu routers run", snapshot->links.count - ended, snapshot->links.count);
    }
    VECTOR_FOR(link, &snapshot->links) {
        const struct hang_chip *chip = &snapshot->chips.items[link->chip];
        if (link->queued != 0 && jammed++ < MAX_NAMED_LINKS) {
            bytes_printf(out, "; %u packet%s at channel %u of ", link->queued, link->queued == 1 ? " waits" : "s wait",
                         link->channel);
            append_names(out, &(chip_vector){.items = &chip, .count = 1}, naming);
        }
    }
    if (jammed > MAX_NAMED_LINKS) {
        bytes_printf(out, "; packets wait at %zu more", jammed - MAX_NAMED_LINKS);
    }
    bytes_append_string(out, jammed == 0 ? ", and none holds a packet of its own chip's kernels." : ".");
}

#include "decoder/analysis/taps.h"

#include <inttypes.h>
#include <search.h>

#include "decoder/analysis/elements_pair.h"
#include "decoder/arch/arch.h"

#define MAX_BUFFER_ID 255u
#define LISTED_OPS 8u

/* One buffer in one op, on all cores. */
struct op_buffer {
    uint32_t op, buffer;
    bool is_input; /* a data-movement RISC fills it */
    uint64_t tiles, differing;

    /* The earliest tile that differs. */
    struct record *first;
    struct dprint_finding finding;
    struct bytes details;
};

static bool open_tap(const struct record *record, struct elements *elements) {
    struct argument argument;
    return record->view.type == DPRINT_RECORD_TILE && record_find_argument(record, 0, &argument) &&
           elements_open(elements, &argument) && elements->place.tapped && !elements->place.found &&
           elements->place.buffer <= MAX_BUFFER_ID;
}

bool record_is_tap(const struct record *record) {
    struct elements elements;
    return open_tap(record, &elements);
}

static struct elements_place place_of(const struct record *tap) {
    struct elements elements = {0};
    open_tap(tap, &elements);
    return elements.place;
}

/* Each architecture names its compute RISCs alike, and a source does not tell its architecture. */
static bool is_compute_risc(const struct dprint_source *source) {
    for (uint32_t id = 0; id < DPRINT_ARCH_COUNT; id++) {
        if (source->risc < arch_risc_count(arch_get(id), source->core.type)) {
            struct risc_kind kind = arch_risc(arch_get(id), source->core.type, source->risc);
            if (strcmp(kind.name, source->risc_name) == 0) {
                return kind.compute;
            }
        }
    }
    return false;
}

static int by_op_then_buffer(const void *a, const void *b) {
    const struct op_buffer *left = a;
    const struct op_buffer *right = b;
    return left->op != right->op ? compare_numbers(left->op, right->op) : compare_numbers(left->buffer, right->buffer);
}

/* Null if memory ran out. */
static struct op_buffer *find_op_buffer(struct taps *taps, const struct record *tap) {
    struct op_buffer wanted = {.op = tap->view.op, .buffer = place_of(tap).buffer};
    struct op_buffer **known = tfind(&wanted, &taps->tree, by_op_then_buffer);
    if (known != NULL) {
        return *known;
    }
    struct op_buffer *added = malloc(sizeof *added);
    if (added == NULL || !VECTOR_PUSH(&taps->buffers, added)) {
        free(added);
        return NULL;
    }
    *added = wanted;
    added->is_input = !is_compute_risc(tap->view.source);
    return tsearch(added, &taps->tree, by_op_then_buffer) != NULL ? added : NULL;
}

/* By number and then by core, so that the same fault gives the same report whatever the timing was. */
static bool is_earlier(const struct record *tap, const struct op_buffer *buffer) {
    if (buffer->first == NULL) {
        return true;
    }
    if (place_of(tap).number != buffer->finding.tile) {
        return place_of(tap).number < buffer->finding.tile;
    }
    return source_compare_places(tap->view.source, buffer->first->view.source) < 0;
}

static void describe_sides(struct bytes *out, const struct record *const tiles[2], const struct elements_pair *pair) {
    for (enum side side = SIDE_A; side <= SIDE_B; side++) {
        bytes_printf(out, "  %c: ", "AB"[side]);
        if (tiles[side] == NULL) {
            bytes_append_string(out, "(no such tile)");
        } else if (pair->elements[side].format == NULL) {
            bytes_append_string(out, "(the kernel refused to read it)");
        } else {
            record_append_tile_origin(out, tiles[side], &pair->elements[side]);
        }
        bytes_append_char(out, '\n');
    }
}

static bool keep_as_first(struct taps *taps, struct op_buffer *buffer, const struct record *const tiles[2],
                          const struct elements_pair *pair, enum pair_outcome outcome) {
    const struct record *tap = tiles[SIDE_A] != NULL ? tiles[SIDE_A] : tiles[SIDE_B];
    if (!is_earlier(tap, buffer)) {
        return true;
    }
    free(buffer->first);
    buffer->first = record_copy(tap);
    buffer->finding = (struct dprint_finding){
        .type = DPRINT_FINDING_TAP, .in_buffer = true, .buffer = buffer->buffer, .tile = place_of(tap).number};
    buffer->details.size = 0;
    describe_sides(&buffer->details, tiles, pair);
    if (outcome == PAIR_DIFFERS) {
        buffer->finding.mismatches = pair->found.count;
        buffer->finding.element =
            (uint64_t)pair->found.worst.row * pair->elements[SIDE_A].columns + pair->found.worst.column;
        bytes_append_string(&buffer->details, "  ");
        elements_pair_append_text(&buffer->details, pair, taps->tolerance);
    }
    return buffer->first != NULL && !buffer->details.failed;
}

/* One of the two may be null. The op goes by its id in run A. */
static bool compare_tiles(struct taps *taps, const struct record *const tiles[2], struct dprint_error *error) {
    struct op_buffer *buffer = find_op_buffer(taps, tiles[SIDE_A] != NULL ? tiles[SIDE_A] : tiles[SIDE_B]);
    struct elements_pair pair = {0};
    for (enum side side = SIDE_A; side <= SIDE_B; side++) {
        if (tiles[side] != NULL) {
            open_tap(tiles[side], &pair.elements[side]);
        }
    }
    enum pair_outcome outcome = elements_pair_compare(&pair, taps->tolerance);
    if (buffer == NULL || outcome == PAIR_OUT_OF_MEMORY) {
        return fail_memory(error);
    }
    buffer->tiles++;
    if (outcome == PAIR_PASSES) {
        return true;
    }
    buffer->differing++;
    return keep_as_first(taps, buffer, tiles, &pair, outcome) || fail_memory(error);
}

static bool take_alone(struct taps *taps, enum side side, const struct record *tap, struct dprint_error *error) {
    const struct record *tiles[2] = {NULL, NULL};
    tiles[side] = tap;
    return compare_tiles(taps, tiles, error);
}

/* Numbers start again with each launch. So the tile with the higher number is one more than the other run pushed. */
bool taps_take(struct taps *taps, struct tap_streams *streams, enum side side, const struct record *record,
               struct dprint_error *error) {
    const struct elements_place place = place_of(record);
    struct backlog *backlog = VECTOR_SLOT(&streams->by_buffer, place.buffer);
    if (backlog == NULL) {
        return fail_memory(error);
    }
    if (streams->has_gap[side]) {
        return true;
    }
    while (backlog_answers(backlog, side)) {
        const struct record *waiting = backlog_first(backlog);
        const uint32_t waiting_number = place_of(waiting).number;
        if (place.number > waiting_number) {
            return take_alone(taps, side, record, error);
        }
        const struct record *tiles[2] = {NULL, NULL};
        tiles[backlog->side] = waiting;
        if (place.number == waiting_number) {
            tiles[side] = record;
        }
        bool ok = compare_tiles(taps, tiles, error);
        backlog_pop(backlog, taps->totals);
        if (!ok || tiles[side] != NULL) {
            return ok;
        }
    }
    if (streams->has_gap[other_side(side)]) {
        return true;
    }
    return backlog_push(backlog, taps->totals, side, record, error);
}

bool taps_finish_streams(struct taps *taps, struct tap_streams *streams, struct dprint_error *error) {
    VECTOR_FOR(backlog, &streams->by_buffer) {
        if (streams->has_gap[other_side(backlog->side)]) {
            continue;
        }
        for (const struct record *tap = NULL; (tap = backlog_first(backlog)) != NULL;) {
            if (!take_alone(taps, backlog->side, tap, error)) {
                return false;
            }
            backlog_pop(backlog, taps->totals);
        }
    }
    return true;
}

/* ---- The report. ---- */

/* Within an op, data flows from the inputs through the buffers that were filled first. */
static int in_order_of_flow(const void *a, const void *b) {
    const struct op_buffer *left = *(struct op_buffer *const *)a;
    const struct op_buffer *right = *(struct op_buffer *const *)b;
    if (left->op != right->op) {
        return compare_numbers(left->op, right->op);
    }
    if (left->is_input != right->is_input) {
        return left->is_input ? -1 : 1;
    }
    const int64_t left_ns = left->first != NULL ? dprint_record_time_ns(&left->first->view) : INT64_MAX;
    const int64_t right_ns = right->first != NULL ? dprint_record_time_ns(&right->first->view) : INT64_MAX;
    if (left_ns != right_ns) {
        return left_ns < right_ns ? -1 : 1;
    }
    return compare_numbers(left->buffer, right->buffer);
}

/* One line with the op's buffers of one sort. Returns false, and adds nothing, if it has none. */
static bool append_buffers(struct bytes *out, const struct taps *taps, uint32_t op, bool inputs, bool differing,
                           const char *title) {
    bool any = false;
    VECTOR_FOR(item, &taps->buffers) {
        const struct op_buffer *buffer = *item;
        if (buffer->op != op || buffer->is_input != inputs || (buffer->differing != 0) != differing) {
            continue;
        }
        bytes_printf(out, "%sCB %u (", any ? ", " : title, buffer->buffer);
        if (differing) {
            bytes_printf(out, "%" PRIu64 " of ", buffer->differing);
        }
        bytes_printf(out, "%" PRIu64 " tile%s)", buffer->tiles, plural(buffer->tiles));
        any = true;
    }
    if (any) {
        bytes_append_char(out, '\n');
    }
    return any;
}

static void append_parting(struct bytes *out, const struct taps *taps, const struct op_buffer *buffer) {
    bytes_append_string(out, "The runs part in ");
    record_append_op_name(out, buffer->first);
    bytes_printf(out, ", in CB %u on core %s, at tile #%" PRIu64 ":\n", buffer->buffer,
                 core_name(buffer->first->view.source->core).text, buffer->finding.tile);
    bytes_append(out, buffer->details.data, buffer->details.size);
    bool some_agree = append_buffers(out, taps, buffer->op, true, false, "Its inputs that still agree: ");
    bool some_differ = append_buffers(out, taps, buffer->op, true, true, "Its inputs that differ: ");
    if (!some_agree && !some_differ) {
        bytes_append_string(out, "None of its inputs was tapped, so the cause may lie before it.\n");
    }
    append_buffers(out, taps, buffer->op, false, false, "Its results that agree: ");
    append_buffers(out, taps, buffer->op, false, true, "Its results that differ: ");
}

struct tap_counts {
    uint64_t tiles, differing_tiles;
    size_t ops, differing_ops;
};

static struct tap_counts add_findings(const struct taps *taps, struct dprint_diff *diff, struct bytes *later_ops) {
    struct tap_counts counts = {0};
    const struct op_buffer *last_differing = NULL;
    VECTOR_FOR(item, &taps->buffers) {
        const struct op_buffer *buffer = *item;
        counts.tiles += buffer->tiles;
        counts.differing_tiles += buffer->differing;
        counts.ops += item == taps->buffers.items || item[-1]->op != buffer->op ? 1 : 0;
        if (buffer->first == NULL) {
            continue;
        }
        diff_add_finding(diff, buffer->finding, buffer->first);
        if (last_differing == NULL) {
            append_parting(&diff->text, taps, buffer);
            counts.differing_ops++;
        } else if (last_differing->op != buffer->op && ++counts.differing_ops <= LISTED_OPS) {
            bytes_printf(later_ops, "%s%u", later_ops->size == 0 ? "" : ", ", buffer->op);
        }
        last_differing = buffer;
    }
    return counts;
}

bool taps_report(struct taps *taps, struct dprint_diff *diff) {
    if (taps->buffers.count == 0) {
        return true;
    }
    struct bytes later_ops = {0};
    qsort(taps->buffers.items, taps->buffers.count, sizeof(struct op_buffer *), in_order_of_flow);
    struct tap_counts counts = add_findings(taps, diff, &later_ops);
    if (later_ops.size != 0) {
        bytes_printf(&diff->text, "Later ops that differ: %s%s\n", bytes_string(&later_ops),
                     counts.differing_ops > LISTED_OPS ? " and more" : "");
    }
    bytes_free(&later_ops);
    if (counts.differing_tiles == 0) {
        bytes_printf(&diff->text, "No tapped tile differs: %" PRIu64 " compared, of %zu op%s.\n", counts.tiles,
                     counts.ops, plural(counts.ops));
        return true;
    }
    bytes_printf(&diff->text, "The taps differ in %" PRIu64 " of %" PRIu64 " tile%s, in %zu of %zu op%s.\n",
                 counts.differing_tiles, counts.tiles, plural(counts.tiles), counts.differing_ops, counts.ops,
                 plural(counts.ops));
    return false;
}

void tap_streams_free(struct tap_streams *streams, struct backlog_totals *totals) {
    VECTOR_FOR(backlog, &streams->by_buffer) {
        backlog_clear(backlog, totals);
    }
    VECTOR_FREE(&streams->by_buffer);
}

static void keep_node(void *node) {
    (void)node;
}

void taps_free(struct taps *taps) {
    tdestroy(taps->tree, keep_node);
    VECTOR_FOR(buffer, &taps->buffers) {
        free((*buffer)->first);
        bytes_free(&(*buffer)->details);
        free(*buffer);
    }
    VECTOR_FREE(&taps->buffers);
}

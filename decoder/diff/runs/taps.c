#include "decoder/diff/runs/taps.h"

#include "decoder/arch/arch.h"
#include "decoder/diff/result.h"
#include "decoder/diff/runs/elements_pair.h"

#define MAX_BUFFER_ID 255u

/* How often one RISC has run one op, in one of the runs. */
struct op_launches {
    bool has_run;
    uint32_t latest, repeats;
};

bool record_open_tap(const struct record *record, struct elements *elements) {
    struct argument argument;
    return record->view.type == DPRINT_RECORD_TILE && record_find_argument(record, 0, &argument) &&
           elements_open(elements, &argument) && elements->place.tapped && !elements->place.found &&
           elements->place.buffer <= MAX_BUFFER_ID;
}

static struct elements_place place_of(const struct record *tap) {
    struct elements elements = {0};
    record_open_tap(tap, &elements);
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

/* Ranks may be compared with each other, and a capture that does not know its processes with one that has only one. */
static struct op_key op_of(const struct record *tap) {
    struct op_key op = op_key_of(&tap->view);
    op.rank = 0;
    op.process = op.process == 0 ? 1 : op.process;
    return op;
}

/* How often this RISC had run the tile's op before. Returns false if memory ran out. */
static bool count_repeats(struct tap_streams *streams, enum side side, const struct record *tap, uint32_t *repeats) {
    const struct op_key op = op_of(tap);
    struct op_launches *launches = MAP_SLOT(&streams->launches[side], &op, struct op_launches);
    if (launches == NULL) {
        return false;
    }
    if (!launches->has_run) {
        *launches = (struct op_launches){.has_run = true, .latest = tap->view.launch};
    } else if (tap->view.launch > launches->latest) {
        launches->latest = tap->view.launch;
        launches->repeats++;
    }
    *repeats = launches->repeats;
    return true;
}

/* Counts the tile in its buffer, and returns that. Null if memory ran out. */
static struct op_buffer *count_in_buffer(struct taps *taps, struct tap_streams *streams, enum side side,
                                         const struct record *tap) {
    struct op_buffer_key key = {.op = op_of(tap), .buffer = place_of(tap).buffer};
    if (!count_repeats(streams, side, tap, &key.repeat)) {
        return NULL;
    }
    struct op_buffer *buffer = MAP_SLOT(&taps->buffers, &key, struct op_buffer);
    if (buffer == NULL) {
        return NULL;
    }
    if (buffer->tiles == 0) {
        *buffer = (struct op_buffer){.key = key, .start_ns = INT64_MAX, .is_input = !is_compute_risc(tap->view.source)};
    }
    buffer->tiles++;
    const int64_t time_ns = side == SIDE_A ? timeline_ns(&taps->timeline, &tap->view) : INT64_MAX;
    if (time_ns < buffer->start_ns) {
        buffer->start_ns = time_ns;
    }
    taps->has_repeats |= key.repeat != 0;
    return buffer;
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
        .type = DPRINT_FINDING_TAP, .in_buffer = true, .buffer = buffer->key.buffer, .tile = place_of(tap).number};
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
static bool compare_tiles(struct taps *taps, struct tap_streams *streams, const struct record *const tiles[2],
                          struct dprint_error *error) {
    const enum side naming = tiles[SIDE_A] != NULL ? SIDE_A : SIDE_B;
    struct op_buffer *buffer = count_in_buffer(taps, streams, naming, tiles[naming]);
    struct elements_pair pair = {0};
    for (enum side side = SIDE_A; side <= SIDE_B; side++) {
        if (tiles[side] != NULL) {
            record_open_tap(tiles[side], &pair.elements[side]);
        }
    }
    enum pair_outcome outcome = elements_pair_compare(&pair, taps->tolerance);
    if (buffer == NULL || outcome == PAIR_OUT_OF_MEMORY) {
        return fail_memory(error);
    }
    if (outcome == PAIR_PASSES) {
        return true;
    }
    buffer->differing++;
    return keep_as_first(taps, buffer, tiles, &pair, outcome) || fail_memory(error);
}

static bool take_alone(struct taps *taps, struct tap_streams *streams, enum side side, const struct record *tap,
                       struct dprint_error *error) {
    const struct record *tiles[2] = {NULL, NULL};
    tiles[side] = tap;
    return compare_tiles(taps, streams, tiles, error);
}

static bool have_one_name(const char *a, const char *b) {
    return a != NULL && b != NULL && strcmp(a, b) == 0;
}

/* Negative if run A's tile has no partner in run B, positive for the opposite, and zero if the two are partners. */
static int compare_places(const struct tap_stream *stream, const struct record *const tiles[2]) {
    const struct op_key a = op_of(tiles[SIDE_A]);
    const struct op_key b = op_of(tiles[SIDE_B]);
    const bool knows_processes = tiles[SIDE_A]->view.process != 0 && tiles[SIDE_B]->view.process != 0;
    const struct op_key *paired = stream->paired_ops;
    const bool a_has_left = knows_processes && a.process != paired[SIDE_A].process;
    const bool b_has_left = knows_processes && b.process != paired[SIDE_B].process;
    /* A run that has gone on to its next process has nothing more for the other run's earlier one. */
    if (stream->has_pair && a_has_left != b_has_left) {
        return a_has_left ? 1 : -1;
    }
    /* The runs' ids may differ by a constant, which also changes where one run has an op more. */
    if (stream->has_pair && !have_one_name(tiles[SIDE_A]->view.op_name, tiles[SIDE_B]->view.op_name)) {
        const int order = a_has_left ? compare_numbers(a.op, b.op) /* a new process counts from the start */
                                     : compare_numbers(a.op - paired[SIDE_A].op, b.op - paired[SIDE_B].op);
        if (order != 0) {
            return order;
        }
    }
    /* Numbers start again with each launch, so the tile with the higher one is one more than the other run pushed. */
    return compare_numbers(place_of(tiles[SIDE_B]).number, place_of(tiles[SIDE_A]).number);
}

bool taps_take(struct taps *taps, struct tap_streams *streams, enum side side, const struct record *record,
               struct dprint_error *error) {
    struct tap_stream *stream = VECTOR_SLOT(&streams->by_buffer, place_of(record).buffer);
    if (stream == NULL) {
        return fail_memory(error);
    }
    if (streams->has_gap[side]) {
        return true;
    }
    struct backlog *backlog = &stream->backlog;
    while (backlog_answers(backlog, side)) {
        const struct record *tiles[2];
        tiles[side] = record;
        tiles[other_side(side)] = backlog_first(backlog);
        const int order = compare_places(stream, tiles);
        if (order == 0) {
            stream->has_pair = true;
            stream->paired_ops[SIDE_A] = op_of(tiles[SIDE_A]);
            stream->paired_ops[SIDE_B] = op_of(tiles[SIDE_B]);
            bool ok = compare_tiles(taps, streams, tiles, error);
            backlog_pop(backlog, taps->totals);
            return ok;
        }
        const enum side alone = order < 0 ? SIDE_A : SIDE_B;
        if (!take_alone(taps, streams, alone, tiles[alone], error)) {
            return false;
        }
        if (alone == side) {
            return true;
        }
        backlog_pop(backlog, taps->totals);
    }
    if (streams->has_gap[other_side(side)]) {
        return true;
    }
    return backlog_push(backlog, taps->totals, side, record, error);
}

bool taps_finish_streams(struct taps *taps, struct tap_streams *streams, struct dprint_error *error) {
    VECTOR_FOR(stream, &streams->by_buffer) {
        struct backlog *backlog = &stream->backlog;
        if (streams->has_gap[other_side(backlog->side)]) {
            continue;
        }
        for (const struct record *tap = NULL; (tap = backlog_first(backlog)) != NULL;) {
            if (!take_alone(taps, streams, backlog->side, tap, error)) {
                return false;
            }
            backlog_pop(backlog, taps->totals);
        }
    }
    return true;
}

void tap_streams_free(struct tap_streams *streams, struct backlog_totals *totals) {
    VECTOR_FOR(stream, &streams->by_buffer) {
        backlog_clear(&stream->backlog, totals);
    }
    map_free(&streams->launches[SIDE_A]);
    map_free(&streams->launches[SIDE_B]);
    VECTOR_FREE(&streams->by_buffer);
}

void taps_free(struct taps *taps) {
    MAP_FOR(struct op_buffer, buffer, &taps->buffers) {
        free(buffer->first);
        bytes_free(&buffer->details);
    }
    map_free(&taps->buffers);
    timeline_free(&taps->timeline);
}

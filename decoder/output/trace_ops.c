/* The tracks that lead each chip of a trace: its ops, and the marks above them. */
#include <math.h>

#include "decoder/arch/arch.h"
#include "decoder/output/json_values.h"
#include "decoder/output/trace_file.h"

#define MOST_LANES 32u /* for each type of core */
_Static_assert(FIRST_OPS_TRACK + MOST_LANES * DPRINT_CORE_TYPE_COUNT <= FIRST_RISC_TRACK, "room for the lanes");

static double begin_us(const struct ordered_run *each) {
    return each->run->zero_us + source_microseconds(each->op->first.source, each->run->begin);
}

static double duration_us(const struct trace_state *state, const struct ordered_run *each) {
    const double known_us = source_microseconds(each->op->first.source, each->run->end - each->run->begin);
    return each->run->has_open_launch ? trace_open_duration_us(state, begin_us(each), known_us) : known_us;
}

static void open_track(struct output *output, struct traced_chip *chip, uint32_t track, const char *name) {
    if (!chip->has_track[track]) {
        chip->has_track[track] = true;
        trace_name_track(output, chip->id, track, json_string(name));
    }
}

/* The name comes first, because a narrow slice shows only the start. */
static json_t *event_of_op(const struct timed_op *op, const char *phase, const char *category) {
    SCOPED(bytes) text = {0};
    struct dprint_record view = op->first;
    json_t *details = json_object();
    view.kernel = NULL;
    object_set_op_and_kernel(&details, &view);
    if (view.op_name != NULL) {
        bytes_printf(&text, "%.*s, ", (int)op_name_stem_size(view.op_name, strlen(view.op_name)), view.op_name);
    }
    op_append(&text, view.process, view.op, (struct op_texts){0});
    json_t *event =
        json_pack("{s:s, s:s, s:o}", "ph", phase, "cat", category, "name", trace_name_of(bytes_string(&text)));
    if (op->runs.count != 0) {
        object_set(&details, "cores", json_integer(timed_op_core_count(op)));
    }
    object_set(&event, "args", details);
    return event;
}

static void append_run(struct output *output, struct traced_chip *chip, const struct ordered_run *each,
                       double lane_ends_us[MOST_LANES]) {
    const struct op_run *run = each->run;
    const uint32_t type = each->op->first.source->core.type;
    const double duration = duration_us(output->state, each);
    uint32_t lane = 0;
    while (lane + 1 < MOST_LANES && lane_ends_us[lane] > begin_us(each)) {
        lane++;
    }
    lane_ends_us[lane] = begin_us(each) + duration;
    const uint32_t track = FIRST_OPS_TRACK + type * MOST_LANES + lane;
    open_track(output, chip, track, BY_CORE_TYPE(type, "ops", "ops on Ethernet cores"));
    const char *category = run->has_open_launch ? "op without an end"
                           : run->is_partial    ? "op with lost launches"
                                                : "op";
    json_t *event = event_of_op(each->op, "X", category);
    object_set(&event, "dur", json_real(duration));
    trace_place(output, event, chip->id, track, begin_us(each));
}

/* One slice for each series of ops with one label. */
static void append_marks(struct output *output, struct traced_chip *chip, const struct op_track *track) {
    const struct ordered_run *const end = track->runs.items + track->runs.count;
    double latest_us = 0;
    for (const struct ordered_run *first = track->runs.items, *next = first; first < end; first = next) {
        const char *label = first->op->first.op_label;
        const double start_us = fmax(begin_us(first), latest_us);
        for (; next < end && next->op->first.op_label == label; next++) {
            latest_us = fmax(latest_us, begin_us(next) + duration_us(output->state, next));
        }
        if (label != NULL) {
            open_track(output, chip, MARKS_TRACK, "marks");
            trace_place(output,
                        json_pack("{s:s, s:s, s:o, s:f}", "ph", "X", "cat", "mark", "name", trace_name_of(label), "dur",
                                  latest_us - start_us),
                        chip->id, MARKS_TRACK, start_us);
        }
    }
}

static struct traced_chip *chip_of(struct output *output, const struct dprint_source *source) {
    return ((struct trace_state *)output->state)->sources.items[source->index].chip;
}

static bool append_track(struct output *output, const struct op_track *track, struct dprint_error *error) {
    struct traced_chip *chip = chip_of(output, track->source);
    double lane_ends_us[MOST_LANES] = {0};
    if (track->runs.count != 0 && track->source->core.type == DPRINT_TENSIX) {
        append_marks(output, chip, track);
    }
    VECTOR_FOR(each, &track->runs) {
        if (each->op->key.op != 0) {
            append_run(output, chip, each, lane_ends_us);
        }
        if (output->lines.size >= OUTPUT_FLUSH_BYTES && !output_flush(output, error)) {
            return false;
        }
    }
    return true;
}

static int by_key(const void *a, const void *b) {
    return op_key_compare((*(const struct timed_op *const *)a)->key, (*(const struct timed_op *const *)b)->key);
}

/* An op without a launch is an instant, at the end of the last op before it that has one. */
static bool append_ops_without_launch(struct output *output, struct dprint_error *error) {
    struct trace_state *state = output->state;
    SCOPED_MEMORY VECTOR(const struct timed_op *) ops = {0};
    MAP_FOR(const struct timed_op, op, &state->runs.ops) {
        VECTOR_PUSH(&ops, op);
    }
    MAP_FOR(const struct timed_op, op, &state->runs.unseen) {
        if (op_runs_lacks(&state->runs, op)) {
            VECTOR_PUSH(&ops, op);
        }
    }
    if (ops.count != 0) {
        qsort(ops.items, ops.count, VECTOR_ITEM_SIZE(&ops), by_key);
    }
    struct traced_chip no_chip = {0};
    struct traced_chip *chip = map_count(&state->chips) != 0 ? map_next(&state->chips, NULL) : &no_chip;
    double time_us = 0;
    VECTOR_FOR(each, &ops) {
        const struct timed_op *op = *each;
        chip = op->track != NULL ? chip_of(output, op->first.source) : chip;
        if (op->runs.count != 0) {
            const struct ordered_run first = {op, op->runs.items};
            time_us = begin_us(&first) + duration_us(state, &first);
        } else if (op->key.op != 0) {
            json_t *event = event_of_op(op, "i", "op without a launch");
            object_set_text(&event, "s", "t");
            open_track(output, chip, FIRST_OPS_TRACK, "ops");
            trace_place(output, event, chip->id, FIRST_OPS_TRACK, time_us);
        }
        if (output->lines.size >= OUTPUT_FLUSH_BYTES && !output_flush(output, error)) {
            return false;
        }
    }
    return !ops.failed || fail_memory(error);
}

bool trace_append_ops(struct output *output, struct dprint_error *error) {
    struct trace_state *state = output->state;
    if (!op_runs_finish(&state->runs, output->options.keep != NULL)) {
        return fail_memory(error);
    }
    MAP_FOR(const struct op_track, track, &state->runs.tracks) {
        if (!append_track(output, track, error)) {
            return false;
        }
    }
    return append_ops_without_launch(output, error);
}

double trace_open_op_begin_us(const struct trace_state *state, const struct record *record) {
    const struct op_key key = op_key_on_all_chips(op_key_of(&record->view));
    double latest_us = 0;
    MAP_FOR(const struct timed_op, op, &state->runs.ops) {
        const struct ordered_run last = {op, op->runs.count != 0 ? &op->runs.items[op->runs.count - 1] : NULL};
        if (last.run != NULL && last.run->has_open_launch && op_keys_equal(op_key_on_all_chips(op->key), key)) {
            latest_us = fmax(latest_us, begin_us(&last));
        }
    }
    return latest_us;
}

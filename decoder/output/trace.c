/* The Chrome trace format, which Perfetto opens: a process for each chip, and in it a track for each RISC. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "decoder/arch/arch.h"
#include "decoder/output/json_values.h"
#include "decoder/output/trace_file.h"
#include "decoder/tile/buffer_text.h"
#include "util/utf8.h"

/* An op may have 700 launches, and a viewer cannot open those of a whole model. */
#define MOST_LAUNCHES 50000u
#define MOST_FAILURES 100u

static void begin(struct output *output) {
    bytes_append_string(&output->lines, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[");
}

/* Gives the record's time. False if memory ran out. */
static bool find_time(struct output *output, const struct record *record, double *time_us) {
    struct trace_state *state = output->state;
    const struct dprint_source *source = record->view.source;
    struct traced_source *traced = VECTOR_SLOT(&state->sources, source->index);
    if (traced != NULL && traced->chip == NULL) {
        traced->chip = trace_find_chip(output, record);
    }
    return traced != NULL && traced->chip != NULL &&
           trace_clock_place(&traced->chip->clocks[source->core.type], record, state->start_ns, time_us);
}

/* It names the source's track at its first event. */
static void place_event(struct output *output, const struct record *record, json_t *event, double time_us) {
    const struct dprint_source *source = record->view.source;
    struct traced_source *traced = &((struct trace_state *)output->state)->sources.items[source->index];
    if (!traced->has_track) {
        traced->has_track = true;
        trace_name_track(output, traced->chip->id, FIRST_RISC_TRACK + source->index,
                         json_string(risc_name(source->core, source->risc_name).text));
    }
    trace_place(output, event, traced->chip->id, FIRST_RISC_TRACK + source->index, time_us);
}

static void put_fill_counter(struct output *output, const struct record *record, double time_us) {
    struct dprint_value value;
    if (!dprint_record_argument(&record->view, 0, &value) || value.type != DPRINT_VALUE_BUFFER ||
        value.as.buffer->refusal != DPRINT_ACCEPTED) {
        return;
    }
    json_t *name = json_sprintf("%s CB %u", core_name(record->view.source->core).text, value.as.buffer->id);
    place_event(output, record,
                json_pack("{s:s, s:o, s:{s:i}}", "ph", "C", "name", name, "args", "filled",
                          (int)buffer_filled_pages(value.as.buffer)),
                time_us);
}

/* The kernel comes first, because a narrow slice shows only the start of its name. */
static void describe_launch(struct bytes *text, const struct dprint_record *launch) {
    if (launch->kernel != NULL) {
        utf8_append_printable(text, launch->kernel);
    } else {
        bytes_printf(text, "launch %u", launch->launch);
    }
    if (launch->op != 0) {
        bytes_append_string(text, ", ");
        record_append_op(text, launch);
    }
}

static void put_lost_launches(struct output *output, const struct record *record, double time_us) {
    uint64_t lost = record->view.launches_lost;
    json_t *name = json_sprintf("[%" PRIu64 " launch%s lost]", lost, lost == 1 ? "" : "es");
    place_event(output, record, json_pack("{s:s, s:s, s:o, s:s}", "ph", "i", "cat", "lost", "name", name, "s", "t"),
                time_us);
}

static void describe(struct output *output, const struct record *record) {
    struct bytes *text = &output->text;
    const struct dprint_record *view = &record->view;
    record_render(text, record, &output->style);
    if (view->type == DPRINT_RECORD_STALL) {
        bytes_printf(text, "waited %" PRIu64 " cycles for room in the ring", view->count);
    } else if (view->type == DPRINT_RECORD_RAISE || view->type == DPRINT_RECORD_WAIT) {
        bytes_printf(text, "%s(%" PRIu64 ")", view->type == DPRINT_RECORD_RAISE ? "RAISE" : "WAIT", view->count);
    } else if (view->type == DPRINT_RECORD_LAUNCH) {
        describe_launch(text, view);
    }
}

static const char *category_of(const struct dprint_record *record) {
    switch (record->type) {
    case DPRINT_RECORD_SPAN:
        return record->ended ? "span" : "span without an end";
    case DPRINT_RECORD_LAUNCH:
        return record->ended ? "launch" : "launch without an end";
    case DPRINT_RECORD_LOST:
        return "lost";
    case DPRINT_RECORD_STALL:
        return "stall";
    default:
        return record->site == NULL ? "notice" : "print";
    }
}

static bool put_event(struct output *output, const struct record *record, double time_us, struct dprint_error *error) {
    const struct dprint_record *view = &record->view;
    describe(output, record);
    const char *text = bytes_string(&output->text);
    if (output->text.failed) {
        return fail_memory(error);
    }
    json_t *details = json_object();
    object_set(&details, "text", json_of_text(text, output->text.size));
    object_set_site(&details, view->site);
    object_set_op_and_kernel(&details, view);

    bool is_slice = view->type == DPRINT_RECORD_SPAN || view->type == DPRINT_RECORD_LAUNCH;
    json_t *event = json_pack("{s:s, s:s}", "ph", is_slice ? "X" : "i", "cat", category_of(view));
    object_set(&event, "name", trace_name_of(text));
    object_set(&event, "args", details);
    if (is_slice) {
        const double known_us = source_microseconds(view->source, view->count);
        const bool is_open = view->type == DPRINT_RECORD_LAUNCH && !view->ended;
        object_set(&event, "dur",
                   json_real(is_open ? trace_open_duration_us(output->state, time_us, known_us) : known_us));
    } else {
        object_set_text(&event, "s", "t"); /* the instant belongs to its track alone */
    }
    place_event(output, record, event, time_us);
    if (view->type == DPRINT_RECORD_BUFFER) {
        put_fill_counter(output, record, time_us);
    } else if (view->launches_lost != 0) {
        put_lost_launches(output, record, time_us);
    }
    return true;
}

/* An op's launches lie together, and are shown or left out together. One that has not ended is always shown. */
static bool put_launch(struct output *output, const struct record *record, double time_us, struct dprint_error *error) {
    struct trace_state *state = output->state;
    const double cycle_us = source_microseconds(record->view.source, record->view.cycle);
    struct op_run *run = op_runs_take_launch(&state->runs, record);
    if (run == NULL) {
        return fail_memory(error);
    }
    if (!run->is_placed) {
        run->is_placed = true;
        run->zero_us = time_us - cycle_us;
        run->shows_launches = state->shown_launches < MOST_LAUNCHES || record->view.op == 0;
    }
    if (!run->shows_launches && record->view.ended) {
        state->hidden_launches++;
        return true;
    }
    state->shown_launches++;
    return put_event(output, record, run->zero_us + cycle_us, error);
}

/* It waits for the end, since only a chip's first record fixes the start of the trace. */
static bool keep_failure(struct trace_state *state, const struct record *record) {
    if (record->view.type == DPRINT_RECORD_HANG) {
        state->hang_ns = dprint_record_time_ns(&record->view);
    } else if (record->view.severity < DPRINT_RUN_FAILED) {
        return true;
    }
    if (state->failures.count == MOST_FAILURES) {
        return true;
    }
    struct record *copy = record_copy(record);
    if (copy == NULL || !VECTOR_PUSH(&state->failures, copy)) {
        free(copy);
        return false;
    }
    return true;
}

static bool put(struct output *output, const struct record *record, struct dprint_error *error) {
    struct trace_state *state = output->state;
    const struct dprint_record *view = &record->view;
    double time_us = 0;
    if (view->type == DPRINT_RECORD_QUIET || view->type == DPRINT_RECORD_TENSOR || !output_selects(output, record)) {
        return true;
    }
    if (view->source == NULL) {
        return (op_runs_take(&state->runs, record) && keep_failure(state, record)) || fail_memory(error);
    }
    if (!find_time(output, record, &time_us) || !op_runs_take(&state->runs, record)) {
        return fail_memory(error);
    }
    return view->type == DPRINT_RECORD_LAUNCH ? put_launch(output, record, time_us, error)
                                              : put_event(output, record, time_us, error);
}

static void append_failure(struct output *output, const struct record *record) {
    const struct trace_state *state = output->state;
    const char *category = record->view.type == DPRINT_RECORD_HANG ? "hang" : "failure";
    record_render(&output->text, record, &output->style);
    json_t *details = json_pack("{s:o}", "text", json_of_text(bytes_string(&output->text), output->text.size));
    object_set_op_and_kernel(&details, &record->view);
    json_t *event = json_pack("{s:s, s:s, s:s, s:o, s:o}", "ph", "i", "s", "g", "cat", category, "name",
                              trace_name_of(bytes_string(&output->text)), "args", details);
    const double time_us = trace_host_time_us(state, dprint_record_time_ns(&record->view));
    trace_place(output, event, 1, FIRST_OPS_TRACK, fmax(time_us, trace_open_op_begin_us(state, record)));
}

static bool say_hidden_launches(struct output *output, struct dprint_error *error) {
    const struct trace_state *state = output->state;
    char text[200];
    snprintf(text, sizeof text,
             "the trace has every op, but not the last %" PRIu64 " launches on RISCs. Choose fewer with --op or --core",
             state->hidden_launches);
    const struct record note = {.view = {.type = DPRINT_RECORD_NOTICE, .severity = DPRINT_NOTE}, .message = text};
    return state->hidden_launches == 0 || output_notify(output, &note, error);
}

static bool finish(struct output *output, struct dprint_error *error) {
    struct trace_state *state = output->state;
    if (!trace_append_ops(output, error)) {
        return false;
    }
    VECTOR_FOR(failure, &state->failures) {
        append_failure(output, *failure);
    }
    bytes_append_string(&output->lines, "\n]}\n");
    return say_hidden_launches(output, error);
}

static void free_state(struct output *output) {
    struct trace_state *state = output->state;
    MAP_FOR(struct traced_chip, chip, &state->chips) {
        for (uint32_t type = 0; type < DPRINT_CORE_TYPE_COUNT; type++) {
            VECTOR_FREE(&chip->clocks[type].stretches);
        }
    }
    VECTOR_FOR(failure, &state->failures) {
        free(*failure);
    }
    VECTOR_FREE(&state->failures);
    VECTOR_FREE(&state->sources);
    map_free(&state->chips);
    op_runs_free(&state->runs);
}

const struct output_format trace_format = {
    .state_size = sizeof(struct trace_state),
    .begin = begin,
    .put = put,
    .finish = finish,
    .free = free_state,
};

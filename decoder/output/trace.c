/* The Chrome trace format, which Perfetto opens: a process for each chip, and in it a track for each RISC. */
#include <inttypes.h>
#include <math.h>

#include "decoder/arch/arch.h"
#include "decoder/output/json_values.h"
#include "decoder/output/trace_clock.h"
#include "decoder/tile/buffer_text.h"
#include "util/map.h"
#include "util/utf8.h"

#define LONGEST_NAME 200u

struct traced_chip {
    uint32_t id; /* of the trace's "process", from 1 */
    struct trace_clock clocks[DPRINT_CORE_TYPE_COUNT];
};

struct trace_state {
    struct map chips;                       /* by rank and number */
    VECTOR(struct traced_chip *) by_source; /* null before its first event */
    int64_t start_ns;
    bool has_events;
};

static void begin(struct output *output) {
    bytes_append_string(&output->lines, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[");
}

static void append_event(struct output *output, json_t *event) {
    struct trace_state *state = output->state;
    bytes_append_string(&output->lines, state->has_events ? ",\n" : "\n");
    state->has_events = true;
    append_json(&output->lines, event, output->options.terminal);
}

static void name_track(struct output *output, const char *kind, uint32_t process, uint32_t thread, json_t *name) {
    append_event(output, json_pack("{s:s, s:s, s:I, s:I, s:{s:o}}", "ph", "M", "name", kind, "pid", (json_int_t)process,
                                   "tid", (json_int_t)thread, "args", "name", name));
}

/* The record's chip, which is added if it is new. Null if memory ran out. */
static struct traced_chip *find_chip(struct output *output, const struct record *record) {
    struct trace_state *state = output->state;
    const struct dprint_source *source = record->view.source;
    const uint32_t key[] = {source->rank, source->core.chip};
    struct traced_chip *chip = MAP_SLOT(&state->chips, &key, struct traced_chip);
    if (chip == NULL || chip->id != 0) {
        return chip;
    }
    chip->id = (uint32_t)map_count(&state->chips);
    if (chip->id == 1) {
        struct record at_zero = *record;
        at_zero.view.cycle = 0;
        state->start_ns = dprint_record_time_ns(&at_zero.view);
    }
    name_track(output, "process_name", chip->id, 0,
               output->options.show_rank ? json_sprintf("rank %u chip %u", source->rank, source->core.chip)
                                         : json_sprintf("chip %u", source->core.chip));
    return chip;
}

/* The same, and names the source's track at its first event. */
static struct traced_chip *open_track(struct output *output, const struct record *record) {
    struct trace_state *state = output->state;
    const struct dprint_source *source = record->view.source;
    struct traced_chip **chip = VECTOR_SLOT(&state->by_source, source->index);
    if (chip == NULL) {
        return NULL;
    }
    if (*chip != NULL) {
        return *chip;
    }
    *chip = find_chip(output, record);
    if (*chip != NULL) {
        name_track(output, "thread_name", (*chip)->id, source->index + 1,
                   json_string(risc_name(source->core, source->risc_name).text));
    }
    return *chip;
}

/* Adds the members that say where and when, and appends the event. */
static void place_event(struct output *output, const struct record *record, json_t *event) {
    const struct dprint_source *source = record->view.source;
    const struct trace_state *state = output->state;
    struct traced_chip *chip = open_track(output, record);
    double time_us = 0;
    if (chip == NULL || !trace_clock_place(&chip->clocks[source->core.type], record, state->start_ns, &time_us)) {
        output->lines.failed = true;
        json_decref(event);
        return;
    }
    object_set(&event, "pid", json_integer(chip->id));
    object_set(&event, "tid", json_integer(source->index + 1));
    object_set(&event, "ts", json_real(fmax(time_us, 0)));
    append_event(output, event);
}

static void put_fill_counter(struct output *output, const struct record *record) {
    struct dprint_value value;
    if (!dprint_record_argument(&record->view, 0, &value) || value.type != DPRINT_VALUE_BUFFER ||
        value.as.buffer->refusal != DPRINT_ACCEPTED) {
        return;
    }
    json_t *name = json_sprintf("%s CB %u", core_name(record->view.source->core).text, value.as.buffer->id);
    place_event(output, record,
                json_pack("{s:s, s:o, s:{s:i}}", "ph", "C", "name", name, "args", "filled",
                          (int)buffer_filled_pages(value.as.buffer)));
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

static void put_lost_launches(struct output *output, const struct record *record) {
    uint64_t lost = record->view.launches_lost;
    json_t *name = json_sprintf("[%" PRIu64 " launch%s lost]", lost, lost == 1 ? "" : "es");
    place_event(output, record, json_pack("{s:s, s:s, s:o, s:s}", "ph", "i", "cat", "lost", "name", name, "s", "t"));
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

static bool put(struct output *output, const struct record *record, struct dprint_error *error) {
    const struct dprint_record *view = &record->view;
    if (view->source == NULL || view->type == DPRINT_RECORD_QUIET || !output_selects(output, record)) {
        return true;
    }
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
    object_set(&event, "name", json_of_text(text, min_u64(strcspn(text, "\r\n"), LONGEST_NAME)));
    object_set(&event, "args", details);
    if (is_slice) {
        object_set(&event, "dur", json_real(source_microseconds(view->source, view->count)));
    } else {
        object_set_text(&event, "s", "t"); /* the instant belongs to its track alone */
    }
    place_event(output, record, event);
    if (view->type == DPRINT_RECORD_BUFFER) {
        put_fill_counter(output, record);
    } else if (view->launches_lost != 0) {
        put_lost_launches(output, record);
    }
    return true;
}

static bool finish(struct output *output, struct dprint_error *error) {
    (void)error;
    bytes_append_string(&output->lines, "\n]}\n");
    return true;
}

static void free_state(struct output *output) {
    struct trace_state *state = output->state;
    VECTOR_FOR(chip, &state->by_source) {
        for (uint32_t type = 0; *chip != NULL && type < DPRINT_CORE_TYPE_COUNT; type++) {
            VECTOR_FREE(&(*chip)->clocks[type].stretches);
        }
    }
    map_free(&state->chips);
    VECTOR_FREE(&state->by_source);
}

const struct output_format trace_format = {
    .state_size = sizeof(struct trace_state),
    .begin = begin,
    .put = put,
    .finish = finish,
    .free = free_state,
};

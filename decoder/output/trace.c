/* The Chrome trace format, which Perfetto opens: a process for each chip, and in it a track for each RISC. */
#include <inttypes.h>
#include <math.h>

#include "decoder/arch/arch.h"
#include "decoder/output/json_values.h"
#include "decoder/tile/buffer_text.h"

#define LONGEST_NAME 200u

/* The host's time places a chip once. From there on its cycles count, so that durations are exact. */
struct chip_track {
    uint32_t rank, chip;
    double start_us; /* of cycle zero */
};

struct trace_state {
    struct bytes chips;
    struct bytes processes; /* uint32_t by source: one more than its chip's place; zero before its first event */
    int64_t start_ns;
    bool has_events;
};

static void begin(struct output *output) {
    bytes_append_string(&output->batch, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[");
}

static void append_event(struct output *output, json_t *event) {
    struct trace_state *state = output->state;
    bytes_append_string(&output->batch, state->has_events ? ",\n" : "\n");
    state->has_events = true;
    output_append_json(output, event);
}

static double microseconds(const struct dprint_source *source, uint64_t cycles) {
    return (double)cycles * 1e6 / (double)source->clock_hz;
}

static void name_track(struct output *output, const char *kind, uint32_t process, uint32_t thread, json_t *name) {
    append_event(output, json_pack("{s:s, s:s, s:I, s:I, s:{s:o}}", "ph", "M", "name", kind, "pid", (json_int_t)process,
                                   "tid", (json_int_t)thread, "args", "name", name));
}

static uint32_t find_process(struct output *output, const struct dprint_record *record) {
    struct trace_state *state = output->state;
    const struct dprint_source *source = record->source;
    uint32_t process = 1;
    ARRAY_FOR(const struct chip_track, track, &state->chips) {
        if (track->rank == source->rank && track->chip == source->core.chip) {
            return process;
        }
        process++;
    }
    struct record at_zero = *record_of(record);
    at_zero.view.cycle = 0;
    int64_t zero_ns = dprint_record_time_ns(&at_zero.view);
    state->start_ns = process == 1 ? zero_ns : state->start_ns;
    struct chip_track track = {source->rank, source->core.chip,
                               (double)(int64_t)((uint64_t)zero_ns - (uint64_t)state->start_ns) / 1e3};
    bytes_append(&state->chips, &track, sizeof track);
    name_track(output, "process_name", process, 0,
               output->options.show_rank ? json_sprintf("rank %u chip %u", track.rank, track.chip)
                                         : json_sprintf("chip %u", track.chip));
    return state->chips.failed ? 0 : process;
}

/* Adds the members that say where and when, and appends the event. */
static void place_event(struct output *output, const struct dprint_record *record, json_t *event) {
    struct trace_state *state = output->state;
    const struct dprint_source *source = record->source;
    uint32_t *process = output_entry(output, &state->processes, source, sizeof *process);
    if (process != NULL && *process == 0 && (*process = find_process(output, record)) != 0) {
        name_track(output, "thread_name", *process, source->index + 1,
                   json_string(risc_name(source->core, source->risc_name).text));
    }
    if (process == NULL || *process == 0) {
        output->batch.failed = true;
        json_decref(event);
        return;
    }
    double time_us =
        ARRAY_ITEMS(&state->chips, struct chip_track)[*process - 1].start_us + microseconds(source, record->cycle);
    output->batch.failed |=
        json_object_update_new(event, json_pack("{s:I, s:I, s:f}", "pid", (json_int_t)*process, "tid",
                                                (json_int_t)source->index + 1, "ts", fmax(time_us, 0))) != 0;
    append_event(output, event);
}

/* Named after the first line of `output->text`. */
static json_t *named_event(const struct output *output, const struct dprint_record *record, const char *phase,
                           const char *category) {
    const struct bytes *text = &output->text;
    const struct dprint_site *site = record->site;
    return json_pack("{s:s, s:s, s:o, s:{s:o, s:o*, s:o*}}", "ph", phase, "cat", category, "name",
                     json_of_text(text->data, min_u64(strcspn(text->data, "\r\n"), LONGEST_NAME)), "args", "text",
                     json_of_text(text->data, text->size), "file",
                     site == NULL ? NULL : json_of_text(site->file, strlen(site->file)), "line",
                     site == NULL ? NULL : json_integer(site->line));
}

static void put_fill_counter(struct output *output, const struct record *record) {
    const struct dprint_wire_buffer *buffer = (const struct dprint_wire_buffer *)record->words;
    if (buffer->refusal == DPRINT_ACCEPTED) {
        json_t *name = json_sprintf("%s CB %u", core_name(record->view.source->core).text, buffer->id);
        place_event(output, &record->view,
                    json_pack("{s:s, s:o, s:{s:i}}", "ph", "C", "name", name, "args", "filled",
                              (int)buffer_filled_pages(buffer)));
    }
}

static bool put(struct output *output, const struct record *record, struct dprint_error *error) {
    enum dprint_record_type type = record->view.type;
    (void)error;
    if (record->view.source == NULL || type == DPRINT_RECORD_QUIET || !output_render(output, record)) {
        return true;
    }
    if (type == DPRINT_RECORD_STALL) {
        bytes_printf(&output->text, "waited %" PRIu64 " cycles for room in the ring", record->view.count);
    } else if (type == DPRINT_RECORD_RAISE || type == DPRINT_RECORD_WAIT) {
        bytes_printf(&output->text, "%s(%" PRIu64 ")", type == DPRINT_RECORD_RAISE ? "RAISE" : "WAIT",
                     record->view.count);
    }
    if (output->text.failed) {
        return true;
    }
    const char *category = type == DPRINT_RECORD_LOST    ? "lost"
                           : type == DPRINT_RECORD_STALL ? "stall"
                           : record->site == NULL        ? "notice"
                                                         : "print";
    json_t *event = named_event(output, &record->view, "i", category);
    output->batch.failed |= json_object_set_new(event, "s", json_string("t")) != 0;
    place_event(output, &record->view, event);
    if (type == DPRINT_RECORD_BUFFER) {
        put_fill_counter(output, record);
    }
    return true;
}

static bool put_span(struct output *output, const struct span *span, struct dprint_error *error) {
    const struct dprint_record *begin = &span->begin->view;
    (void)error;
    if (output_render(output, span->begin) && !output->text.failed) {
        json_t *event = named_event(output, begin, "X", span->ended ? "span" : "span without an end");
        output->batch.failed |=
            json_object_set_new(event, "dur", json_real(microseconds(begin->source, span->cycles))) != 0;
        place_event(output, begin, event);
    }
    return true;
}

static bool finish(struct output *output, struct dprint_error *error) {
    (void)error;
    bytes_append_string(&output->batch, "\n]}\n");
    return true;
}

static void free_state(struct output *output) {
    struct trace_state *state = output->state;
    bytes_free(&state->chips);
    bytes_free(&state->processes);
}

const struct output_format trace_format = {sizeof(struct trace_state), begin, put, put_span, finish, free_state};

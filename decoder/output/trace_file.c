#include "decoder/output/trace_file.h"

#include <math.h>

#define LONGEST_NAME 200u

void trace_append(struct output *output, json_t *event) {
    struct trace_state *state = output->state;
    bytes_append_string(&output->lines, state->has_events ? ",\n" : "\n");
    state->has_events = true;
    append_json(&output->lines, event, output->options.terminal);
}

void trace_place(struct output *output, json_t *event, uint32_t chip_id, uint32_t track, double time_us) {
    object_set(&event, "pid", json_integer(chip_id));
    object_set(&event, "tid", json_integer(track));
    object_set(&event, "ts", json_real(fmax(time_us, 0)));
    trace_append(output, event);
}

static void describe_track(struct output *output, const char *kind, uint32_t chip_id, uint32_t track, json_t *details) {
    trace_append(output, json_pack("{s:s, s:s, s:I, s:I, s:o}", "ph", "M", "name", kind, "pid", (json_int_t)chip_id,
                                   "tid", (json_int_t)track, "args", details));
}

void trace_name_track(struct output *output, uint32_t chip_id, uint32_t track, json_t *name) {
    describe_track(output, "thread_name", chip_id, track, json_pack("{s:o}", "name", name));
    describe_track(output, "thread_sort_index", chip_id, track, json_pack("{s:I}", "sort_index", (json_int_t)track));
}

struct traced_chip *trace_find_chip(struct output *output, const struct record *record) {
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
    json_t *name = output->options.show_rank ? json_sprintf("rank %u chip %u", source->rank, source->core.chip)
                                             : json_sprintf("chip %u", source->core.chip);
    describe_track(output, "process_name", chip->id, 0, json_pack("{s:o}", "name", name));
    return chip;
}

json_t *trace_name_of(const char *text) {
    return json_of_text(text, min_u64(strcspn(text, "\r\n"), LONGEST_NAME));
}

double trace_host_time_us(const struct trace_state *state, int64_t time_ns) {
    return map_count(&state->chips) == 0 ? 0 : (double)(int64_t)((uint64_t)time_ns - (uint64_t)state->start_ns) / 1e3;
}

double trace_open_duration_us(const struct trace_state *state, double begin_us, double known_us) {
    return state->hang_ns != 0 ? fmax(known_us, trace_host_time_us(state, state->hang_ns) - begin_us) : known_us;
}

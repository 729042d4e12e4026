/* Takes the events that concern one RISC. */
#include <stdio.h>
#include <stdlib.h>

#include "decoder/records/decoder_state.h"
#include "decoder/render/render.h"
#include "decoder/wire/header.h"

enum { SOURCE_IS_DISPATCH = 1 };

void source_encode(struct bytes *data, const struct dprint_source *source) {
    const uint32_t numbers[] = {source->core.chip, source->core.type, source->core.x,
                                source->core.y,    source->risc,      source->dispatch ? SOURCE_IS_DISPATCH : 0};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        bytes_append_varint(data, numbers[i]);
    }
    bytes_append_field(data, source->risc_name);
    bytes_append_field(data, source->risc_long_name);
}

static bool copy_name(char *name, size_t capacity, const char *text) {
    snprintf(name, capacity, "%s", text);
    return is_risc_name(text, capacity - 1);
}

static bool parse_source(const struct event *event, struct source *source) {
    struct dprint_source *view = &source->view;
    struct cursor data = cursor_over(event->data, event->size);
    view->core.chip = (uint32_t)cursor_take_varint(&data);
    view->core.type = (uint32_t)cursor_take_varint(&data);
    view->core.x = (uint32_t)cursor_take_varint(&data);
    view->core.y = (uint32_t)cursor_take_varint(&data);
    view->risc = (uint32_t)cursor_take_varint(&data);
    view->dispatch = (cursor_take_varint(&data) & SOURCE_IS_DISPATCH) != 0;
    return copy_name(source->risc_name, sizeof source->risc_name, cursor_take_field(&data)) &&
           copy_name(source->risc_long_name, sizeof source->risc_long_name, cursor_take_field(&data)) &&
           view->core.type < DPRINT_CORE_TYPE_COUNT && view->risc < DPRINT_MAX_RISCS &&
           view->core.x <= MAX_COORDINATE && view->core.y <= MAX_COORDINATE;
}

bool decoder_add_source(struct decoder *decoder, const struct event *event, struct dprint_error *error) {
    struct source parsed = {.wire_version = 1, .stream = STREAM_STATE_INITIAL};
    if (!parse_source(event, &parsed) || !decoder_has_chip(decoder, parsed.view.core.chip) ||
        event->source != decoder->sources.count || event->source >= MAX_SOURCES) {
        return fail_malformed(event, error);
    }
    struct source *source = malloc(sizeof *source);
    if (source == NULL || !VECTOR_PUSH(&decoder->sources, source)) {
        free(source);
        return fail_memory(error);
    }
    *source = parsed;
    source->context.process = decoder_chip_of(decoder, source)->process;
    source->view.clock_hz = decoder_chip_of(decoder, source)->hz;
    source->view.index = (*decoder->source_counter)++;
    source->view.rank = decoder->origin.rank;
    source->view.host = decoder->origin.host;
    source->view.risc_name = source->risc_name;
    source->view.risc_long_name = source->risc_long_name;
    return true;
}

static bool begin_ring(struct decoder *decoder, struct source *source, const struct event *event,
                       struct dprint_error *error) {
    struct cursor data = cursor_over(event->data, event->size);
    uint64_t version = event->size == 0 ? 1 : cursor_take_varint(&data);
    if (version > UINT32_MAX || wire_format_of((uint32_t)version) == NULL) {
        return fail_malformed(event, error);
    }
    source_show_gap(decoder, source, source->dropped);
    source->wire_version = (uint32_t)version;
    source->dropped = (uint32_t)event->count;
    source->context.launch = (uint32_t)event->launch;
    source->context.op = (uint32_t)cursor_take_varint(&data);
    source->context.kernel = (uint32_t)cursor_take_varint(&data);
    source->context.process = decoder_chip_of(decoder, source)->process;
    source->long_print.state = LONG_PRINT_SKIPPED; /* an earlier server may have taken the head of one */
    return true;
}

static bool begin_batch(struct decoder *decoder, struct source *source, const struct event *event,
                        struct dprint_error *error) {
    if (event->size == 0 || event->size % 4 != 0) {
        return fail_malformed(event, error);
    }
    struct core_clock *clock = decoder_clock_of(decoder, source);
    if (!clock->sampled && source->cycle > clock->earliest + STAMP_LEAD) {
        clock->earliest = source->cycle - STAMP_LEAD;
    }
    decoder->source = source;
    decoder->clock = clock;
    decoder->framing_is_lost = false;
    decoder->batch.at = event->data;
    decoder->batch.end = decoder->batch.at + event->size / 4;
    decoder->record.view.source = &source->view;
    decoder->record.clock = clock->sample;
    decoder_set_context(decoder, source, source->context, &decoder->record.view);
    return true;
}

static void queue_launch(struct decoder *decoder, struct source *source, const struct event *event) {
    struct cursor data = cursor_over(event->data, event->size);
    const struct core_clock *clock = decoder_clock_of(decoder, source);
    struct launch_context context = {.launch = (uint32_t)event->launch,
                                     .process = decoder_chip_of(decoder, source)->process};
    context.op = (uint32_t)cursor_take_varint(&data);
    context.kernel = (uint32_t)cursor_take_varint(&data);
    uint32_t begin_stamp = (uint32_t)cursor_take_varint(&data);

    struct record *begin = decoder_queue(decoder, source, DPRINT_RECORD_LAUNCH_BEGIN, event->count);
    decoder_set_context(decoder, source, context, &begin->view);
    begin->view.cycle = clock_cycle_of(clock, begin_stamp);
    if (cursor_left(&data) == 0) {
        return;
    }
    /* The end is the nearer to the clock's sample, so the start is counted back from it. */
    uint32_t end_stamp = (uint32_t)cursor_take_varint(&data);
    struct record *end = decoder_queue(decoder, source, DPRINT_RECORD_LAUNCH_END, 0);
    decoder_set_context(decoder, source, context, &end->view);
    end->view.cycle = clock_cycle_of(clock, end_stamp);
    begin->view.cycle = end->view.cycle - min_u64(end_stamp - begin_stamp, end->view.cycle);
}

bool decoder_last_print(const struct decoder *decoder, uint32_t number, uint32_t launch, struct bytes *text) {
    const size_t longest_quote = 200;
    const struct source *source = decoder->sources.items[number];
    const struct last_print *last = &source->last_print;
    uint32_t launch_mask = wire_format_of(source->wire_version)->launch_mask;
    bool is_of_another_launch =
        launch != 0 && source->context.launch != 0 && ((launch ^ source->context.launch) & launch_mask) != 0;
    if (last->site == NULL || is_of_another_launch) {
        return false;
    }
    bytes_printf(text, "%s:%u", last->site->view.file, last->site->view.line);
    struct record record = {
        .view.source = &source->view,
        .site = last->site,
        .dictionary = &decoder->dictionary,
        .words = last->was_long ? (const uint32_t *)(const void *)source->long_print.words.data : last->words,
        .word_count = last->was_long ? source->long_print.words.size / 4 : last->site->fixed_words,
        .stream = last->stream,
    };
    SCOPED(bytes) printed = {0};
    render_print(&printed, &record, &(struct style){0});
    size_t first_line = strcspn(bytes_string(&printed), "\r\n");
    if (first_line != 0) {
        bool is_cut = first_line > longest_quote || first_line + 1 < printed.size;
        bytes_printf(text, ": %.*s%s", (int)min_u64(first_line, longest_quote), printed.data, is_cut ? " ..." : "");
    }
    return true;
}

static bool queue_unfinished(struct decoder *decoder, struct source *source, const struct event *event,
                             struct dprint_error *error) {
    if (event->severity > DPRINT_DATA_FAILED) {
        return fail_malformed(event, error);
    }
    source_show_gap(decoder, source, source->dropped);
    struct bytes *message = decoder_begin_message(decoder, source);
    SCOPED(bytes) last = {0};
    bytes_append(message, event->data, event->size);
    if (decoder_last_print(decoder, (uint32_t)event->source, (uint32_t)event->launch, &last)) {
        bytes_printf(message, "; its last print was at %s", bytes_string(&last));
    } else {
        bytes_append_string(message, "; no print of it has been seen");
    }
    decoder_queue_notice(decoder, source, (enum dprint_severity)event->severity);
    return true;
}

bool decoder_take_source_event(struct decoder *decoder, const struct event *event, struct dprint_error *error) {
    if (event->source >= decoder->sources.count) {
        return fail_malformed(event, error);
    }
    struct source *source = decoder->sources.items[event->source];
    switch (event->type) {
    case EVENT_BATCH:
        return begin_batch(decoder, source, event, error);
    case EVENT_RING:
        return begin_ring(decoder, source, event, error);
    case EVENT_UNFINISHED:
        return queue_unfinished(decoder, source, event, error);
    case EVENT_LAUNCH:
        queue_launch(decoder, source, event);
        return true;
    case EVENT_DROPPED:
        if ((uint32_t)event->count != source->dropped) {
            source_show_gap(decoder, source, (uint32_t)event->count);
        }
        return true;
    case EVENT_OVERWRITTEN:
        decoder_queue(decoder, source, DPRINT_RECORD_LOST, event->count);
        return true;
    case EVENT_STALL:
        /* A wait for --check alone is part of its cost, and no news about prints. */
        if (!source->has_checks || source->last_print.site != NULL) {
            decoder_queue(decoder, source, DPRINT_RECORD_STALL, event->cycles);
        }
        return true;
    default:
        decoder_queue(decoder, source, DPRINT_RECORD_QUIET, 0);
        return true;
    }
}

bool decoder_take_notice(struct decoder *decoder, const struct event *event, struct dprint_error *error) {
    if (event->severity > DPRINT_DATA_FAILED || event->about > decoder->sources.count) {
        return fail_malformed(event, error);
    }
    struct source *source = event->about == ABOUT_NOBODY ? NULL : decoder->sources.items[event->about - 1];
    bytes_append(decoder_begin_message(decoder, source), event->data, event->size);
    decoder_queue_notice(decoder, source, (enum dprint_severity)event->severity);
    return true;
}

void source_close(struct decoder *decoder, struct source *source) {
    source_show_gap(decoder, source, source->dropped);
}

#include <stdio.h>
#include <stdlib.h>

#include "decoder/arch/arch.h"
#include "decoder/records/decoder_state.h"
#include "decoder/render/render.h"

enum { SOURCE_IS_DISPATCH = 1 };

/* A sample is at most this old when a record is read, so no stamp lies further ahead of it. */
#define STAMP_LEAD (1ull << 28)
#define STAMP_RANGE (1ull << 32)

struct decoder *decoder_create(uint32_t *source_counter) {
    struct decoder *decoder = calloc(1, sizeof *decoder);
    if (decoder != NULL) {
        decoder->source_counter = source_counter;
        decoder->record.dictionary = &decoder->dictionary;
        decoder->record.rest = &decoder->rest;
    }
    return decoder;
}

void decoder_destroy(struct decoder *decoder) {
    if (decoder == NULL) {
        return;
    }
    ARRAY_FOR(struct source *, source, &decoder->sources) {
        bytes_free(&(*source)->assembly);
        free(*source);
    }
    dictionary_free(&decoder->dictionary);
    bytes_free(&decoder->chips);
    bytes_free(&decoder->sources);
    bytes_free(&decoder->unknown_ids);
    bytes_free(&decoder->message);
    free(decoder);
}

const struct dictionary *decoder_dictionary(const struct decoder *decoder) {
    return &decoder->dictionary;
}

uint32_t decoder_rank(const struct decoder *decoder) {
    return decoder->rank;
}

void decoder_set_rank(struct decoder *decoder, uint32_t rank) {
    decoder->rank = rank;
}

int64_t decoder_time_ns(const struct decoder *decoder) {
    return decoder->time_ns;
}

struct record *decoder_queue(struct decoder *decoder, struct source *source, enum dprint_record_type type,
                             uint64_t count) {
    struct record *record = &decoder->queue[decoder->queued++];
    *record = (struct record){.view = {.type = type, .count = count}, .dictionary = &decoder->dictionary};
    record->clock.time_ns = decoder->time_ns;
    if (source != NULL) {
        record->view.source = &source->view;
        record->view.launch = source->launch;
        record->clock = decoder_clock_of(decoder, source)->sample;
        record->view.cycle = source->cycle != 0 ? source->cycle : record->clock.cycle;
    }
    return record;
}

struct bytes *decoder_begin_message(struct decoder *decoder, const struct source *source) {
    decoder->message.size = 0;
    if (source != NULL) {
        bytes_printf(&decoder->message, "%s: ", risc_name(source->view.core, source->risc_name).text);
    }
    return &decoder->message;
}

void decoder_queue_notice(struct decoder *decoder, struct source *source, enum dprint_severity severity) {
    struct record *record = decoder_queue(decoder, source, DPRINT_RECORD_NOTICE, 0);
    record->view.severity = severity;
    record->message = bytes_string(&decoder->message);
}

void source_show_gap(struct decoder *decoder, struct source *source, uint32_t dropped) {
    uint32_t lost = dropped - source->dropped;
    source->dropped = dropped;
    if (source->head != 0) {
        source->head = 0;
        source->skipping = true;
        lost += lost == 0;
    }
    if (lost != 0) {
        decoder_queue(decoder, source, DPRINT_RECORD_LOST, lost);
    }
}

static bool malformed(const struct event *event, struct dprint_error *error) {
    return dprint_fail(error, DPRINT_ERROR_DATA, "an event of type %u is malformed", event->type);
}

static bool take_chip(struct decoder *decoder, const struct event *event, struct dprint_error *error) {
    if (event->subject >= MAX_CHIPS || event->a == 0) {
        return malformed(event, error);
    }
    struct chip_clock *clock = ARRAY_AT(&decoder->chips, struct chip_clock, event->subject);
    if (clock == NULL) {
        return fail_memory(error);
    }
    *clock = (struct chip_clock){.hz = event->a, .sample.time_ns = decoder->start_ns};
    return true;
}

static struct chip_clock *find_clock(struct decoder *decoder, uint64_t chip) {
    struct chip_clock *clocks = ARRAY_ITEMS(&decoder->chips, struct chip_clock);
    return chip < ARRAY_COUNT(&decoder->chips, struct chip_clock) && clocks[chip].hz != 0 ? &clocks[chip] : NULL;
}

static bool take_clock(struct decoder *decoder, const struct event *event, struct dprint_error *error) {
    struct chip_clock *clock = find_clock(decoder, event->subject);
    if (clock == NULL) {
        return malformed(event, error);
    }
    decoder->time_ns = (int64_t)((uint64_t)decoder->start_ns + event->b);
    clock->sample = (struct clock_sample){event->a, decoder->time_ns};
    clock->sampled = true;
    clock->earliest = event->a + STAMP_LEAD > STAMP_RANGE ? event->a + STAMP_LEAD - STAMP_RANGE : 0;
    return true;
}

void source_encode(struct bytes *data, const struct dprint_source *source) {
    const uint32_t numbers[] = {source->core.chip, source->core.type, source->core.x,
                                source->core.y,    source->risc,      source->dispatch ? SOURCE_IS_DISPATCH : 0};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        bytes_append_varint(data, numbers[i]);
    }
    bytes_append_field(data, source->risc_name);
    bytes_append_field(data, source->risc_long_name);
}

/* A name goes into prefixes and file names, so a capture may not put anything else there. */
static bool copy_name(char *name, size_t capacity, const char *text) {
    size_t size = strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-");
    return text[size] == 0 && size != 0 && (size_t)snprintf(name, capacity, "%s", text) < capacity;
}

static bool take_source(struct decoder *decoder, const struct event *event, struct dprint_error *error) {
    struct source fresh = {.stream = STREAM_STATE_INITIAL};
    struct dprint_source *view = &fresh.view;
    struct cursor data = cursor_over(event->data, event->size);
    view->core.chip = (uint32_t)cursor_take_varint(&data);
    view->core.type = (uint32_t)cursor_take_varint(&data);
    view->core.x = (uint32_t)cursor_take_varint(&data);
    view->core.y = (uint32_t)cursor_take_varint(&data);
    view->risc = (uint32_t)cursor_take_varint(&data);
    view->dispatch = (cursor_take_varint(&data) & SOURCE_IS_DISPATCH) != 0;
    const struct chip_clock *clock = find_clock(decoder, view->core.chip);
    if (!copy_name(fresh.risc_name, sizeof fresh.risc_name, cursor_take_field(&data)) ||
        !copy_name(fresh.risc_long_name, sizeof fresh.risc_long_name, cursor_take_field(&data)) || clock == NULL ||
        event->subject != ARRAY_COUNT(&decoder->sources, struct source *) || event->subject >= MAX_SOURCES ||
        view->core.type >= DPRINT_CORE_TYPE_COUNT || view->risc >= DPRINT_MAX_RISCS ||
        (view->core.x | view->core.y) > MAX_COORDINATE) {
        return malformed(event, error);
    }
    struct source *source = malloc(sizeof *source);
    struct source **slot = source == NULL ? NULL : ARRAY_PUSH(&decoder->sources, struct source *);
    if (slot == NULL) {
        free(source);
        return fail_memory(error);
    }
    *slot = source;
    *source = fresh;
    source->view.index = (*decoder->source_counter)++;
    source->view.rank = decoder->rank;
    source->view.host = decoder->host;
    source->view.risc_name = source->risc_name;
    source->view.risc_long_name = source->risc_long_name;
    source->view.clock_hz = clock->hz;
    return true;
}

static void begin_span(struct decoder *decoder, struct source *source, const struct event *event) {
    struct chip_clock *clock = decoder_clock_of(decoder, source);
    if (!clock->sampled && source->cycle > clock->earliest + STAMP_LEAD) {
        clock->earliest = source->cycle - STAMP_LEAD;
    }
    decoder->source = source;
    decoder->clock = clock;
    decoder->rest.at = event->data;
    decoder->rest.end = decoder->rest.at + event->size / 4;
    decoder->record.view.source = &source->view;
    decoder->record.clock = clock->sample;
}

static void describe_last_print(struct decoder *decoder, const struct source *source, struct bytes *message) {
    const size_t longest_quote = 200;
    const struct site *site = source->last_site;
    if (site == NULL) {
        bytes_append_string(message, "; no print of it has been seen");
        return;
    }
    bytes_printf(message, "; its last print was at %s:%u", site->view.file, site->view.line);
    struct record last = {.site = site, .dictionary = &decoder->dictionary, .stream = source->last_stream};
    last.view.source = &source->view;
    last.words = source->last_was_long ? ARRAY_ITEMS(&source->assembly, uint32_t) : source->last_words;
    last.word_count = source->last_was_long ? source->assembly.size / 4 : site->fixed_words;
    struct bytes text = {0};
    render_print(&text, &last, &(struct style){0});
    size_t first_line = strcspn(bytes_string(&text), "\r\n");
    if (first_line != 0) {
        bytes_printf(message, ": %.*s%s", (int)min_u64(first_line, longest_quote), text.data,
                     first_line > longest_quote || first_line + 1 < text.size ? " ..." : "");
    }
    bytes_free(&text);
}

static bool take_notice(struct decoder *decoder, struct source *source, const struct event *event,
                        struct dprint_error *error) {
    if (event->a > DPRINT_DATA_FAILED) {
        return malformed(event, error);
    }
    if (event->type == EVENT_UNFINISHED) {
        source_show_gap(decoder, source, source->dropped);
    }
    struct bytes *message = decoder_begin_message(decoder, source);
    bytes_append(message, event->data, event->size);
    if (event->type == EVENT_UNFINISHED) {
        describe_last_print(decoder, source, message);
    }
    decoder_queue_notice(decoder, source, (enum dprint_severity)event->a);
    return true;
}

static bool take_source_event(struct decoder *decoder, uint64_t number, const struct event *event,
                              struct dprint_error *error) {
    if (number >= ARRAY_COUNT(&decoder->sources, struct source *)) {
        return malformed(event, error);
    }
    struct source *source = ARRAY_ITEMS(&decoder->sources, struct source *)[number];
    switch (event->type) {
    case EVENT_SPAN:
        if (event->size == 0 || event->size % 4 != 0) {
            return malformed(event, error);
        }
        begin_span(decoder, source, event);
        return true;
    case EVENT_RING:
        source_show_gap(decoder, source, source->dropped);
        source->dropped = (uint32_t)event->a;
        source->launch = (uint32_t)event->b;
        source->skipping = true; /* an earlier server may have taken the head of a long print */
        return true;
    case EVENT_DROPPED:
        if ((uint32_t)event->a != source->dropped) {
            source_show_gap(decoder, source, (uint32_t)event->a);
        }
        return true;
    case EVENT_OVERWRITTEN:
        decoder_queue(decoder, source, DPRINT_RECORD_LOST, event->a);
        return true;
    case EVENT_STALL:
        decoder_queue(decoder, source, DPRINT_RECORD_STALL, event->a);
        return true;
    case EVENT_QUIET:
        decoder_queue(decoder, source, DPRINT_RECORD_QUIET, 0);
        return true;
    default:
        return take_notice(decoder, source, event, error);
    }
}

bool decoder_feed(struct decoder *decoder, const struct event *event, struct dprint_error *error) {
    struct cursor data = cursor_over(event->data, event->size);
    decoder->queued = decoder->taken = 0;
    decoder->rest.at = decoder->rest.end;
    switch (event->type) {
    case EVENT_ORIGIN:
        decoder->rank = (uint32_t)event->subject;
        decoder->start_ns = decoder->time_ns = (int64_t)event->a;
        snprintf(decoder->host, sizeof decoder->host, "%s", cursor_take_field(&data));
        return true;
    case EVENT_CHIP:
        return take_chip(decoder, event, error);
    case EVENT_CLOCK:
        return take_clock(decoder, event, error);
    case EVENT_SOURCE:
        return take_source(decoder, event, error);
    case EVENT_SITE:
    case EVENT_ENUMERATORS:
    case EVENT_FRAMES:
        return dictionary_learn(&decoder->dictionary, event, error);
    case EVENT_NOTICE:
        return event->subject == 0 ? take_notice(decoder, NULL, event, error)
                                   : take_source_event(decoder, event->subject - 1, event, error);
    case EVENT_RING:
    case EVENT_SPAN:
    case EVENT_DROPPED:
    case EVENT_OVERWRITTEN:
    case EVENT_STALL:
    case EVENT_QUIET:
    case EVENT_UNFINISHED:
        return take_source_event(decoder, event->subject, event, error);
    case EVENT_END:
        decoder->closing = 1;
        return true;
    case EVENT_EVIDENCE:
        break;
    }
    /* A later writer adds a type that a reader must know only together with a new format version. */
    return true;
}

const struct record *decoder_next(struct decoder *decoder) {
    for (;;) {
        if (decoder->taken < decoder->queued) {
            return &decoder->queue[decoder->taken++];
        }
        decoder->queued = decoder->taken = 0;
        if (decoder->rest.at != decoder->rest.end) {
            const struct record *print = span_next(decoder);
            if (print != NULL) {
                return print;
            }
        } else if (decoder->closing != 0 && decoder->closing <= ARRAY_COUNT(&decoder->sources, struct source *)) {
            struct source *source = ARRAY_ITEMS(&decoder->sources, struct source *)[decoder->closing++ - 1];
            source_show_gap(decoder, source, source->dropped);
        } else {
            return NULL;
        }
    }
}

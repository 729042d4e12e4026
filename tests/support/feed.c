#include "tests/support/feed.h"

#include <stdlib.h>

static bool keep_text(void *context, const struct dprint_source *source, const char *bytes, size_t size,
                      struct dprint_error *error) {
    (void)source, (void)error;
    bytes_append(&((struct feed *)context)->text, bytes, size);
    return true;
}

static void keep_notice(void *context, enum dprint_severity severity, const char *message) {
    bytes_printf(&((struct feed *)context)->notices, "%d %s\n", severity, message);
}

void feed_open(struct feed *feed, struct dprint_printer_options options) {
    struct dprint_error error;
    SCOPED(bytes) source = {0};
    options.size = sizeof options;
    options.write = keep_text;
    options.notify = keep_notice;
    options.context = feed;
    feed->decoder = decoder_create(&feed->sources);
    feed->printer = dprint_printer_create(&options, &error);
    source_encode(&source, &(struct dprint_source){.risc_name = "BR", .risc_long_name = "BRISC"});
    if (!feed_event(feed, (struct event){.type = EVENT_CHIP, .hz = 1000000000}) ||
        !feed_event(feed, (struct event){.type = EVENT_SOURCE, .data = source.data, .size = source.size})) {
        abort();
    }
}

bool feed_event(struct feed *feed, struct event event) {
    struct dprint_error error;
    bool taken = decoder_feed(feed->decoder, &event, &error);
    for (const struct record *record = NULL; taken && (record = decoder_next(feed->decoder)) != NULL;) {
        if (!dprint_printer_put(feed->printer, &record->view, &error)) {
            abort();
        }
    }
    return taken;
}

uint32_t feed_site(struct feed *feed, enum dprint_site_kind kind, const char *types, const char *format) {
    SCOPED(bytes) entry = {0};
    bytes_append(&entry, &(uint32_t){7}, sizeof(uint32_t));
    bytes_append_char(&entry, (char)kind);
    bytes_append_field(&entry, types);
    bytes_append_field(&entry, "kernel.c");
    bytes_append_string(&entry, format);
    uint32_t id = site_entry_id(entry.data, entry.size);
    feed_event(feed, (struct event){.type = EVENT_SITE, .data = entry.data, .size = entry.size});
    return id;
}

void feed_batch(struct feed *feed, const uint32_t *words, size_t count) {
    SCOPED_MEMORY uint32_t *padded = calloc(1, 4 * count + BATCH_PADDING);
    memcpy(padded, words, 4 * count);
    feed_event(feed, (struct event){.type = EVENT_BATCH, .data = padded, .size = 4 * count});
}

void feed_print(struct feed *feed, uint32_t id, const uint32_t *words, size_t count) {
    const struct site *site = dictionary_find(decoder_dictionary(feed->decoder), id);
    bool is_short = count <= DPRINT_SHORT_WORDS && site != NULL && !site->has_data;
    SCOPED_MEMORY VECTOR(uint32_t) batch = {0};
    VECTOR_PUSH(&batch, id | (is_short ? (uint32_t)count : DPRINT_LONG));
    VECTOR_PUSH(&batch, 0);
    if (!is_short) {
        VECTOR_PUSH(&batch, DPRINT_CONTROL_WORD(DPRINT_CONTROL_FRAGMENT, count));
    }
    for (size_t i = 0; i < count; i++) {
        VECTOR_PUSH(&batch, words[i]);
    }
    if (!is_short) {
        VECTOR_PUSH(&batch, DPRINT_CONTROL_WORD(DPRINT_CONTROL_END, 0));
    }
    feed_batch(feed, batch.items, batch.count);
}

const char *feed_text(struct feed *feed) {
    struct dprint_error error;
    dprint_printer_flush(feed->printer, &error);
    return bytes_string(&feed->text);
}

void feed_close(struct feed *feed) {
    struct dprint_error error;
    dprint_printer_finish(feed->printer, &error);
    dprint_printer_destroy(feed->printer);
    decoder_destroy(feed->decoder);
    bytes_free(&feed->text);
    bytes_free(&feed->notices);
}

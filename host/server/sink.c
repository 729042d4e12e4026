#include "host/server/sink.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "util/clock.h"

#define FLUSH_PERIOD_NS (250 * NS_PER_MS)

bool sink_open(struct sink *sink, const struct dprint_server_options *options, struct dprint_error *error) {
    sink->options = *options;
    sink->decoder = decoder_create(&sink->source_counter);
    if (sink->decoder == NULL) {
        return fail_memory(error);
    }
    if (options->capture_path != NULL && (sink->capture = capture_writer_open(options->capture_path, error)) == NULL) {
        return false;
    }
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    struct bytes *data = sink_begin_data(sink);
    bytes_append_field(data, host);
    bytes_append_field(data, dprint_version());
    sink_put_with_data(
        sink, (struct event){.type = EVENT_ORIGIN, .rank = options->rank, .start_ns = clock_ns(CLOCK_REALTIME)});
    return true;
}

void sink_close(struct sink *sink) {
    capture_writer_close(sink->capture);
    decoder_destroy(sink->decoder);
    bytes_free(&sink->data);
}

static void sink_fail(struct sink *sink, const struct dprint_error *error) {
    if (sink->failure.status == DPRINT_OK) {
        sink->failure = *error;
    }
}

static void give_up_capture(struct sink *sink, const struct dprint_error *error) {
    sink_fail(sink, error);
    capture_writer_close(sink->capture);
    sink->capture = NULL;
}

static void deliver_records(struct sink *sink) {
    const struct record *record = NULL;
    while (sink->options.on_record != NULL && (record = decoder_next(sink->decoder)) != NULL) {
        struct dprint_error error;
        error.status = DPRINT_OK;
        if (sink->options.on_record(sink->options.context, &record->view, &error)) {
            continue;
        }
        if (error.status == DPRINT_OK) {
            dprint_fail(&error, DPRINT_ERROR_SYSTEM, "the on_record callback failed, and gave no reason");
        }
        sink_fail(sink, &error);
        sink->options.on_record = NULL;
    }
}

void sink_put(struct sink *sink, struct event event) {
    struct dprint_error error;
    /* A capture must not get an event that its reader would refuse. */
    if (!decoder_feed(sink->decoder, &event, &error)) {
        sink_fail(sink, &error);
        return;
    }
    sink->unflushed = true;
    if (sink->capture != NULL && !capture_writer_put(sink->capture, &event, &error)) {
        give_up_capture(sink, &error);
    }
    deliver_records(sink);
}

struct bytes *sink_begin_data(struct sink *sink) {
    sink->data.size = 0;
    return &sink->data;
}

static bool has_data(struct sink *sink) {
    struct dprint_error error;
    if (sink->data.failed) {
        fail_memory(&error);
        sink_fail(sink, &error);
    }
    return !sink->data.failed;
}

void sink_put_with_data(struct sink *sink, struct event event) {
    event.data = sink->data.data;
    event.size = sink->data.size;
    if (has_data(sink)) {
        sink_put(sink, event);
    }
}

void sink_put_in_parts(struct sink *sink, struct event event) {
    struct cursor data = cursor_over(sink->data.data, has_data(sink) ? sink->data.size : 0);
    while (cursor_left(&data) != 0) {
        event.size = min_u64(cursor_left(&data), MAX_EVENT_BYTES);
        event.data = cursor_take(&data, event.size);
        event.continues = cursor_left(&data) != 0;
        sink_put(sink, event);
    }
}

void sink_notice(struct sink *sink, uint64_t about, enum dprint_severity severity, const char *format, ...) {
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    sink_put(sink, (struct event){
                       .type = EVENT_NOTICE, .about = about, .severity = severity, .data = text, .size = strlen(text)});
}

static void put_name(struct sink *sink, struct event event, const char *known, const char *text) {
    event.data = text == NULL ? "" : text;
    event.size = strnlen(event.data, MAX_NAME_BYTES);
    if (strncmp(known == NULL ? "" : known, event.data, MAX_NAME_BYTES) != 0) {
        sink_put(sink, event);
    }
}

void sink_name_kernel(struct sink *sink, uint64_t key, const char *name) {
    put_name(sink, (struct event){.type = EVENT_KERNEL, .kernel = key}, names_kernel(decoder_names(sink->decoder), key),
             name);
}

void sink_name_op(struct sink *sink, uint32_t process, uint32_t op, enum op_part part, const char *text) {
    put_name(sink, (struct event){.type = EVENT_OP, .op = op, .part = part, .process = process},
             names_op(decoder_names(sink->decoder), process, op).parts[part], text);
}

void sink_flush(struct sink *sink) {
    struct dprint_error error;
    sink->unflushed = false;
    if (sink->capture != NULL && !capture_writer_flush(sink->capture, &error)) {
        give_up_capture(sink, &error);
    }
}

void sink_flush_if_due(struct sink *sink, uint64_t host_ns) {
    if (sink->unflushed && host_ns - sink->flushed_ns >= FLUSH_PERIOD_NS) {
        sink->flushed_ns = host_ns;
        sink_flush(sink);
    }
}

void sink_end(struct sink *sink) {
    sink_put(sink, (struct event){.type = EVENT_END});
    sink_flush(sink);
}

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
    bytes_append_field(&sink->message, host);
    bytes_append_field(&sink->message, dprint_version());
    sink_put(sink, (struct event){EVENT_ORIGIN, options->rank, clock_ns(CLOCK_REALTIME), 0, sink->message.data,
                                  sink->message.size});
    return true;
}

void sink_close(struct sink *sink) {
    capture_writer_close(sink->capture);
    decoder_destroy(sink->decoder);
    bytes_free(&sink->message);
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
    for (const struct record *record = NULL;
         sink->options.on_record != NULL && (record = decoder_next(sink->decoder)) != NULL;) {
        if (!sink->options.on_record(sink->options.context, &record->view, &error)) {
            sink_fail(sink, &error);
            sink->options.on_record = NULL;
        }
    }
}

void sink_notice(struct sink *sink, uint32_t source, enum dprint_severity severity, const char *format, ...) {
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    sink_put(sink, (struct event){EVENT_NOTICE, source, severity, 0, text, strlen(text)});
}

static void flush(struct sink *sink) {
    struct dprint_error error;
    sink->unflushed = false;
    if (sink->capture != NULL && !capture_writer_flush(sink->capture, &error)) {
        give_up_capture(sink, &error);
    }
}

void sink_flush_if_due(struct sink *sink, uint64_t host_ns) {
    if (sink->unflushed && host_ns - sink->flushed_ns >= FLUSH_PERIOD_NS) {
        sink->flushed_ns = host_ns;
        flush(sink);
    }
}

void sink_end(struct sink *sink) {
    sink_put(sink, (struct event){.type = EVENT_END});
    flush(sink);
}

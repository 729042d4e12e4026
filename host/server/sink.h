/* Where a server's events go: into the capture, and through the decoder to the caller. */
#pragma once

#include <dprint/server.h>

#include "decoder/capture/writer.h"
#include "decoder/records/decoder.h"

struct sink {
    struct dprint_server_options options;
    struct decoder *decoder;
    struct capture_writer *capture;
    uint32_t source_counter;
    uint64_t flushed_ns;
    bool unflushed;
    struct bytes data;
    struct dprint_error failure; /* the first. When one of the two ways out fails, the other goes on */
};

/* `sink` starts zeroed, and is the caller's to close, also on failure. */
bool sink_open(struct sink *sink, const struct dprint_server_options *options, struct dprint_error *error);
void sink_close(struct sink *sink);

void sink_put(struct sink *sink, struct event event);

/* Returns an empty buffer, which sink_put_with_data() then takes as the event's data. */
struct bytes *sink_begin_data(struct sink *sink);
void sink_put_with_data(struct sink *sink, struct event event);

/* Likewise, for data of any size: each event but the last has `continues` set. */
void sink_put_in_parts(struct sink *sink, struct event event);

/* `about` is ABOUT_NOBODY or event_about(). */
void sink_notice(struct sink *sink, uint64_t about, enum dprint_severity severity, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* These put an event only if the text is new. */
void sink_name_kernel(struct sink *sink, uint64_t key, const char *name);
void sink_name_op(struct sink *sink, uint32_t process, uint32_t op, enum op_part part, const char *text);

void sink_flush(struct sink *sink);

/* Keeps what a sudden death would take from the capture to a moment's worth. */
void sink_flush_if_due(struct sink *sink, uint64_t host_ns);
void sink_end(struct sink *sink);

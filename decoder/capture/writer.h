/* Writes events to a capture file. */
#pragma once

#include "decoder/events/event.h"
#include "util/error.h"

struct capture_writer;

struct capture_writer *capture_writer_open(const char *path, struct dprint_error *error);
bool capture_writer_put(struct capture_writer *writer, const struct event *event, struct dprint_error *error);

/* Ends the frame, so that all events so far survive the death of the process. */
bool capture_writer_flush(struct capture_writer *writer, struct dprint_error *error);

void capture_writer_close(struct capture_writer *writer);

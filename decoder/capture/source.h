/* Reads the events of one capture file. It gives none from a frame whose checksum it has not seen hold. */
#pragma once

#include <dprint/reader.h>

#include "decoder/events/event.h"
#include "util/error.h"

struct capture_source;

/* "-" is standard input. When following, running out of bytes is no failure. */
struct capture_source *capture_source_open(const char *path, bool follow, struct dprint_error *error);

/* DPRINT_NEXT_RECORD stands for an event, which is valid until the next call. The end event is not given. */
enum dprint_next capture_source_next(struct capture_source *source, struct event *event, struct dprint_error *error);

const char *capture_source_name(const struct capture_source *source);

/* Adds to both. The size of a pipe is zero. */
void capture_source_add_progress(const struct capture_source *source, uint64_t *position, uint64_t *size);

void capture_source_close(struct capture_source *source);

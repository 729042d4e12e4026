/* A circular buffer's state. */
#pragma once

#include <dprint/wire.h>

#include "util/bytes.h"

/* Negative, or above the buffer's pages, after a kernel has popped or pushed too much. */
int32_t buffer_filled_pages(const struct dprint_wire_buffer *buffer);

/*
 * Each RISC moves only its own end of a buffer, so its copy of the other pointer stays at the base. This gives both
 * as they are, with the one that the RISC has not moved derived from the page counts.
 */
struct buffer_pointers {
    uint32_t read, write;
};
struct buffer_pointers buffer_pointers(const struct dprint_wire_buffer *buffer);

/* One line, without its end. */
void buffer_append_text(struct bytes *out, const struct dprint_wire_buffer *buffer);

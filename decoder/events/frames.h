/*
 * Which functions and lines each address of a kernel belongs to, for call stacks. A table is the varint size of
 * its strings, the strings, and then ranges. A range is varints: start, size, count of frames, and for each frame,
 * innermost first, the offsets of its function and file among the strings, and its line.
 */
#pragma once

#include "util/bytes.h"

#define MAX_INLINE_DEPTH 64u

struct frame {
    const char *function, *file; /* empty if unknown */
    uint32_t line;
};

struct frames {
    struct frame items[MAX_INLINE_DEPTH];
    uint32_t count;
};

struct frame_table_builder {
    struct bytes strings, ranges;
};

void frame_table_add(struct frame_table_builder *builder, uint32_t start, uint32_t size, const struct frames *frames);

/* Appends the table, and frees the builder. */
void frame_table_finish(struct frame_table_builder *builder, struct bytes *table);

/* The names point into the table. */
bool frame_table_find(const struct bytes *table, uint32_t address, struct frames *frames);

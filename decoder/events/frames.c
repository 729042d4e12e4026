#include "decoder/events/frames.h"

static size_t intern(struct bytes *strings, const char *name) {
    const char *known = strings->size == 0 ? NULL : memmem(strings->data, strings->size, name, strlen(name) + 1);
    size_t offset = known != NULL ? (size_t)(known - strings->data) : strings->size;
    if (known == NULL) {
        bytes_append_field(strings, name);
    }
    return offset;
}

void frame_table_add(struct frame_table_builder *builder, uint32_t start, uint32_t size, const struct frames *frames) {
    bytes_append_varint(&builder->ranges, start);
    bytes_append_varint(&builder->ranges, size);
    bytes_append_varint(&builder->ranges, frames->count);
    for (const struct frame *frame = frames->items; frame < frames->items + frames->count; frame++) {
        bytes_append_varint(&builder->ranges, intern(&builder->strings, frame->function));
        bytes_append_varint(&builder->ranges, intern(&builder->strings, frame->file));
        bytes_append_varint(&builder->ranges, frame->line);
    }
}

void frame_table_finish(struct frame_table_builder *builder, struct bytes *table) {
    bytes_append_varint(table, builder->strings.size);
    bytes_append(table, builder->strings.data, builder->strings.size);
    bytes_append(table, builder->ranges.data, builder->ranges.size);
    table->failed |= builder->strings.failed || builder->ranges.failed;
    bytes_free(&builder->strings);
    bytes_free(&builder->ranges);
}

static const char *string_at(struct cursor strings, uint64_t offset) {
    cursor_take(&strings, offset);
    return cursor_take_field(&strings);
}

bool frame_table_find(const struct bytes *table, uint32_t address, struct frames *frames) {
    struct cursor ranges = cursor_over(table->data, table->size);
    uint64_t strings_size = cursor_take_varint(&ranges);
    const uint8_t *strings = cursor_take(&ranges, strings_size);
    while (cursor_left(&ranges) != 0) {
        uint64_t start = cursor_take_varint(&ranges);
        bool holds = address - start < cursor_take_varint(&ranges);
        uint64_t count = cursor_take_varint(&ranges);
        if (count > MAX_INLINE_DEPTH) {
            return false;
        }
        for (frames->count = 0; frames->count < count; frames->count++) {
            uint64_t function = cursor_take_varint(&ranges);
            uint64_t file = cursor_take_varint(&ranges);
            uint32_t line = (uint32_t)cursor_take_varint(&ranges);
            if (holds) {
                struct cursor names = cursor_over(strings, strings_size);
                frames->items[frames->count] = (struct frame){string_at(names, function), string_at(names, file), line};
            }
        }
        if (holds) {
            return !ranges.failed && count != 0;
        }
    }
    return false;
}

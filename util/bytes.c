#include "util/bytes.h"

#include <stdio.h>
#include <stdlib.h>

bool bytes_grow(struct bytes *bytes, size_t more) {
    size_t needed = bytes->size + more + 1;
    size_t capacity = needed > 2 * bytes->capacity ? needed : 2 * bytes->capacity;
    char *data = needed > more ? realloc(bytes->data, capacity) : NULL;
    if (data == NULL) {
        bytes->failed = true;
        return false;
    }
    bytes->data = data;
    bytes->capacity = capacity;
    return true;
}

void bytes_vprintf(struct bytes *bytes, const char *format, va_list arguments) {
    size_t room = 128;
    for (char *end = NULL; (end = bytes_reserve(bytes, room)) != NULL;) {
        va_list attempt;
        va_copy(attempt, arguments);
        size_t length = (size_t)vsnprintf(end, room + 1, format, attempt);
        va_end(attempt);
        if (length <= room) {
            bytes->size += length;
            return;
        }
        room = length;
    }
}

void bytes_printf(struct bytes *bytes, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    bytes_vprintf(bytes, format, arguments);
    va_end(arguments);
}

const char *bytes_string(struct bytes *bytes) {
    char *end = bytes_reserve(bytes, 0);
    if (end == NULL) {
        return "";
    }
    *end = 0;
    return bytes->data;
}

void bytes_free(struct bytes *bytes) {
    free(bytes->data);
    *bytes = (struct bytes){0};
}

uint32_t cursor_take_u32(struct cursor *cursor) {
    uint32_t value = 0;
    const uint8_t *bytes = cursor_take(cursor, sizeof value);
    if (bytes != NULL) {
        memcpy(&value, bytes, sizeof value);
    }
    return value;
}

const char *cursor_take_field(struct cursor *cursor) {
    size_t left = cursor_left(cursor);
    const uint8_t *field = cursor_take(cursor, (left == 0 ? 0 : strnlen((const char *)cursor->at, left)) + 1);
    return field == NULL ? "" : (const char *)field;
}

void bytes_append_varint(struct bytes *bytes, uint64_t value) {
    char *end = bytes_reserve(bytes, 10);
    if (end == NULL) {
        return;
    }
    for (; value >= 0x80; value >>= 7) {
        *end++ = (char)(value | 0x80);
    }
    *end++ = (char)value;
    bytes->size = (size_t)(end - bytes->data);
}

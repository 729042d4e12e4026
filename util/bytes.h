/* A growing run of bytes. A failed allocation sticks, so that callers check once, after many appends. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "util/scoped.h"

struct bytes {
    char *data;
    size_t size, capacity;
    bool failed;
};

bool bytes_grow(struct bytes *bytes, size_t more);

/* Room for `more` bytes at the end, which the caller then adds to `size`. Null if memory ran out. */
static inline char *bytes_reserve(struct bytes *bytes, size_t more) {
    return more < bytes->capacity - bytes->size || bytes_grow(bytes, more) ? bytes->data + bytes->size : NULL;
}

static inline void bytes_append(struct bytes *bytes, const void *data, size_t size) {
    char *end = bytes_reserve(bytes, size);
    if (end != NULL && size != 0) {
        memcpy(end, data, size);
        bytes->size += size;
    }
}

static inline void bytes_append_char(struct bytes *bytes, char c) {
    bytes_append(bytes, &c, 1);
}

static inline void bytes_append_string(struct bytes *bytes, const char *string) {
    bytes_append(bytes, string, strlen(string));
}

/* With its NUL. */
static inline void bytes_append_field(struct bytes *bytes, const char *string) {
    bytes_append(bytes, string, strlen(string) + 1);
}

void bytes_printf(struct bytes *bytes, const char *format, ...) __attribute__((format(printf, 2, 3)));
void bytes_vprintf(struct bytes *bytes, const char *format, va_list arguments) __attribute__((format(printf, 2, 0)));

/* The contents with a NUL after them, valid until the next change. */
const char *bytes_string(struct bytes *bytes);

void bytes_free(struct bytes *bytes);

/* Reads a run of bytes that may be short or wrong. Running out sticks, and yields zeros and empty strings. */
struct cursor {
    const uint8_t *at, *end;
    bool failed;
};

static inline struct cursor cursor_over(const void *data, size_t size) {
    return (struct cursor){data, size == 0 ? data : (const uint8_t *)data + size, false};
}

static inline size_t cursor_left(const struct cursor *cursor) {
    return (size_t)(cursor->end - cursor->at);
}

/* Null if there are fewer. */
static inline const uint8_t *cursor_take(struct cursor *cursor, uint64_t size) {
    if (size > cursor_left(cursor)) {
        cursor->failed = true;
        cursor->at = cursor->end;
        return NULL;
    }
    cursor->at += size;
    return cursor->at - size;
}

uint32_t cursor_take_u32(struct cursor *cursor);
const char *cursor_take_field(struct cursor *cursor);

/* Unsigned LEB128. */
void bytes_append_varint(struct bytes *bytes, uint64_t value);

static inline uint64_t cursor_take_varint(struct cursor *cursor) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && cursor->at < cursor->end; shift += 7) {
        uint8_t byte = *cursor->at++;
        value |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80) {
            return value;
        }
    }
    cursor->failed = true;
    return 0;
}

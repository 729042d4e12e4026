#include "util/json.h"

#include <inttypes.h>

#include "util/utf8.h"

#define LARGEST_EXACT_INTEGER (1ll << 53)

json_t *json_of_text(const char *text, size_t size) {
    json_t *value = json_stringn(text, size);
    if (value == NULL) {
        SCOPED(bytes) valid = {0};
        utf8_append_valid(&valid, text, size);
        value = valid.failed ? NULL : json_stringn(valid.data, valid.size);
    }
    return value;
}

json_t *json_of_natural(uint64_t value) {
    return value <= LARGEST_EXACT_INTEGER ? json_integer((json_int_t)value) : json_sprintf("%" PRIu64, value);
}

json_t *json_of_integer(int64_t value) {
    bool is_exact = value >= -LARGEST_EXACT_INTEGER && value <= LARGEST_EXACT_INTEGER;
    return is_exact ? json_integer(value) : json_sprintf("%" PRId64, value);
}

static void drop_unless(bool ok, json_t **container) {
    if (!ok) {
        json_decref(*container);
        *container = NULL;
    }
}

void object_set(json_t **object, const char *key, json_t *value) {
    drop_unless(json_object_set_new_nocheck(*object, key, value) == 0, object);
}

void object_merge(json_t **object, json_t *members) {
    drop_unless(json_object_update_new(*object, members) == 0, object);
}

void array_append(json_t **array, json_t *value) {
    drop_unless(json_array_append_new(*array, value) == 0, array);
}

void object_set_text(json_t **object, const char *key, const char *text) {
    if (text != NULL) {
        object_set(object, key, json_of_text(text, strlen(text)));
    }
}

static int append_piece(const char *text, size_t size, void *out) {
    bytes_append(out, text, size);
    return 0;
}

void append_json(struct bytes *out, json_t *value, bool ascii_only) {
    size_t flags = JSON_COMPACT | (ascii_only ? JSON_ENSURE_ASCII : 0);
    if (value == NULL || json_dump_callback(value, append_piece, out, flags) != 0) {
        out->failed = true;
    }
    json_decref(value);
}

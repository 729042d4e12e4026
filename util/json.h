/* Builds JSON with jansson, from any bytes, and with one check for memory at the end. */
#pragma once

#include <jansson.h>

#include "util/bytes.h"

/* With U+FFFD in place of each byte that is not UTF-8. Null if memory ran out. */
json_t *json_of_text(const char *text, size_t size);

/* These give a decimal string if many readers would round the number. */
json_t *json_of_natural(uint64_t value);
json_t *json_of_integer(int64_t value);

/*
 * These take the value's reference over. If memory ran out, for the value or now, they drop the object or array and
 * leave null in its place. They take that null too, so a caller checks once, at the end.
 */
void object_set(json_t **object, const char *key, json_t *value);
void object_merge(json_t **object, json_t *members);
void array_append(json_t **array, json_t *value);

/* Adds nothing for a null text. */
void object_set_text(json_t **object, const char *key, const char *text);

/* Appends the value and drops its reference. A null value sets the flag of failure. */
void append_json(struct bytes *out, json_t *value, bool ascii_only);

/* Values that stay valid and exact in JSON. Each returns a new reference, or null if memory ran out. */
#pragma once

#include <jansson.h>

#include "decoder/output/output.h"

/* With U+FFFD in place of each byte that is not UTF-8. */
json_t *json_of_text(const char *text, size_t size);

/* A decimal string if many readers would round the number. */
json_t *json_of_natural(uint64_t value);

json_t *json_of_argument(const struct record *record, const struct argument *argument);

/*
 * These take the value's reference over. If memory ran out, for the value or now, they drop the object or array and
 * leave null in its place. They take that null too, so a caller checks once, at the end.
 */
void object_set(json_t **object, const char *key, json_t *value);
void object_merge(json_t **object, json_t *members);
void array_append(json_t **array, json_t *value);

/* These add only what is there: nothing for a null text or site, or an op of zero. */
void object_set_text(json_t **object, const char *key, const char *text);
void object_set_site(json_t **object, const struct dprint_site *site);
void object_set_op_and_kernel(json_t **object, const struct dprint_record *record);

/* Appends the value and drops its reference. A null value sets the flag of failure. */
void append_json(struct bytes *out, json_t *value, bool ascii_only);

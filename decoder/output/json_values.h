/* Values that stay valid and exact in JSON. Each returns a new reference, or null if memory ran out. */
#pragma once

#include <jansson.h>

#include "decoder/output/output.h"

/* With U+FFFD in place of each byte that is not UTF-8. */
json_t *json_of_text(const char *text, size_t size);

/* A decimal string if many readers would round the number. */
json_t *json_of_natural(uint64_t value);

json_t *json_of_argument(const struct record *record, const struct argument *argument);

/* Appends the value to the batch, and drops the reference. */
void output_append_json(struct output *output, json_t *value);

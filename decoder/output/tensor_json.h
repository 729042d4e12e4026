/* The members that JSON shows of a tensor. Its elements are not among them. */
#pragma once

#include <dprint/record.h>

#include "util/json.h"

/* Adds the callers, inputs and results of the record's op, as far as it has them. */
void object_set_call_details(json_t **object, const struct dprint_record *record);

/* A new reference, or null if memory ran out. */
json_t *json_of_tensor(const struct dprint_record *record);

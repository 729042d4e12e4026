/* The members that JSON shows of a tensor. Its elements are not among them. */
#pragma once

#include <dprint/record.h>

#include "util/json.h"

/* A new reference, or null if memory ran out. */
json_t *json_of_tensor(const struct dprint_record *record);

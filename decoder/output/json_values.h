/* The parts of a record as JSON. */
#pragma once

#include "decoder/output/output.h"
#include "util/json.h"

/* A new reference, or null if memory ran out. */
json_t *json_of_argument(const struct record *record, const struct argument *argument);

/* These add only what is there: nothing for a null site, or an op of zero. */
void object_set_site(json_t **object, const struct dprint_site *site);
void object_set_op_and_kernel(json_t **object, const struct dprint_record *record);

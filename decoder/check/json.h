/* A finding's members in JSON. */
#pragma once

#include "decoder/events/record.h"
#include "util/json.h"

/* Takes a record of the type DPRINT_RECORD_CHECK. Returns a new object, or null if memory ran out. */
json_t *json_of_finding(const struct record *record);

/* The report of a hang, for people and for programs. It is a function of the snapshot. */
#pragma once

#include "decoder/hang/snapshot.h"
#include "util/json.h"

/* Appends lines for a terminal, with no line end after the last. The snapshot has at least one rank. */
void report_append_text(struct bytes *out, const struct snapshot *snapshot, bool with_ranks);

/* One object, which has every core. docs/hangs.md lists the members. Null if memory ran out. */
json_t *report_json(const struct snapshot *snapshot);

/* The reason that has this name in JSON. */
enum hang_reason hang_reason_named(const char *name);

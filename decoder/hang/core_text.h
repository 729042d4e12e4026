/* The lines of a report that show cores. Each function starts its lines with a line end. */
#pragma once

#include "decoder/hang/verdict.h"

/* A title, and a line for each RISC; with `only_failed`, for those that have failed an assertion. */
void group_append_riscs(struct bytes *out, const struct snapshot *snapshot, const struct group *group,
                        enum core_naming naming, bool only_failed);

/* The same for those of the verdict's cores that are in one state with its first. */
void verdict_append_riscs(struct bytes *out, const struct snapshot *snapshot, const struct verdict *verdict);

/* A line for each place at which the cores outside the verdict's own group wait, as far as a screen has room. */
void verdict_append_other_cores(struct bytes *out, const struct snapshot *snapshot, const struct verdict *verdict);

/* A line for each kernel that was in no wait for a buffer, a semaphore or another core. */
void snapshot_append_working_riscs(struct bytes *out, const struct snapshot *snapshot, const struct verdict *verdict);

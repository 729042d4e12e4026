/* A snapshot as the bytes that a capture stores. docs/capture-format.md specifies them. */
#pragma once

#include "decoder/hang/snapshot.h"
#include "util/error.h"

#define MAX_FACTS_BYTES (32u << 20)

/* Appends to `out`. */
void facts_encode(struct bytes *out, const struct snapshot *snapshot);

/*
 * Adds at least one rank to the snapshot. Nothing in the bytes is trusted, and a report can be made of whatever this
 * accepts. After a failure, the snapshot can only be freed.
 */
bool facts_decode(struct snapshot *snapshot, const void *facts, size_t size, size_t max_ranks,
                  struct dprint_error *error);

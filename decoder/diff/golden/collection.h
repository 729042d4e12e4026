/* The tiles of a capture that can be compared with a tensor. */
#pragma once

#include "decoder/diff/golden/match.h"
#include "decoder/diff/input.h"

/* It starts zeroed. */
struct collection {
    VECTOR(struct printed_tile) tiles; /* whole tiles, or tapped row-major pages; by RISC, then in order */
    uint64_t unseen;                   /* prints that were lost, and tiles that a kernel refused to read */
    size_t memory;
};

bool collection_take(struct collection *collection, const struct record *record, struct dprint_error *error);

/* Fails unless there are tiles, and all have one shape. */
bool collection_finish(struct collection *collection, const struct diff_input *input, struct dprint_error *error);
void collection_free(struct collection *collection);

/* If the tiles are of several ops or buffers, lines that list them. */
void collection_append_origins(struct bytes *out, const struct collection *collection);

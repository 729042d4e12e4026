/* One word of each record of a run, as docs/capture-format.md describes it. */
#pragma once

#include "util/bytes.h"

#define SHORTEST_RUN 8u
#define LONGEST_RUN 1024u

/* Records that each repeat the first word of the one before. */
struct run {
    uint32_t count;
    uint32_t stride; /* the words of one record */
};

/* In both, `column` is a word of the record before the run. */
void column_pack(const uint32_t *column, struct run run, struct bytes *out);
bool column_unpack(struct cursor *packed, struct run run, uint32_t *column);

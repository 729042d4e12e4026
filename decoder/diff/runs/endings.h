/* How a RISC, or a whole run, ended in each of the two runs. */
#pragma once

#include "decoder/diff/runs/backlog.h"

/* It starts zeroed. */
struct endings {
    struct record *last[2]; /* a copy of each side's last warning, failure or hang; or null */
};

bool endings_take(struct endings *endings, enum side side, const struct record *record, struct dprint_error *error);

/* Whether the sides have the same notice, the same kind of hang, or nothing. */
bool endings_agree(const struct endings *endings);

/* A line for each side. */
void endings_append(struct bytes *out, const struct endings *endings);

void endings_free(struct endings *endings);

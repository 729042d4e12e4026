/* Two runs give the same series of records at different speeds. Those of the run that is ahead wait here. */
#pragma once

#include "decoder/diff/input.h"

/* What all backlogs hold, by side. */
struct backlog_totals {
    size_t bytes[2];
};

/* It starts zeroed. */
struct backlog {
    struct waiting *first, *last;
    enum side side; /* of the records, if there are any */
};

/* Null if it is empty. */
const struct record *backlog_first(const struct backlog *backlog);

/* Whether it has a record that one of this side can be compared with. */
bool backlog_answers(const struct backlog *backlog, enum side side);

/* Keeps a copy. It must not hold records of the other side. */
bool backlog_push(struct backlog *backlog, struct backlog_totals *totals, enum side side, const struct record *record,
                  struct dprint_error *error);
void backlog_pop(struct backlog *backlog, struct backlog_totals *totals);
void backlog_clear(struct backlog *backlog, struct backlog_totals *totals);

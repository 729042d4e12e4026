/* Joins the hangs of several captures, so that one report covers all the ranks that stood still together. */
#pragma once

#include "decoder/hang/record.h"

/* It starts zeroed. */
struct hangs {
    VECTOR(struct record *) latest; /* by capture: a copy of its hang, or null if its kernels are not known to stand */
    VECTOR(uint32_t) other_ranks;   /* of the captures that have none. The caller lists them before each report */
    bool has_news;                  /* one of them is in no report yet */
    struct record report;
    struct hang_contents contents;
};

static inline bool hangs_has(const struct hangs *hangs, size_t capture) {
    return capture < hangs->latest.count && hangs->latest.items[capture] != NULL;
}

/* Takes a record that has facts, in place of that capture's earlier one. False if memory ran out. */
bool hangs_add(struct hangs *hangs, size_t capture, const struct record *record);

void hangs_remove(struct hangs *hangs, size_t capture);

/* A record of all that it has, valid until the next call. There must be news. Null if memory ran out. */
const struct record *hangs_report(struct hangs *hangs);

void hangs_free(struct hangs *hangs);

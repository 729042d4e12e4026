/* This process among those of an MPI job, and file names that tell them apart. */
#pragma once

#include "util/bytes.h"
#include "util/error.h"

struct rank {
    uint32_t index, count; /* 0 of 1 outside MPI */
};

bool rank_find(struct rank *rank, const char *const *environment, struct dprint_error *error);

/* Replaces %r, %h and %%. Refuses a name that several ranks would share. `what` names the flag or variable. */
bool rank_expand_path(struct rank rank, const char *what, const char *pattern, struct bytes *path,
                      struct dprint_error *error);

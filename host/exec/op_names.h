/* The names of one process's ops, from the log in which tt-metal's inspector enters each op before it is queued. */
#pragma once

#include <stdio.h>

#include "decoder/arch/lists.h"
#include "util/map.h"
#include "util/process.h"

/* It starts zeroed. */
struct op_names {
    FILE *log;           /* or null */
    off_t offset;        /* up to which it has been read */
    uint32_t entry_op;   /* of the entry that is being read */
    bool has_op_entries; /* or any that are not known to be something else */
    enum op_numbering { OPS_UNSEEN, OPS_PLAIN, OPS_WITH_CHIP } numbering;
    struct map names;         /* its keys are the names, each once */
    VECTOR(const char *) ops; /* by id: its name, or null */
};

/* Adds the variables that turn the log on, unless the user has set them. */
void op_names_add_variables(const char *const *inherited, struct words *environment);

/* tt-metal starts a new log each time that it opens its chips, and its ids go on. */
void op_names_follow(struct op_names *names, const char *path);

/* `op` is as a kernel finds it in its launch message. Returns null if the log does not have it. */
const char *op_names_find(struct op_names *names, uint32_t op);

/* The same for ttnn's own number. */
const char *op_names_find_plain(struct op_names *names, uint32_t id);

/* The number after the last op in the log. */
uint32_t op_names_end(struct op_names *names);

/* ttnn's own number for an op that has been looked up. A build with the profiler adds the chip to the kernels' one. */
uint32_t op_names_plain_id(const struct op_names *names, uint32_t op);

/* The other way: all that kernels may find for the ops with these numbers. */
struct number_range op_names_marks(const struct op_names *names, uint32_t first_id, uint32_t last_id);

/* False if what that gives for ops up to this one could be the marks of other ops, since none has been seen yet. */
bool op_names_knows_marks(const struct op_names *names, uint32_t last_id);

/* Whether the log, as far as it has been read, has entries and no name in the form that we know. */
bool op_names_are_unreadable(const struct op_names *names);

void op_names_free(struct op_names *names);

/* The names of ttnn's ops, from the log in which tt-metal's inspector enters each op before it is queued. */
#pragma once

#include <stdio.h>

#include "util/process.h"
#include "util/processes.h"

/* It starts zeroed. */
struct op_names {
    /* The log is reached through its writer, since another run in the same folder puts its own at that path. */
    pid_t process; /* or zero */
    FILE *log;     /* or null */
    uint64_t opened_ns;
    uint64_t offset;   /* up to which it has been read */
    struct bytes tail; /* the line that ends there, by which a rewritten log is noticed */
    uint32_t entry_op; /* of the entry that is being read */
    enum op_numbering { OPS_UNSEEN, OPS_PLAIN, OPS_WITH_CHIP } numbering;
    VECTOR(char *) names;     /* each once */
    VECTOR(const char *) ops; /* by id: its name, or null */
};

/* Adds the variables that turn the log on, unless the user has set them. */
void op_names_add_variables(const char *const *inherited, struct words *environment);

/* Follows the log that these processes have open. If they have several, ids are ambiguous and no op gets a name. */
void op_names_follow(struct op_names *names, const process_vector *processes);

/* Call it between polls. It takes hold of a new log while its writer lives. */
void op_names_step(struct op_names *names);

/* `op` is as a kernel finds it in its launch message. Returns null if the log does not have it. */
const char *op_names_find(struct op_names *names, uint32_t op);

/* ttnn's own number for an op that has been looked up. A build with the profiler adds the chip to the kernels' one. */
uint32_t op_names_plain_id(const struct op_names *names, uint32_t op);

void op_names_free(struct op_names *names);

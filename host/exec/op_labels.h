/*
 * What a process says about its ops. Before it launches any, it appends three fields to its file, each with its NUL:
 * an op's id in decimal, a call, and a label. They hold for that op and all later ones, up to the next entry. The
 * process never waits for the server, and the server reads the file only when it meets a new op.
 */
#pragma once

#include <stdio.h>
#include <sys/types.h>

#include "util/bytes.h"
#include "util/error.h"
#include "util/vector.h"

struct op_range {
    uint32_t first_op;
    long offset; /* of its entry in the file */
};

/* It starts zeroed. */
struct op_labels {
    struct bytes path;
    FILE *file;                     /* null until the process has made it */
    long end;                       /* of the entries that are in `ranges` */
    VECTOR(struct op_range) ranges; /* by rising id */
    char *fields[3];                /* of the entry in hand */
    size_t capacities[3];
};

/* Null where the process gave none. They are valid until the next call. */
struct op_label {
    const char *call, *label;
};

/* `folder` is the control folder. The process may make its file there later, or never. */
void op_labels_open(struct op_labels *labels, const char *folder, pid_t process);

struct op_label op_labels_find(struct op_labels *labels, uint32_t op);

void op_labels_close(struct op_labels *labels);

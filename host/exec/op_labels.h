/*
 * What the command says about its ops. Before it launches any, it appends three fields to a file, each with its NUL:
 * an op's id in decimal, a call, and a label. They hold for that op and all later ones, up to the next entry. The
 * command never waits for the server, and the server reads the file only when it meets a new op.
 */
#pragma once

#include <stdio.h>

#include "util/bytes.h"
#include "util/error.h"
#include "util/vector.h"

struct op_range {
    uint32_t first_op;
    long offset; /* of its entry in the file */
};

/* It starts zeroed. */
struct op_labels {
    FILE *file;
    long end;                       /* of the entries that are in `ranges` */
    VECTOR(struct op_range) ranges; /* by rising id */
    char *fields[3];                /* of the entry in hand */
    size_t capacities[3];
};

/* Null where the command gave none. They are valid until the next call. */
struct op_label {
    const char *call, *label;
};

/* Creates the file `labels` in the folder. */
bool op_labels_open(struct op_labels *labels, int folder, struct dprint_error *error);

struct op_label op_labels_find(struct op_labels *labels, uint32_t op);

void op_labels_close(struct op_labels *labels);

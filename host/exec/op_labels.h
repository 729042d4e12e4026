/*
 * What a process says about its ops. Before it launches any, it appends an entry to its file. That has six fields, each
 * with its NUL: an op's id in decimal; a call, a label, the call's callers and its inputs, which hold for that op and
 * all later ones up to the next entry; and the results of the call that has just returned. The process never waits for
 * the server, and the server reads the file only when it meets a new op.
 */
#pragma once

#include <stdio.h>
#include <sys/types.h>

#include "decoder/events/event.h"
#include "util/error.h"
#include "util/vector.h"

struct op_range {
    uint32_t first_op;
    long offset;         /* of its entry in the file */
    long results_offset; /* of the entry with its results, or zero */
};

#define LABEL_FIELD_COUNT 6

/* It starts zeroed. */
struct op_labels {
    struct bytes path;
    FILE *file;                      /* null until the process has made it */
    long end;                        /* of the entries that are in `ranges` */
    VECTOR(struct op_range) ranges;  /* by rising id */
    char *fields[LABEL_FIELD_COUNT]; /* of the entry in hand */
    size_t capacities[LABEL_FIELD_COUNT];
    struct bytes results;
};

/* `folder` is the control folder. The process may make its file there later, or never. */
void op_labels_open(struct op_labels *labels, const char *folder, pid_t process);

/* All but the name, and null where the process gave none. They are valid until the next call. */
struct op_texts op_labels_find(struct op_labels *labels, uint32_t op);

void op_labels_close(struct op_labels *labels);

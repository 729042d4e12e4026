/* A tt-metal install: where it is, and which of the two known layouts it has. */
#pragma once

#include "util/bytes.h"
#include "util/error.h"

#define METAL_HEADERS "tt_metal/hw/inc"
#define METAL_COMPILER_ROOT "runtime/sfpi"

struct tree_kind {
    const char *name;
    uint32_t number; /* for the overlay's headers */
    const char *root_variable;
    const char *compiler;
    const char *replaced[5]; /* under METAL_HEADERS; null-terminated */
    struct landmark {
        const char *file, *text; /* under METAL_HEADERS */
    } landmarks[3];
};

struct tree {
    const struct tree_kind *kind;
    char *root;
    char *compiler_root;
};

/* `tree` starts zeroed, and is the caller's to free, also on failure. */
bool tree_find(struct tree *tree, const char *const *environment, struct dprint_error *error);
void tree_free(struct tree *tree);

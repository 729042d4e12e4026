/* A tt-metal install: which of the two known layouts it has, and where its compiler is. */
#pragma once

#include <glob.h>

#include "util/bytes.h"
#include "util/error.h"

#define METAL_HEADERS "tt_metal/hw/inc"
#define METAL_COMPILER_ROOT "runtime/sfpi"
#define SYSTEM_COMPILER_ROOT "/opt/tenstorrent/sfpi"

/* Something that the overlay's headers use, and the header that must give it. */
struct tree_need {
    const char *file; /* under METAL_HEADERS */
    const char *text;
};

struct tree_kind {
    uint32_t number; /* DPRINT_METAL_TREE_ in the overlay's headers */
    const char *root_variable;
    const char *compiler;
    const char *replaced[5];   /* under METAL_HEADERS; null-terminated. The first tells the kinds apart */
    struct tree_need needs[8]; /* ends with a null file */
};

struct tree {
    const struct tree_kind *kind;
    char *root; /* absolute, with no links */
    char *compiler_root;
};

/* Whether the folder has tt-metal's kernel headers. */
bool tree_is_at(const char *folder);

/* `tree` starts zeroed, and is the caller's to free, also on failure. The error names all that is missing. */
bool tree_open(struct tree *tree, const char *root, struct dprint_error *error);

/* Appends a file's text. `relative` starts at the root. Returns false if it cannot be read. */
bool tree_read(const struct tree *tree, const char *relative, struct bytes *text);

/* `files` starts at the root, and is a glob pattern that may have {a,b}. The caller frees `found` with globfree(). */
void tree_find_files(const struct tree *tree, const char *files, glob_t *found);

/* Appends the headers that decide where the print block and the launch message lie. */
void tree_append_layout(const struct tree *tree, struct bytes *text);

void tree_free(struct tree *tree);

/*
 * What differs between the user's tt-metal and the one that the command sees: a few files, and compiler flags.
 * Everything else in the overlay is a link to the real install, whose files are never changed.
 */
#pragma once

#include "host/exec/build/tree.h"
#include "host/tool/workspace.h"
#include "util/process.h"
#include "util/vector.h"

struct overlay_entry {
    char *path;            /* from the root */
    struct bytes contents; /* or the target of a link */
    enum overlay_entry_kind { OVERLAY_FILE, OVERLAY_LINK } kind;
};

/* Set `tree`, and zero the rest. Every entry and flag is part of the kernel cache's key. */
struct overlay {
    const struct tree *tree;
    VECTOR(struct overlay_entry) entries;
    struct words flags; /* for every compilation, of firmware and of kernels */
};

/* Adds our headers, the compiler wrapper and the flags that they need. */
bool overlay_add_ours(struct overlay *overlay, const struct resources *resources, struct dprint_error *error);

/* Puts a copy of `contents` at `path`, which starts at the root. Of two files with one path, the later wins. */
void overlay_add_file(struct overlay *overlay, const char *path, const struct bytes *contents);

/* A hash of the tree's place and its layout of L1, the entries and the flags. */
uint64_t overlay_hash(const struct overlay *overlay);

/* Makes the new folder `root`. */
bool overlay_write(const struct overlay *overlay, const char *root, struct dprint_error *error);

/* Whether `root` still has each entry, and links as links. An archive may have dropped them, or followed them. */
bool overlay_is_at(const struct overlay *overlay, const char *root);

/* Adds links for what the real install has gained since `root` was written. */
void overlay_refresh(const struct tree *tree, const char *root);

/* The flags as a compiler's response file, for an overlay that will lie at `root`. */
void overlay_append_flags(const struct overlay *overlay, const char *root, struct bytes *text);

void overlay_free(struct overlay *overlay);

/*
 * Changed copies of a few of tt-metal's headers, for the places where its macros give no hook.
 *
 * A copy keeps its line numbers. It calls macros of ours, which leave the code as it was unless a flag turns them on,
 * so the same copies serve every set of options.
 */
#pragma once

#include "host/metal/overlay.h"

/* One change. It is made at every match, in each of the files that the tree has. */
struct patch {
    const char *files;       /* under the root; a glob pattern, which may have {a,b} */
    const char *pattern;     /* a POSIX extended regular expression; `.` and [^x] match line ends too */
    const char *replacement; /* \0 is the match, and \1 to \9 are its groups */
};

/* The changes of one feature. */
struct patch_set {
    const char *header; /* defines the macros that the replacements call. Each changed file includes it first */
    const struct patch *patches;
    size_t count;

    /* The feature cannot do without the first patches. These are the functions that they change. */
    const char *const *hooked_functions;
    size_t hooked_count;
};

/* Matching is slow, so only a new cache does it. The key has all that decides the result: the patches and their files.
 */
bool patches_add_to_key(struct overlay *overlay, struct dprint_error *error);

/* Adds each file of the overlay's tree that a patch changes. */
bool patches_apply(struct overlay *overlay, struct dprint_error *error);

/* Appends the names of the hooked functions that the tree lacks. */
bool patches_list_missing_hooks(const struct tree *tree, struct bytes *missing, struct dprint_error *error);

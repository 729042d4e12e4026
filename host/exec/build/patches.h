/*
 * Changed copies of a few of tt-metal's headers, for the places where its macros give no hook.
 *
 * A copy keeps its line numbers. It calls macros of ours, which leave the code as it was unless a flag turns them on,
 * so the same copies serve every set of options.
 */
#pragma once

#include "host/exec/build/overlay.h"
#include "util/vector.h"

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

struct header_copy {
    struct bytes relative, text;
    uint32_t changed_by; /* a bit for each set */
};
typedef VECTOR(struct header_copy) header_vector;

/*
 * Reads the files that the patches name, and adds both to the overlay's key. Matching is slow, so only a new cache goes
 * on to patches_apply(). `copies` starts zeroed, and is the caller's to free, also on failure.
 */
bool patches_load(struct overlay *overlay, header_vector *copies, struct dprint_error *error);

/* Changes the loaded copies, which are what the key covers, and adds the changed ones to the overlay. */
bool patches_apply(struct overlay *overlay, header_vector *copies, struct dprint_error *error);
void patches_free(header_vector *copies);

/* Appends the names of the hooked functions that the tree lacks. */
bool patches_list_missing_hooks(const struct tree *tree, struct bytes *missing, struct dprint_error *error);

/*
 * Changed copies of a few of tt-metal's headers, for the places where its macros give no hook. patch_table.c has the
 * changes. A hook leaves the code as it was unless a flag turns it on, so the same copies serve all options but
 * --check, which has further changes.
 */
#pragma once

#include "host/exec/build/overlay.h"
#include "host/exec/build/patch_table.h"

/* The patches that did not match. Nothing may be concluded from the silence of their hooks. It starts zeroed. */
struct misses {
    bool is_missing[HOOK_COUNT];
    struct bytes functions; /* a list of their names, for a message */
    bool has_headers;       /* the tree has at least one of the files */
};

/* Adds the changed copies for this chip to the overlay, with flags that put the misses into each kernel's ELF file. */
bool patches_add(struct overlay *overlay, const char *chip, bool for_checks, struct misses *misses,
                 struct dprint_error *error);

void misses_free(struct misses *misses);

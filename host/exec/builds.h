/*
 * The kernel caches of one run. There is one, unless a process's own variables choose other kinds of kernels to print,
 * such as those of Ethernet cores.
 */
#pragma once

#include "host/exec/build/cache.h"
#include "host/exec/options.h"
#include "host/live/service.h"
#include "host/tool/workspace.h"

/* Set the first two members, and zero the rest. */
struct builds {
    const struct exec_options *options;
    const struct service *service;
    struct resources resources;
    struct tree tree;
    VECTOR(struct cache *) caches; /* the first is the one that the command starts with */
    struct bytes warning;          /* about patches that do not match the tree; or empty */
};

/* Finds our files, and the tt-metal that the command uses. */
bool builds_open(struct builds *builds, char *const *command, struct dprint_error *error);

/* The cache whose kernels print as the selection says, which it adjusts to them. Null on failure. */
const struct cache *builds_choose(struct builds *builds, struct dprint_selection *selection,
                                  struct dprint_error *error);

/* Appends pairs of entries, as REQUEST_VARIABLES has them, that lead a process from the first cache to this one. */
void builds_append_replacements(const struct builds *builds, const struct cache *cache, struct bytes *pairs);

/* Replaces `path` with that of the kernel's ELF file. */
const char *builds_kernel_path(const struct builds *builds, uint32_t id, struct bytes *path);

void builds_close(struct builds *builds);

/*
 * The command that has made one of a kernel's files, kept in the kernel's folder. With these the kernel can be built
 * again with less of ours, also in a later run that takes it from the cache.
 */
#pragma once

#include "host/exec/wrapper/call.h"

/* It starts zeroed. */
struct recipe {
    uint64_t hash; /* of the sources and the options */
    struct bytes cache;
    struct words command; /* without its output */
};

/* Both use the current folder. Only the start of the name of `product` counts, since tt-metal varies the rest. */
bool recipe_save(const struct call *call, const char *product, uint64_t hash, struct dprint_error *error);
bool recipe_load(struct recipe *recipe, const char *product);

void recipe_free(struct recipe *recipe);

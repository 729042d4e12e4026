/* A tt-metal install made of links to the real one, with our headers and our compiler wrapper in it. */
#pragma once

#include "host/metal/tree.h"
#include "host/server/server.h"
#include "util/process.h"

/* Set the first three, and zero the rest. */
struct overlay {
    const struct tree *tree;
    const char *scratch;   /* an empty folder */
    const char *resources; /* the installed kernel headers */
    struct bytes root, inbox;
    bool cleared;
    uint32_t files; /* that tt-metal has linked so far */
};

/* `flags` go to every compilation, besides those that find our headers. */
bool overlay_create(struct overlay *overlay, struct words *flags, struct dprint_error *error);

/* Links the proxy beside what the real simulator has beside it, and returns the link's path in `path`. */
bool overlay_add_simulator(const struct overlay *overlay, const char *library, const char *proxy, struct bytes *path,
                           struct dprint_error *error);

/* Gives the server the files that tt-metal has linked since the last call. */
void overlay_collect(struct overlay *overlay, struct dprint_server *server);

void overlay_free(struct overlay *overlay);

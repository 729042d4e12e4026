/* What the decoder needs before a print: its site, and the names of its kernel and its op. */
#pragma once

#include "decoder/wire/framing.h"
#include "host/server/server.h"
#include "host/server/sink.h"

/* Set the first two members, and zero the rest. */
struct kernels {
    const struct server_hooks *hooks;
    struct sink *sink;
    struct map paths;       /* by the ids that have been added or asked for; null if the hook found no file */
    struct map asked_sites; /* the ids that the hook has heard of, and not supplied */
};

void kernels_free(struct kernels *kernels);

/* Learns a file's sites, name and id. */
bool kernels_learn(struct kernels *kernels, const struct kernel_file *file, struct dprint_error *error);

/* Lets the hooks supply what a launch's records need. Either id may be zero. */
void kernels_prepare_launch(struct kernels *kernels, uint32_t chip, uint32_t op, uint32_t kernel);
void kernels_prepare_batch(struct kernels *kernels, uint32_t chip, uint32_t wire_version, struct batch batch);

/* Null if it is not known. */
const char *kernels_path(const struct kernels *kernels, uint32_t id);

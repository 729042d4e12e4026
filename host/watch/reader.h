/* Takes snapshots of a server's chips, and keeps the kernels' files that it opens for them. */
#pragma once

#include "host/server/server.h"
#include "host/watch/kernel.h"

/* Kernels on our own runtime, which have no id. Without `find_core`, the print blocks say where they run. */
struct own_launch {
    const struct kernel_file *files[DPRINT_CORE_TYPE_COUNT][DPRINT_MAX_RISCS]; /* null where there is no kernel */

    /* Whether a core takes part. `faulted` gets a bit for each of its RISCs that the device has stopped. */
    bool (*find_core)(void *context, struct dprint_core core, uint32_t *faulted);
    void *context;
};

struct opened_kernel {
    struct hang_kernel kernel; /* first, so that its facts lead back here */
    struct kernel_file file;   /* unless the file is the caller's own */
    bool was_sought, is_usable;
};

/* Where a chip lies in the mesh that its process has opened. */
struct mesh_source {
    bool (*find_place)(void *context, uint32_t chip, uint32_t *row, uint32_t *column); /* or null */
    void *context;
};

/* It starts zeroed. */
struct hang_reader {
    struct dprint_device *device;
    struct dprint_server *server;
    core_vector cores; /* of the device, at the latest snapshot */
    struct map opened; /* the kernels whose files have been sought */
    struct own_launch own;
    struct mesh_source mesh;
};

void hang_reader_start(struct hang_reader *reader, struct dprint_device *device, struct dprint_server *server);

/*
 * Reads every core that has work outstanding, and lists those that have finished the same ops. Dispatch and fabric
 * kernels are left out. It writes nothing. Returns false if a core could not be read; the others are there anyway.
 * The snapshot's kernels are valid until the next call.
 */
bool hang_reader_take(struct hang_reader *reader, struct snapshot *snapshot);

/* Null if its ELF file is not at hand. It is valid until the next hang_reader_take(). */
struct hang_kernel *hang_reader_kernel(struct hang_reader *reader, uint32_t id);

/* Adds what only a report needs, since it is slow to find: other chips and cores, source lines, and names of ops. */
void hang_reader_complete(struct hang_reader *reader, struct snapshot *snapshot);

void hang_reader_free(struct hang_reader *reader);

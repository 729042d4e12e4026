/* The print server. It does its work inside dprint_server_poll(). One thread at a time may use a server. */
#ifndef DPRINT_SERVER_H
#define DPRINT_SERVER_H

#include <dprint/device.h>

struct dprint_server;

/* Whose prints are shown. */
struct dprint_selection;

/* Reads TT_METAL_DPRINT_* from a null-terminated list of NAME=VALUE, such as `environ`. Returns null on failure. */
DPRINT_API struct dprint_selection *dprint_selection_create(const char *const *environment, struct dprint_error *error);

/* Leaves out TT_METAL_DPRINT_MESH_COORDS and _NODES, which only a server, knowing its device, can apply. */
DPRINT_API bool dprint_selection_includes(const struct dprint_selection *selection, const struct dprint_source *source);

/* Takes null. */
DPRINT_API void dprint_selection_destroy(struct dprint_selection *selection);

/* Set `size` to sizeof; zero is every other member's default. */
struct dprint_server_options {
    size_t size;

    /* Takes every record, in each RISC's order, and must not call the server. Its failure is the server's. */
    bool (*on_record)(void *context, const struct dprint_record *record, struct dprint_error *error);
    void *context;

    const struct dprint_selection *selection; /* must outlive the server; null selects everything */
    const char *capture_path;                 /* replaced if it exists */
    uint32_t rank;                            /* of this process among several, for the capture */
    bool read_only;                           /* never write to the chip: one look, when the server finishes */
};

/* The device must outlive the server. Returns null on failure. */
DPRINT_API struct dprint_server *dprint_server_create(struct dprint_device *device,
                                                      const struct dprint_server_options *options,
                                                      struct dprint_error *error);

/*
 * Learns a kernel's sites, and starts serving the print block that it was built for on every core of its type.
 * May be called at any time, and again for a file that has changed. Two files' blocks must be the same or lie apart.
 */
DPRINT_API bool dprint_server_add_elf(struct dprint_server *server, const char *path, struct dprint_error *error);

/*
 * Lets a series of plain prints reach `on_record` as one record of the type DPRINT_RECORD_BUNDLE, which is several
 * times faster. A printer takes such records.
 */
DPRINT_API void dprint_server_allow_bundles(struct dprint_server *server);

/*
 * Also makes a DPRINT_RECORD_LAUNCH_BEGIN and a DPRINT_RECORD_LAUNCH_END for each kernel that a selected RISC runs.
 * The two come together, once the kernel has ended. A kernel that is still running when the server finishes has only
 * the first. Its `count` is the number of launches just before it that the RISC's short log had already lost.
 */
DPRINT_API void dprint_server_record_launches(struct dprint_server *server);

enum dprint_poll {
    DPRINT_POLL_IDLE = 0, /* nothing new: the caller may sleep */
    DPRINT_POLL_BUSY = 1,
    DPRINT_POLL_FAILED = 2, /* the callback or the capture failed, or no chip is left */
};

/* Visits every core once, and busy ones more often. Bad data and a dead chip are notices, not failures. */
DPRINT_API enum dprint_poll dprint_server_poll(struct dprint_server *server, struct dprint_error *error);

/* Drains the rings, reports each RISC that has not finished, and completes the capture. Call it once, last. */
DPRINT_API bool dprint_server_finish(struct dprint_server *server, struct dprint_error *error);

/* Takes null. Does not touch the device. */
DPRINT_API void dprint_server_destroy(struct dprint_server *server);

#endif

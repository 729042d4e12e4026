/* What the commands need of a server beyond its public calls. */
#pragma once

#include <dprint/server.h>

#include "decoder/elf/kernel_file.h"

enum presence {
    BLOCK_POSSIBLE, /* the bytes may be someone else's: write only where a RISC has signed them */
    BLOCK_ABSENT,
    BLOCK_RESERVED,
};

/* Any may be null. */
struct server_hooks {
    enum presence (*presence)(void *context, struct dprint_core core);
    /* Comes once for each such site, before its first print is decoded. It may add ELF files. */
    void (*on_unknown_site)(void *context);
    /* May add to the message. */
    void (*on_fault)(void *context, const struct dprint_fault *fault, struct bytes *message);
    void *context;
};

/* Before the first ELF file. */
void server_set_hooks(struct dprint_server *server, const struct server_hooks *hooks);

bool server_add_kernel(struct dprint_server *server, const struct kernel_file *file, struct dprint_error *error);

/* For reserved blocks in which nothing of this run has happened yet. What an earlier run left would mislead. */
void server_clear_new_blocks(struct dprint_server *server);

/* Shows all that a stopped RISC has printed, and then why it stopped. The end of the run does not mention it again. */
void server_explain(struct dprint_server *server, struct dprint_core core, uint32_t risc, enum dprint_severity severity,
                    const char *reason);

/* Shows all that the rings hold. A ring in `overwrite` mode is read only this once. */
void server_drain(struct dprint_server *server);

void server_notice(struct dprint_server *server, enum dprint_severity severity, const char *message);

bool server_chip_is_lost(const struct dprint_server *server, uint32_t chip);

/* Takes a failure of the caller's own access to a chip as it would one of the server's. */
void server_access_failed(struct dprint_server *server, uint32_t index, const struct dprint_error *error);

/* Of print blocks. */
size_t server_block_count(const struct dprint_server *server);

/* The RISCs of which anything has been shown. */
uint32_t server_ring_count(const struct dprint_server *server);

/* The RISCs that were inside a kernel when the server finished. */
uint32_t server_unfinished_count(const struct dprint_server *server);

/* Where each read costs a round trip to another process, the first reads of many blocks travel together. */
#include <stdlib.h>

#include "host/server/state.h"

struct early_read {
    uint32_t size; /* zero once it has been taken, or is out of date */
    uint32_t words[MAX_FRONT_BYTES / 4];
};

void server_read_ahead(struct dprint_server *server, early_size_function *size_of) {
    const struct dprint_device *device = server->device;
    if (device->read_together == NULL) {
        return;
    }
    VECTOR(struct device_read) reads = {0};
    VECTOR_FOR(slot, &server->blocks) {
        struct block *block = *slot;
        const uint32_t size = block_may_be_accessed(server, block) ? size_of(server, block) : 0;
        if (size != 0 && block->early == NULL) {
            block->early = calloc(1, sizeof *block->early);
        }
        if (size != 0 && block->early != NULL) {
            block->early->size = size;
            VECTOR_PUSH(&reads, ((struct device_read){block->core, block->layout.address, block->early->words, size}));
        }
    }
    /* Each block's own read will meet the failure again, and deal with it. */
    if (reads.failed || !device->read_together(device->context, reads.items, reads.count)) {
        server_forget_early_reads(server);
    }
    VECTOR_FREE(&reads);
}

void server_forget_early_reads(struct dprint_server *server) {
    if (server->device->read_together == NULL) {
        return;
    }
    VECTOR_FOR(block, &server->blocks) {
        block_forget_early_read(*block);
    }
}

void block_forget_early_read(const struct block *block) {
    if (block->early != NULL) {
        block->early->size = 0;
    }
}

bool block_take_early_read(const struct block *block, uint32_t address, void *bytes, uint32_t size) {
    const bool has_it = block->early != NULL && address == block->layout.address && size <= block->early->size;
    if (has_it) {
        memcpy(bytes, block->early->words, size);
    }
    block_forget_early_read(block);
    return has_it;
}

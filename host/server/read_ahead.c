/* Where each read costs a round trip to another process, the first reads of many blocks travel together. */
#include <stdlib.h>

#include "host/server/access.h"

struct early_read {
    struct read_plan plan; /* empty once it is out of date */
    uint32_t taken_reads, taken_words;
    uint32_t words[MAX_FRONT_BYTES / 4];
};
typedef VECTOR(struct device_read) read_vector;

static void add_reads(struct block *block, const struct read_plan *plan, read_vector *reads) {
    if (block->early == NULL && (block->early = calloc(1, sizeof *block->early)) == NULL) {
        return;
    }
    struct early_read *early = block->early;
    early->plan = *plan;
    early->taken_reads = early->taken_words = 0;
    uint32_t *words = early->words;
    for (const struct planned_read *read = plan->reads; read != plan->reads + plan->count; read++) {
        VECTOR_PUSH(reads, ((struct device_read){block->core, read->address, words, read->size}));
        words += read->size / 4;
    }
}

void blocks_read_ahead(const struct chip_access *access, const block_vector *blocks, read_planner *planner,
                       const void *context) {
    const struct dprint_device *device = access->device;
    if (device->read_together == NULL) {
        return;
    }
    SCOPED_MEMORY read_vector reads = {0};
    VECTOR_FOR(block, blocks) {
        struct read_plan plan = {0};
        /* A read of a remote chip is a dialogue, which cannot wait for the end of a batch. */
        if (block_may_be_accessed(access, *block) && !device->chips.items[(*block)->core.chip].is_remote) {
            planner(context, *block, &plan);
        }
        if (plan.count != 0) {
            add_reads(*block, &plan, &reads);
        }
    }
    /* Each block's own read will meet the failure again, and deal with it. */
    if (reads.failed || !device->read_together(device->context, reads.items, reads.count)) {
        blocks_forget_early_reads(access, blocks);
    }
}

void blocks_forget_early_reads(const struct chip_access *access, const block_vector *blocks) {
    if (access->device->read_together == NULL) {
        return;
    }
    VECTOR_FOR(block, blocks) {
        block_forget_early_read(*block);
    }
}

void block_forget_early_read(const struct block *block) {
    if (block->early != NULL) {
        block->early->plan.count = 0;
    }
}

bool block_take_early_read(const struct block *block, uint32_t address, void *bytes, uint32_t size) {
    struct early_read *early = block->early;
    if (early == NULL || early->taken_reads >= early->plan.count) {
        return false;
    }
    const struct planned_read *read = &early->plan.reads[early->taken_reads++];
    if (address != read->address || size > read->size) {
        block_forget_early_read(block);
        return false;
    }
    memcpy(bytes, early->words + early->taken_words, size);
    early->taken_words += read->size / 4;
    return true;
}

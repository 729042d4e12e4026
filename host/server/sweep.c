/* The order of visits. A RISC with a full ring waits for the next one, so busy cores get more than their turn. */
#include "host/server/state.h"

#define TURNS_PER_EXTRA_VISIT 8u
#define FULL_HEAT 64u
#define MAX_DRAIN_VISITS 16u

static void visit_hot_block(struct dprint_server *server, bool *busy) {
    size_t count = ARRAY_COUNT(&server->hot, struct block *);
    server->next_hot = server->next_hot + 1 < count ? server->next_hot + 1 : 0;
    struct block **slot = &ARRAY_ITEMS(&server->hot, struct block *)[server->next_hot];
    if (block_visit(server, *slot)) {
        (*slot)->heat = FULL_HEAT;
        *busy = true;
    } else if (--(*slot)->heat == 0) {
        *slot = ARRAY_ITEMS(&server->hot, struct block *)[count - 1];
        server->hot.size -= sizeof(struct block *);
    }
}

bool server_sweep(struct dprint_server *server) {
    bool busy = false;
    for (size_t turn = 0; turn < server->surveyed; turn++) {
        struct block *block = server_block(server, turn);
        if (!block_is_recorder(server, block) && block_visit(server, block)) {
            busy = true;
            if (block->heat == 0) {
                bytes_append(&server->hot, &block, sizeof(struct block *));
            }
            block->heat = FULL_HEAT;
        }
        if (turn % TURNS_PER_EXTRA_VISIT == TURNS_PER_EXTRA_VISIT - 1 && server->hot.size != 0) {
            visit_hot_block(server, &busy);
        }
    }
    return busy;
}

void block_drain(struct dprint_server *server, struct block *block) {
    const struct served_chip *chip = &server->chips[block->core.chip];
    for (uint32_t visit = 0; visit < MAX_DRAIN_VISITS; visit++) {
        server->now.poll++; /* a chip that timed out gets its next try at once */
        block->audit_due = true;
        if (!block_visit(server, block) && (chip->lost || chip->timeouts == 0)) {
            return;
        }
    }
}

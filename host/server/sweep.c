/* The order of visits. A RISC with a full ring waits for the next one, so busy cores get more than their turn. */
#include "host/server/state.h"

#define TURNS_PER_EXTRA_VISIT 8u
#define MAX_DRAIN_VISITS 16u

/*
 * A block whose ring was found crowded is hot, until so many extra visits in a row find nothing. The number
 * doubles each time, so that the many cores which print one burst at a launch cost the one busy core little.
 */
#define LEAST_STAMINA 4u
#define MOST_STAMINA 256u

static void visit_hot_block(struct dprint_server *server, bool *busy) {
    size_t count = ARRAY_COUNT(&server->hot, struct block *);
    server->next_hot = server->next_hot + 1 < count ? server->next_hot + 1 : 0;
    struct block **slot = &ARRAY_ITEMS(&server->hot, struct block *)[server->next_hot];
    if (block_visit(server, *slot)) {
        (*slot)->heat = (*slot)->stamina;
        *busy = true;
    } else if (--(*slot)->heat == 0) {
        *slot = ARRAY_ITEMS(&server->hot, struct block *)[count - 1];
        server->hot.size -= sizeof(struct block *);
    }
}

static void visit_in_turn(struct dprint_server *server, struct block *block, bool *busy) {
    block->crowded = false;
    bool news = block_visit(server, block);
    *busy |= news;
    if (block->crowded) {
        bytes_append(&server->hot, &block, block->heat == 0 ? sizeof(struct block *) : 0);
        block->heat = block->stamina =
            block->stamina < LEAST_STAMINA ? LEAST_STAMINA : min_u32(2 * block->stamina, MOST_STAMINA);
    } else if (!news && block->heat == 0) {
        block->stamina /= 2;
    }
}

bool server_sweep(struct dprint_server *server) {
    bool busy = false;
    for (size_t turn = 0; turn < server->surveyed; turn++) {
        if (!block_is_recorder(server, server_block(server, turn))) {
            visit_in_turn(server, server_block(server, turn), &busy);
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

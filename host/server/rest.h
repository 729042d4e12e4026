/*
 * When a block is worth a visit.
 *
 * tt-metal's firmware stamps a core whenever it becomes idle. While that stamp stays the same, the block rests, and
 * only that word is read. Blocks also wait between visits: on a chip that has been quiet for a while, and on a remote
 * one, which shares its queue with tt-metal.
 */
#pragma once

#include "host/server/state.h"

/* Whether a sweep is to look at it now. */
bool block_is_due(const struct dprint_server *server, const struct block *block);

/* As block_visit(), unless the block rests. */
bool block_look(struct dprint_server *server, struct block *block);

void block_wake(struct block *block);

/* Whether it is a place where an Ethernet core might have its block, and no RISC has been seen there. */
bool block_is_vacant(const struct dprint_server *server, const struct block *block);

/* Whether tt-metal is loading its chip's firmware, so that no kernel runs there. */
bool block_is_loading(const struct chip_access *access, const struct block *block);

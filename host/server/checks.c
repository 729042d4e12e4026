/* Hands what --check needs to its listener. */
#include "host/server/state.h"

void server_listen_to_checks(struct dprint_server *server, const struct check_listener *listener) {
    server->checks = *listener;
    decoder_listen_to_checks(server->sink.decoder, listener->on_piece, listener->context);
}

void ring_pass_overflow(struct dprint_server *server, struct block *block, struct ring *ring, uint32_t op,
                        uint32_t kernel) {
    server_prepare_names(server, block->core.chip, op, kernel);
    const struct check_origin origin =
        decoder_check_origin(server->sink.decoder, ring_source(server, block, ring), op, kernel);
    server->checks.on_overflow(server->checks.context, &origin);
}

void server_pass_overflow(struct dprint_server *server, struct dprint_core core, uint32_t risc) {
    struct block *block = NULL;
    struct ring *ring = server_find_ring(server, core, risc, &block);
    if (ring != NULL && server->checks.on_overflow != NULL) {
        ring_pass_overflow(server, block, ring, 0, 0);
    }
}

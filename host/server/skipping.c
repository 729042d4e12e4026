/* Tells running kernels which ops print nothing. */
#include "host/server/state.h"

void server_skip_ops(struct dprint_server *server, uint32_t index, struct skipped_ops skipped) {
    struct served_chip *chip = &server->access.chips[index];
    const bool after_changes = chip->skips_other_ops || skipped.after != chip->skipped.after;
    if (!after_changes && skipped.before == chip->skipped.before) {
        return;
    }
    chip->skipped = skipped;
    chip->skips_other_ops = false;
    VECTOR_FOR(block, &server->blocks) {
        struct store stores[2];
        if ((*block)->core.chip != index || !(*block)->has_our_plan) {
            continue;
        }
        context_skip_ops(&(*block)->layout, skipped, stores);
        if ((after_changes && !block_store(&server->access, *block, stores[0])) ||
            !block_store(&server->access, *block, stores[1])) {
            chip->skips_other_ops = true;
        }
    }
}

void server_leave_op_out(struct dprint_server *server, uint32_t process, uint32_t op) {
    if (!names_is_left_out(decoder_names(server->sink.decoder), process, op)) {
        sink_put(&server->sink, (struct event){.type = EVENT_OP_LEFT_OUT, .op = op, .process = process});
    }
}

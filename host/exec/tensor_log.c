#include "host/exec/tensor_log.h"

#include "decoder/tensor/facts.h"

void tensor_log_add_read(struct tensor_log *log, uint32_t end_op) {
    log->end_op = (uint32_t)max_u64(log->end_op, end_op);
}

void tensor_log_add_unread(struct tensor_log *log, uint32_t end_op, enum dprint_unread_reason reason) {
    const uint32_t first_op = (uint32_t)max_u64(log->end_op, 1);
    if (end_op <= first_op) {
        return;
    }
    struct dprint_unread_ops *last = VECTOR_LAST(&log->unread);
    if (last != NULL && last->reason == reason && last->first_op + last->op_count == first_op) {
        last->op_count += end_op - first_op;
    } else {
        VECTOR_PUSH(&log->unread, (struct dprint_unread_ops){reason, first_op, end_op - first_op});
    }
    log->end_op = end_op;
}

static void put_ranges(struct tensor_log *log, uint32_t process, struct bytes *data, struct dprint_server *server) {
    if (data->size != 0) {
        server_put_event(server, (struct event){.type = EVENT_UNREAD_OPS,
                                                .severity = log->severity,
                                                .process = process,
                                                .data = data->data,
                                                .size = data->size});
    }
    data->size = 0;
}

void tensor_log_end(struct tensor_log *log, uint32_t process, struct dprint_server *server) {
    SCOPED(bytes) data = {0};
    for (enum dprint_unread_reason reason = DPRINT_UNREAD_NO_CALL; reason <= DPRINT_UNREAD_FAILED; reason++) {
        VECTOR_FOR(ops, &log->unread) {
            if (ops->reason == reason) {
                unread_encode(&data, *ops);
            }
            if (data.size >= TENSOR_PIECE_BYTES) {
                put_ranges(log, process, &data, server);
            }
        }
        put_ranges(log, process, &data, server);
    }
    VECTOR_FREE(&log->unread);
    log->is_on = false;
}

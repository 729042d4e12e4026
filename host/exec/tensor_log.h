/* One process's share of --tensors and --find: how many tensors it has had, and which of its ops were not read. */
#pragma once

#include <dprint/tensor.h>

#include "host/server/server.h"

/* It starts zeroed, which is off. */
struct tensor_log {
    bool is_on;
    enum dprint_severity severity; /* of the notice about unread ops */
    uint64_t tensor_count;
    uint32_t end_op; /* after the last that is accounted for */
    VECTOR(struct dprint_unread_ops) unread;
    bool has_warned_of_failure;
};

/* Accounts for the ops up to `end_op`, as far as that is not done yet. */
void tensor_log_add_unread(struct tensor_log *log, uint32_t end_op, enum dprint_unread_reason reason);
void tensor_log_add_read(struct tensor_log *log, uint32_t end_op);

/* Puts the unread ops into the records, and turns the log off. */
void tensor_log_end(struct tensor_log *log, uint32_t process, struct dprint_server *server);

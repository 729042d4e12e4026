/* The data of a tensor's event, and of one about ops that were not read. docs/capture-format.md specifies both. */
#pragma once

#include "decoder/events/record.h"
#include "decoder/tensor/storage.h"

#define MAX_NAMED_OPS 16u
#define TENSOR_PIECE_BYTES (1u << 20) /* of its bytes in one event */

/* It takes the shape and the type from `storage`, and leaves the rank out. */
void tensor_encode(struct bytes *data, const struct dprint_recorded_tensor *tensor, const struct storage *storage);

/* The texts point into the data. */
bool tensor_decode(struct dprint_recorded_tensor *tensor, struct storage *storage, const void *data, size_t size,
                   struct dprint_error *error);

static inline uint32_t tensor_last_op(const struct dprint_recorded_tensor *tensor) {
    return tensor->op_count != 0 ? tensor->first_op + tensor->op_count - 1 : 0;
}

/* Of that op. They point into the tensor's own texts, and into `room`. */
struct op_texts tensor_op_texts(const struct dprint_recorded_tensor *tensor, struct bytes *room);

/* Appends one range to an event's data, which then has a multiple of UNREAD_RANGE_BYTES. */
#define UNREAD_RANGE_BYTES 12u
void unread_encode(struct bytes *data, struct dprint_unread_ops ops);

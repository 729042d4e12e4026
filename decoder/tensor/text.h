/* A tensor, and the parts of one that messages name, as text. All of it is safe for a terminal. */
#pragma once

#include <dprint/tensor.h>

#include "util/bytes.h"

/* The tensor's line, without a line end. `record` is its own. */
void tensor_append_line(struct bytes *out, const struct dprint_record *record,
                        const struct dprint_recorded_tensor *tensor);

/* As in "op 12 (Add, ttnn.add at model.py:41)", or without an op "ttnn.full at model.py:40". */
void tensor_append_call(struct bytes *out, const struct dprint_record *record,
                        const struct dprint_recorded_tensor *tensor);

/* As in "[2, 45, 64]". */
void tensor_append_shape(struct bytes *out, const struct dprint_recorded_tensor *tensor);

/* The position of the element with this index, which must exist: as numbers, and in the form of a shape. */
void tensor_find_position(const struct dprint_recorded_tensor *tensor, uint64_t index,
                          uint32_t position[DPRINT_MAX_DIMENSIONS]);
void tensor_append_position(struct bytes *out, const struct dprint_recorded_tensor *tensor, uint64_t index);

/* Says which ops the ranges of the record have, and why they were not read. */
void unread_append_text(struct bytes *out, const struct dprint_record *record);

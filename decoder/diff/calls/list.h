/* The tensors of one run without their elements, and which call made each from which. */
#pragma once

#include <dprint/tensor.h>

#include "decoder/diff/input.h"
#include "util/map.h"

#define NO_TENSOR SIZE_MAX

/* A tensor on one chip. */
struct listed_shard {
    uint64_t ordinal; /* counts the capture's records of tensors */
    size_t facts_offset, facts_size;
    uint64_t checksum, element_count;
    uint32_t chip;
    bool has_elements;
};

/* A tensor on all chips that the filter keeps. */
struct listed_tensor {
    uint32_t process, op;
    const char *op_name, *op_call, *op_label; /* the reader's */
    enum dprint_tensor_role role;
    bool is_chosen; /* by the filter's conditions on ops */
    bool has_unwritten_parts;
    size_t first_shard, shard_count;
    size_t first_input, input_count; /* in `inputs` */
    size_t previous;                 /* what its memory held, or NO_TENSOR */

    /* Hashes. Neither a type, a layout nor a dimension of size one is in any. */
    uint64_t call, shape, content, place;
};

/* It starts zeroed. A tensor's inputs come before it. */
struct tensor_list {
    VECTOR(struct listed_tensor) tensors;
    VECTOR(struct listed_shard) shards;
    VECTOR(size_t) inputs; /* NO_TENSOR for one that was not read */
    struct bytes facts;
    struct map by_number;
    uint64_t record_count;
    struct bytes unread; /* the notices about ops whose results were not read, each with its NUL */
};

/* Takes any record of the input, whose reader must outlive the list. */
bool tensor_list_take(struct tensor_list *list, const struct diff_input *input, const struct record *record,
                      struct dprint_error *error);

void tensor_list_free(struct tensor_list *list);

static inline size_t tensor_list_input(const struct tensor_list *list, size_t tensor, size_t index) {
    return list->inputs.items[list->tensors.items[tensor].first_input + index];
}

static inline const struct listed_shard *tensor_list_shard(const struct tensor_list *list, size_t tensor,
                                                           size_t index) {
    return &list->shards.items[list->tensors.items[tensor].first_shard + index];
}

/* A shard as it was recorded, but for its elements. */
struct opened_shard {
    struct record record;
    struct dprint_recorded_tensor tensor;
};
void tensor_list_open(const struct tensor_list *list, size_t tensor, size_t shard, struct opened_shard *opened);

#include "decoder/diff/calls/list.h"

#include "decoder/output/filter.h"
#include "decoder/output/output.h"
#include "util/hash.h"

static uint64_t hash_text(uint64_t hash, const char *text) {
    return hash_bytes(hash, text, strlen(text) + 1);
}

static size_t find_tensor(const struct tensor_list *list, uint32_t process, uint64_t number) {
    const uint64_t key[] = {process, number};
    const size_t *index = MAP_FIND(&list->by_number, &key);
    return index != NULL ? *index : NO_TENSOR;
}

static bool add_tensor(struct tensor_list *list, const struct diff_input *input, const struct dprint_record *record,
                       const struct dprint_recorded_tensor *tensor) {
    const uint32_t which[] = {tensor->role, tensor->index};
    struct listed_tensor listed = {
        .process = record->process,
        .op = record->op,
        .op_name = record->op_name,
        .op_call = record->op_call,
        .op_label = record->op_label,
        .role = tensor->role,
        .is_chosen = input->filter == NULL || dprint_filter_keeps(input->filter, record),
        .has_unwritten_parts = tensor->leaves_parts_unwritten,
        .first_shard = list->shards.count,
        .first_input = list->inputs.count,
        .input_count = tensor->input_count,
        .previous = find_tensor(list, record->process, tensor->previous),
        .call = hash_bytes(hash_text(HASH_START, tensor->call), which, sizeof which),
        .shape = HASH_START,
        .content = HASH_START,
        .place = hash_text(hash_text(HASH_START, tensor->line), tensor->callers),
    };
    for (uint32_t i = 0; i < tensor->input_count; i++) {
        VECTOR_PUSH(&list->inputs, find_tensor(list, record->process, tensor->inputs[i]));
    }
    /* Its inputs on the other chips are not listed. */
    if (tensor->crosses_chips && input->filter != NULL && filter_chooses_chips(input->filter)) {
        VECTOR_PUSH(&list->inputs, NO_TENSOR);
        listed.input_count++;
    }
    const uint64_t key[] = {record->process, tensor->number};
    size_t *index = MAP_SLOT(&list->by_number, &key, size_t);
    if (index == NULL || list->inputs.failed) {
        return false;
    }
    *index = list->tensors.count;
    return VECTOR_PUSH(&list->tensors, listed);
}

static bool add_shard(struct tensor_list *list, const struct record *record,
                      const struct dprint_recorded_tensor *tensor) {
    struct listed_tensor *listed = &list->tensors.items[list->tensors.count - 1];
    const struct listed_shard shard = {.ordinal = list->record_count - 1,
                                       .facts_offset = list->facts.size,
                                       .facts_size = record->facts_size,
                                       .checksum = tensor->figures.checksum,
                                       .element_count = tensor->element_count,
                                       .chip = tensor->chip,
                                       .has_elements = tensor->has_elements};
    for (uint32_t i = 0; i < tensor->dimensions; i++) {
        if (tensor->shape[i] != 1) {
            listed->shape = hash_bytes(listed->shape, &tensor->shape[i], sizeof *tensor->shape);
        }
    }
    listed->shape = hash_text(listed->shape, ";");
    /* The checksum is of the bits, which mean other numbers in an integer. */
    const uint64_t content[] = {shard.checksum, shard.element_count, tensor->numpy_type[0] == 'f'};
    listed->content = hash_bytes(listed->content, content, sizeof content);
    listed->shard_count++;
    bytes_append(&list->facts, record->facts, record->facts_size);
    return VECTOR_PUSH(&list->shards, shard) && !list->facts.failed;
}

bool tensor_list_take(struct tensor_list *list, const struct diff_input *input, const struct record *record,
                      struct dprint_error *error) {
    const struct dprint_record *view = &record->view;
    struct dprint_recorded_tensor tensor;
    if (dprint_record_unread_ops(view, 0, &(struct dprint_unread_ops){0})) {
        bytes_append_field(&list->unread, record->message);
    }
    if (!dprint_record_tensor(view, &tensor)) {
        return true;
    }
    list->record_count++;
    if (input->filter != NULL && !filter_keeps_place_of_tensor(input->filter, view)) {
        return true;
    }
    const bool is_new =
        list->tensors.count == 0 || find_tensor(list, view->process, tensor.number) != list->tensors.count - 1;
    return ((!is_new || add_tensor(list, input, view, &tensor)) && add_shard(list, record, &tensor)) ||
           fail_memory(error);
}

void tensor_list_open(const struct tensor_list *list, size_t tensor, size_t shard, struct opened_shard *opened) {
    const struct listed_tensor *listed = &list->tensors.items[tensor];
    const struct listed_shard *facts = tensor_list_shard(list, tensor, shard);
    opened->record = (struct record){.view = {.type = DPRINT_RECORD_TENSOR,
                                              .process = listed->process,
                                              .op = listed->op,
                                              .op_name = listed->op_name,
                                              .op_call = listed->op_call,
                                              .op_label = listed->op_label},
                                     .facts = list->facts.data + facts->facts_offset,
                                     .facts_size = facts->facts_size};
    dprint_record_tensor(&opened->record.view, &opened->tensor);
}

void tensor_list_free(struct tensor_list *list) {
    VECTOR_FREE(&list->tensors);
    VECTOR_FREE(&list->shards);
    VECTOR_FREE(&list->inputs);
    bytes_free(&list->facts);
    bytes_free(&list->unread);
    map_free(&list->by_number);
}

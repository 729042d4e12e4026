#include "decoder/tensor/facts.h"

/* One walk over the members serves both directions, so the two cannot differ. */
struct codec {
    struct bytes *out; /* or null, to read `in` */
    struct cursor in;
};

static uint64_t code_number(struct codec *codec, uint64_t value, uint64_t largest) {
    if (codec->out != NULL) {
        bytes_append_varint(codec->out, value);
        return value;
    }
    value = cursor_take_varint(&codec->in);
    codec->in.failed |= value > largest;
    return min_u64(value, largest);
}

static void code_u64(struct codec *codec, uint64_t *value) {
    *value = code_number(codec, *value, UINT64_MAX);
}

static void code_up_to(struct codec *codec, uint32_t *value, uint32_t largest) {
    *value = (uint32_t)code_number(codec, *value, largest);
}

static void code_u32(struct codec *codec, uint32_t *value) {
    code_up_to(codec, value, UINT32_MAX);
}

static void code_flag(struct codec *codec, bool *value) {
    *value = code_number(codec, *value, 1) != 0;
}

static void code_real(struct codec *codec, double *value) {
    uint64_t bits = 0;
    memcpy(&bits, value, sizeof bits);
    /* Most of these have few digits, and so end in zero bytes. */
    bits = __builtin_bswap64(code_number(codec, __builtin_bswap64(bits), UINT64_MAX));
    memcpy(value, &bits, sizeof bits);
}

static void code_text(struct codec *codec, const char **text) {
    if (codec->out != NULL) {
        bytes_append_field(codec->out, *text != NULL ? *text : "");
    } else {
        *text = cursor_take_field(&codec->in);
    }
}

static void code_shape(struct codec *codec, struct shape *shape) {
    code_up_to(codec, &shape->dimensions, DPRINT_MAX_DIMENSIONS);
    for (uint32_t i = 0; i < shape->dimensions; i++) {
        code_u32(codec, &shape->sizes[i]);
    }
}

static void code_identity(struct codec *codec, struct dprint_recorded_tensor *tensor) {
    code_up_to(codec, &tensor->chip, UINT32_MAX - 1);
    code_u32(codec, &tensor->shard);
    code_u32(codec, &tensor->shard_count);
    code_u64(codec, &tensor->number);
    tensor->role = (enum dprint_tensor_role)code_number(codec, tensor->role, DPRINT_TENSOR_UNINITIALIZED);
    code_u32(codec, &tensor->index);
    code_u32(codec, &tensor->wanted);
    code_flag(codec, &tensor->is_listed);
    code_flag(codec, &tensor->has_elements);
}

static void code_call(struct codec *codec, struct dprint_recorded_tensor *tensor) {
    code_u64(codec, &tensor->call_number);
    code_text(codec, &tensor->call);
    code_text(codec, &tensor->line);
    code_text(codec, &tensor->callers);
    code_text(codec, &tensor->label);
    code_text(codec, &tensor->test);
    code_u32(codec, &tensor->first_op);
    code_up_to(codec, &tensor->op_count, UINT32_MAX - tensor->first_op);
    code_text(codec, &tensor->op_names);
    code_flag(codec, &tensor->is_element_wise);
    code_flag(codec, &tensor->crosses_chips);
    code_flag(codec, &tensor->leaves_parts_unwritten);
    code_flag(codec, &tensor->was_given_nan);
    code_flag(codec, &tensor->was_given_infinity);
    code_up_to(codec, &tensor->input_count, DPRINT_MAX_TENSOR_INPUTS);
    for (uint32_t i = 0; i < tensor->input_count; i++) {
        code_u64(codec, &tensor->inputs[i]);
    }
    code_u64(codec, &tensor->previous);
}

static void code_storage(struct codec *codec, struct dprint_recorded_tensor *tensor, struct storage *storage) {
    code_text(codec, &tensor->dtype);
    code_text(codec, &tensor->memory);
    code_shape(codec, &storage->shape);
    code_shape(codec, &storage->padded);
    code_u32(codec, &storage->tile_rows);
    code_u32(codec, &storage->tile_columns);
    code_flag(codec, &storage->transposes_faces);
    code_flag(codec, &storage->transposes_within_faces);
}

static void code_found(struct codec *codec, struct dprint_elements_found *found) {
    code_u64(codec, &found->count);
    code_u64(codec, &found->first);
}

static void code_new_elements(struct codec *codec, struct dprint_new_elements *elements, uint32_t operand_count) {
    code_found(codec, &elements->found);
    for (uint32_t i = 0; i < operand_count; i++) {
        code_real(codec, &elements->operands[i]);
    }
}

static void code_figures(struct codec *codec, struct dprint_recorded_tensor *tensor) {
    struct dprint_tensor_figures *figures = &tensor->figures;
    code_real(codec, &figures->min);
    code_real(codec, &figures->max);
    code_real(codec, &figures->mean);
    code_real(codec, &figures->deviation);
    code_found(codec, &figures->nan);
    code_found(codec, &figures->infinity);
    figures->negative_infinities = code_number(codec, figures->negative_infinities, figures->infinity.count);
    code_u64(codec, &figures->checksum);
    code_up_to(codec, &tensor->operand_count, DPRINT_MAX_OPERANDS);
    code_new_elements(codec, &tensor->new_nan, tensor->operand_count);
    code_new_elements(codec, &tensor->new_infinity, tensor->operand_count);
}

static void code_tensor(struct codec *codec, struct dprint_recorded_tensor *tensor, struct storage *storage) {
    code_identity(codec, tensor);
    code_call(codec, tensor);
    code_storage(codec, tensor, storage);
    code_figures(codec, tensor);
}

void tensor_encode(struct bytes *data, const struct dprint_recorded_tensor *tensor, const struct storage *storage) {
    struct dprint_recorded_tensor tensor_copy = *tensor;
    struct storage storage_copy = *storage;
    tensor_copy.dtype = storage->type->name;
    code_tensor(&(struct codec){.out = data}, &tensor_copy, &storage_copy);
}

static bool positions_exist(const struct dprint_recorded_tensor *tensor) {
    const struct dprint_elements_found all[] = {tensor->figures.nan, tensor->figures.infinity, tensor->new_nan.found,
                                                tensor->new_infinity.found};
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        if (all[i].count != 0 && all[i].first >= tensor->element_count) {
            return false;
        }
    }
    return true;
}

bool tensor_decode(struct dprint_recorded_tensor *tensor, struct storage *storage, const void *data, size_t size,
                   struct dprint_error *error) {
    struct codec codec = {.in = cursor_over(data, size)};
    *tensor = (struct dprint_recorded_tensor){0};
    *storage = (struct storage){0};
    code_tensor(&codec, tensor, storage);
    if (codec.in.failed) {
        return dprint_fail(error, DPRINT_ERROR_DATA, "the description of a tensor is malformed");
    }
    storage->type = tensor_type_named(tensor->dtype);
    if (!storage_check(storage, error)) {
        return false;
    }
    tensor->dimensions = storage->shape.dimensions;
    memcpy(tensor->shape, storage->shape.sizes, sizeof tensor->shape);
    tensor->element_count = storage->element_count;
    tensor->numpy_type = storage->type->numpy;
    tensor->layout = storage->tile_rows != 0 ? "tile" : "row_major";
    return positions_exist(tensor) || dprint_fail(error, DPRINT_ERROR_DATA, "a position lies outside its tensor");
}

static const char *null_if_empty(const char *text) {
    return *text == 0 ? NULL : text;
}

struct op_texts tensor_op_texts(const struct dprint_recorded_tensor *tensor, struct bytes *room) {
    const char *comma = strrchr(tensor->op_names, ',');
    bytes_printf(room, "%s%s%s", tensor->call, *tensor->line != 0 ? " at " : "", tensor->line);
    return (struct op_texts){.name = null_if_empty(comma != NULL ? comma + 1 : tensor->op_names),
                             .call = null_if_empty(bytes_string(room)),
                             .label = null_if_empty(tensor->label),
                             .callers = null_if_empty(tensor->callers)};
}

static bool open_record(const struct dprint_record *view, struct dprint_recorded_tensor *tensor,
                        struct stored_tensor *stored) {
    const struct record *record = record_of(view);
    struct dprint_error error;
    if (view->type != DPRINT_RECORD_TENSOR ||
        !tensor_decode(tensor, &stored->storage, record->facts, record->facts_size, &error)) {
        return false;
    }
    tensor->rank = record->rank;
    tensor->has_elements &= sizeof *record->words * record->word_count >= stored->storage.byte_count;
    stored->bytes = (const uint8_t *)record->words;
    return true;
}

bool dprint_record_tensor(const struct dprint_record *record, struct dprint_recorded_tensor *tensor) {
    struct stored_tensor stored;
    return open_record(record, tensor, &stored);
}

typedef void item_store(const struct tensor_type *type, const uint32_t *words, size_t count, void *items, size_t first);

static void store_doubles(const struct tensor_type *type, const uint32_t *words, size_t count, void *items,
                          size_t first) {
    for (size_t i = 0; i < count; i++) {
        ((double *)items)[first + i] = tensor_word_value(type, words[i]);
    }
}

static void store_numpy_items(const struct tensor_type *type, const uint32_t *words, size_t count, void *items,
                              size_t first) {
    const size_t item_bytes = (size_t)(type->numpy[1] - '0');
    if (item_bytes == sizeof *words) {
        memcpy((char *)items + first * item_bytes, words, count * item_bytes);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        memcpy((char *)items + (first + i) * item_bytes, &words[i], item_bytes);
    }
}

static size_t read_items(const struct dprint_record *record, uint64_t first, void *items, size_t capacity,
                         item_store *store) {
    struct dprint_recorded_tensor tensor;
    struct stored_tensor stored;
    if (!open_record(record, &tensor, &stored) || !tensor.has_elements || first >= tensor.element_count) {
        return 0;
    }
    uint32_t words[1024];
    const size_t count = min_u64(capacity, tensor.element_count - first);
    for (size_t done = 0; done < count; done += COUNT_OF(words)) {
        const size_t piece = min_u64(COUNT_OF(words), count - done);
        tensor_read_words(&stored, first + done, piece, words);
        store(stored.storage.type, words, piece, items, done);
    }
    return count;
}

size_t dprint_tensor_elements(const struct dprint_record *record, uint64_t first, double *values, size_t capacity) {
    return read_items(record, first, values, capacity, store_doubles);
}

size_t dprint_tensor_items(const struct dprint_record *record, uint64_t first, void *items, size_t capacity) {
    return read_items(record, first, items, capacity, store_numpy_items);
}

void unread_encode(struct bytes *data, struct dprint_unread_ops ops) {
    const uint32_t words[] = {ops.reason, ops.first_op, ops.op_count};
    bytes_append(data, words, sizeof words);
}

bool dprint_record_unread_ops(const struct dprint_record *record, size_t index, struct dprint_unread_ops *ops) {
    struct cursor data = cursor_over(record_of(record)->facts, record_of(record)->facts_size);
    if (record->type != DPRINT_RECORD_NOTICE || index >= cursor_left(&data) / UNREAD_RANGE_BYTES) {
        return false;
    }
    cursor_take(&data, index * UNREAD_RANGE_BYTES);
    ops->reason = (enum dprint_unread_reason)min_u32(cursor_take_u32(&data), DPRINT_UNREAD_FAILED);
    ops->first_op = cursor_take_u32(&data);
    ops->op_count = cursor_take_u32(&data);
    return true;
}

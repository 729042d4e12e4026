#include "host/exec/tensor_request.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "decoder/events/event.h"

static bool fail_form(struct dprint_error *error, const char *part, const char *cause) {
    return dprint_fail(error, DPRINT_ERROR_DATA, "a request's `%s` is malformed: %s", part, cause);
}

static bool fits_word(json_int_t number) {
    return number >= 0 && number <= UINT32_MAX;
}

static bool parse_shape(struct shape *shape, json_t *sizes) {
    if (!json_is_array(sizes) || json_array_size(sizes) > DPRINT_MAX_DIMENSIONS) {
        return false;
    }
    shape->dimensions = (uint32_t)json_array_size(sizes);
    for (uint32_t i = 0; i < shape->dimensions; i++) {
        const json_int_t size = json_integer_value(json_array_get(sizes, i));
        if (!fits_word(size)) {
            return false;
        }
        shape->sizes[i] = (uint32_t)size;
    }
    return true;
}

/* The seal means that the sender cannot take the bytes away under us. */
static bool map_file(struct contents *contents, int file, struct dprint_error *error) {
    struct stat status;
    const int seals = fcntl(file, F_GET_SEALS);
    if (seals < 0 || (seals & F_SEAL_SHRINK) == 0 || fstat(file, &status) != 0) {
        return fail_form(error, "contents", "its file is not sealed");
    }
    if (status.st_size == 0) {
        return true;
    }
    void *mapping = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    if (mapping == MAP_FAILED) {
        return fail_system(error, "cannot map a tensor's bytes");
    }
    contents->mapping = mapping;
    contents->mapped_bytes = (size_t)status.st_size;
    return true;
}

static bool parse_shards(struct contents *contents, json_t *shards, const struct storage *storage,
                         struct dprint_error *error) {
    for (size_t i = 0; i < json_array_size(shards); i++) {
        json_int_t chip = 0;
        json_int_t offset = 0;
        if (json_unpack(json_array_get(shards, i), "[II]", &chip, &offset) != 0 || (uint64_t)chip >= MAX_CHIPS ||
            (uint64_t)offset > contents->mapped_bytes ||
            storage->byte_count > contents->mapped_bytes - (size_t)offset) {
            return fail_form(error, "contents", "a shard lies outside its file, or on no chip");
        }
        const uint8_t *bytes = storage->byte_count == 0 ? NULL : (const uint8_t *)contents->mapping + offset;
        if (!VECTOR_PUSH(&contents->shards, (struct shard){(uint32_t)chip, {*storage, bytes}})) {
            return fail_memory(error);
        }
    }
    return contents->shards.count != 0 || fail_form(error, "contents", "it has no shard");
}

static bool parse_contents(struct contents *contents, json_t *json, int file, struct dprint_error *error) {
    const char *dtype = NULL;
    json_t *shape = NULL;
    json_t *padded = NULL;
    json_t *shards = NULL;
    int tile[2] = {0};
    int transposes[2] = {0};
    json_int_t size = 0;
    json_error_t cause;
    if (json_unpack_ex(json, &cause, 0, "{s:s, s:o, s:o, s:[ii], s:[bb], s:s, s:I, s:o}", "dtype", &dtype, "shape",
                       &shape, "padded", &padded, "tile", &tile[0], &tile[1], "transposes", &transposes[0],
                       &transposes[1], "memory", &contents->memory, "size", &size, "shards", &shards) != 0) {
        return fail_form(error, "contents", cause.text);
    }
    struct storage storage = {.type = tensor_type_named(dtype),
                              .tile_rows = (uint32_t)tile[0],
                              .tile_columns = (uint32_t)tile[1],
                              .transposes_faces = transposes[0] != 0,
                              .transposes_within_faces = transposes[1] != 0};
    if (!parse_shape(&storage.shape, shape) || !parse_shape(&storage.padded, padded)) {
        return fail_form(error, "contents", "a shape is too large");
    }
    if (!storage_check(&storage, error)) {
        return false;
    }
    if (storage.byte_count != (uint64_t)size) {
        return dprint_fail(error, DPRINT_ERROR_DATA,
                           "the tensor has %lld bytes, where its shape and type call for %llu", size,
                           (unsigned long long)storage.byte_count);
    }
    return map_file(contents, file, error) && parse_shards(contents, shards, &storage, error);
}

static bool parse_ops(json_t *json, uint32_t *first_op, uint32_t *end_op, struct dprint_error *error) {
    json_int_t first = 0;
    json_int_t end = 0;
    if (json != NULL && (json_unpack(json, "[II]", &first, &end) != 0 || first < 0 || first > end || !fits_word(end))) {
        return fail_form(error, "ops", "it is no range");
    }
    *first_op = (uint32_t)first;
    *end_op = (uint32_t)end;
    return true;
}

static bool parse_call(struct dprint_recorded_tensor *tensor, json_t *json, struct dprint_error *error) {
    json_int_t number = 0;
    json_t *ops = NULL;
    uint32_t end_op = 0;
    int crosses_chips = 0;
    int leaves_parts_unwritten = 0;
    int given_nan = 0;
    int given_infinity = 0;
    json_error_t cause;
    if (json_unpack_ex(json, &cause, 0, "{s:I, s:s, s:s, s:s, s:s, s:s, s:o, s:b, s:b, s:b, s:b}", "number", &number,
                       "name", &tensor->call, "line", &tensor->line, "callers", &tensor->callers, "label",
                       &tensor->label, "test", &tensor->test, "ops", &ops, "crosses_chips", &crosses_chips,
                       "leaves_parts_unwritten", &leaves_parts_unwritten, "given_nan", &given_nan, "given_infinity",
                       &given_infinity) != 0) {
        return fail_form(error, "call", cause.text);
    }
    if (!parse_ops(ops, &tensor->first_op, &end_op, error)) {
        return false;
    }
    tensor->call_number = (uint64_t)number;
    tensor->op_count = end_op - tensor->first_op;
    tensor->crosses_chips = crosses_chips != 0;
    tensor->leaves_parts_unwritten = leaves_parts_unwritten != 0;
    tensor->was_given_nan = given_nan != 0;
    tensor->was_given_infinity = given_infinity != 0;
    return true;
}

static bool parse_tensor(struct dprint_recorded_tensor *tensor, json_t *json, struct dprint_error *error) {
    int role = 0;
    int index = 0;
    json_t *inputs = NULL;
    json_int_t previous = 0;
    json_error_t cause;
    if (json_unpack_ex(json, &cause, 0, "{s:i, s:i, s:o, s:I}", "role", &role, "index", &index, "inputs", &inputs,
                       "previous", &previous) != 0) {
        return fail_form(error, "tensor", cause.text);
    }
    if ((unsigned)role > DPRINT_TENSOR_UNINITIALIZED || json_array_size(inputs) > DPRINT_MAX_TENSOR_INPUTS) {
        return fail_form(error, "tensor", "its role is not known, or it has too many inputs");
    }
    tensor->role = (enum dprint_tensor_role)role;
    tensor->index = (uint32_t)index;
    tensor->previous = (uint64_t)previous;
    tensor->input_count = (uint32_t)json_array_size(inputs);
    for (uint32_t i = 0; i < tensor->input_count; i++) {
        tensor->inputs[i] = (uint64_t)json_integer_value(json_array_get(inputs, i));
    }
    return true;
}

bool tensor_request_parse(struct tensor_request *request, const char *text, size_t size, const int *files,
                          size_t file_count, struct dprint_error *error) {
    json_t *contents = NULL;
    json_t *ops = NULL;
    json_error_t cause;
    request->unread = -1;
    request->json = json_loadb(text, size, 0, &cause);
    if (request->json == NULL ||
        json_unpack_ex(request->json, &cause, 0, "{s:o, s?o, s?o, s?i, s?s, s?s}", "contents", &contents, "ops", &ops,
                       "given", &request->given, "unread", &request->unread, "unless", &request->unless, "failure",
                       &request->failure) != 0) {
        return fail_form(error, "text", cause.text);
    }
    if (json_array_size(contents) != file_count || file_count > MAX_REQUEST_FILES) {
        return fail_form(error, "contents", "it does not have one file for each");
    }
    if (request->unread > DPRINT_UNREAD_FAILED) {
        return fail_form(error, "unread", "the reason is not known");
    }
    for (size_t i = 0; i < file_count; i++) {
        if (!parse_contents(&request->contents[i], json_array_get(contents, i), files[i], error)) {
            return false;
        }
    }
    request->contents_count = (uint32_t)file_count;
    return parse_ops(ops, &request->first_op, &request->end_op, error) &&
           (file_count == 0 || (parse_call(&request->tensor, json_object_get(request->json, "call"), error) &&
                                parse_tensor(&request->tensor, json_object_get(request->json, "tensor"), error)));
}

void tensor_request_free(struct tensor_request *request) {
    for (struct contents *contents = request->contents; contents < request->contents + MAX_REQUEST_FILES; contents++) {
        if (contents->mapping != NULL) {
            munmap(contents->mapping, contents->mapped_bytes);
        }
        VECTOR_FREE(&contents->shards);
    }
    json_decref(request->json);
}

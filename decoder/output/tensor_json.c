#include "decoder/output/tensor_json.h"

#include <dprint/tensor.h>
#include <inttypes.h>
#include <math.h>

#include "decoder/tensor/text.h"
#include "util/error.h"

static json_t *json_of_parts(const char *text, const char *separator) {
    json_t *parts = json_array();
    for (const char *next = *text != 0 ? text : NULL; next != NULL;) {
        const size_t length = strcspn(next, separator);
        array_append(&parts, json_of_text(next, length));
        next = next[length] != 0 ? next + length + 1 : NULL;
    }
    return parts;
}

void object_set_call_details(json_t **object, const struct dprint_record *record) {
    const struct {
        const char *key, *lines;
    } details[] = {
        {"op_callers", record->op_callers}, {"op_inputs", record->op_inputs}, {"op_results", record->op_results}};
    for (size_t i = 0; i < COUNT_OF(details); i++) {
        if (details[i].lines != NULL) {
            object_set(object, details[i].key, json_of_parts(details[i].lines, "\n"));
        }
    }
}

static void set_call(json_t **object, const struct dprint_recorded_tensor *tensor) {
    json_t *inputs = json_array();
    for (uint32_t i = 0; i < tensor->input_count; i++) {
        array_append(&inputs, tensor->inputs[i] != 0 ? json_of_natural(tensor->inputs[i]) : json_null());
    }
    object_set(object, "call_number", json_of_natural(tensor->call_number));
    object_set(object, "op_count", json_integer(tensor->op_count));
    object_set(object, "op_names", json_of_parts(tensor->op_names, ","));
    object_set_text(object, "test", *tensor->test != 0 ? tensor->test : NULL);
    object_set(object, "inputs", inputs);
}

static json_t *json_of_list(const uint32_t *numbers, uint32_t count) {
    json_t *list = json_array();
    for (uint32_t i = 0; i < count; i++) {
        array_append(&list, json_integer(numbers[i]));
    }
    return list;
}

static void set_first(json_t **object, const char *key, const struct dprint_recorded_tensor *tensor,
                      struct dprint_elements_found found) {
    uint32_t position[DPRINT_MAX_DIMENSIONS];
    if (found.count != 0) {
        tensor_find_position(tensor, found.first, position);
        object_set(object, key, json_of_list(position, tensor->dimensions));
    }
}

static void set_type(json_t **object, const struct dprint_recorded_tensor *tensor) {
    object_set(object, "shape", json_of_list(tensor->shape, tensor->dimensions));
    object_set_text(object, "dtype", tensor->dtype);
    object_set_text(object, "layout", tensor->layout);
    object_set_text(object, "memory", tensor->memory);
}

static json_t *json_of_figure(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

static void set_figures(json_t **object, const struct dprint_tensor_figures *figures) {
    object_set(object, "min", json_of_figure(figures->min));
    object_set(object, "max", json_of_figure(figures->max));
    object_set(object, "mean", json_of_figure(figures->mean));
    object_set(object, "std", json_of_figure(figures->deviation));
    object_set(object, "nan_count", json_of_natural(figures->nan.count));
    object_set(object, "inf_count", json_of_natural(figures->infinity.count));
    object_set(object, "checksum", json_sprintf("%016" PRIx64, figures->checksum));
}

json_t *json_of_tensor(const struct dprint_record *record) {
    static const char *const roles[] = {
        [DPRINT_TENSOR_RESULT] = "result",
        [DPRINT_TENSOR_LATE_RESULT] = "late_result",
        [DPRINT_TENSOR_INPUT] = "input",
        [DPRINT_TENSOR_OVERWRITTEN] = "overwritten",
        [DPRINT_TENSOR_UNINITIALIZED] = "uninitialized",
    };
    struct dprint_recorded_tensor tensor;
    if (!dprint_record_tensor(record, &tensor)) {
        return NULL;
    }
    json_t *object = json_object();
    object_set(&object, "rank", json_integer(tensor.rank));
    object_set(&object, "chip", json_integer(tensor.chip));
    object_set(&object, "time_ns", json_integer(dprint_record_time_ns(record)));
    object_set(&object, "tensor", json_of_natural(tensor.number));
    object_set_text(&object, "role", roles[tensor.role]);
    object_set(&object, "index", json_integer(tensor.index));
    set_call(&object, &tensor);
    set_type(&object, &tensor);
    set_figures(&object, &tensor.figures);
    set_first(&object, "first_nan", &tensor, tensor.figures.nan);
    set_first(&object, "first_inf", &tensor, tensor.figures.infinity);
    object_set(&object, "has_values", json_boolean(tensor.has_elements));
    return object;
}

/* A comparison as JSON. The lists are written item by item, since jansson would take many times their size. */
#include <math.h>

#include "decoder/diff/result.h"
#include "decoder/output/output.h"
#include "util/json.h"

static json_t *json_of_figure(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

static void set_figures(json_t **object, const struct dprint_diff_figures *figures) {
    const bool is_known = !isnan(figures->largest_error);
    object_set(object, "pcc", json_of_figure(figures->pcc));
    object_set(object, "largest_error", json_of_figure(figures->largest_error));
    object_set(object, "elements", is_known ? json_of_natural(figures->elements) : json_null());
    object_set(object, "mismatches", is_known ? json_of_natural(figures->mismatches) : json_null());
    object_set(object, "not_finite", is_known ? json_of_natural(figures->not_finite) : json_null());
}

static json_t *json_of_id(uint32_t id) {
    return id != 0 ? json_integer(id) : json_null();
}

static json_t *json_of_maker(const struct dprint_tensor_maker *maker) {
    if (maker->call == NULL) {
        return json_null();
    }
    const struct {
        const char *key, *text;
    } texts[] = {{"op_name", maker->op_name},
                 {"call", maker->call},
                 {"line", maker->line},
                 {"label", maker->label},
                 {"dtype", maker->dtype}};
    json_t *object = json_pack("{s:o, s:o}", "process", json_of_id(maker->process), "op", json_of_id(maker->op));
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        const char *text = texts[i].text;
        object_set(&object, texts[i].key, *text != 0 ? json_of_text(text, strlen(text)) : json_null());
    }
    json_t *callers = json_array();
    for (const char *line = maker->callers; *line != 0; line += strspn(line, "\n")) {
        const size_t size = strcspn(line, "\n");
        array_append(&callers, json_of_text(line, size));
        line += size;
    }
    object_set(&object, "callers", callers);
    const bool is_result = maker->role == DPRINT_TENSOR_RESULT || maker->role == DPRINT_TENSOR_LATE_RESULT;
    object_set(&object, "is_input", json_boolean(!is_result));
    object_set(&object, "index", json_integer(maker->index));
    return object;
}

static json_t *json_of_compared(const struct dprint_compared_tensor *tensor) {
    json_t *shape = json_array();
    for (uint32_t i = 0; i < tensor->dimensions; i++) {
        array_append(&shape, json_integer(tensor->shape[i]));
    }
    json_t *object = json_pack("{s:o, s:o, s:o, s:b, s:b, s:b, s:b}", "expected", json_of_maker(&tensor->expected),
                               "actual", json_of_maker(&tensor->actual), "shape", shape, "is_equal", tensor->is_equal,
                               "passes", tensor->passes, "departs", tensor->departs, "is_first", tensor->is_first);
    const bool has_worst = tensor->figures.mismatches != 0;
    set_figures(&object, &tensor->figures);
    object_set(&object, "worst_element", has_worst ? json_of_natural(tensor->worst_element) : json_null());
    object_set(&object, "worst_chip", has_worst ? json_integer(tensor->worst_chip) : json_null());
    return object;
}

static json_t *json_of_finding(const struct dprint_finding *finding) {
    static const char *const types[] = {
        [DPRINT_FINDING_WRONG] = "wrong", [DPRINT_FINDING_MISSING] = "missing", [DPRINT_FINDING_REPEATED] = "repeated",
        [DPRINT_FINDING_EXTRA] = "extra", [DPRINT_FINDING_TAP] = "tap",         [DPRINT_FINDING_PRINT] = "print"};
    const bool has_risc = finding->risc_name != NULL;
    json_t *object = json_pack("{s:s, s:s?}", "type", types[finding->type], "risc", finding->risc_name);
    object_set(&object, "chip", has_risc ? json_integer(finding->core.chip) : json_null());
    object_set(&object, "core", has_risc ? json_pack("[i, i]", finding->core.x, finding->core.y) : json_null());
    object_set(&object, "process", json_of_id(finding->process));
    object_set(&object, "op", json_of_id(finding->op));
    object_set(&object, "cb", finding->in_buffer ? json_integer(finding->buffer) : json_null());
    object_set(&object, "tile", json_of_natural(finding->tile));
    object_set(&object, "element", json_of_natural(finding->element));
    object_set(&object, "mismatches", json_of_natural(finding->mismatches));
    object_set(&object, "ambiguous", json_boolean(finding->ambiguous));
    return object;
}

size_t dprint_diff_json(const struct dprint_diff *diff, char *text, size_t capacity) {
    struct bytes out = {0};
    json_t *head = json_pack("{s:i, s:s, s:b}", "schema", 1, "type", "diff", "agrees", diff->agrees);
    set_figures(&head, &diff->figures);
    object_set(&head, "text", json_of_text(diff->text.data, diff->text.size));
    append_json(&out, head, true);
    out.size -= out.failed ? 0 : strlen("}");
    bytes_append_string(&out, ",\"tensors\":[");
    VECTOR_FOR(tensor, &diff->tensors) {
        bytes_append_string(&out, tensor == diff->tensors.items ? "" : ",");
        append_json(&out, json_of_compared(tensor), true);
    }
    bytes_append_string(&out, "],\"findings\":[");
    VECTOR_FOR(finding, &diff->findings) {
        bytes_append_string(&out, finding == diff->findings.items ? "" : ",");
        append_json(&out, json_of_finding(finding), true);
    }
    bytes_append_string(&out, "]}");
    return hand_over_text(&out, text, capacity);
}

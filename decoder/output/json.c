/* JSON Lines. docs/json.md is the schema. */
#include <ctype.h>

#include "decoder/arch/arch.h"
#include "decoder/check/json.h"
#include "decoder/hang/record.h"
#include "decoder/output/json_values.h"
#include "decoder/output/tensor_json.h"

#define SCHEMA_VERSION 1

/* A type without a name is not shown. One with a `count_name` has that number in place of text. */
static const struct json_type {
    const char *name, *count_name;
} json_types[] = {
    [DPRINT_RECORD_PRINT] = {.name = "print"},
    [DPRINT_RECORD_ASSERT] = {.name = "assert"},
    [DPRINT_RECORD_TILE] = {.name = "tile"},
    [DPRINT_RECORD_BUFFER] = {.name = "cb"},
    [DPRINT_RECORD_RAISE] = {.name = "raise", .count_name = "signal"},
    [DPRINT_RECORD_WAIT] = {.name = "wait", .count_name = "signal"},
    [DPRINT_RECORD_LOST] = {.name = "lost", .count_name = "count"},
    [DPRINT_RECORD_UNDECODED] = {.name = "undecoded"},
    [DPRINT_RECORD_STALL] = {.name = "stall", .count_name = "cycles"},
    [DPRINT_RECORD_NOTICE] = {.name = "notice"},
    [DPRINT_RECORD_HANG] = {.name = "hang"},
    [DPRINT_RECORD_SPAN] = {.name = "span"},
    [DPRINT_RECORD_LAUNCH] = {.name = "launch", .count_name = "cycles"},
    [DPRINT_RECORD_TENSOR] = {.name = "tensor"},
    [DPRINT_RECORD_CHECK] = {.name = "check"},
};

const char *dprint_record_type_name(const struct dprint_record *record) {
    return (size_t)record->type < COUNT_OF(json_types) ? json_types[record->type].name : NULL;
}

#define TYPE_NAME(name, code, words, category) [code] = #name,
static json_t *json_of_type(enum dprint_type type) {
    static const char *const names[] = {DPRINT_TYPES(TYPE_NAME)};
    char lower[16] = "";
    for (size_t i = 0; names[type][i] != 0; i++) {
        lower[i] = (char)tolower(names[type][i]);
    }
    return json_string(lower);
}

static void set_arguments(json_t **object, const struct record *record) {
    struct argument arguments[DPRINT_MAX_ARGUMENTS];
    record_unpack(record, arguments);
    /* A tile or a buffer is the whole of its record, so its members go to the top. */
    if (record->view.type == DPRINT_RECORD_TILE || record->view.type == DPRINT_RECORD_BUFFER) {
        if (record->site->parameter_count != 0) {
            object_merge(object, json_of_argument(record, &arguments[0]));
        }
        return;
    }
    json_t *values = json_array();
    json_t *types = json_array();
    for (uint32_t i = 0; i < record->site->parameter_count; i++) {
        enum dprint_type type = arguments[i].parameter->type;
        if (type != DPRINT_TYPE_NEWLINE && type != DPRINT_TYPE_MANIPULATOR) {
            array_append(&values, json_of_argument(record, &arguments[i]));
            array_append(&types, json_of_type(type));
        }
    }
    object_set(object, "args", values);
    object_set(object, "arg_types", types);
}

static void set_text(json_t **object, const struct bytes *text) {
    json_t *valid = text->failed ? NULL : json_of_text(text->data, text->size);
    bool is_exact = json_string_length(valid) == text->size;
    object_set(object, "text", valid);
    if (is_exact) {
        return;
    }
    SCOPED(bytes) hex = {0};
    for (size_t i = 0; i < text->size; i++) {
        bytes_printf(&hex, "%02x", (uint8_t)text->data[i]);
    }
    object_set(object, "text_hex", hex.failed ? NULL : json_string(bytes_string(&hex)));
}

static void set_place_and_time(json_t **object, const struct dprint_record *record) {
    const struct dprint_source *source = record->source;
    object_set(object, "rank", json_integer(source->rank));
    object_set_text(object, "host", source->host);
    object_set(object, "chip", json_integer(source->core.chip));
    object_set(object, "core", json_pack("[i,i]", (int)source->core.x, (int)source->core.y));
    object_set_text(object, "core_type", core_type_get(source->core.type)->json_name);
    object_set_text(object, "risc", source->risc_name);
    object_set(object, "launch", json_integer(record->launch));
    object_set(object, "cycle", json_of_natural(record->cycle));
    object_set(object, "time_ns", json_integer(dprint_record_time_ns(record)));
}

/* An old capture stores these members itself, so they may not replace the ones before them. */
static void set_hang_details(json_t **object, const struct record *record) {
    json_auto_t *details = hang_record_json(record);
    if (json_object_update_missing(*object, details) != 0) {
        json_decref(*object);
        *object = NULL;
    }
}

/* `text` is room for the record's text. Returns null if memory ran out. */
static json_t *json_of_record(const struct record *record, struct bytes *text) {
    static const char *const severities[] = {
        [DPRINT_NOTE] = "note",
        [DPRINT_WARNING] = "warning",
        [DPRINT_RUN_FAILED] = "run_failed",
        [DPRINT_DATA_FAILED] = "data_failed",
    };
    const struct dprint_record *view = &record->view;
    const struct json_type *type = &json_types[view->type];
    json_t *object = json_pack("{s:i, s:s}", "schema", SCHEMA_VERSION, "type", type->name);
    if (view->source != NULL) {
        set_place_and_time(&object, view);
    }
    object_set_op_and_kernel(&object, view);
    if (view->site == NULL && view->type != DPRINT_RECORD_LOST && view->type != DPRINT_RECORD_STALL) {
        object_set_call_details(&object, view); /* they would double the size of a print */
    }
    object_set_site(&object, view->site);
    if (type->count_name != NULL) {
        object_set(&object, type->count_name, json_of_natural(view->count));
    } else {
        record_render(text, record, &(struct style){0});
        set_text(&object, text);
        if (record->site != NULL) {
            set_arguments(&object, record);
        }
    }
    if (view->type == DPRINT_RECORD_SPAN) {
        object_set(&object, "cycles", json_of_natural(view->count));
    }
    if (view->launches_lost != 0) {
        object_set(&object, "launches_lost", json_of_natural(view->launches_lost));
    }
    if (view->type == DPRINT_RECORD_SPAN || view->type == DPRINT_RECORD_LAUNCH) {
        object_set(&object, "ended", json_boolean(view->ended));
    } else if (view->type == DPRINT_RECORD_NOTICE) {
        object_set_text(&object, "severity", severities[view->severity]);
    } else if (view->type == DPRINT_RECORD_HANG) {
        set_hang_details(&object, record);
    } else if (view->type == DPRINT_RECORD_TENSOR) {
        object_merge(&object, json_of_tensor(view));
    } else if (view->type == DPRINT_RECORD_CHECK) {
        object_merge(&object, json_of_finding(record));
    }
    return object;
}

size_t dprint_record_json(const struct dprint_record *record, char *text, size_t capacity) {
    struct bytes json = {0};
    SCOPED(bytes) room = {0};
    if (dprint_record_type_name(record) != NULL) {
        append_json(&json, json_of_record(record_of(record), &room), false);
    }
    return hand_over_text(&json, text, capacity);
}

static bool put(struct output *output, const struct record *record, struct dprint_error *error) {
    bool has_no_file =
        record->view.source == NULL && record->view.type != DPRINT_RECORD_TENSOR && output->options.split_by_source;
    if (dprint_record_type_name(&record->view) == NULL || has_no_file || !output_selects(output, record)) {
        return true;
    }
    if (!output_turn_to(output, record->view.source, error)) {
        return false;
    }
    append_json(&output->lines, json_of_record(record, &output->text), output->options.terminal);
    bytes_append_char(&output->lines, '\n');
    return true;
}

const struct output_format json_format = {.put = put};

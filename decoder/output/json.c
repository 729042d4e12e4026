/* JSON Lines. docs/json.md is the schema. */
#include <ctype.h>

#include "decoder/output/json_values.h"

#define SCHEMA_VERSION 1

static void set(struct output *output, json_t *object, const char *key, json_t *value) {
    output->batch.failed |= json_object_set_new_nocheck(object, key, value) != 0;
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

static void set_arguments(struct output *output, json_t *object, const struct record *record) {
    struct argument arguments[DPRINT_MAX_ARGUMENTS];
    json_t *values = json_array();
    json_t *types = json_array();
    record_unpack(record, arguments);
    for (uint32_t i = 0; i < record->site->parameter_count; i++) {
        enum dprint_type type = arguments[i].parameter->type;
        if (type != DPRINT_TYPE_NEWLINE && type != DPRINT_TYPE_MANIPULATOR) {
            output->batch.failed |= json_array_append_new(values, json_of_argument(record, &arguments[i])) != 0;
            output->batch.failed |= json_array_append_new(types, json_of_type(type)) != 0;
        }
    }
    /* A tile or a buffer is the whole of its record, so its members go to the top. */
    if (record->view.type == DPRINT_RECORD_TILE || record->view.type == DPRINT_RECORD_BUFFER) {
        output->batch.failed |= json_object_update(object, json_array_get(values, 0)) != 0;
    } else {
        set(output, object, "args", json_incref(values));
        set(output, object, "arg_types", json_incref(types));
    }
    json_decref(values);
    json_decref(types);
}

static void set_text(struct output *output, json_t *object) {
    const struct bytes *text = &output->text;
    json_t *valid = json_of_text(text->data, text->size);
    bool changed = json_string_length(valid) != text->size;
    set(output, object, "text", valid);
    if (changed) {
        struct bytes hex = {0};
        for (size_t i = 0; i < text->size; i++) {
            bytes_printf(&hex, "%02x", (uint8_t)text->data[i]);
        }
        set(output, object, "text_hex", hex.failed ? NULL : json_string(bytes_string(&hex)));
        bytes_free(&hex);
    }
}

static json_t *start_object(struct output *output, const struct record *record, const char *type) {
    const struct dprint_record *view = &record->view;
    const struct dprint_source *source = view->source;
    json_t *object = json_pack("{s:i, s:s}", "schema", SCHEMA_VERSION, "type", type);
    if (source != NULL) {
        set(output, object, "rank", json_integer(source->rank));
        set(output, object, "host", json_of_text(source->host, strlen(source->host)));
        set(output, object, "chip", json_integer(source->core.chip));
        set(output, object, "core", json_pack("[i,i]", (int)source->core.x, (int)source->core.y));
        set(output, object, "core_type", json_string(source->core.type == DPRINT_TENSIX ? "tensix" : "ethernet"));
        set(output, object, "risc", json_string(source->risc_name));
        set(output, object, "launch", json_integer(view->launch));
        set(output, object, "cycle", json_of_natural(view->cycle));
        set(output, object, "time_ns", json_integer(dprint_record_time_ns(view)));
    }
    if (view->site != NULL) {
        set(output, object, "file", json_of_text(view->site->file, strlen(view->site->file)));
        set(output, object, "line", json_integer(view->site->line));
    }
    return object;
}

static void append_line(struct output *output, json_t *object) {
    output_append_json(output, object);
    bytes_append_char(&output->batch, '\n');
}

static bool put(struct output *output, const struct record *record, struct dprint_error *error) {
    static const char *const severities[] = {"note", "warning", "run_failed", "data_failed"};
    static const struct {
        const char *name, *count_name;
    } types[DPRINT_RECORD_BUNDLE + 1] = {
        [DPRINT_RECORD_PRINT] = {"print", NULL},     [DPRINT_RECORD_ASSERT] = {"assert", NULL},
        [DPRINT_RECORD_TILE] = {"tile", NULL},       [DPRINT_RECORD_BUFFER] = {"cb", NULL},
        [DPRINT_RECORD_RAISE] = {"raise", "signal"}, [DPRINT_RECORD_WAIT] = {"wait", "signal"},
        [DPRINT_RECORD_LOST] = {"lost", "count"},    [DPRINT_RECORD_UNDECODED] = {"undecoded", NULL},
        [DPRINT_RECORD_STALL] = {"stall", "cycles"}, [DPRINT_RECORD_NOTICE] = {"notice", NULL},
    };
    enum dprint_record_type type = record->view.type;
    if (types[type].name == NULL || (record->view.source == NULL && output->options.split_by_source) ||
        !output_render(output, record)) {
        return true;
    }
    if (!output_turn_to(output, record->view.source, error)) {
        return false;
    }
    json_t *object = start_object(output, record, types[type].name);
    if (types[type].count_name != NULL) {
        set(output, object, types[type].count_name, json_of_natural(record->view.count));
    } else {
        set_text(output, object);
    }
    if (type == DPRINT_RECORD_NOTICE) {
        set(output, object, "severity", json_string(severities[record->view.severity]));
    } else if (record->site != NULL && types[type].count_name == NULL) {
        set_arguments(output, object, record);
    }
    append_line(output, object);
    return true;
}

static bool put_span(struct output *output, const struct span *span, struct dprint_error *error) {
    if (!output_render(output, span->begin)) {
        return true;
    }
    if (!output_turn_to(output, span->begin->view.source, error)) {
        return false;
    }
    json_t *object = start_object(output, span->begin, "span");
    set_text(output, object);
    set_arguments(output, object, span->begin);
    set(output, object, "cycles", json_of_natural(span->cycles));
    set(output, object, "ended", json_boolean(span->ended));
    append_line(output, object);
    return true;
}

const struct output_format json_format = {.put = put, .put_span = put_span};

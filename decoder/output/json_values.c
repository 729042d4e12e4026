#include "decoder/output/json_values.h"

#include <math.h>

#include "decoder/format/names.h"
#include "decoder/tile/buffer_text.h"
#include "decoder/tile/elements_text.h"
#include "decoder/tile/found_text.h"

static json_t *json_of_real(double value) {
    if (isfinite(value)) {
        return json_real(value);
    }
    if (isnan(value)) {
        return json_string("nan");
    }
    return json_string(value > 0 ? "inf" : "-inf");
}

/* Takes the text over, and leaves out its line end. */
static json_t *json_of_message(struct bytes *text) {
    if (text->size != 0 && text->data[text->size - 1] == '\n') {
        text->size--;
    }
    json_t *value = json_of_text(bytes_string(text), text->size);
    bytes_free(text);
    return value;
}

static json_t *json_of_rows(const struct elements *elements) {
    bool integers = data_format_is_integer(elements->format);
    json_t *rows = json_array();
    for (uint32_t row = 0; row < elements->rows; row++) {
        json_t *values = json_array();
        for (uint32_t column = 0; column < elements->columns; column++) {
            double value = elements_at(elements, row, column).value;
            array_append(&values, integers ? json_integer((json_int_t)value) : json_of_real(value));
        }
        array_append(&rows, values);
    }
    return rows;
}

static uint32_t address_of(const struct elements *elements) {
    switch (elements->type) {
    case DPRINT_TYPE_TILE:
        return elements->tile.address;
    case DPRINT_TYPE_PAGES:
        return elements->pages.address;
    default:
        return elements->array.address;
    }
}

static void set_place(json_t **object, const struct elements *elements) {
    const struct elements_place *place = &elements->place;
    if (place->in_buffer) {
        object_set(object, "cb", json_integer(place->buffer));
    }
    if (place->tapped) {
        object_set(object, "number", json_integer(place->number));
    } else if (place->in_buffer && elements->type == DPRINT_TYPE_TILE) {
        object_set(object, "index", json_integer(elements->tile.index));
    }
    if (place->has_page) {
        object_set(object, "page", json_integer(place->page));
    }
    if (place->found != 0) {
        object_set(object, "found", json_string(found_name(place->found)));
    }
}

static json_t *json_of_elements(const struct elements *elements) {
    const struct dprint_wire_tile *tile = &elements->tile;
    if (elements->format == NULL) {
        struct bytes text = {0};
        elements_append_text(&text, elements, NULL, 0);
        return json_pack("{s:o}", "error", json_of_message(&text));
    }
    json_t *object =
        json_pack("{s:s, s:[I,I], s:I}", "format", elements->format->name, "shape", (json_int_t)elements->rows,
                  (json_int_t)elements->columns, "address", (json_int_t)address_of(elements));
    set_place(&object, elements);
    if (elements->type == DPRINT_TYPE_TILE) {
        object_set(&object, "untilized", json_boolean(tile->flags & DPRINT_TILE_UNTILIZED));
    }
    object_set(&object, "values", json_of_rows(elements));
    return object;
}

static json_t *json_of_buffer(const struct dprint_wire_buffer *buffer) {
    if (buffer->refusal != DPRINT_ACCEPTED) {
        struct bytes text = {0};
        buffer_append_text(&text, buffer);
        return json_pack("{s:I, s:o}", "cb", (json_int_t)buffer->id, "error", json_of_message(&text));
    }
    const struct data_format *format = data_format_get(buffer->format);
    struct buffer_pointers pointers = buffer_pointers(buffer);
    json_int_t filled = buffer_filled_pages(buffer);
    json_t *object =
        json_pack("{s:I, s:s?}", "cb", (json_int_t)buffer->id, "format", format == NULL ? NULL : format->name);
    object_set(&object, "base", json_integer(buffer->fifo.start));
    object_set(&object, "limit", json_integer(buffer->fifo.end));
    object_set(&object, "page_size", json_integer(buffer->page_bytes));
    object_set(&object, "pages", json_integer(buffer->pages));
    object_set(&object, "read", json_integer(pointers.read));
    object_set(&object, "write", json_integer(pointers.write));
    object_set(&object, "filled", json_integer(filled));
    object_set(&object, "free", json_integer(buffer->pages - filled));
    return object;
}

json_t *json_of_argument(const struct record *record, const struct argument *argument) {
    struct elements elements;
    if (elements_open(&elements, argument)) {
        return json_of_elements(&elements);
    }
    struct dprint_value value = argument_scalar(argument);
    struct bytes text = {0};
    switch (value.type) {
    case DPRINT_VALUE_SIGNED:
        return json_of_integer(value.as.integer);
    case DPRINT_VALUE_UNSIGNED:
    case DPRINT_VALUE_POINTER:
        return json_of_natural(value.as.natural);
    case DPRINT_VALUE_FLOAT:
    case DPRINT_VALUE_DOUBLE:
        return json_of_real(value.as.real);
    case DPRINT_VALUE_BOOL:
        return json_boolean(value.as.natural);
    case DPRINT_VALUE_CHAR:
        return json_of_text(&(char){(char)value.as.natural}, 1);
    case DPRINT_VALUE_STRING:
        if (argument->wild != NULL) {
            return json_sprintf("0x%08x", argument->words[0]);
        }
        return value.as.string.bytes == NULL ? json_null() : json_of_text(value.as.string.bytes, value.as.string.size);
    case DPRINT_VALUE_BUFFER:
        return json_of_buffer(value.as.buffer);
    default:
        format_call_stack(&text, record, argument);
        return json_of_message(&text);
    }
}

void object_set_site(json_t **object, const struct dprint_site *site) {
    if (site != NULL) {
        object_set_text(object, "file", site->file);
        object_set(object, "line", json_integer(site->line));
    }
}

void object_set_op_and_kernel(json_t **object, const struct dprint_record *record) {
    if (record->process != 0) {
        object_set(object, "process", json_integer(record->process));
    }
    if (record->op != 0) {
        object_set(object, "op", json_integer(record->op));
    }
    object_set_text(object, "op_name", record->op_name);
    object_set_text(object, "op_call", record->op_call);
    object_set_text(object, "op_label", record->op_label);
    object_set_text(object, "kernel", record->kernel);
}

#include "decoder/output/json_values.h"

#include <inttypes.h>
#include <math.h>

#include "decoder/format/names.h"
#include "decoder/tile/buffer_text.h"
#include "decoder/tile/elements_text.h"
#include "util/utf8.h"

#define LARGEST_EXACT_INTEGER (1ll << 53)

json_t *json_of_text(const char *text, size_t size) {
    json_t *value = json_stringn(text, size);
    if (value == NULL) {
        struct bytes valid = {0};
        utf8_append_valid(&valid, text, size);
        value = valid.failed ? NULL : json_stringn(valid.data, valid.size);
        bytes_free(&valid);
    }
    return value;
}

json_t *json_of_natural(uint64_t value) {
    return value <= LARGEST_EXACT_INTEGER ? json_integer((json_int_t)value) : json_sprintf("%" PRIu64, value);
}

static json_t *json_of_real(double value) {
    return isfinite(value) ? json_real(value) : json_string(isnan(value) ? "nan" : value > 0 ? "inf" : "-inf");
}

/* Takes the text over, and leaves out its line end. */
static json_t *json_of_message(struct bytes *text) {
    json_t *value =
        json_of_text(bytes_string(text), text->size - (text->size != 0 && text->data[text->size - 1] == '\n'));
    bytes_free(text);
    return value;
}

static json_t *json_of_rows(const struct elements *elements) {
    json_t *rows = json_array();
    bool ok = true;
    for (uint32_t row = 0; ok && row < elements->rows; row++) {
        json_t *values = json_array();
        for (uint32_t column = 0; ok && column < elements->columns; column++) {
            double value = elements_at(elements, row, column).value;
            ok =
                json_array_append_new(values, data_format_is_integer(elements->format) ? json_integer((json_int_t)value)
                                                                                       : json_of_real(value)) == 0;
        }
        ok = json_array_append_new(rows, values) == 0 && ok;
    }
    if (!ok) {
        json_decref(rows);
    }
    return ok ? rows : NULL;
}

static json_t *json_of_elements(const struct elements *elements) {
    const struct dprint_wire_tile *tile = &elements->tile;
    if (elements->format == NULL) {
        struct bytes text = {0};
        elements_append_text(&text, elements, NULL, 0);
        return json_pack("{s:o}", "error", json_of_message(&text));
    }
    bool is_tile = elements->type == DPRINT_TYPE_TILE;
    bool in_buffer = is_tile && (tile->flags & DPRINT_TILE_IN_BUFFER) != 0;
    json_int_t address = is_tile                               ? tile->address
                         : elements->type == DPRINT_TYPE_PAGES ? elements->pages.address
                                                               : elements->array.address;
    return json_pack("{s:s, s:[I,I], s:I, s:o*, s:o*, s:o*, s:o}", "format", elements->format->name, "shape",
                     (json_int_t)elements->rows, (json_int_t)elements->columns, "address", address, "cb",
                     in_buffer ? json_integer(tile->buffer) : NULL, "index",
                     in_buffer ? json_integer(tile->index) : NULL, "untilized",
                     is_tile ? json_boolean(tile->flags & DPRINT_TILE_UNTILIZED) : NULL, "values",
                     json_of_rows(elements));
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
    return json_pack("{s:I, s:s?, s:I, s:I, s:I, s:I, s:I, s:I, s:I, s:I}", "cb", (json_int_t)buffer->id, "format",
                     format == NULL ? NULL : format->name, "base", (json_int_t)buffer->fifo.start, "limit",
                     (json_int_t)buffer->fifo.end, "page_size", (json_int_t)buffer->page_bytes, "pages",
                     (json_int_t)buffer->pages, "read", (json_int_t)pointers.read, "write", (json_int_t)pointers.write,
                     "filled", filled, "free", buffer->pages - filled);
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
        return value.as.integer >= -LARGEST_EXACT_INTEGER && value.as.integer <= LARGEST_EXACT_INTEGER
                   ? json_integer(value.as.integer)
                   : json_sprintf("%" PRId64, value.as.integer);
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
        return value.as.string.bytes == NULL ? json_null() : json_of_text(value.as.string.bytes, value.as.string.size);
    case DPRINT_VALUE_BUFFER:
        return json_of_buffer(value.as.buffer);
    default:
        format_call_stack(&text, record, argument);
        return json_of_message(&text);
    }
}

static int append_to_batch(const char *text, size_t size, void *batch) {
    bytes_append(batch, text, size);
    return 0;
}

void output_append_json(struct output *output, json_t *value) {
    size_t flags = JSON_COMPACT | (output->options.terminal ? JSON_ENSURE_ASCII : 0);
    output->batch.failed |= value == NULL || json_dump_callback(value, append_to_batch, &output->batch, flags) != 0;
    json_decref(value);
}

#include "decoder/tile/elements_text.h"

#include <float.h>
#include <math.h>

#include "decoder/events/wild_pointer.h"
#include "decoder/format/stream.h"
#include "decoder/format/value.h"
#include "decoder/numbers/decimal.h"
#include "decoder/tile/bf16_text.h"
#include "decoder/tile/refusal.h"

static bool is_exact_float(double value) {
    return !isfinite(value) || (fabs(value) <= FLT_MAX && (float)value == value);
}

static void append_with_spec(struct bytes *out, const struct data_format *format, struct element element,
                             const struct dprint_spec *spec) {
    bool integer = data_format_is_integer(format);
    if (integer && !dprint_is_one_of(spec->type, DPRINT_FLOAT_TYPES)) {
        format_signed(out, (int64_t)element.value, spec);
    } else if (dprint_is_one_of(spec->type, DPRINT_INTEGER_TYPES)) {
        format_integer(out, false, element.bits, spec);
    } else if (!integer && is_exact_float(element.value)) {
        format_float(out, (float)element.value, spec);
    } else {
        format_double(out, element.value, spec);
    }
}

void element_append(struct bytes *out, const struct data_format *format, double value) {
    append_with_spec(out, format, (struct element){value, 0}, &(struct dprint_spec)DPRINT_EMPTY_SPEC);
}

static bool is_plain(const struct element_format *how) {
    const struct dprint_spec *spec = how->spec;
    return how->stream == NULL && spec->type == 0 && spec->width == 0 && spec->precision < 0 && spec->sign == 0 &&
           !spec->alternate;
}

static void append_element(struct bytes *out, const struct data_format *format, struct element element,
                           const struct element_format *how) {
    if (is_plain(how) && !data_format_is_integer(format) && is_exact_float(element.value)) {
        char text[DECIMAL_ROOM];
        bytes_append(out, text, (size_t)(decimal_write_shortest(text, (float)element.value) - text));
    } else if (how->stream == NULL) {
        append_with_spec(out, format, element, how->spec);
    } else if (data_format_is_integer(format)) {
        stream_format_integer(out,
                              (struct dprint_value){.type = DPRINT_VALUE_SIGNED, .as.integer = (int64_t)element.value},
                              32, how->stream);
    } else {
        struct dprint_spec spec = stream_spec(how->stream, true);
        format_double(out, element.value, &spec);
    }
}

static void append_bf16_row(struct bytes *out, const struct elements *elements, uint32_t row) {
    for (uint32_t column = 0; column < elements->columns;) {
        uint32_t first = (elements->tile.slice.w0 + column) % DPRINT_FACE_SIDE;
        uint32_t count = min_u32(DPRINT_FACE_SIDE - first, elements->columns - column);
        bf16_append_values(out, elements_face_row(elements, row, column).bytes + sizeof(uint16_t) * first, count);
        column += count;
    }
    /* The table puts a space after every value. */
    if (elements->columns != 0 && !out->failed) {
        out->size--;
    }
}

/* A stream's width covers the first element alone, so this clears it. */
static void append_tile_row(struct bytes *out, const struct elements *elements, uint32_t row,
                            const struct dprint_spec *spec, struct stream_state *stream) {
    for (uint32_t column = 0; column < elements->columns; column++) {
        if (column != 0) {
            bytes_append_char(out, ' ');
        }
        append_element(out, elements->format, elements_at(elements, row, column),
                       &(struct element_format){spec, stream});
        if (stream != NULL) {
            stream->width = 0;
        }
    }
}

static void append_tile(struct bytes *out, const struct elements *elements, const struct element_format *format) {
    bool by_table = elements->format->number == DPRINT_Float16_b && elements->tile.slice.ws == 1 && is_plain(format);
    struct stream_state stream = format->stream != NULL ? *format->stream : STREAM_STATE_INITIAL;
    for (uint32_t row = 0; row < elements->rows; row++) {
        if (by_table) {
            append_bf16_row(out, elements, row);
        } else {
            append_tile_row(out, elements, row, format->spec, format->stream != NULL ? &stream : NULL);
        }
        if ((elements->tile.flags & DPRINT_TILE_ROW_PER_LINE) != 0) {
            bytes_append_char(out, '\n');
        } else if (row + 1 < elements->rows && elements->columns != 0) {
            bytes_append_char(out, ' ');
        }
    }
}

/* A space follows every value. */
static void append_row(struct bytes *out, const struct elements *elements, uint32_t row,
                       const struct element_format *how, size_t limit) {
    for (uint32_t column = 0; column < elements->columns && out->size <= limit; column++) {
        struct element element = elements_at(elements, row, column);
        if (elements->type == DPRINT_TYPE_PAGES && elements->pages.hex_bytes != 0) {
            bytes_printf(out, "0x%02X", element.bits);
        } else if (elements->type == DPRINT_TYPE_ARRAY && elements->array.format == DPRINT_RAW_WORDS) {
            size_t start = out->size;
            bytes_printf(out, "0x%x", element.bits);
            format_pad(out, start, out->size - start, '>', how->spec);
        } else {
            append_element(out, elements->format, element, how);
        }
        bytes_append_char(out, ' ');
    }
}

static void append_unknown_array(struct bytes *out, const struct dprint_wire_array *array, size_t limit) {
    const struct data_format *known = data_format_get(array->format);
    for (uint32_t word = 0; word < array->words && out->size <= limit; word++) {
        if (known != NULL) {
            bytes_printf(out, "Unknown data format %s ", known->name);
        } else {
            bytes_printf(out, "Unknown data format %u ", array->format);
        }
    }
}

void elements_append_text(struct bytes *out, const struct elements *elements, const struct element_format *format,
                          size_t limit) {
    if (elements->wild != NULL) {
        bytes_printf(out, "Tried printing an array at 0x%x: its %u words are not all inside ", elements->array.address,
                     elements->array.words);
        wild_pointer_append_ranges(out, elements->wild);
    } else if (elements->format == NULL && elements->type == DPRINT_TYPE_ARRAY) {
        append_unknown_array(out, &elements->array, limit);
    } else if (elements->format == NULL) {
        if (elements->type == DPRINT_TYPE_TILE) {
            refusal_append_tile(out, &elements->tile);
        } else {
            refusal_append_pages(out, &elements->pages);
        }
        bytes_append_char(out, '\n');
    } else if (elements->type == DPRINT_TYPE_TILE) {
        append_tile(out, elements, format);
    } else if (elements->type == DPRINT_TYPE_ARRAY) {
        append_row(out, elements, 0, format, limit);
    } else {
        for (uint32_t page = 0; page < elements->rows && out->size <= limit; page++) {
            if (!elements->place.tapped) {
                bytes_printf(out, "%u: ", elements->pages.first + page);
            }
            append_row(out, elements, page, format, limit);
            bytes_append_char(out, '\n');
        }
    }
}

void tile_append_name(struct bytes *out, const struct elements *elements) {
    const struct elements_place *place = &elements->place;
    bool is_tile = elements->type == DPRINT_TYPE_TILE;
    if (place->tapped) {
        bytes_printf(out, "CB %u %s #%u", place->buffer, is_tile ? "tile" : "page", place->number);
    } else if (place->in_buffer) {
        bytes_printf(out, "CB %u tile %d", place->buffer, elements->tile.index);
    } else {
        bytes_append_string(out, is_tile ? "tile" : "pages");
    }
    if (place->has_page) {
        bytes_printf(out, " (page %u)", place->page);
    }
    if (is_tile) {
        bytes_printf(out, ": %s %ux%u at 0x%x", elements->format->name, elements->tile.rows, elements->tile.columns,
                     elements->tile.address);
    } else {
        bytes_printf(out, ": %u %s at 0x%x", elements->columns, elements->format->name, elements->pages.address);
    }
}

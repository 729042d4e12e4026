#include "decoder/events/elements.h"

#include <math.h>

static uint32_t count_steps(uint32_t start, uint32_t end, uint32_t stride, uint32_t size) {
    end = min_u32(end, size);
    return start < end ? (end - start + stride - 1) / stride : 0;
}

static uint32_t sent_face_row_bytes(const struct data_format *format) {
    return (dprint_format_is_block(format->number) ? 4 : 0) + DPRINT_FACE_SIDE * format->bits / 8;
}

static uint32_t face_rows_per_row(const struct dprint_wire_tile *tile) {
    uint32_t end = min_u32(tile->slice.w1, tile->columns);
    return tile->slice.w0 < end ? (end - 1) / DPRINT_FACE_SIDE - tile->slice.w0 / DPRINT_FACE_SIDE + 1 : 0;
}

/* These three fill in the shape, and return how many bytes hold the elements; UINT64_MAX if no kernel sends this. */
static uint64_t describe_tile(struct elements *elements) {
    const struct dprint_wire_tile *tile = &elements->tile;
    const struct dprint_slice *slice = &tile->slice;
    if (tile->refusal != DPRINT_ACCEPTED) {
        return 0;
    }
    elements->format = data_format_get(tile->format);
    if (elements->format == NULL || !dprint_wire_tile_shape_is_valid(tile) || slice->hs == 0 || slice->ws == 0) {
        return UINT64_MAX;
    }
    elements->rows = count_steps(slice->h0, slice->h1, slice->hs, tile->rows);
    elements->columns = count_steps(slice->w0, slice->w1, slice->ws, tile->columns);
    return (tile->flags & DPRINT_TILE_SENT_WHOLE) != 0
               ? dprint_tile_bytes(tile->format, tile->rows, tile->columns)
               : elements->rows * face_rows_per_row(tile) * sent_face_row_bytes(elements->format);
}

static uint64_t describe_pages(struct elements *elements) {
    const struct dprint_wire_pages *pages = &elements->pages;
    if (pages->refusal != DPRINT_ACCEPTED) {
        return 0;
    }
    elements->format = data_format_get(pages->format);
    if (elements->format == NULL || dprint_format_is_block(pages->format) || pages->count > MAX_PRINT_BYTES) {
        return UINT64_MAX;
    }
    /* Empty pages take no bytes, so nothing else would bound their number. */
    elements->rows = pages->elements_per_page != 0 ? pages->count : 0;
    elements->columns = pages->elements_per_page;
    return (uint64_t)pages->count * pages->elements_per_page * (elements->format->bits / 8);
}

/* In the DEST register, every float but Float32 and Tf32 takes 16 bits. */
static uint32_t dest_bits(const struct data_format *format) {
    return data_format_is_integer(format) || format->bits == 32 ? format->bits : 16;
}

static uint64_t describe_array(struct elements *elements) {
    const struct dprint_wire_array *array = &elements->array;
    if (elements->wild != NULL) {
        return 0;
    }
    if (array->format != DPRINT_Fp8_e4m3) {
        elements->format = data_format_get(array->format == DPRINT_RAW_WORDS ? DPRINT_UInt32 : array->format);
    }
    if (elements->format != NULL) {
        elements->rows = 1;
        elements->columns = array->words * (32 / dest_bits(elements->format));
    }
    return 4ull * array->words;
}

static struct elements_place place_of(const struct elements *elements, struct dprint_wire_place sent) {
    if (sent.kind == DPRINT_PLACE_TAP || sent.kind == DPRINT_PLACE_POP) {
        return (struct elements_place){.in_buffer = true,
                                       .tapped = true,
                                       .found = sent.found & (DPRINT_FOUND_NAN | DPRINT_FOUND_INFINITY),
                                       .popped = sent.kind == DPRINT_PLACE_POP,
                                       .buffer = sent.buffer,
                                       .number = sent.number};
    }
    struct elements_place place = {.has_page = sent.kind == DPRINT_PLACE_PAGE, .page = sent.number};
    if (elements->type == DPRINT_TYPE_TILE && (elements->tile.flags & DPRINT_TILE_IN_BUFFER) != 0) {
        place.in_buffer = true;
        place.buffer = elements->tile.buffer;
    }
    return place;
}

static uint64_t describe(struct elements *elements, const struct argument *argument) {
    enum dprint_type type = argument->parameter->type;
    uint32_t words = dprint_type_words((int)type);
    struct dprint_wire_place sent = {0};
    if (argument->parameter->placed) {
        memcpy(&sent, argument->words + words, sizeof sent);
    }
    *elements = (struct elements){
        .type = sent.is_row_major != 0 ? DPRINT_TYPE_PAGES : type,
        .data = argument->data,
        .wild = argument->wild,
    };
    memcpy(&elements->tile, argument->words, sizeof(uint32_t) * words);
    elements->place = place_of(elements, sent);
    if (elements->type == DPRINT_TYPE_TILE) {
        return describe_tile(elements);
    }
    return elements->type == DPRINT_TYPE_PAGES ? describe_pages(elements) : describe_array(elements);
}

bool elements_unpack(struct argument *argument, struct cursor *data) {
    struct elements elements;
    uint64_t size = describe(&elements, argument);
    /* The kernel sends the aligned words around the bytes. */
    if (elements.type == DPRINT_TYPE_ARRAY || (elements.type == DPRINT_TYPE_PAGES && elements.format != NULL)) {
        cursor_take(data, (elements.type == DPRINT_TYPE_ARRAY ? elements.array.address : elements.pages.address) % 4);
    }
    argument->data = cursor_take(data, size);
    argument->data_size = size;
    cursor_take(data, cursor_left(data) % 4);
    return !data->failed;
}

bool elements_open(struct elements *elements, const struct argument *argument) {
    enum dprint_type type = argument->parameter->type;
    return (type == DPRINT_TYPE_TILE || type == DPRINT_TYPE_PAGES || type == DPRINT_TYPE_ARRAY) &&
           describe(elements, argument) != UINT64_MAX;
}

/* Earlier elements are in the lower bits. */
static uint32_t load_bits(const uint8_t *data, size_t index, uint32_t bits) {
    uint32_t word = 0;
    memcpy(&word, data + index * bits / 8, (bits + 7) / 8);
    return bits == 32 ? word : word >> index * bits % 8 & ((1u << bits) - 1);
}

struct face_row elements_face_row(const struct elements *elements, uint32_t row, uint32_t column) {
    const struct dprint_wire_tile *tile = &elements->tile;
    uint32_t tile_column = tile->slice.w0 + column * tile->slice.ws;
    uint32_t number = dprint_wire_tile_face_row(tile, tile->slice.h0 + row * tile->slice.hs, tile_column);
    bool is_block = elements->format->encoding == DPRINT_ENCODING_BLOCK_FLOAT;
    if ((tile->flags & DPRINT_TILE_SENT_WHOLE) != 0) {
        size_t offset = dprint_tile_exponent_bytes(tile->format, tile->rows, tile->columns) +
                        number * DPRINT_FACE_SIDE * elements->format->bits / 8;
        return (struct face_row){elements->data + offset, is_block ? elements->data[number] : 0};
    }
    size_t place = row * face_rows_per_row(tile) + tile_column / DPRINT_FACE_SIDE - tile->slice.w0 / DPRINT_FACE_SIDE;
    const uint8_t *sent = elements->data + place * sent_face_row_bytes(elements->format);
    return is_block ? (struct face_row){sent + 4, sent[number % 4]} : (struct face_row){sent, 0};
}

/* DEST keeps the mantissa above the exponent, and has no subnormal numbers. */
static double decode_dest(const struct data_format *format, uint32_t bits) {
    if (data_format_is_integer(format) || format->number == DPRINT_Float32) {
        return data_format_decode(format, bits, 0);
    }
    int exponent_bits = (int)format->exponent_bits;
    int fraction_bits = format->number == DPRINT_Tf32 ? 10 : 15 - exponent_bits;
    uint32_t exponent = bits & ((1u << exponent_bits) - 1);
    uint32_t fraction = bits >> exponent_bits & ((1u << fraction_bits) - 1);
    double magnitude = 0;
    if (exponent == 255) {
        magnitude = fraction == 0 ? INFINITY : NAN;
    } else if (exponent != 0 || fraction != 0) {
        int bias = (1 << (exponent_bits - 1)) - 1;
        magnitude = ldexp(fraction | 1u << fraction_bits, (int)exponent - bias - fraction_bits);
    }
    return copysign(magnitude, (bits >> (exponent_bits + fraction_bits) & 1) != 0 ? -1 : 1);
}

struct element elements_at(const struct elements *elements, uint32_t row, uint32_t column) {
    const struct data_format *format = elements->format;
    if (elements->type == DPRINT_TYPE_ARRAY) {
        uint32_t bits = load_bits(elements->data, column, dest_bits(format));
        return (struct element){decode_dest(format, bits), bits};
    }
    if (elements->type == DPRINT_TYPE_PAGES) {
        uint32_t bits = load_bits(elements->data, (size_t)row * elements->columns + column, format->bits);
        return (struct element){data_format_decode(format, bits, 0), bits};
    }
    struct face_row face_row = elements_face_row(elements, row, column);
    uint32_t bits = load_bits(
        face_row.bytes, (elements->tile.slice.w0 + column * elements->tile.slice.ws) % DPRINT_FACE_SIDE, format->bits);
    return (struct element){data_format_decode(format, bits, face_row.exponent), bits};
}

bool elements_are_whole_tile(const struct elements *elements) {
    return elements->type == DPRINT_TYPE_TILE && elements->format != NULL && elements->rows == elements->tile.rows &&
           elements->columns == elements->tile.columns && (elements->tile.flags & DPRINT_TILE_UNTILIZED) != 0;
}

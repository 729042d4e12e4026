/* Tiles and pages: checks each address, and sends the raw bytes for the host to decode. */
#ifndef DPRINT_KERNEL_TILE_H
#define DPRINT_KERNEL_TILE_H

#include <dprint/data_format.h>
#include <dprint/kernel/buffer.h>

#define TSLICE_RD_PTR true
#define TSLICE_WR_PTR false
#define TSLICE_INPUT_CB true
#define TSLICE_OUTPUT_CB false

#define DPRINT_FEW_FACE_ROWS_ 8u /* beyond this many, one large fragment is cheaper than many small ones */

/* A print keeps its arguments as words, and the senders read them in place. */
typedef uint32_t __attribute__((may_alias)) dprint_plain_word_;

DPRINT_INLINE_ uint8_t dprint_saturate_(uint32_t value) {
    return (uint8_t)(value < UINT8_MAX ? value : UINT8_MAX);
}

DPRINT_PURE uint32_t dprint_word_of_(uint32_t first, uint32_t second, uint32_t third, uint32_t fourth) {
    return first | second << 8 | third << 16 | fourth << 24;
}

DPRINT_INLINE_ struct dprint_wire_tile dprint_blank_tile_(struct dprint_slice slice, bool row_per_line,
                                                          bool untilized) {
    uint32_t rows =
        slice.h1 > slice.h0 && slice.hs != 0 ? (uint32_t)(slice.h1 - slice.h0 + slice.hs - 1) / slice.hs : 0;
    uint32_t flags = (row_per_line ? DPRINT_TILE_ROW_PER_LINE : 0) | (untilized ? DPRINT_TILE_UNTILIZED : 0) |
                     (2 * rows > DPRINT_FEW_FACE_ROWS_ ? DPRINT_TILE_SENT_WHOLE : 0);
    /* Whole words, so that a copy in words finds each as it was stored. */
    const union {
        uint32_t words[sizeof(struct dprint_wire_tile) / 4];
        struct dprint_wire_tile tile;
    } blank = {{dprint_word_of_(DPRINT_ACCEPTED, DPRINT_NO_FORMAT, 0, 0),
                dprint_word_of_(slice.h0, slice.h1, slice.hs, slice.w0),
                dprint_word_of_(slice.w1, slice.ws, flags, 0)}};
    return blank.tile;
}

/* Like a NumPy slice, a range may end beyond the tile. It may not start there. */
DPRINT_INLINE_ bool dprint_range_is_valid_(uint32_t start, uint32_t end, uint32_t stride, uint32_t size) {
    return stride != 0 && (start < size || start >= end);
}

/* The checks that need no address. */
DPRINT_INLINE_ uint8_t dprint_check_shape_(const struct dprint_wire_tile *tile) {
    const struct dprint_slice *slice = &tile->slice;
    if (dprint_format_bits(tile->format) == 0) {
        return DPRINT_UNKNOWN_FORMAT;
    }
    if (!dprint_wire_tile_shape_is_valid(tile)) {
        return DPRINT_BAD_SHAPE;
    }
    if (!dprint_range_is_valid_(slice->h0, slice->h1, slice->hs, tile->rows) ||
        !dprint_range_is_valid_(slice->w0, slice->w1, slice->ws, tile->columns)) {
        return DPRINT_BAD_SLICE;
    }
    return DPRINT_ACCEPTED;
}

DPRINT_INLINE_ uint32_t dprint_bytes_of_tile_(const struct dprint_wire_tile *tile) {
    return dprint_tile_bytes(tile->format, tile->rows, tile->columns);
}

/*
 * For a tile that is not wholly in range. A buffer of row-major pages may be smaller than a tile, so a slice is
 * accepted if the elements that it takes are in range.
 */
DPRINT_SMALL_ void dprint_check_slice_address_(struct dprint_wire_tile *tile) {
    uint32_t bits = dprint_format_bits(tile->format);
    uint32_t exponent_bytes = dprint_tile_exponent_bytes(tile->format, tile->rows, tile->columns);
    uint32_t taken = 0;
    uint32_t sent = 0;
    for (struct dprint_slice_walk walk = dprint_slice_walk_start(tile); dprint_slice_walk_next(&walk, tile);) {
        uint32_t untaken = walk.column > tile->slice.w1 ? walk.column - tile->slice.w1 : 0;
        uint32_t end = exponent_bytes + (walk.face_row + 1) * DPRINT_FACE_SIDE * bits / 8;
        if (end > sent) {
            sent = end;
            taken = end - untaken * bits / 8;
        }
    }
    tile->flags &= (uint8_t)~DPRINT_TILE_SENT_WHOLE;
    if (!dprint_range_holds_(tile->valid, tile->address, sent)) {
        tile->refusal = DPRINT_OUTSIDE_L1;
    } else if ((tile->flags & DPRINT_TILE_IN_BUFFER) != 0 && !dprint_range_holds_(tile->fifo, tile->address, taken)) {
        tile->refusal = DPRINT_OUTSIDE_BUFFER;
    } else if (tile->address % 4 != 0) {
        tile->refusal = DPRINT_MISALIGNED;
    }
}

enum dprint_pointer_ { DPRINT_READ_POINTER_, DPRINT_WRITE_POINTER_, DPRINT_CURRENT_POINTER_ };

/* The address of the tile at this index from `start`. A pointer that is already outside is not folded back in. */
DPRINT_INLINE_ uint32_t dprint_wrap_(const struct dprint_wire_buffer *buffer, uint32_t start, uint32_t offset) {
    uint32_t address = start + offset;
    return address >= buffer->fifo.end && start < buffer->fifo.end ? address - (buffer->fifo.end - buffer->fifo.start)
                                                                   : address;
}

/* Tiles are `stride` bytes apart, whatever the size of a page. The first test keeps the product from wrapping. */
DPRINT_INLINE_ bool dprint_has_index_(const struct dprint_wire_buffer *buffer, uint32_t index, uint32_t stride) {
    return index <= UINT16_MAX && index * stride < buffer->fifo.end - buffer->fifo.start;
}

/* Makes a test a branch of its own. GCC would turn a chain of them into arithmetic, which takes twice as long. */
DPRINT_INLINE_ bool dprint_as_branch_(bool holds) {
    __asm__ volatile("");
    return __builtin_expect(holds, 1) != 0;
}

DPRINT_INLINE_ bool dprint_may_read_(const struct dprint_wire_buffer *buffer, uint32_t valid_start, uint32_t address,
                                     uint32_t bytes) {
    return dprint_as_branch_(address >= valid_start) && dprint_as_branch_(address <= dprint_l1_end_() - bytes) &&
           dprint_as_branch_(address >= buffer->fifo.start) && dprint_as_branch_(address + bytes <= buffer->fifo.end) &&
           dprint_as_branch_(address % 4 == 0);
}

/* Completes a blank tile. */
DPRINT_SHARED_ void dprint_find_tile_(struct dprint_wire_tile *tile, uint32_t cb, int32_t index,
                                      enum dprint_pointer_ pointer, bool as_output) {
    tile->flags |= DPRINT_TILE_IN_BUFFER;
    tile->buffer = cb;
    tile->index = index;
    tile->refusal = dprint_check_buffer_id_(cb);
    if (tile->refusal != DPRINT_ACCEPTED) {
        return;
    }
    dprint_refresh_l1_();
    const struct dprint_wire_buffer buffer = dprint_read_buffer_(cb, as_output);
    const uint32_t stride = dprint_platform_tile_(tile, as_output);
    if (tile->format == DPRINT_NO_FORMAT || buffer.page_bytes == 0) {
        tile->refusal = DPRINT_UNCONFIGURED_BUFFER;
        return;
    }
    const uint32_t start = pointer == DPRINT_READ_POINTER_    ? buffer.read
                           : pointer == DPRINT_WRITE_POINTER_ ? buffer.write
                                                              : dprint_platform_current_page_(&buffer);
    tile->valid = dprint_valid_range_();
    tile->fifo.start = buffer.fifo.start;
    tile->fifo.end = buffer.fifo.end;
    if (!dprint_has_index_(&buffer, (uint32_t)index, stride)) {
        tile->address = start + (uint32_t)index * stride;
        tile->refusal = DPRINT_BAD_INDEX;
        return;
    }
    tile->address = dprint_wrap_(&buffer, start, (uint32_t)index * stride);
    tile->refusal = dprint_check_shape_(tile);
    if (tile->refusal == DPRINT_ACCEPTED &&
        !dprint_may_read_(&buffer, tile->valid.start, tile->address, dprint_bytes_of_tile_(tile))) {
        dprint_check_slice_address_(tile);
    }
}

/* Completes a blank tile whose format and shape are filled in. */
DPRINT_SHARED_ void dprint_place_tile_(struct dprint_wire_tile *tile, uint32_t address) {
    tile->address = address;
    tile->valid = dprint_valid_range_();
    tile->refusal = dprint_check_shape_(tile);
    if (tile->refusal == DPRINT_ACCEPTED &&
        (!dprint_range_holds_(tile->valid, address, dprint_bytes_of_tile_(tile)) || address % 4 != 0)) {
        dprint_check_slice_address_(tile);
    }
}

DPRINT_INLINE_ struct dprint_slice dprint_range(uint8_t h0, uint8_t h1, uint8_t hs, uint8_t w0, uint8_t w1,
                                                uint8_t ws) {
    struct dprint_slice slice = {h0, h1, hs, w0, w1, ws};
    return slice;
}

/* The C form of TSLICE, for DPRINT("{}", ...): untilized, a row to a line, from the tile that DPRINT_TILE shows. */
DPRINT_INLINE_ struct dprint_wire_tile dprint_tile_slice(uint32_t cb, int32_t index, struct dprint_slice slice) {
    struct dprint_wire_tile tile = dprint_blank_tile_(slice, true, true);
    dprint_find_tile_(&tile, cb, index, DPRINT_CURRENT_POINTER_, DPRINT_IS_RISC_(DPRINT_TRISC2));
    return tile;
}

/* The same from a tile at any address. */
DPRINT_INLINE_ struct dprint_wire_tile dprint_tile_slice_at(uintptr_t address, uint32_t format, uint32_t rows,
                                                            uint32_t columns, struct dprint_slice slice) {
    struct dprint_wire_tile tile = dprint_blank_tile_(slice, true, true);
    tile.format = dprint_saturate_(format);
    tile.rows = dprint_saturate_(rows);
    tile.columns = dprint_saturate_(columns);
    dprint_place_tile_(&tile, (uint32_t)address);
    return tile;
}

#define DPRINT_WHOLE_TILE_ dprint_range(0, DPRINT_TILE_SIDE, 1, 0, DPRINT_TILE_SIDE, 1)

/* Makes the next loads see what the co-processor, the NoC or another RISC has written. */
DPRINT_INLINE_ void dprint_await_data_(void) {
    dprint_platform_await_writes_();
    dprint_refresh_l1_();
}

DPRINT_SHARED_ bool dprint_send_face_rows_(const struct dprint_wire_tile *tile) {
    uint32_t exponent_bytes = dprint_tile_exponent_bytes(tile->format, tile->rows, tile->columns);
    uint32_t face_row_bytes = DPRINT_FACE_SIDE * dprint_format_bits(tile->format) / 8;
    for (struct dprint_slice_walk walk = dprint_slice_walk_start(tile); dprint_slice_walk_next(&walk, tile);) {
        if ((exponent_bytes != 0 && !dprint_send_bytes_(tile->address + walk.face_row, 1)) ||
            !dprint_send_bytes_(tile->address + exponent_bytes + walk.face_row * face_row_bytes, face_row_bytes)) {
            return false;
        }
    }
    return true;
}

DPRINT_SHARED_ bool dprint_send_tile_(const struct dprint_wire_tile *tile) {
    if (tile->refusal != DPRINT_ACCEPTED) {
        return true;
    }
    dprint_await_data_();
    if ((tile->flags & DPRINT_TILE_SENT_WHOLE) == 0) {
        return dprint_send_face_rows_(tile);
    }
    return dprint_send_bytes_(tile->address, dprint_bytes_of_tile_(tile));
}

DPRINT_SHARED_ struct dprint_wire_pages dprint_pages_(uintptr_t address, uint32_t format, uint32_t elements_per_page,
                                                      uint32_t count, uint32_t first) {
    uint32_t element_bytes = dprint_format_is_block(format) ? 0 : dprint_format_bits(format) / 8;
    struct dprint_wire_pages pages = {
        DPRINT_ACCEPTED,
        dprint_saturate_(format),
        0,
        0,
        (uint32_t)address + first * elements_per_page * element_bytes,
        elements_per_page,
        count,
        first,
        dprint_valid_range_(),
    };
    /* Each factor is held to the size of L1 first, so that the product cannot wrap. */
    bool plausible = elements_per_page <= pages.valid.end && count <= pages.valid.end;
    uint64_t bytes = (uint64_t)(elements_per_page * element_bytes) * count;
    if (element_bytes == 0) {
        pages.refusal = DPRINT_UNKNOWN_FORMAT;
    } else if (!plausible || bytes > pages.valid.end ||
               !dprint_range_holds_(pages.valid, pages.address, (uint32_t)bytes)) {
        pages.refusal = DPRINT_OUTSIDE_L1;
    }
    return pages;
}

DPRINT_INLINE_ bool dprint_send_pages_(const struct dprint_wire_pages *pages) {
    if (pages->refusal != DPRINT_ACCEPTED) {
        return true;
    }
    dprint_await_data_();
    return dprint_send_bytes_(pages->address,
                              pages->count * pages->elements_per_page * (dprint_format_bits(pages->format) / 8));
}

/* Sends what an argument's fixed words point to. `type` is a constant, so only the sender in use is linked. */
DPRINT_INLINE_ bool dprint_send_data_(int type, const dprint_plain_word_ *words) {
    switch (type) {
    case DPRINT_TYPE_STRING:
        return dprint_send_text_(words[0]);
    case DPRINT_TYPE_TILE:
    case DPRINT_TYPE_PLACED_TILE:
        return dprint_send_tile_((const struct dprint_wire_tile *)words);
    case DPRINT_TYPE_PAGES:
        return dprint_send_pages_((const struct dprint_wire_pages *)words);
    case DPRINT_TYPE_ARRAY:
        return dprint_send_array_(words[__builtin_offsetof(struct dprint_wire_array, address) / 4],
                                  words[__builtin_offsetof(struct dprint_wire_array, words) / 4]);
    default:
        return true;
    }
}

#endif

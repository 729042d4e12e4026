/* Tiles, pages and circular buffers: checks each address, and sends the raw bytes for the host to decode. */
#ifndef DPRINT_KERNEL_TILE_H
#define DPRINT_KERNEL_TILE_H

#include <dprint/data_format.h>
#include <dprint/kernel/long_print.h>

/*
 * The runtime around the kernel defines DPRINT_PLATFORM_ and these:
 *
 *   uint32_t dprint_platform_valid_start_(void)
 *       The end of what firmware, kernels and the print block occupy.
 *   void dprint_platform_buffer_(struct dprint_wire_buffer *buffer, bool as_output)
 *       Fills in the geometry, pointers and counts of buffer->id, which is within the architecture's count.
 *   uint32_t dprint_platform_current_page_(const struct dprint_wire_buffer *buffer)
 *       The address of the page that this RISC is filling, or else of the one at the front.
 */
#ifndef DPRINT_PLATFORM_
DPRINT_INLINE_ uint32_t dprint_platform_valid_start_(void) {
    return (DPRINT_BLOCK_ADDRESS) + (DPRINT_BLOCK_BYTES);
}

DPRINT_INLINE_ void dprint_platform_buffer_(struct dprint_wire_buffer *buffer, bool as_output) {
    (void)as_output;
    buffer->pages = 0;
}

DPRINT_INLINE_ uint32_t dprint_platform_current_page_(const struct dprint_wire_buffer *buffer) {
    return buffer->read;
}
#endif

#define TSLICE_RD_PTR true
#define TSLICE_WR_PTR false
#define TSLICE_INPUT_CB true
#define TSLICE_OUTPUT_CB false

#define DPRINT_FEW_FACE_ROWS_ 8u /* beyond this many, one large fragment is cheaper than many small ones */

DPRINT_INLINE_ struct dprint_address_range dprint_valid_range_(void) {
    struct dprint_address_range range = {
        dprint_platform_valid_start_(),
        DPRINT_CORE_TYPE == DPRINT_TENSIX ? dprint_tensix_l1_bytes_()
                                          : dprint_ethernet_l1_bytes_() - dprint_ethernet_l1_reserved_bytes_(),
    };
    return range;
}

DPRINT_INLINE_ bool dprint_range_holds_(struct dprint_address_range range, uint32_t address, uint32_t bytes) {
    return address >= range.start && address <= range.end && bytes <= range.end - address;
}

DPRINT_SHARED_ void dprint_describe_buffer_(struct dprint_wire_buffer *buffer, uint32_t id, bool as_output) {
    const struct dprint_wire_buffer blank = {0, DPRINT_NO_FORMAT,     0, 0, id, {0, 0}, 0, 0, 0, 0, 0,
                                             0, dprint_valid_range_()};
    *buffer = blank;
    if (DPRINT_CORE_TYPE == DPRINT_ETHERNET) {
        buffer->refusal = DPRINT_ON_ETHERNET;
    } else if (DPRINT_IS_RISC_(DPRINT_TRISC1)) {
        buffer->refusal = DPRINT_ON_MATH;
    } else if (id >= dprint_circular_buffers_()) {
        buffer->refusal = DPRINT_NO_SUCH_BUFFER;
    } else {
        dprint_refresh_l1_();
        dprint_platform_buffer_(buffer, as_output);
        buffer->refusal = buffer->pages == 0 ? DPRINT_UNCONFIGURED_BUFFER : DPRINT_ACCEPTED;
    }
}

DPRINT_INLINE_ struct dprint_wire_buffer dprint_buffer_(uint32_t id) {
    struct dprint_wire_buffer buffer;
    dprint_describe_buffer_(&buffer, id, DPRINT_IS_RISC_(DPRINT_TRISC2));
    return buffer;
}

/* Like a NumPy slice, a range may end beyond the tile. It may not start there. */
DPRINT_INLINE_ bool dprint_range_is_valid_(uint32_t start, uint32_t end, uint32_t stride, uint32_t size) {
    return stride != 0 && (start < size || start >= end);
}

DPRINT_SHARED_ uint8_t dprint_check_tile_(const struct dprint_wire_tile *tile) {
    const struct dprint_slice *slice = &tile->slice;
    if (dprint_format_bits(tile->format) == 0) {
        return DPRINT_UNKNOWN_FORMAT;
    }
    if (!dprint_tile_shape_is_valid(tile->rows, tile->columns)) {
        return DPRINT_BAD_SHAPE;
    }
    if (!dprint_range_is_valid_(slice->h0, slice->h1, slice->hs, tile->rows) ||
        !dprint_range_is_valid_(slice->w0, slice->w1, slice->ws, tile->columns)) {
        return DPRINT_BAD_SLICE;
    }
    uint32_t bytes = dprint_tile_bytes(tile->format, tile->rows, tile->columns);
    if (!dprint_range_holds_(tile->valid, tile->address, bytes)) {
        return DPRINT_OUTSIDE_L1;
    }
    if ((tile->flags & DPRINT_TILE_IN_BUFFER) != 0 && !dprint_range_holds_(tile->fifo, tile->address, bytes)) {
        return DPRINT_OUTSIDE_BUFFER;
    }
    return tile->address % 4 == 0 ? DPRINT_ACCEPTED : DPRINT_MISALIGNED;
}

DPRINT_INLINE_ struct dprint_wire_tile dprint_blank_tile_(struct dprint_slice slice, bool row_per_line,
                                                          bool untilized) {
    uint32_t rows =
        slice.h1 > slice.h0 && slice.hs != 0 ? (uint32_t)(slice.h1 - slice.h0 + slice.hs - 1) / slice.hs : 0;
    uint32_t flags = (row_per_line ? DPRINT_TILE_ROW_PER_LINE : 0) | (untilized ? DPRINT_TILE_UNTILIZED : 0) |
                     (2 * rows > DPRINT_FEW_FACE_ROWS_ ? DPRINT_TILE_SENT_WHOLE : 0);
    struct dprint_wire_tile tile = {0, DPRINT_NO_FORMAT, 0, 0, slice, (uint8_t)flags, 0, 0, 0, 0, {0, 0}, {0, 0}};
    return tile;
}

enum dprint_pointer_ { DPRINT_READ_POINTER_, DPRINT_WRITE_POINTER_, DPRINT_CURRENT_POINTER_ };

DPRINT_SHARED_ void dprint_locate_tile_(struct dprint_wire_tile *tile, uint32_t cb, int32_t index,
                                        enum dprint_pointer_ pointer, bool as_output) {
    struct dprint_wire_buffer buffer;
    dprint_describe_buffer_(&buffer, cb, as_output);
    tile->refusal = buffer.refusal;
    tile->format = buffer.format;
    tile->rows = buffer.rows;
    tile->columns = buffer.columns;
    tile->flags |= DPRINT_TILE_IN_BUFFER;
    tile->buffer = cb;
    tile->index = index;
    tile->valid = buffer.valid;
    tile->fifo = buffer.fifo;
    if (buffer.refusal != DPRINT_ACCEPTED) {
        return;
    }
    uint32_t start = pointer == DPRINT_READ_POINTER_    ? buffer.read
                     : pointer == DPRINT_WRITE_POINTER_ ? buffer.write
                                                        : dprint_platform_current_page_(&buffer);
    tile->address = start + (uint32_t)index * buffer.page_bytes;
    if ((uint32_t)index >= buffer.pages) {
        tile->refusal = DPRINT_BAD_INDEX;
        return;
    }
    /* The index wraps with the FIFO. A pointer that is already outside must not be folded back in. */
    if (start < buffer.fifo.end && tile->address >= buffer.fifo.end) {
        tile->address -= buffer.fifo.end - buffer.fifo.start;
    }
    tile->refusal = dprint_check_tile_(tile);
}

DPRINT_INLINE_ struct dprint_slice dprint_range(uint8_t h0, uint8_t h1, uint8_t hs, uint8_t w0, uint8_t w1,
                                                uint8_t ws) {
    struct dprint_slice slice = {h0, h1, hs, w0, w1, ws};
    return slice;
}

/* The C form of TSLICE, for DPRINT("{}", ...): untilized, a row to a line, from the tile that DPRINT_TILE shows. */
DPRINT_INLINE_ struct dprint_wire_tile dprint_tile_slice(uint32_t cb, int32_t index, struct dprint_slice slice) {
    struct dprint_wire_tile tile = dprint_blank_tile_(slice, true, true);
    dprint_locate_tile_(&tile, cb, index, DPRINT_CURRENT_POINTER_, DPRINT_IS_RISC_(DPRINT_TRISC2));
    return tile;
}

/* The same from a tile at any address. */
DPRINT_INLINE_ struct dprint_wire_tile dprint_tile_slice_at(uintptr_t address, uint32_t format, uint32_t rows,
                                                            uint32_t columns, struct dprint_slice slice) {
    struct dprint_wire_tile tile = dprint_blank_tile_(slice, true, true);
    tile.format = (uint8_t)(format < 255 ? format : 255);
    tile.rows = (uint8_t)(rows < 255 ? rows : 255);
    tile.columns = (uint8_t)(columns < 255 ? columns : 255);
    tile.address = (uint32_t)address;
    tile.valid = dprint_valid_range_();
    tile.refusal = dprint_check_tile_(&tile);
    return tile;
}

DPRINT_INLINE_ struct dprint_wire_placed_tile dprint_at_page_(struct dprint_wire_tile tile, uint32_t page) {
    struct dprint_wire_placed_tile placed = {tile, {DPRINT_PLACE_PAGE, 0, 0, page}};
    return placed;
}

#define DPRINT_WHOLE_TILE_ dprint_range(0, DPRINT_TILE_SIDE, 1, 0, DPRINT_TILE_SIDE, 1)
#define dprint_tile_(cb, index) dprint_tile_slice((uint32_t)(cb), (int32_t)(index), DPRINT_WHOLE_TILE_)
#define dprint_tile_at_(address, format, rows, columns) \
    dprint_tile_slice_at(address, format, rows, columns, DPRINT_WHOLE_TILE_)

DPRINT_SHARED_ bool dprint_send_tile_(const struct dprint_wire_tile *tile) {
    if (tile->refusal != DPRINT_ACCEPTED) {
        return true;
    }
    dprint_refresh_l1_();
    if ((tile->flags & DPRINT_TILE_SENT_WHOLE) != 0) {
        return dprint_send_bytes_(tile->address, dprint_tile_bytes(tile->format, tile->rows, tile->columns));
    }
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

DPRINT_SHARED_ struct dprint_wire_pages dprint_pages_(uintptr_t address, uint32_t format, uint32_t elements_per_page,
                                                      uint32_t count, uint32_t first) {
    uint32_t element_bytes = dprint_format_is_block(format) ? 0 : dprint_format_bits(format) / 8;
    struct dprint_wire_pages pages = {
        DPRINT_ACCEPTED,
        (uint8_t)(format < 255 ? format : 255),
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
    dprint_refresh_l1_();
    return pages->refusal != DPRINT_ACCEPTED ||
           dprint_send_bytes_(pages->address,
                              pages->count * pages->elements_per_page * (dprint_format_bits(pages->format) / 8));
}

/* Without optimisation, GCC warns of the cases that this argument does not take. */
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wstringop-overread"
#endif

/* Sends what an argument's fixed words point to. `type` is a constant, so only the sender in use is linked. */
DPRINT_INLINE_ bool dprint_send_data_(int type, const uint32_t *words) {
    struct dprint_wire_tile tile;
    struct dprint_wire_pages pages;
    struct dprint_wire_array array;
    switch (type) {
    case DPRINT_TYPE_STRING:
        return dprint_send_string_(words[0]);
    case DPRINT_TYPE_TILE:
    case DPRINT_TYPE_PLACED_TILE:
        __builtin_memcpy(&tile, words, sizeof tile);
        return dprint_send_tile_(&tile);
    case DPRINT_TYPE_PAGES:
        __builtin_memcpy(&pages, words, sizeof pages);
        return dprint_send_pages_(&pages);
    case DPRINT_TYPE_ARRAY:
        __builtin_memcpy(&array, words, sizeof array);
        return dprint_send_bytes_(array.address, 4 * array.words);
    default:
        return true;
    }
}

#pragma GCC diagnostic pop

#endif

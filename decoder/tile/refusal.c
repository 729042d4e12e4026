#include "decoder/tile/refusal.h"

#include "decoder/numbers/data_format.h"

static void append_range(struct bytes *out, const char *name, struct dprint_address_range range) {
    bytes_printf(out, "%s [0x%x, 0x%x)", name, range.start, range.end);
}

static void append_unknown_format(struct bytes *out, uint8_t number) {
    const struct data_format *format = data_format_get(number);
    if (format != NULL) {
        bytes_printf(out, "Unsupported data format (%s)", format->name);
    } else {
        bytes_printf(out, "Unsupported data format (%u)", number);
    }
}

void refusal_append_buffer(struct bytes *out, uint8_t refusal) {
    switch (refusal) {
    case DPRINT_NO_SUCH_BUFFER:
        bytes_append_string(out, "this architecture has no circular buffer with that id");
        break;
    case DPRINT_UNCONFIGURED_BUFFER:
        bytes_append_string(out, "the circular buffer is not configured on this core");
        break;
    case DPRINT_ON_MATH:
        bytes_append_string(out, "the MATH core cannot see circular buffers; print from UNPACK or PACK");
        break;
    case DPRINT_ON_ETHERNET:
        bytes_append_string(out, "an Ethernet core has no circular buffers");
        break;
    case DPRINT_WHILE_MUTED:
        bytes_append_string(out, "the slice was taken while this RISC was muted");
        break;
    default:
        bytes_printf(out, "refused for an unknown reason (%u)", refusal);
    }
}

static void append_bad_pointer(struct bytes *out, const struct dprint_wire_tile *tile) {
    bool in_buffer = (tile->flags & DPRINT_TILE_IN_BUFFER) != 0;
    bytes_append_string(out, "BAD TILE POINTER: ");
    if (in_buffer) {
        bytes_printf(out, "tile index %d, ", tile->index);
    }
    bytes_printf(out, "address 0x%x", tile->address);
    if (tile->refusal == DPRINT_BAD_INDEX) {
        bytes_append_string(out, ": the buffer has no page with that index");
    } else if (tile->refusal == DPRINT_MISALIGNED) {
        bytes_append_string(out, ": not a multiple of 4");
    } else {
        bytes_printf(out, ": its %u bytes are not all inside %s",
                     dprint_tile_bytes(tile->format, tile->rows, tile->columns),
                     tile->refusal == DPRINT_OUTSIDE_L1 ? "the valid range" : "the buffer");
    }
    if (in_buffer) {
        append_range(out, "; buffer", tile->fifo);
    }
    append_range(out, "; valid range", tile->valid);
}

void refusal_append_tile(struct bytes *out, const struct dprint_wire_tile *tile) {
    const struct dprint_slice *slice = &tile->slice;
    if (tile->refusal == DPRINT_ON_MATH || tile->refusal == DPRINT_ON_ETHERNET) {
        bytes_printf(out, "Warning: %s core does not support TileSlice printing, omitting print...",
                     tile->refusal == DPRINT_ON_MATH ? "MATH" : "Ethernet");
        return;
    }
    if ((tile->flags & DPRINT_TILE_IN_BUFFER) != 0) {
        bytes_printf(out, "Tried printing CBIndex::c_%u: ", tile->buffer);
    } else {
        bytes_append_string(out, "Tried printing a tile: ");
    }
    switch (tile->refusal) {
    case DPRINT_UNKNOWN_FORMAT:
        append_unknown_format(out, tile->format);
        break;
    case DPRINT_BAD_SHAPE:
        bytes_printf(out, "no tile is %ux%u; rows are 1, 2, 4, 8, 16 or 32, and columns 16 or 32", tile->rows,
                     tile->columns);
        break;
    case DPRINT_BAD_SLICE:
        bytes_printf(out, "the slice of rows %u:%u:%u and columns %u:%u:%u ", slice->h0, slice->h1, slice->hs,
                     slice->w0, slice->w1, slice->ws);
        if (slice->hs == 0 || slice->ws == 0) {
            bytes_append_string(out, "has a stride of zero");
        } else {
            bytes_printf(out, "starts outside the %ux%u tile", tile->rows, tile->columns);
        }
        break;
    case DPRINT_BAD_INDEX:
    case DPRINT_OUTSIDE_L1:
    case DPRINT_OUTSIDE_BUFFER:
    case DPRINT_MISALIGNED:
        append_bad_pointer(out, tile);
        break;
    default:
        refusal_append_buffer(out, tile->refusal);
    }
}

void refusal_append_pages(struct bytes *out, const struct dprint_wire_pages *pages) {
    bytes_printf(out, "Tried printing pages at 0x%x: ", pages->address);
    if (pages->refusal == DPRINT_UNKNOWN_FORMAT) {
        append_unknown_format(out, pages->format);
    } else {
        bytes_printf(out, "%u pages of %u elements are not all inside the ", pages->count, pages->elements_per_page);
        append_range(out, pages->refusal == DPRINT_OUTSIDE_BUFFER ? "buffer" : "valid range", pages->valid);
    }
}

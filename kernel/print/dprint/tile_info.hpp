// What tt-metal's dprint_tile.h gives a kernel besides TSLICE.
#ifndef DPRINT_TILE_INFO_HPP
#define DPRINT_TILE_INFO_HPP

#include <dprint/kernel.h>

#define DPRINT_IN_BYTES_(value) ((value) << (DPRINT_IS_COMPUTE_ ? dprint_compute_address_shift_() : 0))
#define CB_RD_PTR(id) DPRINT_IN_BYTES_(get_local_cb_interface(id).fifo_rd_ptr)
#define CB_WR_PTR(id) DPRINT_IN_BYTES_(get_local_cb_interface(id).fifo_wr_ptr)
#define CB_RD_SZ(id) DPRINT_IN_BYTES_(get_local_cb_interface(id).fifo_size)
#define CB_PAGE_SIZE(id) DPRINT_IN_BYTES_(get_local_cb_interface(id).fifo_page_size)
#define CB_PAGE_COUNT(id) (get_local_cb_interface(id).fifo_num_pages)

// The functions that take a DataFormat are templates, since `run` declares that type in another header.

// tt-metal 0.59 defines these three itself, in a header that it shares with its host.
#if !defined(DPRINT_METAL_TREE_) || DPRINT_METAL_TREE_ != 59
template <class Format>
constexpr bool is_bfp(Format format) {
    return dprint_format_is_block(static_cast<uint32_t>(format));
}

// In whole bytes. Zero for an unknown format.
template <class Format>
constexpr uint32_t dprint_datum_size(Format format) {
    return (dprint_format_bits(static_cast<uint32_t>(format)) + 7) / 8;
}

template <class Format>
constexpr bool is_supported_format(Format format) {
    return dprint_datum_size(format) != 0;
}
#endif

// One byte, or the bits of one element of a narrower format.
template <class Format>
uint8_t get_datum(Format format, const volatile uint8_t *data, uint32_t index) {
    const uint32_t element_bits = dprint_format_bits(static_cast<uint32_t>(format));
    const uint32_t bits = element_bits != 0 && element_bits < 8 ? element_bits : 8;
    return static_cast<uint8_t>(data[index * bits / 8] >> index * bits % 8 & ((1u << bits) - 1));
}

struct tile_info_t {
    uint32_t tile_dim_r, tile_dim_c, tile_size;
    uint32_t face_dim_r, face_dim_c, num_faces;
    uint32_t cb_ptr;
    uint8_t data_format;
};

namespace dprint_ {

static inline tile_info_t tile_info(uint32_t cb, bool as_output, bool at_write_pointer) {
    tile_info_t info = {};
    dprint_wire_tile tile = {};
    info.data_format = DPRINT_NO_FORMAT;
    tile.buffer = cb;
    if (dprint_check_buffer_id_(cb) == DPRINT_ACCEPTED) {
        const dprint_wire_buffer buffer = dprint_read_buffer_(cb, as_output);
        info.tile_size = dprint_platform_tile_(&tile, as_output);
        info.tile_dim_r = tile.rows;
        info.tile_dim_c = tile.columns;
        info.face_dim_r = dprint_wire_tile_face_height(&tile);
        info.face_dim_c = DPRINT_FACE_SIDE;
        info.num_faces = (tile.rows > info.face_dim_r ? 2 : 1) * (tile.columns / DPRINT_FACE_SIDE);
        info.cb_ptr = at_write_pointer ? buffer.write : buffer.read;
        info.data_format = tile.format;
    }
    return info;
}

} // namespace dprint_

#if DPRINT_IS_DATA_MOVEMENT_
static inline tile_info_t get_tile_info(uint8_t cb, dprint_tslice_cb_t cb_type, dprint_tslice_ptr_t pointer) {
    return dprint_::tile_info(cb, cb_type == TSLICE_OUTPUT_CB, pointer == TSLICE_WR_PTR);
}
#else
static inline tile_info_t get_tile_info(uint8_t cb) {
    return dprint_::tile_info(cb, DPRINT_IS_RISC_(DPRINT_TRISC2), DPRINT_IS_RISC_(DPRINT_TRISC2));
}
#endif

#if DPRINT_DIALECT != DPRINT_STREAMS
// A slice of the tile at any address. tt-metal takes the faces' geometry apart from the tile's, but their number
// follows from the other four.
template <int Bytes = 64, class Format>
TileSlice<Bytes> tile_slice_from_l1(uint32_t address, Format format, const SliceRange &range,
                                    uint32_t rows = DPRINT_TILE_SIDE, uint32_t columns = DPRINT_TILE_SIDE,
                                    uint32_t face_height = DPRINT_FACE_SIDE, uint32_t face_width = DPRINT_FACE_SIDE,
                                    [[maybe_unused]] uint32_t faces = 4, bool endl_rows = true) {
    // Faces as wide as the tile are its rows in order.
    TileSlice<Bytes> slice(TSLICE::blank(range, endl_rows, face_width != columns));
    slice.format = dprint_saturate_(static_cast<uint32_t>(format));
    slice.rows = dprint_saturate_(rows);
    slice.columns = dprint_saturate_(columns);
    slice.face_height = face_height < dprint_usual_face_height(rows) ? static_cast<uint8_t>(face_height) : 0;
    dprint_place_tile_(&slice, address);
    if (face_width != columns && face_width != DPRINT_FACE_SIDE) {
        slice.refusal = DPRINT_BAD_SHAPE;
    }
    return slice;
}
#endif

#endif

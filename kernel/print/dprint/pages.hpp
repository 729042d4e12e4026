// tt-metal's helpers for pages, whole tiles and circular buffers, with its names and texts.
#ifndef DPRINT_PAGES_HPP
#define DPRINT_PAGES_HPP

#include <dprint/kernel.h>

namespace tt::data_movement::common {

#define DPRINT_PAGE_PRINTER_(name, format, as_hex) \
    static inline void name(uint32_t l1_address, uint32_t elements_per_page, uint32_t pages, uint32_t start = 0) { \
        if (DPRINT_SENDS_) { \
            dprint_wire_pages described = dprint_pages_(l1_address, format, elements_per_page, pages, start); \
            described.hex_bytes = as_hex; \
            dprint_drain_stores_(&described); \
            DPRINT("{}", described); \
        } \
    }
DPRINT_PAGE_PRINTER_(print_bf16_pages, DPRINT_Float16_b, false)
DPRINT_PAGE_PRINTER_(print_f32_pages, DPRINT_Float32, false)
DPRINT_PAGE_PRINTER_(print_u32_pages, DPRINT_UInt32, false)
DPRINT_PAGE_PRINTER_(print_u16_pages, DPRINT_UInt16, false)
DPRINT_PAGE_PRINTER_(print_u8_pages, DPRINT_UInt8, true)

} // namespace tt::data_movement::common

#if DPRINT_IS_COMPUTE_
namespace dprint_ {

static inline void print_rows(uint32_t cb, uint32_t tile, bool untilize, SliceRange range) {
    DPRINT("======\n");
    for (uint8_t row = range.h0; row < range.h1; row++) {
        const SliceRange one_row = {row, static_cast<uint8_t>(row + 1), 1, range.w0, range.w1, 1};
        const TSLICE slice(cb, static_cast<int>(tile), one_row, true, untilize);
        // A short tile has no more rows, and one refusal says it all.
        if (slice.refusal == DPRINT_BAD_SLICE && row != range.h0) {
            break;
        }
        DPRINT("{}: {}\n", row, slice);
        if (slice.refusal != DPRINT_ACCEPTED) {
            break;
        }
    }
    DPRINT("++++++\n");
}

static inline void print_first_rows(uint32_t cb, uint32_t rows) {
    for (uint8_t row = 0; row < rows; row++) {
        const SliceRange one_row = {row, static_cast<uint8_t>(row + 1), 1, 0, DPRINT_TILE_SIDE, 1};
        const TSLICE slice(cb, 0, one_row, true, false);
        DPRINT("{} :: {}", row, slice);
        if (slice.refusal != DPRINT_ACCEPTED || row + 1 == slice.rows) {
            break;
        }
    }
}

} // namespace dprint_

namespace tt::compute::common {

static inline void print_full_tile(uint32_t cb, uint32_t tile = 0, bool untilize = false) {
    dprint_::print_rows(cb, tile, untilize, {0, DPRINT_TILE_SIDE, 1, 0, DPRINT_TILE_SIDE, 1});
}

static inline void print_tile_rows(uint32_t cb, uint32_t tile, bool untilize, uint8_t start_row = 0,
                                   uint8_t end_row = DPRINT_TILE_SIDE, uint8_t start_column = 0,
                                   uint8_t end_column = DPRINT_TILE_SIDE) {
    DPRINT("cb_idx: {} tile_idx: {}\n", cb, tile);
    dprint_::print_rows(cb, tile, untilize, {start_row, end_row, 1, start_column, end_column, 1});
}

// tt-metal 0.59 has (cb, rows, tile, untilize) under the same name. The type of the third argument tells them apart.
template <class Tile, class = decltype(sizeof(char[dprint_::same<Tile, bool> ? -1 : 1]))>
static inline void print_tile_rows(uint32_t cb, uint32_t rows, Tile tile, bool untilize = false) {
    print_tile_rows(cb, static_cast<uint32_t>(tile), untilize, 0, static_cast<uint8_t>(rows));
}

// With fewer arguments, the tree in use decides, and under `run` the path by which this header was included.
#if defined(DPRINT_PAGES_OF_0_59_) || DPRINT_DIALECT == DPRINT_STREAMS || \
    (defined(DPRINT_METAL_TREE_) && DPRINT_METAL_TREE_ == 59)
static inline void print_tile_rows(uint32_t cb, uint32_t rows = DPRINT_TILE_SIDE) {
    dprint_::print_first_rows(cb, rows);
}
#else
static inline void print_tile_rows(uint32_t cb, uint32_t tile) {
    print_tile_rows(cb, tile, false);
}
#endif

} // namespace tt::compute::common
#endif

#if DPRINT_CORE_TYPE == DPRINT_TENSIX && !DPRINT_IS_RISC_(DPRINT_TRISC1) && DPRINT_DIALECT != DPRINT_STREAMS
static inline void print_cb_details(uint32_t cb) {
    [[maybe_unused]] const auto &fifo = get_local_cb_interface(cb);
    DPRINT(
        "cb_id {}: {{ size: {}, limit: {}, page_size: {}, num_pages: {}, rd_ptr: {}, wr_ptr: {}, wr_tile_ptr: {} }}\n",
        cb, fifo.fifo_size, fifo.fifo_limit, fifo.fifo_page_size, fifo.fifo_num_pages, fifo.fifo_rd_ptr,
        fifo.fifo_wr_ptr, fifo.fifo_wr_tile_ptr);
}
#endif

#endif

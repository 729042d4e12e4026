// TSLICE, under tt-metal's names and with its arguments.
#ifndef DPRINT_KERNEL_SLICE_HPP
#define DPRINT_KERNEL_SLICE_HPP

#include <dprint/kernel/site.hpp>
#include <dprint/kernel/tile.h>

// tt-metal defines this itself, in a header that it shares with its host.
#ifndef DPRINT_UNDER_TT_METAL_
struct SliceRange {
    uint8_t h0, h1, hs, w0, w1, ws;

    // clang-format off
    static constexpr SliceRange hw0_32_16() { return {0, 32, 16, 0, 32, 16}; }
    static constexpr SliceRange hw0_32_8()  { return {0, 32, 8,  0, 32, 8}; }
    static constexpr SliceRange hw0_32_4()  { return {0, 32, 4,  0, 32, 4}; }
    static constexpr SliceRange h0_w0_32()  { return {0, 1,  1,  0, 32, 1}; }
    static constexpr SliceRange h0_32_w0()  { return {0, 32, 1,  0, 1,  1}; }
    static constexpr SliceRange h0_32_w1()  { return {0, 32, 1,  1, 2,  1}; }
    static constexpr SliceRange hw041()     { return {0, 4,  1,  0, 4,  1}; }
    // clang-format on
};
#endif

using dprint_tslice_ptr_t = bool;
using dprint_tslice_cb_t = bool;

// In tt-metal the argument is the most bytes that the slice can hold. Here nothing is cut off: a slice holds its
// address, and the print reads the elements.
template <int = 64>
struct TileSlice : dprint_wire_tile {
    explicit DPRINT_ALWAYS_ TileSlice(const dprint_wire_tile &found) : dprint_wire_tile(found) {}

#if DPRINT_IS_DATA_MOVEMENT_
    DPRINT_ALWAYS_ TileSlice(uint32_t cb, int tile_index, const SliceRange &range, dprint_tslice_cb_t cb_type,
                             dprint_tslice_ptr_t pointer = DPRINT_RISC == DPRINT_BRISC ? TSLICE_RD_PTR : TSLICE_WR_PTR,
                             bool endl_rows = true, bool print_untilized = true)
        : dprint_wire_tile(blank(range, endl_rows, print_untilized)) {
        find(cb, tile_index, pointer == TSLICE_WR_PTR, cb_type == TSLICE_OUTPUT_CB);
    }
#else
    DPRINT_ALWAYS_ TileSlice(uint32_t cb, int tile_index, const SliceRange &range, bool endl_rows = true,
                             bool print_untilized = true)
        : dprint_wire_tile(blank(range, endl_rows, print_untilized)) {
        find(cb, tile_index, DPRINT_IS_RISC_(DPRINT_TRISC2), DPRINT_IS_RISC_(DPRINT_TRISC2));
    }
#endif

    static DPRINT_ALWAYS_ dprint_wire_tile blank(const SliceRange &range, bool endl_rows, bool untilized) {
        return dprint_blank_tile_({range.h0, range.h1, range.hs, range.w0, range.w1, range.ws}, endl_rows, untilized);
    }

private:
    DPRINT_ALWAYS_ void find(uint32_t cb, int tile_index, bool at_write_pointer, bool as_output) {
        if (!DPRINT_SENDS_ || dprint_launch_is_muted_()) {
            refusal = DPRINT_WHILE_MUTED;
            return;
        }
        dprint_find_tile_(this, cb, tile_index, at_write_pointer ? DPRINT_WRITE_POINTER_ : DPRINT_READ_POINTER_,
                          as_output);
    }
};

using TSLICE = TileSlice<>;

#endif

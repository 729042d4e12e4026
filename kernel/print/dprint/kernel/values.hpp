// tt-metal's printable types, under its names and with its arguments.
#ifndef DPRINT_KERNEL_VALUES_HPP
#define DPRINT_KERNEL_VALUES_HPP

#include <dprint/kernel/stream.hpp>

struct bf16_t : BF16 {
    using BF16::BF16;
};

namespace dprint_ {

// One element of a block-float tile: the shared exponent in the low byte, sign and magnitude above it.
template <dprint_type Type>
struct block_float {
    static constexpr char dprint_code = Type;
    uint32_t value;
    constexpr block_float(uint16_t both) : value(both) {}
    constexpr block_float(uint8_t exponent, uint8_t mantissa) : value(uint32_t{mantissa} << 8 | exponent) {}
};

template <class Text>
DPRINT_ALWAYS_ dictionary_string register_string([[maybe_unused]] Text text) {
    if constexpr (DPRINT_HAS_RING_) {
        return {DPRINT_CONSTANT_STRING(register_site<>([=] {
            return origin{DPRINT_SITE_STRING, {"", 0}, 0, text()};
        }))};
    } else {
        return {0};
    }
}

} // namespace dprint_

using bf8_t = dprint_::block_float<DPRINT_TYPE_BF8>;
using bf4_t = dprint_::block_float<DPRINT_TYPE_BF4>;

// A string that takes no device memory, and can be chosen at run time.
using ct_string = dprint_::dictionary_string;
#define CTSTR(text) ::dprint_::register_string([] { return ::dprint_::literal("" text); })

template <class T>
struct dp_type_name_t : ct_string {
    DPRINT_ALWAYS_ dp_type_name_t() : ct_string(dprint_::register_string([] { return dprint_::type_name<T>(); })) {}
};

template <uint16_t Words>
struct dp_typed_array_t : dprint_::array {
    DPRINT_ALWAYS_ dp_typed_array_t(uint16_t format, const volatile uint32_t *words) : array(format, words, Words) {}
};

// Where a kernel runs at another address than it was linked for, its runtime gives the difference.
#ifndef DPRINT_CODE_SHIFT_
#define DPRINT_CODE_SHIFT_() 0u
#endif

struct dp_top_callstack_t {
    static constexpr char dprint_code = DPRINT_TYPE_CALL_STACK;
    dprint_wire_call_stack wire;

    // One byte before the return address is inside the call.
    DPRINT_ALWAYS_ dp_top_callstack_t(uintptr_t pc, uintptr_t ra, uint32_t skip_frames = 0)
        : wire{as_linked(pc, 0), as_linked(ra, 1), skip_frames} {}

    static DPRINT_ALWAYS_ dp_top_callstack_t current(uint32_t skip_frames = 0) {
        uintptr_t pc = 0;
        __asm__ volatile("auipc %0, 0" : "=r"(pc));
        return {pc, reinterpret_cast<uintptr_t>(__builtin_return_address(0)), skip_frames + 1};
    }

private:
    static DPRINT_ALWAYS_ uint32_t as_linked(uintptr_t address, uint32_t back) {
        return address == UINTPTR_MAX ? DPRINT_UNKNOWN_ADDRESS
                                      : static_cast<uint32_t>(address) - DPRINT_CODE_SHIFT_() - back;
    }
};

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

// In tt-metal the argument is the most bytes that the slice can hold. Here nothing is cut off.
template <int = 64>
struct TileSlice : dprint_wire_tile {
#if DPRINT_IS_DATA_MOVEMENT_
    DPRINT_ALWAYS_ TileSlice(uint32_t cb, int tile_index, const SliceRange &range, dprint_tslice_cb_t cb_type,
                             dprint_tslice_ptr_t pointer = DPRINT_RISC == DPRINT_BRISC ? TSLICE_RD_PTR : TSLICE_WR_PTR,
                             bool endl_rows = true, bool print_untilized = true)
        : dprint_wire_tile(blank(range, endl_rows, print_untilized)) {
        locate(cb, tile_index, pointer == TSLICE_WR_PTR, cb_type == TSLICE_OUTPUT_CB);
    }
#else
    DPRINT_ALWAYS_ TileSlice(uint32_t cb, int tile_index, const SliceRange &range, bool endl_rows = true,
                             bool print_untilized = true)
        : dprint_wire_tile(blank(range, endl_rows, print_untilized)) {
        locate(cb, tile_index, DPRINT_IS_RISC_(DPRINT_TRISC2), DPRINT_IS_RISC_(DPRINT_TRISC2));
    }
#endif

private:
    static DPRINT_ALWAYS_ dprint_wire_tile blank(const SliceRange &range, bool endl_rows, bool untilized) {
        return dprint_blank_tile_({range.h0, range.h1, range.hs, range.w0, range.w1, range.ws}, endl_rows, untilized);
    }
    DPRINT_ALWAYS_ void locate(uint32_t cb, int tile_index, bool at_write_pointer, bool as_output) {
        if (DPRINT_HAS_RING_) {
            dprint_locate_tile_(this, cb, tile_index, at_write_pointer ? DPRINT_WRITE_POINTER_ : DPRINT_READ_POINTER_,
                                as_output);
        }
    }
};

using TSLICE = TileSlice<>;

#endif

// The printable types that came with tt-metal's format style, under its names and with its members.
#ifndef DPRINT_KERNEL_VALUES_HPP
#define DPRINT_KERNEL_VALUES_HPP

#include <dprint/kernel/print.hpp>

struct bf16_t {
    static constexpr char dprint_code = DPRINT_TYPE_BF16;
    uint16_t val;
    constexpr bf16_t(uint16_t bits) : val(bits) {}
};

namespace dprint_ {

// One element of a block-float tile: the shared exponent, and the sign with the magnitude.
template <dprint_type Type>
struct block_float {
    static constexpr char dprint_code = Type;
    union {
        uint16_t val;
        __extension__ struct { uint8_t exponent, mantissa; };
    };
    constexpr block_float(uint16_t both) : val(both) {}
    constexpr block_float(uint8_t shared, uint8_t own) : val(static_cast<uint16_t>(own << 8 | shared)) {}
};

} // namespace dprint_

using bf8_t = dprint_::block_float<DPRINT_TYPE_BF8>;
using bf4_t = dprint_::block_float<DPRINT_TYPE_BF4>;

// From CTSTR, `ptr` names a string in the dictionary, which takes no device memory and which only a print can read.
struct ct_string {
    static constexpr char dprint_code = DPRINT_TYPE_STRING;
    const char *ptr;
};

namespace dprint_ {

template <class Text>
DPRINT_ALWAYS_ ct_string register_string([[maybe_unused]] Text text) {
    if constexpr (DPRINT_SENDS_) {
        const uint32_t id = register_site<>([=] { return origin{DPRINT_SITE_STRING, {"", 0}, 0, text()}; });
        return {reinterpret_cast<const char *>(static_cast<uintptr_t>(DPRINT_CONSTANT_STRING(id)))};
    } else {
        return {nullptr};
    }
}

} // namespace dprint_

#define CTSTR(text) ::dprint_::register_string([] { return ::dprint_::literal("" text); })

template <class T>
struct dp_type_name_t : ct_string {
    DPRINT_ALWAYS_ dp_type_name_t() : ct_string(dprint_::register_string([] { return dprint_::type_name<T>(); })) {}
};

// The members are those of struct dprint_wire_array.
template <uint16_t Words>
struct dp_typed_array_t {
    static constexpr char dprint_code = DPRINT_TYPE_ARRAY;
    uint32_t type;
    uint32_t *ptr;
    uint32_t words = Words;
    DPRINT_ALWAYS_ dp_typed_array_t(uint16_t format, const volatile uint32_t *first)
        : type(format), ptr(const_cast<uint32_t *>(first)) {}
};

// Where a kernel runs at another address than it was linked for, its runtime gives the difference.
#ifndef DPRINT_CODE_SHIFT_
#define DPRINT_CODE_SHIFT_() 0u
#endif

// The members are those of struct dprint_wire_call_stack.
struct dp_top_callstack_t {
    static constexpr char dprint_code = DPRINT_TYPE_CALL_STACK;
    uint32_t pc, ra, skip_frames;

    // One byte before the return address is inside the call.
    DPRINT_ALWAYS_ dp_top_callstack_t(uintptr_t running_pc, uintptr_t running_ra, uint32_t skipped = 0)
        : pc(as_linked(running_pc, 0)), ra(as_linked(running_ra, 1)), skip_frames(skipped) {}

    static DPRINT_ALWAYS_ dp_top_callstack_t current(uint32_t skipped = 0) {
        uintptr_t here = 0;
        __asm__ volatile("auipc %0, 0" : "=r"(here));
        return {here, reinterpret_cast<uintptr_t>(__builtin_return_address(0)), skipped + 1};
    }

private:
    static DPRINT_ALWAYS_ uint32_t as_linked(uintptr_t address, uint32_t back) {
        return address == UINTPTR_MAX ? DPRINT_UNKNOWN_ADDRESS
                                      : static_cast<uint32_t>(address) - DPRINT_CODE_SHIFT_() - back;
    }
};

#endif

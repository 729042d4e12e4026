// The manipulators and wrappers of the stream style, and tt-metal 0.59's way of adding a type to it.
#ifndef DPRINT_KERNEL_STREAM_ITEMS_HPP
#define DPRINT_KERNEL_STREAM_ITEMS_HPP

#include <dprint/kernel/print.hpp>

namespace dprint_ {

struct manipulator {
    static constexpr char dprint_code = DPRINT_TYPE_MANIPULATOR;
    uint32_t word;
    constexpr manipulator(dprint_manipulator which, uint32_t operand)
        : word(uint32_t{which} << 16 | (operand < DPRINT_MAX_WIDTH ? operand : DPRINT_MAX_WIDTH)) {}
};

} // namespace dprint_

struct ENDL {
    static constexpr char dprint_code = DPRINT_TYPE_NEWLINE;
};

struct SETW : dprint_::manipulator {
    constexpr SETW(uint32_t width) : manipulator(DPRINT_SET_WIDTH, width) {}
};

struct SETPRECISION : dprint_::manipulator {
    constexpr SETPRECISION(uint32_t digits) : manipulator(DPRINT_SET_PRECISION, digits) {}
};

struct FIXED : dprint_::manipulator {
    constexpr FIXED() : manipulator(DPRINT_SET_FIXED, 1) {}
};

struct DEFAULTFLOAT : dprint_::manipulator {
    constexpr DEFAULTFLOAT() : manipulator(DPRINT_SET_FIXED, 0) {}
};

struct HEX : dprint_::manipulator {
    constexpr HEX() : manipulator(DPRINT_SET_BASE, 16) {}
};

struct OCT : dprint_::manipulator {
    constexpr OCT() : manipulator(DPRINT_SET_BASE, 8) {}
};

struct DEC : dprint_::manipulator {
    constexpr DEC() : manipulator(DPRINT_SET_BASE, 10) {}
};

struct RAISE {
    uint32_t code;
    constexpr RAISE(uint32_t number) : code(number) {}
};

struct WAIT {
    uint32_t code;
    constexpr WAIT(uint32_t number) : code(number) {}
};

struct F32 {
    static constexpr char dprint_code = DPRINT_TYPE_F32;
    float val;
    constexpr F32(float number) : val(number) {}
};

struct U32 {
    static constexpr char dprint_code = DPRINT_TYPE_U32;
    uint32_t val;
    constexpr U32(uint32_t number) : val(number) {}
};

struct BF16 {
    static constexpr char dprint_code = DPRINT_TYPE_BF16;
    uint16_t val;
    constexpr BF16(uint16_t bits) : val(bits) {}
};

// tt-metal 0.59 defines these itself, in a header that it shares with its host.
#if !defined(DPRINT_METAL_TREE_) || DPRINT_METAL_TREE_ != 59
enum TypedU32_ARRAY_Format {
    TypedU32_ARRAY_Format_Raw = 1,
    TypedU32_ARRAY_Format_Tensix_Config_Register_Data_Format_Type = 2,
};

// clang-format off
enum DPrintTypeID : uint8_t {
    DPrintCSTR, DPrintENDL, DPrintSETW, DPrintUINT8, DPrintUINT16, DPrintUINT32, DPrintUINT64, DPrintINT8, DPrintINT16,
    DPrintINT32, DPrintINT64, DPrintFLOAT32, DPrintCHAR, DPrintRAISE, DPrintWAIT, DPrintBFLOAT16, DPrintSETPRECISION,
    DPrintFIXED, DPrintDEFAULTFLOAT, DPrintHEX, DPrintOCT, DPrintDEC, DPrintTILESLICE, DPrintU32_ARRAY,
    DPrintTYPED_U32_ARRAY, DPrintTypeID_Count,
};
// clang-format on
#endif

struct U32_ARRAY {
    static constexpr char dprint_code = DPRINT_TYPE_ARRAY;
    uint32_t format = DPRINT_RAW_WORDS;
    uint32_t *ptr;
    uint32_t len;
    DPRINT_ALWAYS_ U32_ARRAY(const volatile uint32_t *words, uint32_t count)
        : ptr(const_cast<uint32_t *>(words)), len(count) {}
};

struct TYPED_U32_ARRAY : U32_ARRAY {
    DPRINT_ALWAYS_ TYPED_U32_ARRAY(uint16_t kind, uint16_t data_format, const volatile uint32_t *words, uint32_t count)
        : U32_ARRAY(words, count) {
        if (kind != TypedU32_ARRAY_Format_Raw) {
            format = data_format;
        }
    }
};

// A kernel specializes these three to have a type of its own printed as one of the types above.
template <class T>
DPRINT_ALWAYS_ uint8_t DebugPrintTypeToId() {
    static_assert(dprint_::is_printable<T>, DPRINT_UNPRINTABLE_TEXT);
    return DPrintTypeID_Count;
}

template <class T>
uint32_t DebugPrintTypeToSize(T) {
    return sizeof(T);
}

template <class T>
const uint8_t *DebugPrintTypeAddr(T *value) {
    return reinterpret_cast<const uint8_t *>(value);
}

// With the NUL.
inline uint32_t DebugPrintStrLen(const char *text) {
    return dprint_::until_nul(text).size + 1;
}

namespace dprint_ {

template <class As, class Origin>
DPRINT_ALWAYS_ void send_bytes_as(Origin site, const uint8_t *bytes, uint32_t size) {
    As value(0);
    __builtin_memcpy(static_cast<void *>(&value), bytes, size < sizeof value ? size : sizeof value);
    send(site, value);
}

// Prints an item as the type that DebugPrintTypeToId names. The id is a constant, so one case remains.
template <class Origin, class T>
DPRINT_ALWAYS_ void send_by_type_id(Origin site, T &item) {
    const uint8_t *bytes = DebugPrintTypeAddr<T>(&item);
    const uint32_t size = DebugPrintTypeToSize<T>(item);
    // clang-format off
    switch (DebugPrintTypeToId<T>()) {
    case DPrintUINT8:     return send_bytes_as<uint8_t>(site, bytes, size);
    case DPrintUINT16:    return send_bytes_as<uint16_t>(site, bytes, size);
    case DPrintUINT32:    return send_bytes_as<uint32_t>(site, bytes, size);
    case DPrintUINT64:    return send_bytes_as<uint64_t>(site, bytes, size);
    case DPrintINT8:      return send_bytes_as<int8_t>(site, bytes, size);
    case DPrintINT16:     return send_bytes_as<int16_t>(site, bytes, size);
    case DPrintINT32:     return send_bytes_as<int32_t>(site, bytes, size);
    case DPrintINT64:     return send_bytes_as<int64_t>(site, bytes, size);
    case DPrintFLOAT32:   return send_bytes_as<float>(site, bytes, size);
    case DPrintBFLOAT16:  return send_bytes_as<BF16>(site, bytes, size);
    case DPrintCHAR:      return send_bytes_as<char>(site, bytes, size);
    case DPrintENDL:      return send(site, ENDL());
    case DPrintCSTR:      return send(site, reinterpret_cast<const char *>(bytes));
    case DPrintU32_ARRAY: return send(site, U32_ARRAY(reinterpret_cast<const uint32_t *>(bytes), size / 4));
    default:              return send(site, "[DebugPrintTypeToId names no type of value]" + 0);
    }
    // clang-format on
}

} // namespace dprint_

#endif

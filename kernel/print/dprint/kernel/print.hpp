// DPRINT("format", ...) in C++: from an argument's type to its code and words, and from there into the ring.
#ifndef DPRINT_KERNEL_PRINT_HPP
#define DPRINT_KERNEL_PRINT_HPP

#include <dprint/format_syntax.h>
#include <dprint/kernel/site.hpp>
#include <dprint/kernel/tile.h>

namespace dprint_ {

template <class A, class B>
inline constexpr bool same = false;
template <class A>
inline constexpr bool same<A, A> = true;

template <class T, class... Options>
inline constexpr bool one_of = (same<T, Options> || ...);

template <class T>
inline constexpr bool is_pointer = same<T, decltype(nullptr)>;
template <class T>
inline constexpr bool is_pointer<T *> = true;

template <class T>
inline constexpr bool is_integer = one_of<T, signed char, unsigned char, short, unsigned short, int, unsigned, long,
                                          unsigned long, long long, unsigned long long, char16_t, char32_t, wchar_t>;

// As in tt-metal, an enum holds flags if ORing two of them gives another.
template <class T, class = T>
inline constexpr bool is_flags = false;
template <class T>
inline constexpr bool is_flags<T, decltype(T{} | T{})> = true;

// A class is printable if it names its type code and consists of that type's words.
template <class T, class = void>
inline constexpr char declared_code = DPRINT_TYPE_NONE;
template <class T>
inline constexpr char declared_code<T, decltype(void(T::dprint_code))> = T::dprint_code;

template <class T>
constexpr char integer_code() {
    constexpr char codes[] = {DPRINT_TYPE_U8,  DPRINT_TYPE_I8,  DPRINT_TYPE_U16, DPRINT_TYPE_I16,
                              DPRINT_TYPE_U32, DPRINT_TYPE_I32, DPRINT_TYPE_U64, DPRINT_TYPE_I64};
    return codes[2 * __builtin_ctz(sizeof(T)) + (static_cast<T>(-1) < static_cast<T>(1))];
}

template <class T>
constexpr auto type_name() {
    // The signature ends in "T = name]".
    text signature = until_nul(__PRETTY_FUNCTION__);
    uint32_t start = 0;
    while (signature.bytes[start] != '=') {
        start++;
    }
    return text{signature.bytes + start + 2, signature.size - start - 3};
}

template <class T>
constexpr type_code code_of() {
    if constexpr (__is_enum(T)) {
        return {is_flags<T> ? DPRINT_TYPE_FLAGS : DPRINT_TYPE_ENUM, integer_code<__underlying_type(T)>(),
                type_name<T>()};
    } else if constexpr (is_integer<T>) {
        return {integer_code<T>()};
    } else {
        return {static_cast<char>(same<T, bool>                       ? DPRINT_TYPE_BOOL
                                  : same<T, char>                     ? DPRINT_TYPE_CHAR
                                  : same<T, float>                    ? DPRINT_TYPE_F32
                                  : same<T, double>                   ? DPRINT_TYPE_F64
                                  : one_of<T, char *, const char *>   ? DPRINT_TYPE_STRING
                                  : is_pointer<T> && sizeof(T) == 4   ? DPRINT_TYPE_POINTER32
                                  : is_pointer<T>                     ? DPRINT_TYPE_POINTER64
                                  : __is_base_of(dprint_wire_tile, T) ? DPRINT_TYPE_TILE
                                  : same<T, dprint_wire_placed_tile>  ? DPRINT_TYPE_PLACED_TILE
                                  : same<T, dprint_wire_pages>        ? DPRINT_TYPE_PAGES
                                  : same<T, dprint_wire_buffer>       ? DPRINT_TYPE_BUFFER
                                                                      : static_cast<dprint_type>(declared_code<T>))};
    }
}

template <class T>
inline constexpr uint32_t words_of = code_of<T>().words();
template <class T>
inline constexpr int wire_type = code_of<T>().code;

// A string that is known to be in the dictionary has no data to send.
struct dictionary_string {
    static constexpr char dprint_code = DPRINT_TYPE_STRING;
    uint32_t word;
};

template <class T>
DPRINT_ALWAYS_ uint32_t *store(uint32_t *words, const T &value) {
    if constexpr (__is_enum(T) || is_integer<T> || one_of<T, bool, char>) {
        const auto wide = static_cast<uint64_t>(value);
        __builtin_memcpy(words, &wide, 4 * words_of<T>);
    } else if constexpr (same<T, decltype(nullptr)>) {
        __builtin_memset(words, 0, 4 * words_of<T>);
    } else if constexpr (words_of<T> != 0) {
        __builtin_memcpy(words, static_cast<const void *>(&value), 4 * words_of<T>);
    }
    return words + words_of<T>;
}

// Whether data follows the argument's fixed words. For a label of a stream, only the optimiser knows.
template <class T>
DPRINT_ALWAYS_ bool has_data(const T &value) {
    if constexpr (__is_base_of(dictionary_string, T)) {
        return false;
    } else if constexpr (wire_type<T> == DPRINT_TYPE_STRING && !is_pointer<T>) {
        return !DPRINT_IS_CONSTANT_STRING(value.word);
    } else {
        return wire_type<T> == DPRINT_TYPE_STRING ||
               constant<dprint_type_category(wire_type<T>)>::value == DPRINT_CATEGORY_ELEMENTS;
    }
}

template <class Origin, class... Arguments>
DPRINT_ALWAYS_ void send([[maybe_unused]] Origin site, [[maybe_unused]] const Arguments &...arguments) {
    constexpr bool printable = ((wire_type<Arguments> != DPRINT_TYPE_NONE) && ...);
    static_assert(printable, DPRINT_UNPRINTABLE_TEXT);
    static_assert(sizeof...(Arguments) <= DPRINT_MAX_ARGUMENTS, "a print has more than 64 arguments");
    if constexpr (DPRINT_HAS_RING_ && printable) {
        constexpr uint32_t count = (0 + ... + words_of<Arguments>);
        const uint32_t id = register_site<Arguments...>(site);
        uint32_t words[count < DPRINT_SHORT_WORDS ? DPRINT_SHORT_WORDS : count];
        [[maybe_unused]] uint32_t *at = words;
        ((at = store(at, arguments)), ...);
        if (count <= DPRINT_SHORT_WORDS && !(has_data(arguments) || ...)) {
            dprint_send_short_(id, words, count);
        } else if (dprint_begin_long_(id, words, count)) {
            at = words;
            if (((at += words_of<Arguments>,
                  !has_data(arguments) || dprint_send_data_(wire_type<Arguments>, at - words_of<Arguments>)) &&
                 ...)) {
                dprint_end_long_();
            }
        }
    }
}

template <class... Arguments>
constexpr dprint_format_fault check(text format) {
    constexpr uint32_t categories[] = {
        (wire_type<Arguments> == DPRINT_TYPE_NONE ? ~0u : dprint_type_category(wire_type<Arguments>))..., 0};
    return dprint_format_check(format.bytes, format.size, categories, sizeof...(Arguments));
}

struct printed {};

template <class Origin, class... Arguments>
DPRINT_ALWAYS_ printed print(Origin site, Arguments... arguments) {
    constexpr dprint_format_fault fault = check<Arguments...>(site().format);
    static_assert(fault != DPRINT_BAD_BRACE, DPRINT_BAD_BRACE_TEXT);
    static_assert(fault != DPRINT_MIXED_INDEXING, DPRINT_MIXED_INDEXING_TEXT);
    static_assert(fault != DPRINT_INDEX_TOO_HIGH, DPRINT_INDEX_TOO_HIGH_TEXT);
    static_assert(fault != DPRINT_UNUSED_ARGUMENT, DPRINT_UNUSED_ARGUMENT_TEXT);
    static_assert(fault != DPRINT_WRONG_COUNT, DPRINT_WRONG_COUNT_TEXT);
    static_assert(fault != DPRINT_SPEC_MISFIT, DPRINT_SPEC_MISFIT_TEXT);
    static_assert(fault != DPRINT_TOO_WIDE, DPRINT_TOO_WIDE_TEXT);
    send(site, arguments...);
    return {};
}

} // namespace dprint_

// The empty string in front makes anything but a literal an error.
#define DPRINT_ORIGIN_(kind, format) \
    ([] { return ::dprint_::origin{kind, ::dprint_::literal(__FILE__), __LINE__, ::dprint_::literal("" format)}; })
#define DPRINT_CALL_(kind, format, ...) ::dprint_::print(DPRINT_ORIGIN_(kind, format), ##__VA_ARGS__)
#define DPRINT_AS_(kind, ...) (DPRINT_ON_ ? (void)DPRINT_CALL_(kind, __VA_ARGS__) : (void)0)
#define DPRINT_NOWHERE_(kind) ::dprint_::print([] { return ::dprint_::origin{kind, {"", 0}, 0, {"", 0}}; })

#endif

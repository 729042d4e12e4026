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
template <>
inline constexpr char declared_code<dprint_wire_placed_tile> = DPRINT_TYPE_PLACED_TILE;
template <>
inline constexpr char declared_code<dprint_wire_pages> = DPRINT_TYPE_PAGES;
template <>
inline constexpr char declared_code<dprint_wire_buffer> = DPRINT_TYPE_BUFFER;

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
constexpr char plain_code() {
    if (same<T, bool>) {
        return DPRINT_TYPE_BOOL;
    }
    if (same<T, char>) {
        return DPRINT_TYPE_CHAR;
    }
    if (one_of<T, float, double>) {
        return same<T, float> ? DPRINT_TYPE_F32 : DPRINT_TYPE_F64;
    }
    if (one_of<T, char *, const char *>) {
        return DPRINT_TYPE_STRING;
    }
    if (is_pointer<T>) {
        return sizeof(void *) == 4 ? DPRINT_TYPE_POINTER32 : DPRINT_TYPE_POINTER64;
    }
    return __is_base_of(dprint_wire_tile, T) ? static_cast<char>(DPRINT_TYPE_TILE) : declared_code<T>;
}

template <class T>
constexpr type_code code_of() {
    if constexpr (__is_enum(T)) {
        return {is_flags<T> ? DPRINT_TYPE_FLAGS : DPRINT_TYPE_ENUM, integer_code<__underlying_type(T)>(),
                type_name<T>()};
    } else if constexpr (is_integer<T>) {
        return {integer_code<T>()};
    } else {
        return {plain_code<T>()};
    }
}

template <class T>
inline constexpr uint32_t words_of = code_of<T>().words();
template <class T>
inline constexpr int wire_type = code_of<T>().code;
template <class T>
inline constexpr bool is_printable = wire_type<T> != DPRINT_TYPE_NONE;
template <class T>
inline constexpr bool may_have_data = (dprint_type_category(wire_type<T>) &
                                       (DPRINT_CATEGORY_STRING | DPRINT_CATEGORY_ELEMENTS)) != 0;

// Returns the place of the next argument.
template <class T>
DPRINT_ALWAYS_ uint32_t *store(uint32_t *words, const T &value) {
    constexpr bool is_whole_number = __is_enum(T) || is_integer<T> || one_of<T, bool, char>;
    if constexpr (is_whole_number && words_of<T> == 1) {
        *words = static_cast<uint32_t>(value); // by way of 64 bits, GCC would widen a loop's counter too
    } else if constexpr (same<T, decltype(nullptr)>) {
        __builtin_memset(words, 0, 4 * words_of<T>);
    } else if constexpr (sizeof(T) == 2 && words_of<T> == 1) {
        *words = value.val;
    } else if constexpr (words_of<T> != 0) {
        __builtin_memcpy(words, static_cast<const void *>(&value), 4 * words_of<T>);
    }
    return words + words_of<T>;
}

// Whether data follows these fixed words. For a string of the dictionary, the optimiser knows that none does.
template <class T>
DPRINT_ALWAYS_ bool has_data([[maybe_unused]] const dprint_plain_word_ *words) {
    if constexpr (wire_type<T> == DPRINT_TYPE_STRING && !is_pointer<T>) {
        return !DPRINT_IS_CONSTANT_STRING(*words);
    } else {
        return may_have_data<T>;
    }
}

// These two move `*at` past the argument.
template <class T>
DPRINT_ALWAYS_ bool next_has_data(const dprint_plain_word_ **at) {
    *at += words_of<T>;
    return has_data<T>(*at - words_of<T>);
}

template <class T>
DPRINT_ALWAYS_ bool send_next_data(const dprint_plain_word_ **at) {
    return !next_has_data<T>(at) || dprint_send_data_(wire_type<T>, *at - words_of<T>);
}

template <class... Arguments>
DPRINT_ALWAYS_ void send_words(uint32_t id, const dprint_plain_word_ *words, bool with_data) {
    constexpr uint32_t count = (0 + ... + words_of<Arguments>);
    if (count <= DPRINT_SHORT_WORDS && !with_data) {
        dprint_send_short_(id, words, count);
    } else if (!dprint_launch_is_muted_() && dprint_begin_long_(id, words, count) &&
               (!with_data || (send_next_data<Arguments>(&words) && ...))) {
        dprint_end_long_();
    }
}

template <class Origin, class... Arguments>
DPRINT_ALWAYS_ void send([[maybe_unused]] Origin site, [[maybe_unused]] const Arguments &...arguments) {
    constexpr bool printable = (is_printable<Arguments> && ...);
    static_assert(printable, DPRINT_UNPRINTABLE_TEXT);
    static_assert(sizeof...(Arguments) <= DPRINT_MAX_ARGUMENTS, "a print has more than 64 arguments");
    if constexpr (DPRINT_SENDS_ && printable) {
        constexpr uint32_t count = (0 + ... + words_of<Arguments>);
        const uint32_t id = register_site<Arguments...>(site);
        if constexpr (sizeof...(Arguments) == 1 && count > DPRINT_SHORT_WORDS) {
            // A tile is its own words, and need not be copied. The barrier stands for the cast.
            __asm__ volatile("" ::: "memory");
            return send_words<Arguments...>(id, (reinterpret_cast<const dprint_plain_word_ *>(&arguments), ...),
                                            (may_have_data<Arguments> && ...));
        }
        uint32_t words[count < DPRINT_SHORT_WORDS ? DPRINT_SHORT_WORDS : count];
        [[maybe_unused]] uint32_t *end = words;
        ((end = store(end, arguments)), ...);
        [[maybe_unused]] const dprint_plain_word_ *at = words;
        send_words<Arguments...>(id, words, (next_has_data<Arguments>(&at) || ...));
    }
}

template <class... Arguments>
constexpr dprint_format_fault check(text format) {
    constexpr uint32_t categories[] = {(is_printable<Arguments> ? dprint_type_category(wire_type<Arguments>) : ~0u)...,
                                       0};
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

// The format is a literal, or a static constexpr array.
#define DPRINT_ORIGIN_(kind, format) \
    ([] { return ::dprint_::origin{kind, ::dprint_::literal(__FILE__), __LINE__, ::dprint_::literal(format)}; })
#define DPRINT_CALL_(kind, format, ...) ::dprint_::print(DPRINT_ORIGIN_(kind, format), ##__VA_ARGS__)
#define DPRINT_AS_(kind, ...) (DPRINT_PRINTS_ ? (void)DPRINT_CALL_(kind, __VA_ARGS__) : (void)0)
#define DPRINT_ID_FOR_(kind, type) ::dprint_::register_site<type>(DPRINT_ORIGIN_(kind, "{}"))
#define DPRINT_NOWHERE_(kind) ::dprint_::print([] { return ::dprint_::origin{kind, {"", 0}, 0, {"", 0}}; })

#endif

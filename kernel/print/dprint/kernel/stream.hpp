// DPRINT << x << ENDL(), and the macro that serves both styles.
//
// The items of a statement gather in a list of types, and leave as one record when the statement ends. So a
// statement costs what the same format-style print does, and is shown or counted as a whole.
#ifndef DPRINT_KERNEL_STREAM_HPP
#define DPRINT_KERNEL_STREAM_HPP

#include <dprint/kernel/dialect.h>
#include <dprint/kernel/print.hpp>

namespace dprint_ {

struct manipulator {
    static constexpr char dprint_code = DPRINT_TYPE_MANIPULATOR;
    uint32_t word;
    constexpr manipulator(dprint_manipulator which, uint32_t operand)
        : word(uint32_t{which} << 16 | (operand < DPRINT_MAX_WIDTH ? operand : DPRINT_MAX_WIDTH)) {}
};

struct array {
    static constexpr char dprint_code = DPRINT_TYPE_ARRAY;
    dprint_wire_array wire;
    DPRINT_ALWAYS_ array(uint32_t format, const volatile uint32_t *words, uint32_t count)
        : wire{format, static_cast<uint32_t>(reinterpret_cast<uintptr_t>(words)), count} {}
};

template <dprint_site_kind Kind>
struct signal {
    uint32_t code;
    constexpr signal(uint32_t number) : code(number) {}
};

// A character array in a stream. It is a dictionary string if the optimiser knows its text.
struct label {
    static constexpr char dprint_code = DPRINT_TYPE_STRING;
    uint32_t word;
};

// Byte `at` of the entry of a constant string: no line, no types, no file.
template <uint32_t At, uint32_t N>
DPRINT_ALWAYS_ uint64_t label_byte(const char (&text)[N]) {
    if constexpr (At >= entry_overhead && At - entry_overhead + 1 < N) {
        return static_cast<uint8_t>(text[At - entry_overhead]);
    } else {
        return At == 4 ? DPRINT_SITE_STRING : 0;
    }
}

template <uint32_t At, uint32_t N, uint32_t... I>
DPRINT_ALWAYS_ uint64_t label_word(const char (&text)[N], indices<I...>) {
    return ((label_byte<At + I>(text) << 8 * I) | ...);
}

template <uint32_t Offset, uint32_t N>
DPRINT_ALWAYS_ void store_label_chunk(const char (&text)[N], uint32_t hash, uint32_t key) {
#define DPRINT_WORD_(i) label_word<Offset + 8 * (i)>(text, count_to<8>{})
    DPRINT_STORE_CHUNK_(hash, key, entry_overhead + N - 1, Offset, DPRINT_WORD_);
#undef DPRINT_WORD_
}

template <uint32_t N, uint32_t... At, uint32_t... Chunk>
DPRINT_ALWAYS_ label make_label(const char (&text)[N], indices<At...>, indices<Chunk...>) {
#if defined(__OPTIMIZE__) && !defined(__clang__)
    uint32_t hash = DPRINT_HASH_START, key = 0;
    ((hash = dprint_hash_byte(hash, static_cast<uint32_t>(label_byte<At>(text))),
      key = key_byte(key, static_cast<uint32_t>(label_byte<At>(text)))),
     ...);
    if (DPRINT_HAS_RING_ && __builtin_constant_p(hash) && __builtin_constant_p(key) &&
        __builtin_constant_p(text[N - 1]) && text[N - 1] == 0) {
        (store_label_chunk<Chunk * DPRINT_CHUNK_BYTES>(text, hash, key), ...);
        return {DPRINT_CONSTANT_STRING(dprint_site_id(hash))};
    }
#endif
    return {static_cast<uint32_t>(reinterpret_cast<uintptr_t>(text))};
}

// The items so far, last one outermost.
template <class Origin>
struct stream {
    static constexpr uint32_t items = 0;
    Origin site;

    DPRINT_ALWAYS_ stream start() const {
        return *this;
    }
    template <class... Later>
    DPRINT_ALWAYS_ void flush(const Later &...later) const {
        if constexpr (sizeof...(Later) != 0) {
            send(site, later...);
        }
    }
};

template <class Earlier, class Item>
struct stream_item {
    static constexpr uint32_t items = Earlier::items + 1;
    Earlier earlier;
    Item item;

    DPRINT_ALWAYS_ auto start() const {
        return earlier.start();
    }
    template <class... Later>
    DPRINT_ALWAYS_ void flush(const Later &...later) const {
        earlier.flush(item, later...);
    }
};

template <class Stream, class Item>
DPRINT_ALWAYS_ auto append(const Stream &items, Item item) {
    if constexpr (Stream::items == DPRINT_MAX_ARGUMENTS) {
        items.flush();
        return append(items.start(), item);
    } else {
        return stream_item<Stream, Item>{items, item};
    }
}

// The host holds back or releases text at a signal, so the text before it must have left.
template <dprint_site_kind Kind, class Stream>
DPRINT_ALWAYS_ auto send_signal(const Stream &items, uint32_t code) {
    items.flush();
    auto site = items.start().site;
    send([=] { return origin{Kind, site().file, site().line, {"", 0}}; }, code);
    return items.start();
}

template <class Stream, class Item, uint32_t = Stream::items>
DPRINT_ALWAYS_ auto operator<<(const Stream &items, const Item &item) {
    if constexpr (__is_base_of(signal<DPRINT_SITE_RAISE>, Item)) {
        return send_signal<DPRINT_SITE_RAISE>(items, item.code);
    } else if constexpr (__is_base_of(signal<DPRINT_SITE_WAIT>, Item)) {
        return send_signal<DPRINT_SITE_WAIT>(items, item.code);
    } else {
        return append(items, item);
    }
}

template <class Stream, uint32_t N, uint32_t = Stream::items>
DPRINT_ALWAYS_ auto operator<<(const Stream &items, const char (&text)[N]) {
    constexpr uint32_t bytes = entry_overhead + N - 1;
    return append(items, make_label(text, count_to<bytes>{}, count_to<chunks_for(bytes)>{}));
}

// DPRINT expands to `statement{} = site ->* DPRINT_STYLE_`. A parenthesis after that invokes the macro
// DPRINT_STYLE_, and the print is done before `->*`. Otherwise it is the object of that name, and starts a stream.
// The assignment binds last, and so sees the whole statement.
struct stream_style {};

template <class Origin>
struct site_of {
    Origin site;
    DPRINT_ALWAYS_ stream<Origin> operator->*(stream_style) const {
        return {site};
    }
    DPRINT_ALWAYS_ stream<Origin> operator->*(printed) const {
        return {site};
    }
};
template <class Origin>
site_of(Origin) -> site_of<Origin>;

struct statement {
    template <class Stream>
    DPRINT_ALWAYS_ void operator=(const Stream &items) const { // NOLINT(misc-unconventional-assign-operator)
        items.flush();
    }
};

// The one argument of DPRINT_MATH and its like is a format, or in the stream style a whole statement.
template <class Origin, class Body>
DPRINT_ALWAYS_ void print_or_run(Origin site, Body body) {
    if constexpr (same<decltype(body()), const char *>) {
        print([=] { return origin{DPRINT_SITE_PRINT, site().file, site().line, until_nul(body())}; });
    } else {
        body();
    }
}

} // namespace dprint_

inline constexpr dprint_::stream_style DPRINT_STYLE_{};
#define DPRINT_STYLE_(...) DPRINT_CALL_(DPRINT_SITE_PRINT, __VA_ARGS__)
#define DPRINT \
    !DPRINT_ON_ ? (void)0 \
                : ::dprint_::statement{} = ::dprint_::site_of{DPRINT_ORIGIN_(DPRINT_SITE_STREAM, "")}->*DPRINT_STYLE_

#define DPRINT_ONE_(body) \
    ::dprint_::print_or_run( \
        DPRINT_ORIGIN_(DPRINT_SITE_PRINT, ""), [&]() __attribute__((always_inline)) { \
            return __extension__({ body; }); \
        })
#define DPRINT_SEVERAL_(...) (void)DPRINT_CALL_(DPRINT_SITE_PRINT, __VA_ARGS__)
#define DPRINT_SECOND_(first, second, ...) second
#define DPRINT_BY_COUNT_(first, ...) DPRINT_SECOND_(~, __VA_OPT__(DPRINT_SEVERAL_, ) DPRINT_ONE_, ~)
#define DPRINT_IF_(condition, ...) (DPRINT_ON_ && (condition) ? DPRINT_BY_COUNT_(__VA_ARGS__)(__VA_ARGS__) : (void)0)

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

#if DPRINT_DIALECT != DPRINT_FORMATS
struct RAISE : dprint_::signal<DPRINT_SITE_RAISE> {
    using signal::signal;
};

struct WAIT : dprint_::signal<DPRINT_SITE_WAIT> {
    using signal::signal;
};
#endif

struct F32 {
    static constexpr char dprint_code = DPRINT_TYPE_F32;
    float value;
    constexpr F32(float number) : value(number) {}
};

struct U32 {
    static constexpr char dprint_code = DPRINT_TYPE_U32;
    uint32_t value;
    constexpr U32(uint32_t number) : value(number) {}
};

struct BF16 {
    static constexpr char dprint_code = DPRINT_TYPE_BF16;
    uint32_t value;
    constexpr BF16(uint16_t bits) : value(bits) {}
};

struct U32_ARRAY : dprint_::array {
    DPRINT_ALWAYS_ U32_ARRAY(const volatile uint32_t *words, uint32_t count) : array(DPRINT_RAW_WORDS, words, count) {}
};

#if DPRINT_DIALECT != DPRINT_FORMATS
// tt-metal 0.59 defines this itself.
#if !defined(DPRINT_METAL_TREE_) || DPRINT_METAL_TREE_ != 59
enum TypedU32_ARRAY_Format {
    TypedU32_ARRAY_Format_Raw = 1,
    TypedU32_ARRAY_Format_Tensix_Config_Register_Data_Format_Type = 2,
};
#endif

struct TYPED_U32_ARRAY : dprint_::array {
    DPRINT_ALWAYS_ TYPED_U32_ARRAY(uint16_t kind, uint16_t format, const volatile uint32_t *words, uint32_t count)
        : array(kind != TypedU32_ARRAY_Format_Raw ? format : DPRINT_RAW_WORDS, words, count) {}
};
#endif

#endif

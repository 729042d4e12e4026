// Builds a site's dictionary entry while a C++ kernel compiles, and puts it into the ELF file.
// There is no standard library here: Debian's cross compiler has none.
#ifndef DPRINT_KERNEL_SITE_HPP
#define DPRINT_KERNEL_SITE_HPP

#include <dprint/kernel/config.h>

#define DPRINT_ALWAYS_ inline __attribute__((always_inline))

namespace dprint_ {

struct text {
    const char *bytes;
    uint32_t size;
};

template <uint32_t N>
constexpr text literal(const char (&bytes)[N]) {
    return {bytes, N - 1};
}

constexpr text until_nul(const char *bytes) {
    uint32_t size = 0;
    while (bytes[size] != 0) {
        size++;
    }
    return {bytes, size};
}

// A site passes this in a lambda, which is how a literal reaches a template in C++17.
struct origin {
    dprint_site_kind kind;
    text file;
    uint32_t line;
    text format;
};

// An argument's entry in the site's list of types.
struct type_code {
    char code;
    char base = 0; // of an enum, like the name
    text name = {"", 0};

    constexpr uint32_t size() const {
        return base == 0 ? 1 : 3 + name.size;
    }
    constexpr uint32_t words() const {
        return dprint_type_words(base == 0 ? code : base);
    }
};

template <uint32_t... I>
struct indices {};
#if __has_builtin(__make_integer_seq)
template <class, uint32_t... I>
struct indices_holder {
    using type = indices<I...>;
};
template <uint32_t N>
using count_to = typename __make_integer_seq<indices_holder, uint32_t, N>::type;
#else
template <uint32_t N>
using count_to = indices<__integer_pack(N)...>;
#endif

constexpr uint32_t words_per_chunk = DPRINT_CHUNK_BYTES / 8;

constexpr uint32_t chunks_for(uint32_t bytes) {
    return (bytes + DPRINT_CHUNK_BYTES - 1) / DPRINT_CHUNK_BYTES;
}

// The second hash keeps the chunks of two sites apart even if their ids collide.
constexpr uint32_t key_byte(uint32_t key, uint32_t byte) {
    return (key << 7 | key >> 25) * 5 + (byte & 0xFFu);
}

template <uint32_t Bytes>
struct entry {
    uint64_t words[chunks_for(Bytes) * words_per_chunk] = {};
    uint32_t size = 0, hash = DPRINT_HASH_START, key = 0;

    constexpr void add(uint32_t byte) {
        words[size / 8] |= uint64_t{byte & 0xFFu} << size % 8 * 8;
        size++;
        hash = dprint_hash_byte(hash, byte);
        key = key_byte(key, byte);
    }
    constexpr void add(text piece) {
        for (uint32_t i = 0; i < piece.size; i++) {
            add(static_cast<uint8_t>(piece.bytes[i]));
        }
    }
    constexpr void add(type_code type) {
        add(static_cast<uint8_t>(type.code));
        if (type.base != 0) {
            add(static_cast<uint8_t>(type.base));
            add(type.name);
            add(';');
        }
    }
};

constexpr uint32_t entry_overhead = 7; // line, kind and two NULs

template <uint32_t Bytes, class... Codes>
constexpr entry<Bytes> make_entry(origin site, Codes... types) {
    entry<Bytes> made;
    for (uint32_t shift = 0; shift < 32; shift += 8) {
        made.add(site.line >> shift);
    }
    made.add(site.kind);
    (made.add(types), ...);
    made.add(0u);
    made.add(site.file);
    made.add(0u);
    made.add(site.format);
    return made;
}

// GCC ignores a section attribute in a template, so the assembler stores the bytes. `inline` keeps the statement's
// length from counting against inlining. The optimiser may repeat or reorder chunks; the host sorts that out.
#define DPRINT_STORE_CHUNK_(hash, key, bytes, offset, word) \
    __asm__ volatile inline(".pushsection " DPRINT_SECTION ",\"\",@progbits\n.balign 4\n" \
                            ".4byte %0, %1, %2, %3, %4, %5\n.8byte %6, %7, %8, %9, %10, %11, %12, %13\n.popsection" \
                            : \
                            : "n"(DPRINT_ENTRY_CHUNK), "n"(sizeof(dprint_chunk)), "n"(hash), "n"(key), "n"(bytes), \
                              "n"(offset), "n"(word(0)), "n"(word(1)), "n"(word(2)), "n"(word(3)), "n"(word(4)), \
                              "n"(word(5)), "n"(word(6)), "n"(word(7)))

template <uint64_t Value>
struct constant {
    static constexpr uint64_t value = Value;
};

template <uint32_t Hash, uint32_t Key, uint32_t Bytes, uint32_t Offset, uint64_t... Words>
DPRINT_ALWAYS_ void store_chunk() {
    constexpr uint64_t words[] = {Words...};
#define DPRINT_WORD_(i) constant<words[i]>::value
    DPRINT_STORE_CHUNK_(Hash, Key, Bytes, Offset, DPRINT_WORD_);
#undef DPRINT_WORD_
}

template <class MakeEntry, uint32_t... Chunk>
DPRINT_ALWAYS_ uint32_t store_entry(MakeEntry make, indices<Chunk...>) {
    constexpr auto made = make();
#define DPRINT_WORD_(i) made.words[Chunk * words_per_chunk + (i)]
    (store_chunk<made.hash, made.key, made.size, Chunk * DPRINT_CHUNK_BYTES, DPRINT_WORD_(0), DPRINT_WORD_(1),
                 DPRINT_WORD_(2), DPRINT_WORD_(3), DPRINT_WORD_(4), DPRINT_WORD_(5), DPRINT_WORD_(6),
                 DPRINT_WORD_(7)>(),
     ...);
#undef DPRINT_WORD_
    return static_cast<uint32_t>(constant<dprint_site_id(made.hash)>::value);
}

template <class T>
constexpr type_code code_of();

// Stores the site in the ELF file and returns its id.
template <class... Arguments, class Origin>
DPRINT_ALWAYS_ uint32_t register_site(Origin site) {
    constexpr origin place = site();
    constexpr uint32_t bytes =
        ((entry_overhead + place.file.size + place.format.size) + ... + code_of<Arguments>().size());
    return store_entry([=] { return make_entry<bytes>(site(), code_of<Arguments>()...); },
                       count_to<chunks_for(bytes)>{});
}

} // namespace dprint_

#endif

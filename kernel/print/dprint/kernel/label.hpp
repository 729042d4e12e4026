// A string literal in a stream. No template can see its text, but the optimiser can, and puts it into the dictionary.
#ifndef DPRINT_KERNEL_LABEL_HPP
#define DPRINT_KERNEL_LABEL_HPP

#include <dprint/kernel/site.hpp>

namespace dprint_ {

// The word names a dictionary string. For an array whose text is not a constant, it is the address.
struct label {
    static constexpr char dprint_code = DPRINT_TYPE_STRING;
    uint32_t word;
    bool ends_line;
};

// Byte `At` of the entry of a constant string: no line, no types, no file.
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
    uint32_t hash = DPRINT_HASH_START;
    uint32_t key = 0;
    ((hash = dprint_hash_byte(hash, static_cast<uint32_t>(label_byte<At>(text))),
      key = key_byte(key, static_cast<uint32_t>(label_byte<At>(text)))),
     ...);
    if (DPRINT_SENDS_ && __builtin_constant_p(hash) && __builtin_constant_p(key) && __builtin_constant_p(text[N - 1]) &&
        text[N - 1] == 0) {
        (store_label_chunk<Chunk * DPRINT_CHUNK_BYTES>(text, hash, key), ...);
        const bool ends_line = ((At >= entry_overhead && label_byte<At>(text) == '\n') || ...);
        return {DPRINT_CONSTANT_STRING(dprint_site_id(hash)), ends_line};
    }
#endif
    return {static_cast<uint32_t>(reinterpret_cast<uintptr_t>(text)), false};
}

template <uint32_t N>
DPRINT_ALWAYS_ label make_label(const char (&text)[N]) {
    constexpr uint32_t bytes = entry_overhead + N - 1;
    return make_label(text, count_to<bytes>{}, count_to<chunks_for(bytes)>{});
}

} // namespace dprint_

#endif

/* Looks for NaN and infinity in a page. It takes an element for what decoder/numbers/data_format.c takes it for. */
#ifndef DPRINT_KERNEL_SCAN_H
#define DPRINT_KERNEL_SCAN_H

#include <dprint/kernel/memory.h>

#define DPRINT_SCAN_WORDS_ 8u /* in one round of the quick pass */

/* Whether any element has an exponent of all ones. Adding one to such an exponent carries into the sign's place. */
DPRINT_INLINE_ bool dprint_has_top_exponent_(const dprint_word_ *word, uint32_t count, uint32_t bits,
                                             uint32_t fraction_bits) {
    const uint32_t in_each_element = bits == 32 ? 1 : bits == 16 ? 0x00010001u : 0x01010101u;
    const uint32_t ones = in_each_element << fraction_bits;
    const uint32_t signs = in_each_element << (bits - 1);
    const uint32_t exponents = signs - ones;
    const dprint_word_ *end = word + count;
    uint32_t carries = 0;
    for (; word != end - count % DPRINT_SCAN_WORDS_; word += DPRINT_SCAN_WORDS_) {
#pragma GCC unroll 8
        for (uint32_t i = 0; i < DPRINT_SCAN_WORDS_; i++) {
            carries |= (word[i] & exponents) + ones;
        }
    }
    for (; word != end; word++) {
        carries |= (*word & exponents) + ones;
    }
    return (carries & signs) != 0;
}

/* An element without its sign. Earlier elements are in the lower bits. */
DPRINT_INLINE_ uint32_t dprint_magnitude_at_(const dprint_word_ *words, uint32_t index, uint32_t bits) {
    return words[index * bits / 32] >> index * bits % 32 & ((1u << (bits - 1)) - 1);
}

/* Every magnitude above that of infinity is a NaN. */
DPRINT_SMALL_ uint32_t dprint_classify_(const dprint_word_ *words, uint32_t elements, uint32_t bits,
                                        uint32_t infinity) {
    uint32_t found = 0;
    for (uint32_t i = 0; i < elements; i++) {
        uint32_t magnitude = dprint_magnitude_at_(words, i, bits);
        if (magnitude >= infinity) {
            found |= magnitude == infinity ? DPRINT_FOUND_INFINITY : DPRINT_FOUND_NAN;
        }
    }
    return found;
}

/* Only the exponents need a look, unless one is 255. */
DPRINT_INLINE_ uint32_t dprint_scan_block_floats_(uint32_t address, uint32_t elements, uint32_t bits) {
    const volatile uint8_t *exponents = (const volatile uint8_t *)(uintptr_t)address;
    const uint32_t face_rows = elements / DPRINT_FACE_SIDE;
    const dprint_word_ *words = (const dprint_word_ *)(uintptr_t)(address + ((face_rows + 15) & ~15u));
    uint32_t found = 0;
    for (uint32_t row = 0; row < face_rows; row++) {
        if (exponents[row] == UINT8_MAX) {
            found |= dprint_classify_(words + row * bits / 2, DPRINT_FACE_SIDE, bits, 1u << (bits - 2));
        }
    }
    return found;
}

/* Returns bits of enum dprint_found. The elements fill whole words. */
DPRINT_SHARED_ uint32_t dprint_scan_(uint32_t address, uint32_t format, uint32_t elements) {
    const uint32_t bits = dprint_format_bits(format);
    const uint32_t exponent_bits = dprint_format_exponent_bits(format);
    if (dprint_format_is_block(format)) {
        return exponent_bits == 8 ? dprint_scan_block_floats_(address, elements, bits) : 0;
    }
    const dprint_word_ *words = (const dprint_word_ *)(uintptr_t)address;
    const uint32_t fraction_bits = bits - 1 - exponent_bits;
    if (exponent_bits == 0 || !dprint_has_top_exponent_(words, elements * bits / 32, bits, fraction_bits)) {
        return 0;
    }
    if (format == DPRINT_Fp8_e4m3) {
        /* It has no infinity, and only its largest magnitude is a NaN. */
        return dprint_classify_(words, elements, bits, 0x7E) & DPRINT_FOUND_NAN;
    }
    return dprint_classify_(words, elements, bits, ((1u << exponent_bits) - 1) << fraction_bits);
}

#endif

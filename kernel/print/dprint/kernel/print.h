/* DPRINT in C. Arguments are numbered from the last, which is 1. */
#ifndef DPRINT_KERNEL_PRINT_H
#define DPRINT_KERNEL_PRINT_H

#include <dprint/kernel/check.h>
#include <dprint/kernel/tile.h>

struct dprint_bf16 {
    uint32_t bits;
};

/* The bfloat16 with these bits. */
DPRINT_INLINE_ struct dprint_bf16 bf16_t(uint16_t bits) {
    return (struct dprint_bf16){bits};
}

DPRINT_INLINE_ uint32_t dprint_hash_bytes_(uint32_t hash, const char *text, uint32_t size) {
#pragma GCC unroll 128
    for (uint32_t i = 0; i < size; i++) {
        hash = dprint_hash_byte(hash, (uint8_t)text[i]);
    }
    return hash;
}

/*
 * With optimisation on, this folds to a constant and the text stays out of the kernel. GCC's time to unroll a loop
 * grows with the square of its rounds, so there are two short loops in place of a long one.
 */
DPRINT_INLINE_ uint32_t dprint_hash_text_(uint32_t hash, const char *text, uint32_t size) {
    const uint32_t block = 128;
#pragma GCC unroll 512
    for (uint32_t at = 0; at < size - size % block; at += block) {
        hash = dprint_hash_bytes_(hash, text + at, block);
    }
    return dprint_hash_bytes_(hash, text + size - size % block, size % block);
}

DPRINT_INLINE_ uint32_t dprint_hash_place_(uint32_t line, uint32_t kind) {
    uint32_t hash = dprint_hash_byte(dprint_hash_byte(DPRINT_HASH_START, line), line >> 8);
    return dprint_hash_byte(dprint_hash_byte(dprint_hash_byte(hash, line >> 16), line >> 24), kind);
}

/* clang-format off */
/* Integers go by size and sign, since _Generic cannot name the type of a bit-field. */
#define DPRINT_INTEGER_CLASS_ 1
#define DPRINT_POINTER_CLASS_ 5
#define DPRINT_IS_INTEGER_(v) (__builtin_classify_type(v) == DPRINT_INTEGER_CLASS_ || _Generic(v, bool: 1, default: 0))
#define DPRINT_INTEGER_(v) __builtin_choose_expr(DPRINT_IS_INTEGER_(v), v, 0)
#define DPRINT_INTEGER_TYPE_(v, type) \
    ((__typeof__(DPRINT_INTEGER_(v)))-1 > 0 ? DPRINT_TYPE_U##type : DPRINT_TYPE_I##type)
#define DPRINT_TYPE_OF_(v) _Generic(v, \
    bool: DPRINT_TYPE_BOOL, char: DPRINT_TYPE_CHAR, float: DPRINT_TYPE_F32, double: DPRINT_TYPE_F64, \
    char *: DPRINT_TYPE_STRING, const char *: DPRINT_TYPE_STRING, struct dprint_bf16: DPRINT_TYPE_BF16, \
    struct dprint_wire_tile: DPRINT_TYPE_TILE, struct dprint_wire_pages: DPRINT_TYPE_PAGES, \
    struct dprint_wire_placed_tile: DPRINT_TYPE_PLACED_TILE, struct dprint_wire_buffer: DPRINT_TYPE_BUFFER, \
    default: __builtin_classify_type(v) == DPRINT_POINTER_CLASS_ \
        ? (sizeof(void *) == 4 ? DPRINT_TYPE_POINTER32 : DPRINT_TYPE_POINTER64) \
        : !DPRINT_IS_INTEGER_(v) ? DPRINT_TYPE_NONE \
        : sizeof(__typeof__(v)) == 1 ? DPRINT_INTEGER_TYPE_(v, 8) \
        : sizeof(__typeof__(v)) == 2 ? DPRINT_INTEGER_TYPE_(v, 16) \
        : sizeof(__typeof__(v)) == 4 ? DPRINT_INTEGER_TYPE_(v, 32) : DPRINT_INTEGER_TYPE_(v, 64))

/* Looks a code up in DPRINT_TYPES within a constant expression, by turning it into a type. */
#define DPRINT_CATEGORY_CASE_(name, code, words, category) char(*)[code]: DPRINT_CATEGORY_##category,
#define DPRINT_WORDS_CASE_(name, code, words, category) char(*)[code]: words,
#define DPRINT_LOOK_UP_(type, CASE, otherwise) _Generic((char(*)[type ? type : 1])0, DPRINT_TYPES(CASE) default: otherwise)

#define DPRINT_EVALUATE_(n, next, argument) \
    __auto_type dprint_value_##n = ((void)0, (argument)); \
    enum { \
        dprint_type_##n = DPRINT_TYPE_OF_(dprint_value_##n), \
        dprint_category_##n = DPRINT_LOOK_UP_(dprint_type_##n, DPRINT_CATEGORY_CASE_, DPRINT_CATEGORY_OTHER), \
        dprint_size_##n = DPRINT_LOOK_UP_(dprint_type_##n, DPRINT_WORDS_CASE_, 0), \
        dprint_offset_##next = dprint_offset_##n + dprint_size_##n, \
    }; \
    _Static_assert((int)dprint_type_##n != DPRINT_TYPE_NONE, DPRINT_UNPRINTABLE_TEXT);

#define DPRINT_STORE_(n, next, a) \
    if (DPRINT_IS_INTEGER_(dprint_value_##n) && dprint_size_##n == 1) { \
        dprint_words_[dprint_offset_##n] = (uint32_t)DPRINT_INTEGER_(dprint_value_##n); \
    } else { \
        __builtin_memcpy(dprint_words_ + dprint_offset_##n, (const void *)&dprint_value_##n, \
                         sizeof(__typeof__(dprint_value_##n))); \
    }
#define DPRINT_CODE_(n, next, a) dprint_type_##n,
#define DPRINT_HASH_CODE_(n, next, a) dprint_id_ = dprint_hash_byte(dprint_id_, dprint_type_##n);
#define DPRINT_OR_HAS_DATA_(n, next, a) || (dprint_category_##n & (DPRINT_CATEGORY_STRING | DPRINT_CATEGORY_ELEMENTS)) != 0
#define DPRINT_AND_SEND_DATA_(n, next, a) && dprint_send_data_(dprint_type_##n, dprint_words_ + dprint_offset_##n)

#if DPRINT_PRINTS_
#define DPRINT_SITE_STORAGE_ DPRINT_IN_SECTION_
#else
#define DPRINT_SITE_STORAGE_ __attribute__((unused))
#endif

/* Evaluates the arguments, puts the site into the ELF file, and declares its `dprint_id_`. */
#define DPRINT_REGISTER_(kind, file, line, count, format, ...) \
    enum { dprint_count_ = count, dprint_offset_##count = 0 }; \
    DPRINT_EACH_##count##_(DPRINT_EVALUATE_, __VA_ARGS__) \
    DPRINT_CHECK_(format, count) \
    DPRINT_SITE_STORAGE_ static const struct { \
        uint32_t tag, size, place; \
        char what, types[(count) + 1], text[sizeof(file "\0" format)]; \
    } dprint_site_ = {DPRINT_ENTRY_SITE, 5 + (count) + sizeof(file "\0" format), line, kind, \
                      {DPRINT_EACH_##count##_(DPRINT_CODE_, , ) 0}, file "\0" format}; \
    uint32_t dprint_id_ = dprint_hash_place_(line, kind); \
    DPRINT_EACH_##count##_(DPRINT_HASH_CODE_, , ) \
    dprint_id_ = dprint_site_id(dprint_hash_text_(dprint_id_, "\0" file "\0" format, sizeof(file "\0" format)));

/* The id of a site that prints one struct of this type. */
#define DPRINT_ID_FOR_(kind, type) \
    __extension__({ \
        DPRINT_REGISTER_(kind, __FILE__, __LINE__, 1, "{}", (type){0}, ) \
        dprint_id_; \
    })

#define DPRINT_SITE_(kind, file, line, count, format, ...) \
    do { \
        if (DPRINT_PRINTS_) { \
            DPRINT_REGISTER_(kind, file, line, count, format, __VA_ARGS__) \
            uint32_t dprint_words_[dprint_offset_0 + DPRINT_SHORT_WORDS]; \
            DPRINT_EACH_##count##_(DPRINT_STORE_, , ) \
            if (DPRINT_SENDS_ && (dprint_offset_0 > DPRINT_SHORT_WORDS DPRINT_EACH_##count##_(DPRINT_OR_HAS_DATA_, , ))) { \
                (void)(!dprint_launch_is_muted_() && dprint_begin_long_(dprint_id_, dprint_words_, dprint_offset_0) \
                       DPRINT_EACH_##count##_(DPRINT_AND_SEND_DATA_, , ) && dprint_end_long_()); \
            } else if (DPRINT_SENDS_) { \
                dprint_send_short_(dprint_id_, dprint_words_, dprint_offset_0); \
            } \
        } \
    } while (0)
/* clang-format on */

/* The empty string in front makes anything but a literal an error. */
#define DPRINT_COUNTED_(kind, count, format, ...) DPRINT_SITE_(kind, __FILE__, __LINE__, count, "" format, __VA_ARGS__)
#define DPRINT_AS_(kind, ...) DPRINT_COUNTED_(kind, DPRINT_COUNT_(__VA_ARGS__), __VA_ARGS__, , )
#define DPRINT_NOWHERE_(kind) DPRINT_SITE_(kind, "", 0, 0, "", )
#define DPRINT(...) DPRINT_AS_(DPRINT_SITE_PRINT, __VA_ARGS__)

#endif

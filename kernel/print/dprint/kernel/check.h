/*
 * Checks a format while a C kernel compiles. GCC folds strspn() and strcspn() on literals even in an enumerator, so
 * a chain of enumerators can walk the format, one run of opening braces to a step. The host checks every format
 * again in full, and reports what lies beyond the last step or needs more than this: a limit, a multi-byte fill.
 */
#ifndef DPRINT_KERNEL_CHECK_H
#define DPRINT_KERNEL_CHECK_H

#include <dprint/format_syntax.h>
#include <dprint/kernel/each.h>

#ifdef __clang__ /* which does not fold them */
#define DPRINT_CHECK_(format, count)
#else

/* clang-format off */
/* The padding keeps every step inside the literal. */
#define DPRINT_RUN_(format, at, set) ((int)__builtin_strspn(&(format "\0\0\0")[at], set))
#define DPRINT_HAS_(format, at, set) (DPRINT_RUN_(format, at, set) != 0)
#define DPRINT_DIGITS_ "0123456789"
#define DPRINT_DIGIT_(format, at) (DPRINT_HAS_(format, at, "13579") + 2 * DPRINT_HAS_(format, at, "2367") + \
    4 * DPRINT_HAS_(format, at, "4567") + 8 * DPRINT_HAS_(format, at, "89"))
#define DPRINT_UTF8_LEADS_ "\302\303\304\305\306\307\310\311\312\313\314\315\316\317\320\321\322\323\324\325\326\327" \
    "\330\331\332\333\334\335\336\337\340\341\342\343\344\345\346\347\350\351\352\353\354\355\356\357\360\363"

/* Reads on from the enumerators that end in `i`, and defines those that end in `j`. */
#define DPRINT_CHECK_STEP_(i, j, f) \
    dprint_open_##j = dprint_at_##i + (int)__builtin_strcspn(&(f "\0\0\0")[dprint_at_##i], "{"), \
    dprint_index_##j = dprint_open_##j + DPRINT_RUN_(f, dprint_open_##j, "{"), \
    dprint_field_##j = (dprint_index_##j - dprint_open_##j) % 2, \
    dprint_colon_##j = dprint_index_##j + DPRINT_RUN_(f, dprint_index_##j, DPRINT_DIGITS_), \
    dprint_spec_##j = dprint_field_##j && DPRINT_HAS_(f, dprint_colon_##j, ":"), \
    dprint_fill_##j = dprint_colon_##j + dprint_spec_##j, \
    dprint_sign_##j = dprint_fill_##j + (!dprint_spec_##j || DPRINT_HAS_(f, dprint_fill_##j, "{}") ? 0 \
        : DPRINT_HAS_(f, dprint_fill_##j + 1, "<>^") ? 2 : DPRINT_HAS_(f, dprint_fill_##j, "<>^")), \
    dprint_hash_##j = dprint_sign_##j + (dprint_spec_##j && DPRINT_HAS_(f, dprint_sign_##j, "+- ")), \
    dprint_width_##j = dprint_hash_##j + (dprint_spec_##j && DPRINT_HAS_(f, dprint_hash_##j, "#")), \
    dprint_dot_##j = dprint_width_##j + dprint_spec_##j * DPRINT_RUN_(f, dprint_width_##j, DPRINT_DIGITS_), \
    dprint_places_##j = dprint_spec_##j && DPRINT_HAS_(f, dprint_dot_##j, ".") \
        ? DPRINT_RUN_(f, dprint_dot_##j + 1, DPRINT_DIGITS_) : 0, \
    dprint_locale_##j = dprint_dot_##j + (dprint_places_##j ? 1 + dprint_places_##j : 0), \
    dprint_letter_##j = dprint_locale_##j + (dprint_spec_##j && DPRINT_HAS_(f, dprint_locale_##j, "L")), \
    dprint_typed_##j = !dprint_spec_##j ? -1 \
        : DPRINT_HAS_(f, dprint_letter_##j, DPRINT_INTEGER_TYPES) ? DPRINT_TAKES_INTEGER_TYPE \
        : DPRINT_HAS_(f, dprint_letter_##j, DPRINT_FLOAT_TYPES) ? DPRINT_TAKES_FLOAT_TYPE \
        : DPRINT_HAS_(f, dprint_letter_##j, "c") ? DPRINT_TAKES_CHAR_TYPE \
        : DPRINT_HAS_(f, dprint_letter_##j, "s") ? DPRINT_TAKES_STRING_TYPE \
        : DPRINT_HAS_(f, dprint_letter_##j, "?") ? DPRINT_TAKES_DEBUG_TYPE \
        : DPRINT_HAS_(f, dprint_letter_##j, "p") ? DPRINT_TAKES_POINTER_TYPE : -1, \
    dprint_close_##j = dprint_letter_##j + (dprint_typed_##j != -1), \
    dprint_closed_##j = dprint_field_##j && DPRINT_HAS_(f, dprint_close_##j, "}"), \
    dprint_wide_fill_##j = dprint_spec_##j && DPRINT_HAS_(f, dprint_fill_##j, DPRINT_UTF8_LEADS_), \
    dprint_digits_##j = dprint_field_##j * (dprint_colon_##j - dprint_index_##j), \
    dprint_argument_##j = dprint_digits_##j == 0 ? dprint_automatic_##i : dprint_digits_##j > 2 ? 99 \
        : dprint_digits_##j == 1 ? DPRINT_DIGIT_(f, dprint_index_##j) \
        : 10 * DPRINT_DIGIT_(f, dprint_index_##j) + DPRINT_DIGIT_(f, dprint_index_##j + 1), \
    dprint_bit_##j = dprint_field_##j && dprint_argument_##j < dprint_count_ ? 1u << dprint_argument_##j % 32 : 0, \
    dprint_takers_##j = dprint_typed_##j & (dprint_hash_##j > dprint_sign_##j ? DPRINT_TAKES_SIGN : -1) & \
        (dprint_places_##j ? DPRINT_TAKES_PRECISION : -1) & \
        (dprint_width_##j > dprint_hash_##j || dprint_letter_##j > dprint_locale_##j || \
         (dprint_spec_##j && DPRINT_HAS_(f, dprint_width_##j, "0")) ? DPRINT_TAKES_NUMBER_FLAGS : -1), \
    dprint_automatic_##j = dprint_automatic_##i + (dprint_field_##j && dprint_digits_##j == 0), \
    dprint_indexed_##j = dprint_indexed_##i || dprint_digits_##j != 0, \
    dprint_used_##j = dprint_used_##i | dprint_bit_##j, \
    dprint_fault_##j = dprint_fault_##i || !dprint_field_##j ? dprint_fault_##i \
        : !dprint_closed_##j && !dprint_wide_fill_##j ? DPRINT_BAD_BRACE \
        : dprint_indexed_##j && dprint_automatic_##j ? DPRINT_MIXED_INDEXING \
        : !dprint_bit_##j ? (dprint_indexed_##j ? DPRINT_INDEX_TOO_HIGH : DPRINT_WRONG_COUNT) \
        : !(dprint_takers_##j & DPRINT_CATEGORY_OF_(dprint_bit_##j)) ? DPRINT_SPEC_MISFIT : DPRINT_FORMAT_OK, \
    dprint_at_##j = dprint_closed_##j ? dprint_close_##j + 1 : dprint_index_##j,

/* Enumerators cannot be indexed, so the number of each argument's category is spread over four bit planes. */
#define DPRINT_PLANE_0_(n, next, a) | (uint32_t)(__builtin_ctz(dprint_category_##n) & 1) << (dprint_count_ - (n))
#define DPRINT_PLANE_1_(n, next, a) | (uint32_t)(__builtin_ctz(dprint_category_##n) >> 1 & 1) << (dprint_count_ - (n))
#define DPRINT_PLANE_2_(n, next, a) | (uint32_t)(__builtin_ctz(dprint_category_##n) >> 2 & 1) << (dprint_count_ - (n))
#define DPRINT_PLANE_3_(n, next, a) | (uint32_t)(__builtin_ctz(dprint_category_##n) >> 3 & 1) << (dprint_count_ - (n))
#define DPRINT_CATEGORY_OF_(bit) (1 << (((dprint_plane_0_ & (bit)) != 0) + 2 * ((dprint_plane_1_ & (bit)) != 0) + \
    4 * ((dprint_plane_2_ & (bit)) != 0) + 8 * ((dprint_plane_3_ & (bit)) != 0)))

/* The format, 32 times over, as the arguments of a loop with a step for each argument of the print. */
#define DPRINT_4_TIMES_(f) f, f, f, f
#define DPRINT_32_TIMES_(f) DPRINT_4_TIMES_(f), DPRINT_4_TIMES_(f), DPRINT_4_TIMES_(f), DPRINT_4_TIMES_(f), \
    DPRINT_4_TIMES_(f), DPRINT_4_TIMES_(f), DPRINT_4_TIMES_(f), DPRINT_4_TIMES_(f)
#define DPRINT_APPLY_(macro, ...) macro(__VA_ARGS__)

#define DPRINT_CHECK_(format, count) \
    __extension__ enum { \
        dprint_plane_0_ = 0 DPRINT_EACH_##count##_(DPRINT_PLANE_0_, , ), \
        dprint_plane_1_ = 0 DPRINT_EACH_##count##_(DPRINT_PLANE_1_, , ), \
        dprint_plane_2_ = 0 DPRINT_EACH_##count##_(DPRINT_PLANE_2_, , ), \
        dprint_plane_3_ = 0 DPRINT_EACH_##count##_(DPRINT_PLANE_3_, , ), \
        dprint_at_##count = 0, dprint_automatic_##count = 0, dprint_indexed_##count = 0, dprint_used_##count = 0, \
        dprint_fault_##count = DPRINT_FORMAT_OK, \
        DPRINT_APPLY_(DPRINT_EACH_##count##_, DPRINT_CHECK_STEP_, DPRINT_32_TIMES_(format), ) \
        /* Spare steps, for escaped braces, repeated indices and fields that are too many. */ \
        DPRINT_CHECK_STEP_(0, x, format) DPRINT_CHECK_STEP_(x, y, format) DPRINT_CHECK_STEP_(y, z, format) \
        dprint_walked_ = dprint_at_z + __builtin_strcspn(&(format "\0")[dprint_at_z], "{") == sizeof(format) - 1, \
        dprint_fault_ = dprint_fault_z || !dprint_walked_ || __builtin_popcount(dprint_used_z) == (count) \
            ? dprint_fault_z : dprint_indexed_z ? DPRINT_UNUSED_ARGUMENT : DPRINT_WRONG_COUNT, \
    }; \
    _Static_assert((int)dprint_fault_ != DPRINT_BAD_BRACE, DPRINT_BAD_BRACE_TEXT); \
    _Static_assert((int)dprint_fault_ != DPRINT_MIXED_INDEXING, DPRINT_MIXED_INDEXING_TEXT); \
    _Static_assert((int)dprint_fault_ != DPRINT_INDEX_TOO_HIGH, DPRINT_INDEX_TOO_HIGH_TEXT); \
    _Static_assert((int)dprint_fault_ != DPRINT_UNUSED_ARGUMENT, DPRINT_UNUSED_ARGUMENT_TEXT); \
    _Static_assert((int)dprint_fault_ != DPRINT_WRONG_COUNT, DPRINT_WRONG_COUNT_TEXT); \
    _Static_assert((int)dprint_fault_ != DPRINT_SPEC_MISFIT, DPRINT_SPEC_MISFIT_TEXT);
/* clang-format on */

#endif
#endif

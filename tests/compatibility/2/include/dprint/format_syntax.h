/* The grammar of format strings. A C++ kernel runs this code while it compiles, and the host runs it on every site. */
#ifndef DPRINT_FORMAT_SYNTAX_H
#define DPRINT_FORMAT_SYNTAX_H

#include <dprint/wire.h>

#ifdef __cplusplus
#define DPRINT_SYNTAX static constexpr inline
#else
#define DPRINT_SYNTAX static inline
#endif

#define DPRINT_MAX_WIDTH 1000 /* and precision */

/* tt-metal's phrases where it has one: its tests match on them. */
#define DPRINT_BAD_BRACE_TEXT "Invalid format string: unescaped '{' must be followed by '{', '}', or a digit"
#define DPRINT_MIXED_INDEXING_TEXT \
    "Cannot mix indexed ({0}) and non-indexed ({}) placeholders in the same format string"
#define DPRINT_INDEX_TOO_HIGH_TEXT "Placeholder index exceeds number of arguments"
#define DPRINT_UNUSED_ARGUMENT_TEXT "All arguments must be referenced when using indexed placeholders"
#define DPRINT_WRONG_COUNT_TEXT "Number of {} placeholders must match number of arguments"
#define DPRINT_SPEC_MISFIT_TEXT "invalid format specifier for the type of its argument"
#define DPRINT_TOO_WIDE_TEXT "invalid format specifier: a width or precision is above 1000"
#define DPRINT_UNPRINTABLE_TEXT "No serialization defined for this type"

enum dprint_format_fault {
    DPRINT_FORMAT_OK,
    DPRINT_BAD_BRACE,
    DPRINT_MIXED_INDEXING,
    DPRINT_INDEX_TOO_HIGH,
    DPRINT_UNUSED_ARGUMENT,
    DPRINT_WRONG_COUNT,
    DPRINT_SPEC_MISFIT,
    DPRINT_TOO_WIDE,
};

/* The categories that take each part of a spec. */
enum {
    DPRINT_TAKES_INTEGER_TYPE = DPRINT_CATEGORY_SIGNED | DPRINT_CATEGORY_UNSIGNED | DPRINT_CATEGORY_BOOL |
                                DPRINT_CATEGORY_CHAR | DPRINT_CATEGORY_POINTER | DPRINT_CATEGORY_ELEMENTS |
                                DPRINT_CATEGORY_ENUM,
    DPRINT_TAKES_FLOAT_TYPE = DPRINT_CATEGORY_FLOAT | DPRINT_CATEGORY_ELEMENTS,
    DPRINT_TAKES_CHAR_TYPE = DPRINT_CATEGORY_SIGNED | DPRINT_CATEGORY_UNSIGNED | DPRINT_CATEGORY_CHAR,
    DPRINT_TAKES_STRING_TYPE = DPRINT_CATEGORY_BOOL | DPRINT_CATEGORY_STRING | DPRINT_CATEGORY_ENUM,
    DPRINT_TAKES_DEBUG_TYPE = DPRINT_CATEGORY_CHAR | DPRINT_CATEGORY_STRING | DPRINT_CATEGORY_ENUM,
    DPRINT_TAKES_POINTER_TYPE = DPRINT_CATEGORY_POINTER | DPRINT_CATEGORY_STRING,
    DPRINT_TAKES_SIGN = DPRINT_CATEGORY_SIGNED | DPRINT_TAKES_FLOAT_TYPE,
    DPRINT_TAKES_NUMBER_FLAGS = DPRINT_TAKES_INTEGER_TYPE | DPRINT_CATEGORY_FLOAT,
    DPRINT_TAKES_PRECISION = DPRINT_TAKES_FLOAT_TYPE | DPRINT_CATEGORY_STRING | DPRINT_CATEGORY_ENUM,
};
#define DPRINT_INTEGER_TYPES "bBdoxX"
#define DPRINT_FLOAT_TYPES "aAeEfFgG"

/* [[fill]align][sign][#][0][width][.precision][L][type]. An absent character is zero, an absent precision -1. */
struct dprint_spec {
    char fill[4]; /* one UTF-8 character */
    uint8_t fill_bytes;
    char align, sign, type;
    bool alternate, zero, localized;
    int32_t width, precision;
};
#define DPRINT_EMPTY_SPEC \
    { {' ', 0, 0, 0}, 1, 0, 0, 0, false, false, false, 0, -1 }

struct dprint_field {
    int32_t index; /* -1 for the next argument */
    struct dprint_spec spec;
};

struct dprint_format_cursor {
    const char *text;
    uint32_t size, at;
};

DPRINT_SYNTAX bool dprint_is_one_of(char c, const char *set) {
    for (; *set != 0; set++) {
        if (*set == c) {
            return true;
        }
    }
    return false;
}

DPRINT_SYNTAX char dprint_format_peek(const struct dprint_format_cursor *cursor, uint32_t ahead) {
    return (char)(cursor->at + ahead < cursor->size ? cursor->text[cursor->at + ahead] : 0);
}

/* Consumes and returns the next character if it is in the set; otherwise returns zero. */
DPRINT_SYNTAX char dprint_format_take(struct dprint_format_cursor *cursor, const char *set) {
    return (char)(dprint_is_one_of(dprint_format_peek(cursor, 0), set) ? cursor->text[cursor->at++] : 0);
}

/* -1 if there are no digits. Saturates above every limit. */
DPRINT_SYNTAX int32_t dprint_format_take_number(struct dprint_format_cursor *cursor) {
    int32_t number = -1;
    for (char digit = 0; (digit = dprint_format_take(cursor, "0123456789")) != 0;) {
        if (number <= DPRINT_MAX_WIDTH) {
            number = (number < 0 ? 0 : number * 10) + (digit - '0');
        }
    }
    return number;
}

DPRINT_SYNTAX bool dprint_format_take_spec(struct dprint_format_cursor *cursor, struct dprint_spec *spec) {
    uint8_t first = (uint8_t)dprint_format_peek(cursor, 0);
    uint8_t fill_bytes = first >= 0xF0 ? 4 : first >= 0xE0 ? 3 : first >= 0xC0 ? 2 : 1;
    if (first != '{' && first != '}' && dprint_is_one_of(dprint_format_peek(cursor, fill_bytes), "<>^")) {
        for (spec->fill_bytes = 0; spec->fill_bytes < fill_bytes; spec->fill_bytes++) {
            spec->fill[spec->fill_bytes] = cursor->text[cursor->at++];
        }
    }
    spec->align = dprint_format_take(cursor, "<>^");
    spec->sign = dprint_format_take(cursor, "+- ");
    spec->alternate = dprint_format_take(cursor, "#") != 0;
    spec->zero = dprint_format_take(cursor, "0") != 0;
    int32_t width = dprint_format_take_number(cursor);
    spec->width = width < 0 ? 0 : width;
    if (dprint_format_take(cursor, ".") != 0 && (spec->precision = dprint_format_take_number(cursor)) < 0) {
        return false;
    }
    spec->localized = dprint_format_take(cursor, "L") != 0;
    spec->type = dprint_format_take(cursor, DPRINT_INTEGER_TYPES DPRINT_FLOAT_TYPES "cps?");
    return true;
}

/* Consumes a field, braces included. */
DPRINT_SYNTAX bool dprint_format_take_field(struct dprint_format_cursor *cursor, struct dprint_field *field) {
    const struct dprint_spec empty = DPRINT_EMPTY_SPEC;
    cursor->at++;
    field->spec = empty;
    field->index = dprint_format_take_number(cursor);
    if (dprint_format_take(cursor, ":") != 0 && !dprint_format_take_spec(cursor, &field->spec)) {
        return false;
    }
    return dprint_format_take(cursor, "}") != 0;
}

DPRINT_SYNTAX bool dprint_format_at_field(const struct dprint_format_cursor *cursor) {
    return dprint_format_peek(cursor, 0) == '{' && dprint_format_peek(cursor, 1) != '{';
}

/* Consumes one character of plain text. A doubled brace is one; as in tt-metal, so is a lone closing brace. */
DPRINT_SYNTAX char dprint_format_take_plain(struct dprint_format_cursor *cursor) {
    char c = cursor->text[cursor->at++];
    if ((c == '{' || c == '}') && dprint_format_peek(cursor, 0) == c) {
        cursor->at++;
    }
    return c;
}

/* The categories that take a spec's last letter. All do if it has none. */
DPRINT_SYNTAX int dprint_takers_of_type(char type) {
    if (dprint_is_one_of(type, DPRINT_INTEGER_TYPES)) {
        return DPRINT_TAKES_INTEGER_TYPE;
    }
    if (dprint_is_one_of(type, DPRINT_FLOAT_TYPES)) {
        return DPRINT_TAKES_FLOAT_TYPE;
    }
    switch (type) {
    case 'c':
        return DPRINT_TAKES_CHAR_TYPE;
    case 's':
        return DPRINT_TAKES_STRING_TYPE;
    case '?':
        return DPRINT_TAKES_DEBUG_TYPE;
    case 'p':
        return DPRINT_TAKES_POINTER_TYPE;
    default:
        return -1;
    }
}

DPRINT_SYNTAX bool dprint_spec_fits(const struct dprint_spec *spec, uint32_t category) {
    int takers = dprint_takers_of_type(spec->type);
    if (spec->sign != 0) {
        takers &= DPRINT_TAKES_SIGN;
    }
    if (spec->precision >= 0) {
        takers &= DPRINT_TAKES_PRECISION;
    }
    if (spec->alternate || spec->zero || spec->localized) {
        takers &= DPRINT_TAKES_NUMBER_FLAGS;
    }
    /* A char takes these two flags only when it is shown as a number. */
    if ((spec->alternate || (spec->zero && spec->align == 0)) && !dprint_is_one_of(spec->type, DPRINT_INTEGER_TYPES)) {
        takers &= ~DPRINT_CATEGORY_CHAR;
    }
    return ((uint32_t)takers & category) != 0;
}

/* `categories` has one entry for each of at most DPRINT_MAX_ARGUMENTS arguments. */
DPRINT_SYNTAX enum dprint_format_fault dprint_format_check(const char *text, uint32_t size, const uint32_t *categories,
                                                           uint32_t count) {
    struct dprint_format_cursor cursor = {text, size, 0};
    struct dprint_field field = {0, DPRINT_EMPTY_SPEC};
    uint64_t used = 0;
    uint32_t automatic = 0;
    bool indexed = false;
    while (cursor.at < size) {
        if (!dprint_format_at_field(&cursor)) {
            dprint_format_take_plain(&cursor);
            continue;
        }
        if (!dprint_format_take_field(&cursor, &field)) {
            return DPRINT_BAD_BRACE;
        }
        indexed = indexed || field.index >= 0;
        uint32_t index = field.index >= 0 ? (uint32_t)field.index : automatic++;
        if (indexed && automatic > 0) {
            return DPRINT_MIXED_INDEXING;
        }
        if (index >= count) {
            return indexed ? DPRINT_INDEX_TOO_HIGH : DPRINT_WRONG_COUNT;
        }
        if (field.spec.width > DPRINT_MAX_WIDTH || field.spec.precision > DPRINT_MAX_WIDTH) {
            return DPRINT_TOO_WIDE;
        }
        if (!dprint_spec_fits(&field.spec, categories[index])) {
            return DPRINT_SPEC_MISFIT;
        }
        used |= (uint64_t)1 << index;
    }
    if ((uint32_t)__builtin_popcountll(used) != count) {
        return indexed ? DPRINT_UNUSED_ARGUMENT : DPRINT_WRONG_COUNT;
    }
    return DPRINT_FORMAT_OK;
}

#endif

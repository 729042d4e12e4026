#include <math.h>

#include "decoder/format/value.h"
#include "decoder/numbers/to_chars.h"

#define DEFAULT_PRECISION 6
#define FLOAT_ROOM (DPRINT_MAX_WIDTH + 320) /* the largest double in fixed notation, at the largest precision */
#define SMALLEST_PLAIN_EXPONENT (-4)
#define FLOAT_PLAIN_DIGITS 7
#define DOUBLE_PLAIN_DIGITS 16

/* Text as in 1.25e+03, taken apart where it lies. */
struct scientific {
    char *text;
    const char *suffix; /* from the 'e' on */
    int suffix_size, exponent;
    int places; /* digits after the point, which start at text + 2 */
};

static struct scientific take_apart(char *text, const char *end) {
    const char *suffix = end[-4] == 'e' ? end - 4 : end - 5;
    int exponent = 0;
    for (const char *digit = suffix + 2; digit < end; digit++) {
        exponent = 10 * exponent + (*digit - '0');
    }
    return (struct scientific){text, suffix, (int)(end - suffix), suffix[1] == '-' ? -exponent : exponent,
                               text[1] == '.' ? (int)(suffix - text) - 2 : 0};
}

static char *put(char *at, const char *text, int size) {
    for (int i = 0; i < size; i++) {
        *at++ = text[i];
    }
    return at;
}

static char *put_point_if(char *at, bool wanted) {
    if (wanted) {
        *at++ = '.';
    }
    return at;
}

static char *lay_out_scientific(char *at, struct scientific number, bool keep_point) {
    *at++ = number.text[0];
    at = put_point_if(at, number.places != 0 || keep_point);
    return put(put(at, number.text + 2, number.places), number.suffix, number.suffix_size);
}

static char *lay_out_plain(char *at, struct scientific number, bool keep_point) {
    if (number.exponent < 0) {
        at = put(at, "0.000", 1 - number.exponent);
        *at++ = number.text[0];
        return put(at, number.text + 2, number.places);
    }
    *at++ = number.text[0];
    for (int i = 0; i < number.exponent; i++) {
        *at++ = (char)(i < number.places ? number.text[2 + i] : '0');
    }
    at = put_point_if(at, number.places > number.exponent || keep_point);
    return put(at, number.text + 2 + number.exponent, number.places - number.exponent);
}

static char *lay_out(char *at, struct scientific number, int plain_digits, bool keep_point) {
    return number.exponent >= SMALLEST_PLAIN_EXPONENT && number.exponent < plain_digits
               ? lay_out_plain(at, number, keep_point)
               : lay_out_scientific(at, number, keep_point);
}

/* Unlike printf's %a, {fmt} rounds a half upward, and gives zero the exponent of a subnormal. */
static char *write_hex(char *at, double value, const struct dprint_spec *spec) {
    const int all_places = 13;
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    int biased = (int)(bits >> 52);
    uint64_t significand = (bits & ((1ull << 52) - 1)) | (uint64_t)(biased != 0) << 52;
    if (spec->precision >= 0 && spec->precision < all_places) {
        uint64_t half = 1ull << (4 * (all_places - spec->precision) - 1);
        significand = (significand + half) & ~(2 * half - 1);
    }
    int places = spec->precision >= 0 ? spec->precision : all_places - __builtin_ctzll(significand | 1ull << 52) / 4;
    at = put(at, "0x", 2);
    *at++ = (char)('0' + (significand >> 52));
    at = put_point_if(at, places != 0 || spec->alternate);
    for (int i = 1; i <= places; i++) {
        *at++ = "0123456789abcdef"[i <= all_places ? significand >> 4 * (all_places - i) & 15 : 0];
    }
    int exponent = biased != 0 ? biased - 1023 : -1022;
    at = put(at, exponent < 0 ? "p-" : "p+", 2);
    return to_chars_fixed(at, at + 4, exponent < 0 ? -exponent : exponent, 0);
}

/* `value` is finite and not negative. */
static char *write_magnitude(char *at, double value, bool is_float, const struct dprint_spec *spec) {
    char text[FLOAT_ROOM];
    char *text_end = text + sizeof text;
    int precision = spec->precision >= 0 ? spec->precision : DEFAULT_PRECISION;
    if (spec->type == 0 && spec->precision < 0) {
        text_end = is_float ? to_chars_shortest_float(text, text_end, (float)value, false)
                            : to_chars_shortest_double(text, text_end, value);
        return lay_out(at, take_apart(text, text_end), is_float ? FLOAT_PLAIN_DIGITS : DOUBLE_PLAIN_DIGITS,
                       spec->alternate);
    }
    switch (ascii_lower(spec->type)) {
    case 'a':
        return write_hex(at, value, spec);
    case 'f':
        return put_point_if(to_chars_fixed(at, at + FLOAT_ROOM, value, precision), precision == 0 && spec->alternate);
    case 'e':
        return lay_out_scientific(at, take_apart(text, to_chars_scientific(text, text_end, value, precision)),
                                  spec->alternate);
    default:
        if (precision == 0) {
            precision = 1;
        }
        struct scientific number = take_apart(text, to_chars_scientific(text, text_end, value, precision - 1));
        while (!spec->alternate && number.places != 0 && text[1 + number.places] == '0') {
            number.places--;
        }
        return lay_out(at, number, precision, spec->alternate);
    }
}

static void make_upper_case(char *text, const char *end) {
    for (; text < end; text++) {
        if (*text >= 'a') {
            *text = (char)(*text - 'a' + 'A');
        }
    }
}

static void format_real(struct bytes *out, double value, bool is_float, const struct dprint_spec *spec) {
    size_t start = out->size;
    format_sign(out, signbit(value) != 0, spec);
    size_t sign_size = out->size - start;
    char *first = bytes_reserve(out, FLOAT_ROOM + 1);
    if (first == NULL) {
        return;
    }
    char *end = isfinite(value) ? write_magnitude(first, fabs(value), is_float, spec)
                                : put(first, isnan(value) ? "nan" : "inf", 3);
    out->size += (size_t)(end - first);
    if (spec->type != ascii_lower(spec->type)) {
        make_upper_case(first, end);
    }
    if (spec->width == 0) {
        return;
    }
    if (isfinite(value)) {
        format_pad_number(out, start, sign_size, spec);
    } else {
        struct dprint_spec without_zeros = *spec;
        if (spec->fill[0] == '0') {
            without_zeros.fill[0] = ' ';
        }
        format_pad(out, start, out->size - start, spec->zero ? '>' : '<', &without_zeros);
    }
}

void format_float(struct bytes *out, float value, const struct dprint_spec *spec) {
    format_real(out, value, true, spec);
}

void format_double(struct bytes *out, double value, const struct dprint_spec *spec) {
    format_real(out, value, false, spec);
}

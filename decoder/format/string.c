#include "decoder/format/value.h"
#include "util/error.h"
#include "util/utf8.h"

struct code_range {
    uint32_t first, last;
};

static bool is_among(uint32_t c, const struct code_range *ranges, size_t count) {
    for (size_t i = 0; i < count && c >= ranges[i].first; i++) {
        if (c <= ranges[i].last) {
            return true;
        }
    }
    return false;
}

/* The characters that C++'s std::format, and so {fmt}, counts as two columns. */
static size_t count_columns(const char *text, size_t size) {
    static const struct code_range wide[] = {
        {0x1100, 0x115F},   {0x2329, 0x232A},   {0x2E80, 0x303E},   {0x3040, 0xA4CF},   {0xAC00, 0xD7A3},
        {0xF900, 0xFAFF},   {0xFE10, 0xFE19},   {0xFE30, 0xFE6F},   {0xFF00, 0xFF60},   {0xFFE0, 0xFFE6},
        {0x1F300, 0x1F64F}, {0x1F900, 0x1F9FF}, {0x20000, 0x2FFFD}, {0x30000, 0x3FFFD},
    };
    size_t columns = 0;
    for (size_t at = 0; at < size;) {
        uint32_t c = 0;
        at += utf8_decode(text + at, size - at, &c);
        columns += is_among(c, wide, COUNT_OF(wide)) ? 2 : 1;
    }
    return columns;
}

/* Controls, format characters, unusual spaces and private use. {fmt} also escapes unassigned characters. */
static bool is_invisible(uint32_t c) {
    static const struct code_range invisible[] = {
        {0x00, 0x1F},     {0x7F, 0xA0},     {0xAD, 0xAD},     {0x1680, 0x1680}, {0x2000, 0x200F},    {0x2028, 0x202F},
        {0x205F, 0x206F}, {0x3000, 0x3000}, {0xE000, 0xF8FF}, {0xFEFF, 0xFEFF}, {0xF0000, 0x10FFFF},
    };
    return is_among(c, invisible, COUNT_OF(invisible));
}

static void append_quoted(struct bytes *out, const char *text, size_t size, char quote) {
    bytes_append_char(out, quote);
    for (size_t at = 0, length = 0; at < size; at += length) {
        uint32_t c = 0;
        length = utf8_decode(text + at, size - at, &c);
        if (c == '\n' || c == '\r' || c == '\t') {
            bytes_append_string(out, c == '\n' ? "\\n" : c == '\r' ? "\\r" : "\\t");
        } else if (c == '\\' || c == (uint32_t)quote) {
            bytes_printf(out, "\\%c", text[at]);
        } else if (c == UTF8_INVALID) {
            bytes_printf(out, "\\x%02x", (uint8_t)text[at]);
        } else if (is_invisible(c)) {
            bytes_printf(out, c < 0x100 ? "\\x%02x" : c < 0x10000 ? "\\u%04x" : "\\U%08x", c);
        } else {
            bytes_append(out, text + at, length);
        }
    }
    bytes_append_char(out, quote);
}

/* A precision counts characters, not bytes. */
static size_t size_of_first(const char *text, size_t size, int32_t characters) {
    size_t at = 0;
    for (uint32_t c = 0; at < size && characters > 0; characters--) {
        at += utf8_decode(text + at, size - at, &c);
    }
    return at;
}

/* {fmt} 11 ignores a precision on quoted text, and takes its width to be its bytes, or one for a character. */
static void format_text(struct bytes *out, const char *text, size_t size, char quote, const struct dprint_spec *spec) {
    size_t start = out->size;
    if (spec->type == '?') {
        append_quoted(out, text, size, quote);
        format_pad(out, start, quote == '\'' ? 1 : out->size - start, '<', spec);
        return;
    }
    if (spec->precision >= 0) {
        size = size_of_first(text, size, spec->precision);
    }
    bytes_append(out, text, size);
    if (spec->width != 0) {
        format_pad(out, start, count_columns(text, size), '<', spec);
    }
}

void format_string(struct bytes *out, const char *text, size_t size, const struct dprint_spec *spec) {
    format_text(out, text, size, '"', spec);
}

void format_char(struct bytes *out, char c, const struct dprint_spec *spec) {
    format_text(out, &c, 1, '\'', spec);
}

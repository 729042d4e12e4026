#include "util/utf8.h"

#define REPLACEMENT_CHARACTER "\xEF\xBF\xBD"

/* Zero for a byte that starts no sequence of several. */
static size_t sequence_length(uint8_t lead) {
    if (lead < 0xC0 || lead >= 0xF8) {
        return 0;
    }
    if (lead < 0xE0) {
        return 2;
    }
    return lead < 0xF0 ? 3 : 4;
}

size_t utf8_decode(const char *text, size_t size, uint32_t *code_point) {
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    uint8_t lead = (uint8_t)text[0];
    *code_point = lead < 0x80 ? lead : UTF8_INVALID;
    size_t length = sequence_length(lead);
    if (length == 0 || length > size) {
        return 1;
    }
    uint32_t value = lead & (0x7Fu >> length);
    for (size_t i = 1; i < length; i++) {
        if (((uint8_t)text[i] & 0xC0) != 0x80) {
            return 1;
        }
        value = value << 6 | ((uint8_t)text[i] & 0x3Fu);
    }
    if (value < smallest[length] || value > 0x10FFFF || (value >= 0xD800 && value <= 0xDFFF)) {
        return 1;
    }
    *code_point = value;
    return length;
}

static bool is_control(uint32_t c) {
    bool reorders_text = (c >= 0x202A && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
    return c < 0x20 || (c >= 0x7F && c < 0xA0) || reorders_text || c == UTF8_INVALID;
}

static void append_escaped(struct bytes *out, const char *text, size_t size, bool keep_layout) {
    for (size_t at = 0; at < size;) {
        uint32_t c = 0;
        size_t length = utf8_decode(text + at, size - at, &c);
        if (!is_control(c) || (keep_layout && (c == '\n' || c == '\r' || c == '\t'))) {
            bytes_append(out, text + at, length);
        } else {
            for (size_t i = 0; i < length; i++) {
                bytes_printf(out, "\\x%02x", (uint8_t)text[at + i]);
            }
        }
        at += length;
    }
}

void utf8_escape_controls(struct bytes *text, size_t start) {
    while (start < text->size &&
           (text->data[start] == '\n' || (text->data[start] >= ' ' && text->data[start] <= '~'))) {
        start++;
    }
    /* The escaped form is built behind the original, within room reserved now so that neither moves. */
    size_t size = text->size - start;
    if (size == 0 || bytes_reserve(text, 4 * size + 256) == NULL) {
        return;
    }
    append_escaped(text, text->data + start, size, true);
    memmove(text->data + start, text->data + start + size, text->size - start - size);
    text->size -= size;
}

void utf8_append_printable(struct bytes *out, const char *text) {
    append_escaped(out, text, strlen(text), false);
}

void utf8_append_valid(struct bytes *out, const char *text, size_t size) {
    for (size_t at = 0; at < size;) {
        uint32_t c = 0;
        size_t length = utf8_decode(text + at, size - at, &c);
        if (c == UTF8_INVALID) {
            bytes_append_string(out, REPLACEMENT_CHARACTER);
        } else {
            bytes_append(out, text + at, length);
        }
        at += length;
    }
}

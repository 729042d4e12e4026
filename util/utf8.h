/* A kernel's bytes are untrusted. These keep them text. */
#pragma once

#include "util/bytes.h"

#define UTF8_INVALID UINT32_MAX

/* Decodes the first character of a non-empty text and returns its length. A bad byte is UTF8_INVALID, of length 1. */
size_t utf8_decode(const char *text, size_t size, uint32_t *code_point);

/* Rewrites what follows `start` so that a terminal shows it and does not obey it. Tabs and line ends stay. */
void utf8_escape_controls(struct bytes *text, size_t start);

/* Appends a name or message that must stay on one line of a terminal. */
void utf8_append_printable(struct bytes *out, const char *text);

/* Appends the text with U+FFFD in place of each bad byte. */
void utf8_append_valid(struct bytes *out, const char *text, size_t size);

/* What the fuzz targets share. A target fails by a sanitizer's report, or by abort(). */
#pragma once

#include <stdlib.h>

#include "tests/support/feed.h"
#include "util/utf8.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Takes one byte, which chooses the form of the output. */
static inline struct dprint_printer_options take_options(struct cursor *input) {
    const uint8_t *byte = cursor_take(input, 1);
    uint32_t choice = byte != NULL ? *byte : 0;
    return (struct dprint_printer_options){.output = (enum dprint_output)(choice % 4),
                                           .tiles = (enum dprint_tiles)(choice / 4 % 3),
                                           .terminal = true,
                                           .show_time = choice & 64,
                                           .show_location = choice & 128};
}

/* Whatever a kernel sends, a terminal must get no control bytes, and JSON no bad UTF-8. */
static inline void check_is_text(struct feed *feed) {
    const char *text = feed_text(feed);
    uint32_t code = 0;
    for (size_t at = 0; at < feed->text.size;) {
        at += utf8_decode(text + at, feed->text.size - at, &code);
        if (code == UTF8_INVALID || (code < ' ' && code != '\n' && code != '\t')) {
            abort();
        }
    }
}

/* A record's text. */
#pragma once

#include <dprint/printer.h>

#include "decoder/format/decimal.h"
#include "decoder/records/record.h"

/* A wide spec on a large dump could otherwise ask for gigabytes. */
#define MAX_PRINT_TEXT_BYTES (64u << 20)

struct style {
    enum dprint_tiles tiles;
    bool color;
    bool escape; /* the kernel's control bytes */
};

/* What the kernel printed. The record has a site. */
void render_print(struct bytes *out, const struct record *record, const struct style *style);

/* The same for any record: a gap, raw words and a notice have text too. */
void render_record(struct bytes *out, const struct record *record, const struct style *style);

/* Copies whole blocks, and so touches up to LITERAL_PADDING bytes more on both sides. Returns the end. */
static inline char *copy_padded(char *at, const char *text, size_t size) {
    size_t done = 0;
    do {
        memcpy(at + done, text + done, LITERAL_PADDING);
        done += LITERAL_PADDING;
    } while (done < size);
    return at + size;
}

/* The fast path, for a site whose `decimal_room` is not zero, into that much room. Returns the end. */
static inline char *render_decimals(char *at, const struct site *site, const uint32_t *words) {
    for (const struct step *step = site->steps;; step++) {
        at = copy_padded(at, step->literal, step->literal_size);
        if (step->kind == STEP_END) {
            return at;
        }
        at = step->kind == STEP_UNSIGNED ? decimal_write_u32(at, words[step->offset])
                                         : decimal_write_i32(at, (int32_t)words[step->offset]);
    }
}

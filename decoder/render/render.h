/* A record's text. */
#pragma once

#include <dprint/printer.h>

#include "decoder/events/record.h"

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

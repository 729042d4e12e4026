/* A decoder and a printer that are fed by hand, with one source. */
#pragma once

#include <dprint/printer.h>

#include "decoder/records/decoder.h"

struct feed {
    struct decoder *decoder;
    struct dprint_printer *printer;
    uint32_t sources;
    struct bytes text, notices;
};

/* `feed` starts zeroed. `options` needs only what differs from the defaults. */
void feed_open(struct feed *feed, struct dprint_printer_options options);

/* Returns whether the decoder took it. */
bool feed_event(struct feed *feed, struct event event);

/* Returns the first word of the site's records, without the length. */
uint32_t feed_site(struct feed *feed, enum dprint_site_kind kind, const char *types, const char *format);

void feed_batch(struct feed *feed, const uint32_t *words, size_t count);

/* Sends these argument words as one print, of whatever length. */
void feed_print(struct feed *feed, uint32_t id, const uint32_t *words, size_t count);

/* All that has been shown so far. */
const char *feed_text(struct feed *feed);

void feed_close(struct feed *feed);

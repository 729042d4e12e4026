/* What decoder.c, which takes events, and span.c, which takes spans apart, share. */
#pragma once

#include "decoder/records/decoder.h"

struct chip_clock {
    uint64_t hz; /* zero until the chip's event */
    struct clock_sample sample;
    bool sampled;
    uint64_t earliest; /* a stamp means the first cycle from here on that ends in it */
};

struct source {
    struct dprint_source view;
    char risc_name[8], risc_long_name[16];
    uint32_t launch;
    uint32_t dropped; /* as far as shown */
    uint64_t cycle;
    struct stream_state stream;
    bool damage_reported;

    /* A long print on its way. A head of zero: none. */
    uint32_t head, head_stamp;
    struct bytes assembly;
    bool skipping; /* fragments whose print has been counted as lost */

    /* The latest print, for the report of a hang. A long one's words are still in `assembly`. */
    const struct site *last_site;
    uint32_t last_words[DPRINT_SHORT_WORDS];
    bool last_was_long;
    struct stream_state last_stream;
};

struct decoder {
    struct dictionary dictionary;
    struct bytes chips;   /* struct chip_clock, by chip */
    struct bytes sources; /* struct source *, by number */
    uint32_t *source_counter;
    uint32_t rank;
    char host[256];
    int64_t start_ns, time_ns;
    size_t assembly_bytes;
    struct bytes unknown_ids; /* uint32_t, each reported once */

    /* The span being decoded. */
    struct source *source;
    struct chip_clock *clock;
    struct span_rest rest;
    struct record record;

    /* Records that are ready ahead of the span's next one. */
    struct record queue[4];
    uint32_t queued, taken;
    struct bytes message;

    size_t closing; /* after the end event: one more than the next source to close */
};

static inline struct chip_clock *decoder_clock_of(struct decoder *decoder, const struct source *source) {
    return &ARRAY_ITEMS(&decoder->chips, struct chip_clock)[source->view.core.chip];
}

/* Queues a record without a site. `source` may be null. */
struct record *decoder_queue(struct decoder *decoder, struct source *source, enum dprint_record_type type,
                             uint64_t count);

/* Empties `message` and starts it with the source's name, for decoder_queue_notice(). */
struct bytes *decoder_begin_message(struct decoder *decoder, const struct source *source);
void decoder_queue_notice(struct decoder *decoder, struct source *source, enum dprint_severity severity);

/* Shows the gap up to the RISC's count of drops. An open long print is lost too, whether or not the RISC counted it. */
void source_show_gap(struct decoder *decoder, struct source *source, uint32_t dropped);

/* Decodes until a print is ready, which it returns, or something is queued, or the span ends. */
const struct record *span_next(struct decoder *decoder);

/* What the parts of the decoder share. decoder.c takes events, and batch.c takes a batch of ring words apart. */
#pragma once

#include "decoder/hang/record.h"
#include "decoder/records/decoder.h"
#include "decoder/wire/framing.h"

/* A clock's sample is at most this old when a record is read, so no stamp lies further ahead of it. */
#define STAMP_LEAD (1ull << 28)
#define STAMP_RANGE (1ull << 32)

struct core_clock {
    struct clock_sample sample;
    bool sampled;
    uint64_t earliest; /* a stamp means the first cycle from here on that ends in it */
};

struct chip {
    uint64_t hz; /* zero until the chip's event */
    char arch[32];
    struct core_clock clocks[DPRINT_CORE_TYPE_COUNT];
    uint32_t process; /* which has it now, or zero */
};

enum long_print_state {
    LONG_PRINT_NONE,
    LONG_PRINT_OPEN,    /* its head has come, and its end has not */
    LONG_PRINT_SKIPPED, /* its fragments may still come, but it has been counted as lost or taken by another server */
};

struct long_print {
    enum long_print_state state;
    uint32_t head, stamp;
    struct bytes words;
};

/* Kept for the report of a hang. A long print's words are still in its struct long_print. */
struct last_print {
    const struct site *site;
    uint32_t words[DPRINT_SHORT_WORDS];
    bool was_long;
    struct stream_state stream;
};

/* What a RISC is running. */
struct launch_context {
    uint32_t launch, op, kernel;
    uint32_t process; /* which had the chip when the launch became known */
};

struct source {
    struct dprint_source view;
    char risc_name[8], risc_long_name[16];
    uint32_t wire_version;
    struct launch_context context;
    uint32_t dropped; /* as far as shown */
    uint64_t cycle;
    struct stream_state stream;
    bool damage_reported;
    bool has_checks; /* it has sent pieces for --check */
    struct long_print long_print;
    struct last_print last_print;
};

struct decoder {
    struct record_owner owner; /* first, so that its `destroy` can find the decoder */
    struct dictionary dictionary;
    struct names names;
    struct origin origin;
    VECTOR(struct chip) chips;
    VECTOR(struct source *) sources;
    uint32_t *source_counter;
    int64_t time_ns;
    size_t assembly_bytes;
    struct map unknown_ids; /* each is reported once */
    bool allows_bundles;
    piece_listener *on_piece;
    void *piece_context;

    /* The batch being decoded. */
    struct source *source;
    const struct core_clock *clock;
    struct batch batch;
    bool framing_is_lost; /* the rest of it may be the words of an earlier lap */
    struct record record;
    struct bundle bundle;

    /* Records that are ready ahead of the batch's next one. */
    struct record queue[4];
    uint32_t queued, taken;
    struct bytes message;
    struct hang_contents hang;
    struct bytes partial_facts; /* of a hang whose last event has not come */
    struct bytes tensor_bytes;  /* of the tensor whose event comes next */

    bool has_ended;
    size_t closed_sources; /* after the end event */
};

static inline bool decoder_has_chip(const struct decoder *decoder, uint64_t chip) {
    return chip < decoder->chips.count && decoder->chips.items[chip].hz != 0;
}

static inline struct chip *decoder_chip_of(struct decoder *decoder, const struct source *source) {
    return &decoder->chips.items[source->view.core.chip];
}

/* A type of core without a sample of its own goes by the Tensix cores' clock. */
static inline struct core_clock *decoder_clock_of(struct decoder *decoder, const struct source *source) {
    struct core_clock *clocks = decoder_chip_of(decoder, source)->clocks;
    return &clocks[clocks[source->view.core.type].sampled ? source->view.core.type : DPRINT_TENSIX];
}

static inline uint64_t clock_cycle_of(const struct core_clock *clock, uint32_t stamp) {
    return clock->earliest + (uint32_t)(stamp - clock->earliest);
}

/* ---- queue.c: records without a site. ---- */

/* Sets the record's launch, op and kernel, with their names. `source` may be null. */
void decoder_set_context(const struct decoder *decoder, const struct source *source, struct launch_context context,
                         struct dprint_record *view);

/* Gives the record copies of texts that will be gone when it is read. False if memory ran out. */
bool decoder_keep_op_texts(struct decoder *decoder, struct op_texts texts, struct dprint_record *view);

/* `source` may be null. */
struct record *decoder_queue(struct decoder *decoder, struct source *source, enum dprint_record_type type,
                             uint64_t count);

/* Empties `message` and starts it with the source's name, for decoder_queue_notice(). */
struct bytes *decoder_begin_message(struct decoder *decoder, const struct source *source);
void decoder_queue_notice(struct decoder *decoder, struct source *source, enum dprint_severity severity);

/* Shows the gap up to the RISC's count of drops. An open long print is lost too, whether or not the RISC counted it. */
void source_show_gap(struct decoder *decoder, struct source *source, uint32_t dropped);

/* Says once for each source that something has written over its ring. */
void source_report_damage(struct decoder *decoder, struct source *source, const char *what);

/* ---- source.c: the events of one RISC. ---- */

bool decoder_add_source(struct decoder *decoder, const struct event *event, struct dprint_error *error);
bool decoder_take_source_event(struct decoder *decoder, const struct event *event, struct dprint_error *error);
bool decoder_take_notice(struct decoder *decoder, const struct event *event, struct dprint_error *error);

/* For the end of the events. */
void source_close(struct decoder *decoder, struct source *source);

static inline bool fail_malformed(const struct event *event, struct dprint_error *error) {
    return dprint_fail(error, DPRINT_ERROR_DATA, "an event of type %u is malformed", event->type);
}

/* ---- hang.c ---- */

bool decoder_take_snapshot(struct decoder *decoder, const struct event *event, struct dprint_error *error);
void decoder_take_motion(struct decoder *decoder);

/* A capture of version 2 has the finished report in place of the facts. */
bool decoder_take_old_hang(struct decoder *decoder, const struct event *event, struct dprint_error *error);

/* ---- tensor.c ---- */

bool decoder_take_tensor(struct decoder *decoder, const struct event *event, struct dprint_error *error);
bool decoder_take_tensor_bytes(struct decoder *decoder, const struct event *event, struct dprint_error *error);
bool decoder_take_unread_ops(struct decoder *decoder, const struct event *event, struct dprint_error *error);

/* ---- check.c ---- */

/* Takes the arguments of a print of the batch, whose site is of the kind DPRINT_SITE_CHECK. */
void decoder_pass_piece(struct decoder *decoder, const uint32_t *words);
bool decoder_take_finding(struct decoder *decoder, const struct event *event, struct dprint_error *error);

/* ---- batch.c ---- */

/* Decodes until a print is ready, which it returns, or something is queued, or the batch ends. */
const struct record *batch_next(struct decoder *decoder);

/* Takes a span of ring words apart. Nothing in it is trusted. */
#include "decoder/records/decoder_state.h"

#define MAX_REPORTED_IDS 64u

static bool is_control(uint32_t header) {
    return (header & DPRINT_LENGTH_MASK) == DPRINT_CONTROL;
}

static bool site_takes(const struct site *site, uint32_t header) {
    uint32_t length = header & DPRINT_LENGTH_MASK;
    return length == DPRINT_LONG || length == site->fixed_words;
}

/* Whether a record that we know starts here. */
static bool is_anchor(const struct decoder *decoder, const uint32_t *at) {
    uint32_t words = dprint_record_words(*at);
    if (words == 0 || words > decoder->rest.end - at) {
        return false;
    }
    const struct site *site = is_control(*at) ? NULL : dictionary_find(&decoder->dictionary, *at);
    return is_control(*at) || (site != NULL && site_takes(site, *at));
}

/* The first record that we know from `from` on, or the span's end. */
static const uint32_t *find_anchor(const struct decoder *decoder, const uint32_t *from) {
    while (from < decoder->rest.end && !is_anchor(decoder, from)) {
        from++;
    }
    return from;
}

/* Whether the lengths in the words lead from one place exactly to the other, as those of unknown sites would. */
static bool lengths_lead_to(const uint32_t *at, const uint32_t *target) {
    while (at < target) {
        uint32_t words = dprint_record_words(*at);
        if (words == 0 || words > target - at) {
            return false;
        }
        at += words;
    }
    return true;
}

static void queue_undecoded(struct decoder *decoder, const uint32_t *words, size_t count) {
    struct record *record = decoder_queue(decoder, decoder->source, DPRINT_RECORD_UNDECODED, count);
    record->words = words;
    record->word_count = count;
}

static void report_damage(struct decoder *decoder, const char *what) {
    if (!decoder->source->damage_reported) {
        decoder->source->damage_reported = true;
        bytes_printf(decoder_begin_message(decoder, decoder->source),
                     "%s. Something has written over the print block; prints near this one may be wrong or missing",
                     what);
        decoder_queue_notice(decoder, decoder->source, DPRINT_DATA_FAILED);
    }
}

static void report_unknown_site(struct decoder *decoder, uint32_t id) {
    ARRAY_FOR(const uint32_t, reported, &decoder->unknown_ids) {
        if (*reported == id) {
            return;
        }
    }
    if (ARRAY_COUNT(&decoder->unknown_ids, uint32_t) < MAX_REPORTED_IDS) {
        bytes_append(&decoder->unknown_ids, &id, sizeof id);
        bytes_printf(
            decoder_begin_message(decoder, decoder->source),
            "unknown site 0x%08x. The kernel's ELF file is missing or stale, or the print block was overwritten", id);
        decoder_queue_notice(decoder, decoder->source, DPRINT_DATA_FAILED);
    }
}

static void report_unusable_site(struct decoder *decoder, struct site *site) {
    if (site->reported) {
        return;
    }
    site->reported = true;
    struct bytes *message = decoder_begin_message(decoder, decoder->source);
    if (site->rival != NULL) {
        bytes_printf(message, "site 0x%08x is ambiguous: %s:%u and %s:%u have the same id. Move either print by a line",
                     site->view.id, site->view.file, site->view.line, site->rival->view.file, site->rival->view.line);
    } else {
        bytes_printf(message, "%s:%u: this print cannot be shown: %s", site->view.file, site->view.line, site->fault);
    }
    decoder_queue_notice(decoder, decoder->source, DPRINT_DATA_FAILED);
}

static enum dprint_record_type record_type_of(enum dprint_site_kind kind) {
    static const enum dprint_record_type types[] = {
        [DPRINT_SITE_PRINT] = DPRINT_RECORD_PRINT,
        [DPRINT_SITE_ASSERT] = DPRINT_RECORD_ASSERT,
        [DPRINT_SITE_TILE] = DPRINT_RECORD_TILE,
        [DPRINT_SITE_BUFFER] = DPRINT_RECORD_BUFFER,
        [DPRINT_SITE_SPAN_BEGIN] = DPRINT_RECORD_SPAN_BEGIN,
        [DPRINT_SITE_SPAN_END] = DPRINT_RECORD_SPAN_END,
        [DPRINT_SITE_STREAM] = DPRINT_RECORD_PRINT,
        [DPRINT_SITE_RAISE] = DPRINT_RECORD_RAISE,
        [DPRINT_SITE_WAIT] = DPRINT_RECORD_WAIT,
    };
    return types[kind];
}

static bool arguments_add_up(const struct record *record) {
    struct argument arguments[DPRINT_MAX_ARGUMENTS];
    return record_unpack(record, arguments);
}

/* Returns the print, or null after queueing what stands for it. */
static inline const struct record *make_print(struct decoder *decoder, struct site *site, uint32_t stamp,
                                              const uint32_t *words, size_t count, bool is_long) {
    struct source *source = decoder->source;
    struct record *record = &decoder->record;
    record->site = site;
    record->words = words;
    record->word_count = count;
    source->cycle = decoder->clock->earliest + (uint32_t)(stamp - decoder->clock->earliest);
    if (site->fault != NULL || site->rival != NULL) {
        report_unusable_site(decoder, site);
        queue_undecoded(decoder, words, count);
        return NULL;
    }
    if ((is_long || site->has_data) && !arguments_add_up(record)) {
        report_damage(decoder, "a print's data does not match its arguments");
        queue_undecoded(decoder, words, count);
        return NULL;
    }
    record->view.type = record_type_of(site->kind);
    record->view.site = &site->view;
    record->view.launch = source->launch;
    record->view.cycle = source->cycle;
    record->view.count = site->kind == DPRINT_SITE_RAISE || site->kind == DPRINT_SITE_WAIT ? words[0] : 0;
    record->stream = source->stream;
    if (site->kind == DPRINT_SITE_STREAM) {
        stream_state_advance(&source->stream, site, words);
    }
    if (site->kind != DPRINT_SITE_SPAN_END) {
        source->last_site = site;
        source->last_stream = record->stream;
        source->last_was_long = is_long;
        /* A copy of fixed size is a few instructions, and the span's padding allows it. */
        if (!is_long) {
            memcpy(source->last_words, words, sizeof source->last_words);
        }
    }
    return record;
}

static void begin_long_print(struct decoder *decoder, const uint32_t *head) {
    struct source *source = decoder->source;
    const size_t kept_capacity = 8192;
    if (source->assembly.capacity > kept_capacity) {
        decoder->assembly_bytes -= source->assembly.capacity;
        bytes_free(&source->assembly);
    }
    source->head = head[0];
    source->head_stamp = head[1];
    source->assembly.size = 0;
    source->skipping = false;
    source->last_site = source->last_was_long ? NULL : source->last_site;
}

static void add_fragment(struct decoder *decoder, const uint32_t *words, size_t count) {
    struct source *source = decoder->source;
    struct bytes *assembly = &source->assembly;
    if (assembly->size + 4 * count <= MAX_PRINT_BYTES && decoder->assembly_bytes <= MAX_ASSEMBLY_BYTES) {
        decoder->assembly_bytes -= assembly->capacity;
        bytes_append(assembly, words, 4 * count);
        decoder->assembly_bytes += assembly->capacity;
        if (!assembly->failed) {
            return;
        }
    }
    bytes_printf(decoder_begin_message(decoder, source),
                 "a print is beyond the limits of %u MiB, and %u MiB for all RISCs together", MAX_PRINT_BYTES >> 20,
                 MAX_ASSEMBLY_BYTES >> 20);
    decoder_queue_notice(decoder, source, DPRINT_DATA_FAILED);
    source_show_gap(decoder, source, source->dropped);
}

static const struct record *end_long_print(struct decoder *decoder) {
    struct source *source = decoder->source;
    struct site *site = dictionary_find(&decoder->dictionary, source->head);
    uint32_t id = source->head & ~DPRINT_LENGTH_MASK;
    const uint32_t *words = (const uint32_t *)(const void *)bytes_string(&source->assembly);
    source->head = 0;
    if (site == NULL) {
        report_unknown_site(decoder, id);
        queue_undecoded(decoder, words, source->assembly.size / 4);
        return NULL;
    }
    return make_print(decoder, site, source->head_stamp, words, source->assembly.size / 4, true);
}

static const struct record *take_control(struct decoder *decoder, const uint32_t *at, uint32_t words) {
    struct source *source = decoder->source;
    enum dprint_control control = (enum dprint_control)(*at >> 4 & 0xFF);
    if (control == DPRINT_CONTROL_MARK) {
        source_show_gap(decoder, source, at[1]);
        /* The mark has 16 bits of the launch, which only ever grows. */
        source->launch += (uint16_t)((*at >> 16) - source->launch);
    } else if (source->head == 0) {
        if (!source->skipping) {
            source->skipping = true;
            report_damage(decoder, "part of a long print has no beginning");
            queue_undecoded(decoder, at, words);
        }
    } else if (control == DPRINT_CONTROL_FRAGMENT) {
        add_fragment(decoder, at + 1, words - 1);
    } else {
        return end_long_print(decoder);
    }
    return NULL;
}

/* No record that we know starts here: either one of an unknown site does, or the framing is broken. */
static void take_stranger(struct decoder *decoder) {
    const uint32_t *at = decoder->rest.at;
    const uint32_t *anchor = find_anchor(decoder, at + 1);
    if (is_control(*at) || dictionary_find(&decoder->dictionary, *at) != NULL || !lengths_lead_to(at, anchor)) {
        report_damage(decoder, "its ring holds words that are no record");
        queue_undecoded(decoder, at, (size_t)(anchor - at));
        decoder->source->skipping = true;
        decoder->rest.at = anchor;
        return;
    }
    decoder->rest.at += dprint_record_words(*at);
    if ((*at & DPRINT_LENGTH_MASK) == DPRINT_LONG) {
        begin_long_print(decoder, at);
    } else {
        report_unknown_site(decoder, *at & ~DPRINT_LENGTH_MASK);
        queue_undecoded(decoder, at, dprint_record_words(*at));
    }
}

static const struct record *take_unusual(struct decoder *decoder) {
    const uint32_t *at = decoder->rest.at;
    bool sound = is_anchor(decoder, at);
    if (sound && is_control(*at)) {
        decoder->rest.at += dprint_record_words(*at);
        return take_control(decoder, at, dprint_record_words(*at));
    }
    if (decoder->source->head != 0) {
        source_show_gap(decoder, decoder->source, decoder->source->dropped);
    } else if (sound) {
        decoder->rest.at += dprint_record_words(*at);
        begin_long_print(decoder, at);
    } else {
        take_stranger(decoder);
    }
    return NULL;
}

const struct record *span_next(struct decoder *decoder) {
    const uint32_t *at = decoder->rest.at;
    struct site *site = span_site_at(&decoder->dictionary, at, decoder->rest.end);
    if (site == NULL || decoder->source->head != 0) {
        return take_unusual(decoder);
    }
    decoder->rest.at += 2 + site->fixed_words;
    return make_print(decoder, site, at[1], at + 2, site->fixed_words, false);
}

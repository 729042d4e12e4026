/* Takes a batch of ring words apart. Nothing in it is trusted. */
#include "decoder/events/wild_pointer.h"
#include "decoder/records/sanitizer.h"
#include "decoder/wire/header.h"

#define MAX_REPORTED_IDS 64u
#define KEPT_ASSEMBLY_BYTES 8192u /* a source keeps room for a tile between its long prints */

static uint32_t length_at(const struct decoder *decoder, const uint32_t *at) {
    return record_length(decoder->source->wire_version, *at);
}

/* Whether this source's RISC sends a mark after every print that it cuts short. */
static bool is_guarded(const struct source *source) {
    return wire_format_of(source->wire_version)->is_guarded;
}

static inline struct site *find_site(const struct decoder *decoder, uint32_t header) {
    struct site *site = dictionary_find(&decoder->dictionary, header);
    if (site != NULL && decoder->dictionary.namesakes.count != 0) {
        return dictionary_choose(&decoder->dictionary, site, decoder->source->context.kernel);
    }
    return site;
}

/* The site of the whole, short print that starts here, if it is a known one. */
static inline struct site *short_print_at(const struct decoder *decoder, const uint32_t *at) {
    if (at == decoder->batch.end) {
        return NULL;
    }
    uint32_t count = *at & DPRINT_LENGTH_MASK;
    if (count > DPRINT_SHORT_WORDS || count + 2 > decoder->batch.end - at) {
        return NULL;
    }
    struct site *site = find_site(decoder, *at);
    return site != NULL && count == site->fixed_words ? site : NULL;
}

/* Whether a record that we know starts here. */
static bool is_known_record(const struct decoder *decoder, const uint32_t *at) {
    uint32_t length = length_at(decoder, at);
    if (length == 0 || length > decoder->batch.end - at) {
        return false;
    }
    switch (record_kind_of(*at)) {
    case RECORD_SHORT_PRINT:
        return short_print_at(decoder, at) != NULL;
    case RECORD_HEAD:
        return find_site(decoder, *at) != NULL;
    default:
        return true;
    }
}

/* The first record that we know from `from` on, or the batch's end. */
static const uint32_t *find_known_record(const struct decoder *decoder, const uint32_t *from) {
    while (from < decoder->batch.end && !is_known_record(decoder, from)) {
        from++;
    }
    return from;
}

/* Whether the lengths in the words lead from one place exactly to the other, as those of unknown sites would. */
static bool lengths_lead_to(const struct decoder *decoder, const uint32_t *at, const uint32_t *target) {
    struct batch between = {at, target};
    while (batch_take_record(&between, decoder->source->wire_version) != NULL) {
    }
    return between.at == target;
}

static void queue_undecoded(struct decoder *decoder, const uint32_t *words, size_t count) {
    struct record *record = decoder_queue(decoder, decoder->source, DPRINT_RECORD_UNDECODED, count);
    record->words = words;
    record->word_count = count;
}

static void report_unknown_site(struct decoder *decoder, uint32_t id) {
    struct map *reported = &decoder->unknown_ids;
    if (map_count(reported) < MAX_REPORTED_IDS && MAP_FIND(reported, &id) == NULL) {
        map_slot(reported, &id, sizeof id, 0);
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

/* The notice follows the print, and comes once for each site. */
static void report_wild_pointer(struct decoder *decoder, struct site *site) {
    struct bytes *message = decoder_begin_message(decoder, decoder->source);
    struct argument arguments[DPRINT_MAX_ARGUMENTS];
    if (record_unpack(&decoder->record, arguments) && wild_pointers_describe(site, arguments, message)) {
        site->reported = true;
        decoder_queue_notice(decoder, decoder->source, DPRINT_WARNING);
    }
}

/* Returns the print, or null after queueing what stands for it. */
static inline struct record *make_print(struct decoder *decoder, struct site *site, uint32_t stamp,
                                        const uint32_t *words, size_t count, bool is_long) {
    struct source *source = decoder->source;
    struct record *record = &decoder->record;
    record->site = site;
    record->words = words;
    record->word_count = count;
    record->bundle = NULL;
    source->cycle = clock_cycle_of(decoder->clock, stamp);
    if (site->fault != NULL || site->rival != NULL) {
        report_unusable_site(decoder, site);
        queue_undecoded(decoder, words, count);
        return NULL;
    }
    if ((is_long || site->has_data) && !arguments_add_up(record)) {
        source_report_damage(decoder, source, "a print's data does not match its arguments");
        queue_undecoded(decoder, words, count);
        return NULL;
    }
    if (site->kind == DPRINT_SITE_CHECK) {
        decoder_pass_piece(decoder, words);
        return NULL;
    }
    if (site->has_data && !site->reported) {
        report_wild_pointer(decoder, site);
    }
    if (site->opens_sanitizer_report) {
        sanitizer_judge_report(decoder, site);
    }
    record->view.type = record_type_of(site->kind);
    record->view.site = &site->view;
    record->view.cycle = source->cycle;
    record->view.count = site->kind == DPRINT_SITE_RAISE || site->kind == DPRINT_SITE_WAIT ? words[0] : 0;
    record->stream = source->stream;
    if (site->kind == DPRINT_SITE_STREAM) {
        stream_state_advance(&source->stream, site, words);
    }
    if (site->kind != DPRINT_SITE_SPAN_END) {
        source->last_print.site = site;
        source->last_print.stream = record->stream;
        source->last_print.was_long = is_long;
        /* A copy of fixed size is a few instructions, and the batch's padding allows it. */
        if (!is_long) {
            memcpy(source->last_print.words, words, sizeof source->last_print.words);
        }
    }
    return record;
}

static const struct record *take_short_print(struct decoder *decoder, struct site *site) {
    const uint32_t *at = decoder->batch.at;
    decoder->batch.at += 2 + site->fixed_words;
    return make_print(decoder, site, at[1], at + 2, site->fixed_words, false);
}

/* Takes the plain prints that start here, the first of which has this site. */
static const struct record *take_bundle(struct decoder *decoder, struct site *site) {
    struct bundle *bundle = &decoder->bundle;
    const uint32_t *at = decoder->batch.at;
    struct site *last_site = NULL;
    uint32_t prints = 0;
    bundle->group_count = 0;
    bundle->earliest_cycle = decoder->clock->earliest;
    do {
        struct print_group group = {.site = site, .arguments = at + 2, .stride = 2 + site->fixed_words};
        const uint32_t header = *at;
        do {
            at += group.stride;
            group.count++;
        } while (group.stride <= decoder->batch.end - at && *at == header);
        bundle->groups[bundle->group_count++] = group;
        prints += group.count;
        last_site = site;
        site = short_print_at(decoder, at);
    } while (site != NULL && bundle_takes(site) && bundle->group_count < MAX_BUNDLE_GROUPS);
    /* A plain print leaves nothing in the decoder that the next does not replace, so only the last is decoded. */
    decoder->batch.at = at - (2 + last_site->fixed_words);
    const struct record *last = take_short_print(decoder, last_site);
    if (last != NULL && prints > 1) {
        decoder->record.view.type = DPRINT_RECORD_BUNDLE;
        decoder->record.view.count = prints;
        decoder->record.bundle = bundle;
    }
    return last;
}

/* Its kernel may have been muted at any point, also in the middle of a print. */
static bool op_is_left_out(const struct decoder *decoder) {
    const struct launch_context *context = &decoder->source->context;
    return map_count(&decoder->names.left_out) != 0 &&
           names_is_left_out(&decoder->names, context->process, context->op);
}

static void begin_long_print(struct decoder *decoder, const uint32_t *head) {
    struct source *source = decoder->source;
    struct long_print *print = &source->long_print;
    if (print->words.capacity > KEPT_ASSEMBLY_BYTES) {
        decoder->assembly_bytes -= print->words.capacity;
        bytes_free(&print->words);
    }
    print->state = op_is_left_out(decoder) ? LONG_PRINT_SKIPPED : LONG_PRINT_OPEN;
    print->head = head[0];
    print->stamp = head[1];
    print->words.size = 0;
    if (source->last_print.was_long) {
        source->last_print.site = NULL;
    }
}

static void add_fragment(struct decoder *decoder, const uint32_t *words, size_t count) {
    struct source *source = decoder->source;
    struct bytes *assembly = &source->long_print.words;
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
    struct long_print *print = &decoder->source->long_print;
    struct site *site = find_site(decoder, print->head);
    const uint32_t *words = (const uint32_t *)(const void *)bytes_string(&print->words);
    print->state = LONG_PRINT_NONE;
    if (site == NULL) {
        report_unknown_site(decoder, print->head & ~DPRINT_LENGTH_MASK);
        queue_undecoded(decoder, words, print->words.size / 4);
        return NULL;
    }
    return make_print(decoder, site, print->stamp, words, print->words.size / 4, true);
}

/* The mark has the low bits of the launch. */
static uint32_t launches_since(const struct source *source, const struct mark *mark) {
    return (mark->launch - source->context.launch) & wire_format_of(source->wire_version)->launch_mask;
}

/* A RISC's counts only grow. A ring's free part still holds the marks of earlier laps. */
static bool is_stale(const struct source *source, const struct mark *mark) {
    return is_guarded(source) && ((int32_t)(mark->dropped - source->dropped) < 0 ||
                                  launches_since(source, mark) > wire_format_of(source->wire_version)->launch_mask / 2);
}

static void take_mark(struct decoder *decoder, const uint32_t *at, uint32_t length) {
    struct source *source = decoder->source;
    struct mark mark;
    if (!mark_parse(at, &mark) || is_stale(source, &mark) || (decoder->framing_is_lost && is_guarded(source))) {
        source_report_damage(decoder, source, "a count of lost prints fails its check");
        queue_undecoded(decoder, at, length);
        source->context.op = 0;
        source->context.kernel = 0;
        decoder_set_context(decoder, source, source->context, &decoder->record.view);
        return;
    }
    source_show_gap(decoder, source, mark.dropped);
    uint32_t launches = launches_since(source, &mark);
    if (launches != 0) {
        source->last_print.site = NULL;
    }
    source->context = (struct launch_context){source->context.launch + launches, mark.op, mark.kernel,
                                              decoder_chip_of(decoder, source)->process};
    decoder_set_context(decoder, source, source->context, &decoder->record.view);
    if (is_guarded(source)) {
        source->long_print.state = LONG_PRINT_NONE;
    }
}

/* Takes a fragment or an end. */
static const struct record *take_part(struct decoder *decoder, const uint32_t *at, uint32_t length) {
    struct source *source = decoder->source;
    switch (source->long_print.state) {
    case LONG_PRINT_OPEN:
        if (record_kind_of(*at) == RECORD_END) {
            return end_long_print(decoder);
        }
        add_fragment(decoder, at + 1, length - 1);
        return NULL;
    case LONG_PRINT_NONE:
        source->long_print.state = LONG_PRINT_SKIPPED;
        source_report_damage(decoder, source, "part of a long print has no beginning");
        queue_undecoded(decoder, at, length);
        return NULL;
    default:
        return NULL;
    }
}

/* No record that we know starts here: either one of an unknown site does, or the framing is broken. */
static void take_unknown_words(struct decoder *decoder) {
    const uint32_t *at = decoder->batch.at;
    const uint32_t *next_known = find_known_record(decoder, at + 1);
    if (dprint_is_control(*at) || find_site(decoder, *at) != NULL || !lengths_lead_to(decoder, at, next_known)) {
        source_report_damage(decoder, decoder->source, "its ring holds words that are no record");
        queue_undecoded(decoder, at, (size_t)(next_known - at));
        decoder->source->long_print.state = LONG_PRINT_SKIPPED;
        decoder->batch.at = next_known;
        decoder->framing_is_lost = true;
        return;
    }
    decoder->batch.at += length_at(decoder, at);
    report_unknown_site(decoder, *at & ~DPRINT_LENGTH_MASK);
    if (record_kind_of(*at) == RECORD_HEAD) {
        begin_long_print(decoder, at);
    } else {
        queue_undecoded(decoder, at, length_at(decoder, at));
    }
}

/* Another print starts where the rest of a long one should be. */
static void cut_long_print(struct decoder *decoder) {
    if (is_guarded(decoder->source)) {
        source_report_damage(decoder, decoder->source, "a long print has no end");
    }
    source_show_gap(decoder, decoder->source, decoder->source->dropped);
}

/* Takes anything but a short print of a known site that follows another whole print. */
static const struct record *take_other(struct decoder *decoder) {
    struct source *source = decoder->source;
    const uint32_t *at = decoder->batch.at;
    const uint32_t length = length_at(decoder, at);
    const bool is_known = is_known_record(decoder, at);
    if (is_known && dprint_is_control(*at)) {
        decoder->batch.at += length;
        if (record_kind_of(*at) != RECORD_MARK) {
            return take_part(decoder, at, length);
        }
        take_mark(decoder, at, length);
    } else if (source->long_print.state == LONG_PRINT_OPEN) {
        cut_long_print(decoder);
    } else if (!is_known) {
        take_unknown_words(decoder);
    } else if (record_kind_of(*at) == RECORD_HEAD) {
        decoder->batch.at += length;
        begin_long_print(decoder, at);
    } else {
        source->long_print.state = LONG_PRINT_NONE;
    }
    return NULL;
}

const struct record *batch_next(struct decoder *decoder) {
    struct site *site = short_print_at(decoder, decoder->batch.at);
    if (site == NULL || decoder->source->long_print.state != LONG_PRINT_NONE) {
        return take_other(decoder);
    }
    if (op_is_left_out(decoder)) {
        decoder->batch.at += 2 + site->fixed_words;
        return NULL;
    }
    if (decoder->allows_bundles && bundle_takes(site)) {
        return take_bundle(decoder, site);
    }
    return take_short_print(decoder, site);
}

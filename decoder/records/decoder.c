#include <stdio.h>
#include <stdlib.h>

#include "decoder/records/decoder_state.h"

#define MAX_ORIGIN_FACTS 64u

static void free_decoder(struct record_owner *owner) {
    struct decoder *decoder = (struct decoder *)owner;
    VECTOR_FOR(source, &decoder->sources) {
        bytes_free(&(*source)->long_print.words);
        free(*source);
    }
    MAP_FOR(char *, value, &decoder->origin.facts) {
        free(*value);
    }
    dictionary_free(&decoder->dictionary);
    names_free(&decoder->names);
    map_free(&decoder->origin.facts);
    VECTOR_FREE(&decoder->chips);
    VECTOR_FREE(&decoder->sources);
    map_free(&decoder->unknown_ids);
    bytes_free(&decoder->message);
    bytes_free(&decoder->partial_facts);
    bytes_free(&decoder->tensor_bytes);
    hang_contents_free(&decoder->hang);
    free(decoder);
}

struct decoder *decoder_create(uint32_t *source_counter) {
    struct decoder *decoder = calloc(1, sizeof *decoder);
    if (decoder == NULL) {
        return NULL;
    }
    decoder->owner.references = 1;
    decoder->owner.destroy = free_decoder;
    decoder->source_counter = source_counter;
    decoder->record.dictionary = &decoder->dictionary;
    decoder->record.owner = &decoder->owner;
    return decoder;
}

void decoder_destroy(struct decoder *decoder) {
    if (decoder != NULL) {
        record_owner_release(&decoder->owner);
    }
}

void decoder_allow_bundles(struct decoder *decoder) {
    decoder->allows_bundles = true;
}

const struct dictionary *decoder_dictionary(const struct decoder *decoder) {
    return &decoder->dictionary;
}

const struct names *decoder_names(const struct decoder *decoder) {
    return &decoder->names;
}

const struct origin *decoder_origin(const struct decoder *decoder) {
    return &decoder->origin;
}

uint32_t decoder_rank(const struct decoder *decoder) {
    return decoder->origin.rank;
}

void decoder_set_rank(struct decoder *decoder, uint32_t rank) {
    decoder->origin.rank = rank;
}

int64_t decoder_time_ns(const struct decoder *decoder) {
    return decoder->time_ns;
}

bool decoder_chip(const struct decoder *decoder, uint32_t chip, const char **arch, uint64_t *hz) {
    if (!decoder_has_chip(decoder, chip)) {
        return false;
    }
    *arch = decoder->chips.items[chip].arch;
    *hz = decoder->chips.items[chip].hz;
    return true;
}

uint32_t decoder_process(const struct decoder *decoder, uint32_t chip) {
    return decoder_has_chip(decoder, chip) ? decoder->chips.items[chip].process : 0;
}

static void take_origin(struct decoder *decoder, const struct event *event) {
    struct origin *origin = &decoder->origin;
    struct cursor data = cursor_over(event->data, event->size);
    origin->rank = (uint32_t)event->rank;
    origin->start_ns = (int64_t)event->start_ns;
    snprintf(origin->host, sizeof origin->host, "%s", cursor_take_field(&data));
    snprintf(origin->version, sizeof origin->version, "%s", cursor_take_field(&data));
    decoder->time_ns = origin->start_ns;
}

const char *origin_fact(const struct origin *origin, const char *key) {
    char *const *value = map_find(&origin->facts, key, strlen(key));
    return value == NULL ? NULL : *value;
}

static bool take_fact(struct origin *origin, const struct event *event, struct dprint_error *error) {
    struct cursor data = cursor_over(event->data, event->size);
    const char *key = cursor_take_field(&data);
    const char *value = cursor_take_field(&data);
    if (data.failed || (origin_fact(origin, key) == NULL && map_count(&origin->facts) == MAX_ORIGIN_FACTS)) {
        return fail_malformed(event, error);
    }
    char **kept = map_slot(&origin->facts, key, strlen(key), sizeof *kept);
    if (kept == NULL) {
        return fail_memory(error);
    }
    free(*kept);
    *kept = strdup(value);
    return *kept != NULL || fail_memory(error);
}

static bool take_chip(struct decoder *decoder, const struct event *event, struct dprint_error *error) {
    if (event->chip >= MAX_CHIPS || event->hz == 0) {
        return fail_malformed(event, error);
    }
    struct chip *chip = VECTOR_SLOT(&decoder->chips, event->chip);
    if (chip == NULL) {
        return fail_memory(error);
    }
    struct cursor data = cursor_over(event->data, event->size);
    *chip = (struct chip){.hz = event->hz, .process = chip->process};
    chip->clocks[DPRINT_TENSIX].sample.time_ns = decoder->origin.start_ns;
    snprintf(chip->arch, sizeof chip->arch, "%s", cursor_take_field(&data));
    return true;
}

static bool take_clock(struct decoder *decoder, const struct event *event, struct dprint_error *error) {
    struct cursor data = cursor_over(event->data, event->size);
    const uint64_t core_type = event->size == 0 ? DPRINT_TENSIX : cursor_take_varint(&data);
    if (!decoder_has_chip(decoder, event->chip) || data.failed || core_type >= DPRINT_CORE_TYPE_COUNT) {
        return fail_malformed(event, error);
    }
    struct core_clock *clock = &decoder->chips.items[event->chip].clocks[core_type];
    decoder->time_ns = (int64_t)((uint64_t)decoder->origin.start_ns + event->elapsed_ns);
    clock->sample = (struct clock_sample){event->cycles, decoder->time_ns};
    clock->sampled = true;
    clock->earliest = event->cycles + STAMP_LEAD > STAMP_RANGE ? event->cycles + STAMP_LEAD - STAMP_RANGE : 0;
    return true;
}

static bool take_process(struct decoder *decoder, const struct event *event, struct dprint_error *error) {
    if (!decoder_has_chip(decoder, event->chip) || event->process > UINT32_MAX) {
        return fail_malformed(event, error);
    }
    decoder->chips.items[event->chip].process = (uint32_t)event->process;
    return true;
}

static bool take_unseen_op(struct decoder *decoder, const struct event *event, struct dprint_error *error) {
    if (event->op > UINT32_MAX || event->process > UINT32_MAX) {
        return fail_malformed(event, error);
    }
    const struct launch_context context = {.op = (uint32_t)event->op, .process = (uint32_t)event->process};
    struct record *record = decoder_queue(decoder, NULL, DPRINT_RECORD_UNSEEN_OP, 0);
    decoder_set_context(decoder, NULL, context, &record->view);
    return true;
}

bool decoder_feed(struct decoder *decoder, const struct event *event, struct dprint_error *error) {
    decoder->queued = 0;
    decoder->taken = 0;
    decoder->batch.at = decoder->batch.end;
    switch (event->type) {
    case EVENT_ORIGIN:
        take_origin(decoder, event);
        return true;
    case EVENT_FACT:
        return take_fact(&decoder->origin, event, error);
    case EVENT_CHIP:
        return take_chip(decoder, event, error);
    case EVENT_CLOCK:
        return take_clock(decoder, event, error);
    case EVENT_PROCESS:
        return take_process(decoder, event, error);
    case EVENT_SOURCE:
        return decoder_add_source(decoder, event, error);
    case EVENT_SITE:
    case EVENT_ENUMERATORS:
    case EVENT_FRAMES:
        return dictionary_learn(&decoder->dictionary, event, error);
    case EVENT_KERNEL:
    case EVENT_OP:
        return names_learn(&decoder->names, event, error);
    case EVENT_OP_LEFT_OUT:
        return names_leave_out(&decoder->names, event, error);
    case EVENT_OP_UNSEEN:
        return take_unseen_op(decoder, event, error);
    case EVENT_NOTICE:
        return decoder_take_notice(decoder, event, error);
    case EVENT_HANG:
        return decoder_take_old_hang(decoder, event, error);
    case EVENT_SNAPSHOT:
        return decoder_take_snapshot(decoder, event, error);
    case EVENT_MOVED:
        decoder_take_motion(decoder);
        return true;
    case EVENT_FINDING:
        return decoder_take_finding(decoder, event, error);
    case EVENT_TENSOR:
        return decoder_take_tensor(decoder, event, error);
    case EVENT_TENSOR_BYTES:
        return decoder_take_tensor_bytes(decoder, event, error);
    case EVENT_UNREAD_OPS:
        return decoder_take_unread_ops(decoder, event, error);
    case EVENT_RING:
    case EVENT_BATCH:
    case EVENT_DROPPED:
    case EVENT_OVERWRITTEN:
    case EVENT_STALL:
    case EVENT_QUIET:
    case EVENT_UNFINISHED:
    case EVENT_LAUNCH:
        return decoder_take_source_event(decoder, event, error);
    case EVENT_END:
        decoder->has_ended = true;
        decoder->closed_sources = 0;
        return true;
    case EVENT_EVIDENCE:
        break;
    }
    /* An unknown type is safe to skip: a writer whose new type must not be skipped raises the format's version. */
    return true;
}

const struct record *decoder_next(struct decoder *decoder) {
    for (;;) {
        if (decoder->taken < decoder->queued) {
            return &decoder->queue[decoder->taken++];
        }
        decoder->queued = 0;
        decoder->taken = 0;
        if (decoder->batch.at != decoder->batch.end) {
            const struct record *print = batch_next(decoder);
            if (print != NULL) {
                return print;
            }
        } else if (decoder->has_ended && decoder->closed_sources < decoder->sources.count) {
            source_close(decoder, decoder->sources.items[decoder->closed_sources++]);
        } else {
            return NULL;
        }
    }
}

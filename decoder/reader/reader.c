/* The public reader: a decoder for each capture, merged by host time, and sorted if asked. */
#include <stdlib.h>

#include "decoder/capture/source.h"
#include "decoder/reader/sorter.h"
#include "decoder/records/decoder.h"

struct input {
    struct capture_source *source;
    struct decoder *decoder;
    bool ended, pending, ranked;
};

struct dprint_reader {
    struct input *inputs;
    size_t count;
    struct decoder *current; /* whose event is being decoded */
    uint32_t source_counter;
    struct sorter *sorter;
    struct dprint_error failure;
};

struct dprint_reader *dprint_reader_open(const char *const *paths, size_t count,
                                         const struct dprint_reader_options *options, struct dprint_error *error) {
    struct dprint_reader_options chosen;
    if (!options_copy(&chosen, sizeof chosen, options, error)) {
        return NULL;
    }
    if (count == 0) {
        dprint_fail(error, DPRINT_ERROR_USAGE, "no capture is named");
        return NULL;
    }
    struct dprint_reader *reader = calloc(1, sizeof *reader);
    if (reader == NULL || (reader->inputs = calloc(count, sizeof *reader->inputs)) == NULL ||
        (chosen.sort_by_time && (reader->sorter = sorter_create(SORTER_MEMORY_BYTES)) == NULL)) {
        fail_memory(error);
        goto failed;
    }
    while (reader->count < count) {
        struct input *input = &reader->inputs[reader->count];
        input->source = capture_source_open(paths[reader->count++], chosen.follow, error);
        if (input->source == NULL ||
            ((input->decoder = decoder_create(&reader->source_counter)) == NULL && !fail_memory(error))) {
            goto failed;
        }
    }
    reader->current = reader->inputs[0].decoder;
    return reader;

failed:
    dprint_reader_close(reader);
    return NULL;
}

/* The input that is furthest behind in time, among those that have something to give. */
static struct input *choose_input(struct dprint_reader *reader) {
    struct input *chosen = NULL;
    for (struct input *input = reader->inputs; input < reader->inputs + reader->count; input++) {
        if (!input->ended && !input->pending &&
            (chosen == NULL || decoder_time_ns(input->decoder) < decoder_time_ns(chosen->decoder))) {
            chosen = input;
        }
    }
    return chosen;
}

/* Captures of separate runs all claim rank 0. A later one takes the next free rank, so that its chips stay apart. */
static void settle_rank(struct dprint_reader *reader, struct input *input) {
    for (size_t i = 0; i < reader->count; i++) {
        if (reader->inputs[i].ranked && decoder_rank(reader->inputs[i].decoder) == decoder_rank(input->decoder)) {
            decoder_set_rank(input->decoder, decoder_rank(input->decoder) + 1);
            i = (size_t)-1;
        }
    }
    input->ranked = true;
}

static void remember_failure(struct dprint_reader *reader, const struct dprint_error *failure) {
    struct dprint_error earlier = reader->failure;
    reader->failure = *failure;
    if (earlier.status != DPRINT_OK) {
        dprint_fail(&reader->failure, earlier.status, "%s; and %s", earlier.message, failure->message);
    }
}

static void feed_event(struct dprint_reader *reader, struct input *input) {
    struct event event;
    struct dprint_error failure;
    enum dprint_next next = capture_source_next(input->source, &event, &failure);
    reader->current = input->decoder;
    if (next == DPRINT_NEXT_RECORD) {
        if (decoder_feed(input->decoder, &event, &failure)) {
            if (event.type == EVENT_ORIGIN && !input->ranked) {
                settle_rank(reader, input);
            }
            return;
        }
        fail_within(&failure, "%s", capture_source_name(input->source));
        next = DPRINT_NEXT_FAILED;
    }
    if (next == DPRINT_NEXT_FAILED) {
        remember_failure(reader, &failure);
    }
    input->pending = next == DPRINT_NEXT_PENDING;
    input->ended = !input->pending;
    if (input->ended) {
        decoder_feed(input->decoder, &(struct event){.type = EVENT_END}, &failure);
    }
}

static enum dprint_next next_in_file_order(struct dprint_reader *reader, const struct record **record) {
    while ((*record = decoder_next(reader->current)) == NULL) {
        struct input *input = choose_input(reader);
        if (input == NULL) {
            bool pending = false;
            for (size_t i = 0; i < reader->count; i++) {
                pending |= reader->inputs[i].pending;
                reader->inputs[i].pending = false;
            }
            return pending ? DPRINT_NEXT_PENDING : DPRINT_NEXT_END;
        }
        feed_event(reader, input);
    }
    return DPRINT_NEXT_RECORD;
}

static enum dprint_next next_in_time_order(struct dprint_reader *reader, const struct record **record) {
    while ((*record = sorter_take(reader->sorter, false)) == NULL) {
        enum dprint_next next = next_in_file_order(reader, record);
        if (next == DPRINT_NEXT_END && (*record = sorter_take(reader->sorter, true)) != NULL) {
            break;
        }
        if (next != DPRINT_NEXT_RECORD) {
            return next;
        }
        if (!sorter_add(reader->sorter, *record)) {
            fail_memory(&reader->failure);
            return DPRINT_NEXT_END;
        }
    }
    return DPRINT_NEXT_RECORD;
}

enum dprint_next dprint_reader_next(struct dprint_reader *reader, const struct dprint_record **record,
                                    struct dprint_error *error) {
    const struct record *found = NULL;
    enum dprint_next next =
        reader->sorter == NULL ? next_in_file_order(reader, &found) : next_in_time_order(reader, &found);
    *record = next == DPRINT_NEXT_RECORD ? &found->view : NULL;
    if (next == DPRINT_NEXT_END && reader->failure.status != DPRINT_OK) {
        *error = reader->failure;
        return DPRINT_NEXT_FAILED;
    }
    return next;
}

double dprint_reader_progress(const struct dprint_reader *reader) {
    uint64_t position = 0;
    uint64_t size = 0;
    for (size_t i = 0; i < reader->count; i++) {
        capture_source_add_progress(reader->inputs[i].source, &position, &size);
    }
    return size == 0 ? 0 : (double)position / (double)size;
}

void dprint_reader_close(struct dprint_reader *reader) {
    if (reader == NULL) {
        return;
    }
    sorter_destroy(reader->sorter);
    for (size_t i = 0; i < reader->count; i++) {
        capture_source_close(reader->inputs[i].source);
        decoder_destroy(reader->inputs[i].decoder);
    }
    free(reader->inputs);
    free(reader);
}

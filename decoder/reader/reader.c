/* The public reader: a decoder for each capture, merged by host time, and sorted if asked. */
#include <stdlib.h>

#include "decoder/capture/source.h"
#include "decoder/reader/hangs.h"
#include "decoder/reader/sorter.h"
#include "decoder/records/decoder.h"

struct input {
    struct capture_source *source;
    struct decoder *decoder;
    bool ended, pending;
    bool ranked; /* its origin has been read */
    struct dprint_origin origin;
};

struct dprint_reader {
    struct input *inputs;
    size_t count;
    struct decoder *current; /* whose event is being decoded */
    uint32_t source_counter;
    struct sorter *sorter;
    struct hangs hangs; /* only with several inputs */
    struct dprint_error failure;
};

static bool open_inputs(struct dprint_reader *reader, const char *const *paths, size_t count, bool follow,
                        struct dprint_error *error) {
    reader->inputs = calloc(count, sizeof *reader->inputs);
    if (reader->inputs == NULL) {
        return fail_memory(error);
    }
    reader->count = count;
    for (size_t i = 0; i < count; i++) {
        struct input *input = &reader->inputs[i];
        input->source = capture_source_open(paths[i], follow, error);
        if (input->source == NULL) {
            return false;
        }
        input->decoder = decoder_create(&reader->source_counter);
        if (input->decoder == NULL) {
            return fail_memory(error);
        }
    }
    reader->current = reader->inputs[0].decoder;
    return true;
}

static bool open_sorter(struct dprint_reader *reader, struct dprint_error *error) {
    reader->sorter = sorter_create(SORTER_MEMORY_BYTES);
    return reader->sorter != NULL || fail_memory(error);
}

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
    if (reader == NULL) {
        fail_memory(error);
        return NULL;
    }
    if (!open_inputs(reader, paths, count, chosen.follow, error) ||
        (chosen.sort_by_time && !open_sorter(reader, error))) {
        dprint_reader_close(reader);
        return NULL;
    }
    return reader;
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

static bool rank_is_taken(const struct dprint_reader *reader, uint32_t rank) {
    for (size_t i = 0; i < reader->count; i++) {
        if (reader->inputs[i].ranked && decoder_rank(reader->inputs[i].decoder) == rank) {
            return true;
        }
    }
    return false;
}

/* Captures of separate runs all claim rank 0. A later one takes the next free rank, so that its chips stay apart. */
static void settle_rank(struct dprint_reader *reader, struct input *input) {
    uint32_t rank = decoder_rank(input->decoder);
    while (rank_is_taken(reader, rank)) {
        rank++;
    }
    decoder_set_rank(input->decoder, rank);
    input->ranked = true;
}

/* Damage in one capture outweighs another that is only growing. */
static void remember_failure(struct dprint_reader *reader, const struct dprint_error *failure) {
    struct dprint_error earlier = reader->failure;
    if (earlier.status == DPRINT_OK) {
        reader->failure = *failure;
        return;
    }
    enum dprint_status status = earlier.status == DPRINT_ERROR_GROWING ? failure->status : earlier.status;
    dprint_fail(&reader->failure, status, "%s; and %s", earlier.message, failure->message);
}

static enum dprint_next feed_next_event(struct dprint_reader *reader, struct input *input, enum event_type *type,
                                        struct dprint_error *error) {
    struct event event;
    enum dprint_next next = capture_source_next(input->source, &event, error);
    if (next != DPRINT_NEXT_RECORD) {
        return next;
    }
    if (!decoder_feed(input->decoder, &event, error)) {
        fail_within(error, "%s", capture_source_name(input->source));
        return DPRINT_NEXT_FAILED;
    }
    if (event.type == EVENT_ORIGIN && !input->ranked) {
        settle_rank(reader, input);
    }
    *type = event.type;
    return DPRINT_NEXT_RECORD;
}

/* Returns the type of the event that it has fed, or EVENT_END if there was none. */
static enum event_type advance_input(struct dprint_reader *reader, struct input *input) {
    struct dprint_error failure;
    enum event_type type = EVENT_END;
    enum dprint_next next = feed_next_event(reader, input, &type, &failure);
    reader->current = input->decoder;
    if (next == DPRINT_NEXT_RECORD) {
        return type;
    }
    if (next == DPRINT_NEXT_PENDING) {
        input->pending = true;
        return type;
    }
    input->ended = true;
    if (next == DPRINT_NEXT_FAILED) {
        remember_failure(reader, &failure);
    }
    /* The end counts each half-sent print as lost. In a growing capture, its other half is still to come. */
    if (next == DPRINT_NEXT_END || failure.status != DPRINT_ERROR_GROWING) {
        decoder_feed(input->decoder, &(struct event){.type = EVENT_END}, &failure);
    }
    return type;
}

/* Lets the inputs that had nothing to give be tried again. Returns whether there were any. */
static bool retry_pending(struct dprint_reader *reader) {
    bool any = false;
    for (size_t i = 0; i < reader->count; i++) {
        if (reader->inputs[i].pending) {
            reader->inputs[i].pending = false;
            any = true;
        }
    }
    return any;
}

static void lose_hangs(struct dprint_reader *reader) {
    struct dprint_error failure;
    fail_memory(&failure);
    remember_failure(reader, &failure);
}

/* Null if there is nothing new to report. */
static const struct record *report_hangs(struct dprint_reader *reader) {
    if (!reader->hangs.has_news) {
        return NULL;
    }
    reader->hangs.other_ranks.count = 0;
    for (size_t i = 0; i < reader->count; i++) {
        if (reader->inputs[i].ranked && !hangs_has(&reader->hangs, i)) {
            VECTOR_PUSH(&reader->hangs.other_ranks, decoder_rank(reader->inputs[i].decoder));
        }
    }
    const struct record *report = hangs_report(&reader->hangs);
    if (report == NULL) {
        lose_hangs(reader);
    }
    return report;
}

/* Whether a rank that has not hung may still do so, among the events that there are now. */
static bool awaits_hangs(const struct dprint_reader *reader) {
    for (size_t i = 0; i < reader->count; i++) {
        if (!reader->inputs[i].ended && !reader->inputs[i].pending && !hangs_has(&reader->hangs, i)) {
            return true;
        }
    }
    return false;
}

/*
 * Holds a rank's hang back until the other ranks have hung or ended. If the rank goes on before that, those that have
 * hung so far are reported. Returns a report that is due, or null.
 */
static const struct record *join_hangs(struct dprint_reader *reader, struct input *input, enum event_type type) {
    const size_t index = (size_t)(input - reader->inputs);
    const struct record *report = NULL;
    if ((type == EVENT_SNAPSHOT || type == EVENT_MOVED) && hangs_has(&reader->hangs, index)) {
        report = report_hangs(reader);
        hangs_remove(&reader->hangs, index);
    }
    const struct record *hang = type == EVENT_SNAPSHOT ? decoder_next(input->decoder) : NULL;
    if (hang != NULL && !hangs_add(&reader->hangs, index, hang)) {
        lose_hangs(reader);
    }
    return report == NULL && reader->hangs.has_news && !awaits_hangs(reader) ? report_hangs(reader) : report;
}

static enum dprint_next next_in_file_order(struct dprint_reader *reader, const struct record **record) {
    while ((*record = decoder_next(reader->current)) == NULL) {
        struct input *input = choose_input(reader);
        if (input == NULL) {
            return retry_pending(reader) ? DPRINT_NEXT_PENDING : DPRINT_NEXT_END;
        }
        const enum event_type type = advance_input(reader, input);
        if (reader->count > 1 && (*record = join_hangs(reader, input, type)) != NULL) {
            break;
        }
    }
    return DPRINT_NEXT_RECORD;
}

static enum dprint_next next_in_time_order(struct dprint_reader *reader, const struct record **record) {
    while ((*record = sorter_take(reader->sorter, false)) == NULL) {
        enum dprint_next next = next_in_file_order(reader, record);
        if (next == DPRINT_NEXT_PENDING) {
            return next;
        }
        bool stored =
            next == DPRINT_NEXT_END ? sorter_stop_waiting(reader->sorter) : sorter_add(reader->sorter, *record);
        if (!stored) {
            fail_memory(&reader->failure);
            return DPRINT_NEXT_END;
        }
        if (next == DPRINT_NEXT_END) {
            *record = sorter_take(reader->sorter, true);
            return *record != NULL ? DPRINT_NEXT_RECORD : DPRINT_NEXT_END;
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

void dprint_reader_allow_bundles(struct dprint_reader *reader) {
    if (reader->sorter != NULL) {
        return;
    }
    for (size_t i = 0; i < reader->count; i++) {
        decoder_allow_bundles(reader->inputs[i].decoder);
    }
}

const char *dprint_reader_chip(const struct dprint_reader *reader, size_t capture, uint32_t chip, uint64_t *clock_hz) {
    const char *architecture = NULL;
    if (capture >= reader->count || !decoder_chip(reader->inputs[capture].decoder, chip, &architecture, clock_hz)) {
        return NULL;
    }
    return architecture;
}

const struct dprint_origin *dprint_reader_origin(struct dprint_reader *reader, size_t capture) {
    if (capture >= reader->count || !reader->inputs[capture].ranked) {
        return NULL;
    }
    struct input *input = &reader->inputs[capture];
    const struct origin *origin = decoder_origin(input->decoder);
    uint32_t chip_count = MAX_CHIPS;
    uint64_t clock_hz = 0;
    while (chip_count != 0 && dprint_reader_chip(reader, capture, chip_count - 1, &clock_hz) == NULL) {
        chip_count--;
    }
    input->origin = (struct dprint_origin){
        .rank = origin->rank,
        .chip_count = chip_count,
        .host = origin->host,
        .version = origin->version,
        .start_ns = origin->start_ns,
        .command = origin_fact(origin, "command"),
        .selection = origin_fact(origin, "selection"),
        .filter = origin_fact(origin, "filter"),
        .ending = origin_fact(origin, "ending"),
        .unseen = origin_fact(origin, "unseen"),
    };
    return &input->origin;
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
    hangs_free(&reader->hangs);
    for (size_t i = 0; i < reader->count; i++) {
        capture_source_close(reader->inputs[i].source);
        decoder_destroy(reader->inputs[i].decoder);
    }
    free(reader->inputs);
    free(reader);
}

/* What the output formats share: the batch of finished lines, the pattern, and the functions that each one has. */
#pragma once

#include <regex.h>

#include "decoder/render/render.h"

#define OUTPUT_BATCH_BYTES (64u << 10)

struct output {
    struct dprint_printer_options options;
    struct style style;
    regex_t pattern;
    struct bytes batch;
    const struct dprint_source *batch_source; /* when splitting by source */
    struct bytes text;                        /* of the record in hand */
    void *state;                              /* the format's own */
};

/* A span whose end may never have come, or been lost. `cycles` then runs to the RISC's last known moment. */
struct span {
    const struct record *begin;
    uint64_t cycles;
    bool ended;
};

/* These append to the batch, and leave failures of memory in its flag. Only `put` is required. */
struct output_format {
    size_t state_size;
    void (*begin)(struct output *output);
    bool (*put)(struct output *output, const struct record *record, struct dprint_error *error);
    bool (*put_span)(struct output *output, const struct span *span, struct dprint_error *error);
    bool (*finish)(struct output *output, struct dprint_error *error);
    void (*free)(struct output *output);
};

extern const struct output_format text_format, json_format, trace_format, stats_format;

/* Appends the lines of a bundle. False, with nothing done, if they have to be shown one by one. */
bool text_put_bundle(struct output *output, const struct record *record);

/* Takes from `record->rest` the plain lines that come next, without making records of them. */
void text_take_following_lines(struct output *output, const struct record *record);

bool output_flush(struct output *output, struct dprint_error *error);

/* Writes what came before, and then passes the message on. */
bool output_notify(struct output *output, enum dprint_severity severity, const char *message,
                   struct dprint_error *error);

/* Call it before appending a source's lines. */
static inline bool output_turn_to(struct output *output, const struct dprint_source *source,
                                  struct dprint_error *error) {
    if (!output->options.split_by_source || output->batch_source == source) {
        return true;
    }
    bool ok = output_flush(output, error);
    output->batch_source = source;
    return ok;
}

bool output_matches(const struct output *output, const char *text, size_t size);

/* Renders the record into `text`. False if it is a print that the pattern leaves out. */
bool output_render(struct output *output, const struct record *record);

/* As in "1/0:2-3:BR", with the rank if that is shown. */
void output_append_source(const struct output *output, struct bytes *out, const struct dprint_source *source);

/* A table with an entry for each source. Sets the batch's flag and returns null if memory ran out. */
static inline void *output_entry(struct output *output, struct bytes *table, const struct dprint_source *source,
                                 size_t size) {
    if ((source->index + 1) * size <= table->size) {
        return table->data + source->index * size;
    }
    void *entry = bytes_element(table, source->index, size);
    output->batch.failed |= entry == NULL;
    return entry;
}

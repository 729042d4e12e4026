/* What the output formats share: the finished lines, the patterns, and the functions that each format has. */
#pragma once

#include <regex.h>

#include "decoder/render/render.h"
#include "util/vector.h"

#define OUTPUT_FLUSH_BYTES (64u << 10)

struct output {
    struct dprint_printer_options options;
    struct style style;
    VECTOR(regex_t *) patterns;
    struct bytes lines;                       /* finished, and not written yet */
    const struct dprint_source *lines_source; /* whose they are, when splitting by source */
    struct bytes text;                        /* of the record in hand */
    void *state;                              /* the format's own */
    struct dprint_error failure;              /* for the callbacks to fill in */
};

/*
 * These append to `lines`, and may leave a failure of memory in its flag. Only `put` is required.
 * It gets spans and launches as whole records, and never their beginnings and ends, or a bundle.
 */
struct output_format {
    size_t state_size;
    void (*begin)(struct output *output);
    bool (*put)(struct output *output, const struct record *record, struct dprint_error *error);
    bool (*finish)(struct output *output, struct dprint_error *error);
    void (*free)(struct output *output);
};

extern const struct output_format text_format, json_format, trace_format, stats_format, records_format;

/* Appends the lines of a bundle. Returns false, with nothing done, if its prints have to be shown one by one. */
bool text_put_bundle(struct output *output, const struct record *record);

/* Ends every unfinished line. */
bool text_end_lines(struct output *output, struct dprint_error *error);

void output_free(struct output *output);

/* Passes on why a callback failed, which it may not have said. Returns false. */
bool output_fail_in_callback(const struct output *output, const char *callback, struct dprint_error *error);

bool output_flush(struct output *output, struct dprint_error *error);

/* Writes the lines so far, and then passes on the text of a notice or a hang. */
bool output_notify(struct output *output, const struct record *record, struct dprint_error *error);

/* Call it before appending a source's lines. */
static inline bool output_turn_to(struct output *output, const struct dprint_source *source,
                                  struct dprint_error *error) {
    if (!output->options.split_by_source || output->lines_source == source) {
        return true;
    }
    bool ok = output_flush(output, error);
    output->lines_source = source;
    return ok;
}

/* Adds a pattern for each line of the text. Each is compiled by itself, so that none changes what another means. */
bool output_add_patterns(struct output *output, const char *lines, struct dprint_error *error);

static inline bool output_has_patterns(const struct output *output) {
    return output->patterns.count != 0;
}

/* True if any pattern matches, or there is none. */
bool output_matches(const struct output *output, const char *text, size_t size);

/* Whether the options let a record pass. Patterns choose prints by their text, and let no launch pass. */
bool output_selects(struct output *output, const struct record *record);

/* As in "0:2-3:BR", or with the rank "1/0:2-3:BR". */
void source_append_name(struct bytes *out, const struct dprint_source *source, bool with_rank);

/* Replaces `text` with the record's text, and puts a NUL after it. */
void record_render(struct bytes *text, const struct record *record, const struct style *style);

/* As in "op 12 (MatmulDeviceOperation, ttnn.matmul at model.py:41)", safe for a terminal. Nothing without an op. */
void record_append_op(struct bytes *out, const struct dprint_record *record);

/* Copies a text to a caller's buffer as snprintf() would, and frees it. Returns its size; SIZE_MAX if it had failed. */
size_t hand_over_text(struct bytes *text, char *buffer, size_t capacity);

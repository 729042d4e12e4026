/* Text as tt-metal shows it: each RISC's prints gather into lines, and each line gets the RISC's prefix. */
#include <inttypes.h>

#include "decoder/output/output.h"
#include "decoder/render/line.h"
#include "util/utf8.h"

#define MAX_LINE_BYTES (1u << 20)        /* that a RISC may leave unfinished */
#define MAX_UNFINISHED_BYTES (64u << 20) /* all RISCs together */
#define PREFIX_ROOM 80u

struct line {
    char prefix[PREFIX_ROOM];
    uint32_t prefix_size;
    const struct dprint_source *source; /* null until the prefix is made */
    struct bytes unfinished;
    struct bytes annotation; /* of the print that began the line */
};

struct text_state {
    struct bytes lines; /* by source */
    size_t unfinished_bytes;
    bool plain; /* no option needs to see a line */
};

static void begin(struct output *output) {
    const struct dprint_printer_options *options = &output->options;
    struct text_state *state = output->state;
    state->plain =
        options->pattern == NULL && !options->show_time && !options->show_location && !options->split_by_source;
}

static void make_prefix(const struct output *output, struct line *line, const struct dprint_source *source) {
    static const char *const colors[] = {"36", "32", "33", "35", "34", "96", "92", "93", "95", "94"};
    const struct dprint_printer_options *options = &output->options;
    struct bytes prefix = {0};
    line->source = source;
    if (options->prefix == DPRINT_PREFIX_NONE) {
        return;
    }
    if (options->color) {
        bytes_printf(&prefix, "\033[%sm",
                     colors[(source->risc + source->core.type * COUNT_OF(colors) / 2) % COUNT_OF(colors)]);
    }
    if (options->show_rank) {
        bytes_printf(&prefix, "%u/", source->rank);
    }
    bytes_printf(&prefix, options->prefix == DPRINT_PREFIX_LEGACY ? "%u:(x=%u,y=%u):%s:%s " : "%u:%u-%u:%s:%s ",
                 source->core.chip, source->core.x, source->core.y, source->risc_name, options->color ? "\033[0m" : "");
    line->prefix_size = (uint32_t)min_u64(prefix.size, PREFIX_ROOM - LITERAL_PADDING);
    memcpy(line->prefix, bytes_string(&prefix), line->prefix_size);
    bytes_free(&prefix);
}

static struct line *line_of(struct output *output, const struct dprint_source *source) {
    struct text_state *state = output->state;
    struct line *line = output_entry(output, &state->lines, source, sizeof *line);
    if (line != NULL && line->source == NULL) {
        make_prefix(output, line, source);
    }
    return line;
}

static void annotate(const struct output *output, struct line *line, const struct record *record) {
    struct bytes *annotation = &line->annotation;
    annotation->size = 0;
    if (output->options.show_time) {
        uint64_t hz = record->view.source->clock_hz;
        bytes_printf(annotation, "[%4" PRIu64 ".%09" PRIu64 "] ", record->view.cycle / hz,
                     (uint64_t)((__uint128_t)(record->view.cycle % hz) * 1000000000 / hz));
    }
    if (output->options.show_location && record->site != NULL) {
        utf8_append_printable(annotation, record->site->view.file);
        bytes_printf(annotation, ":%u: ", record->site->view.line);
    }
}

/* A carriage return is a line end that waited for a real one, so that a block of lines stays together. */
static void append_lines(struct output *output, const struct line *line, const char *text, size_t size, bool always,
                         const char *last_end) {
    for (const char *end = text + size;;) {
        const char *held_break = memchr(text, '\r', (size_t)(end - text));
        size_t length = (size_t)((held_break != NULL ? held_break : end) - text);
        if (always || output_matches(output, text, length)) {
            bytes_append(&output->batch, line->prefix, line->prefix_size);
            bytes_append(&output->batch, line->annotation.data, line->annotation.size);
            bytes_append(&output->batch, text, length);
            bytes_append_string(&output->batch, held_break != NULL ? "\n" : last_end);
        }
        if (held_break == NULL) {
            return;
        }
        text = held_break + 1;
    }
}

static void end_line(struct output *output, struct line *line, const char *last_end) {
    const size_t kept_capacity = 1024;
    struct text_state *state = output->state;
    append_lines(output, line, bytes_string(&line->unfinished), line->unfinished.size, false, last_end);
    output->batch.failed |= line->unfinished.failed;
    state->unfinished_bytes -= line->unfinished.size;
    line->unfinished.size = 0;
    if (line->unfinished.capacity > kept_capacity) {
        bytes_free(&line->unfinished);
    }
}

static void cut_line(struct output *output, struct line *line) {
    if (line->unfinished.size != 0) {
        end_line(output, line,
                 !output->options.terminal ? "\n"
                 : output->options.color   ? " \033[2m[no newline]\033[0m\n"
                                           : " [no newline]\n");
    }
}

/* Adds `output->text` to the source's line. A gap is shown `always`, since it may hide a match of the pattern. */
static void add_text(struct output *output, struct line *line, const struct record *record, bool always) {
    struct text_state *state = output->state;
    const char *text = bytes_string(&output->text);
    for (const char *end = text + output->text.size; text < end;) {
        const char *newline = memchr(text, '\n', (size_t)(end - text));
        size_t length = (size_t)((newline != NULL ? newline : end) - text);
        if (line->unfinished.size == 0) {
            annotate(output, line, record);
        }
        if (newline != NULL && line->unfinished.size == 0) {
            append_lines(output, line, text, length, always, "\n");
        } else {
            bytes_append(&line->unfinished, text, length);
            state->unfinished_bytes += length;
            if (newline != NULL) {
                end_line(output, line, "\n");
            }
        }
        text += length + (newline != NULL);
    }
    if (line->unfinished.size > MAX_LINE_BYTES || state->unfinished_bytes > MAX_UNFINISHED_BYTES) {
        cut_line(output, line);
    }
}

static void end_text_with_newline(struct output *output) {
    if (output->text.size == 0 || output->text.data[output->text.size - 1] != '\n') {
        bytes_append_char(&output->text, '\n');
    }
}

static __attribute__((noinline)) bool put_slowly(struct output *output, const struct record *record,
                                                 struct dprint_error *error) {
    enum dprint_record_type type = record->view.type;
    if (record->view.source == NULL || type == DPRINT_RECORD_STALL || type == DPRINT_RECORD_RAISE ||
        type == DPRINT_RECORD_WAIT || type == DPRINT_RECORD_LAUNCH_BEGIN || type == DPRINT_RECORD_LAUNCH_END) {
        return true;
    }
    struct line *line = line_of(output, record->view.source);
    if (line == NULL || !output_turn_to(output, record->view.source, error)) {
        return line == NULL && fail_memory(error);
    }
    /* The rest begin a line of their own. A gap must, or two halves of different lines would look like one. */
    if (type != DPRINT_RECORD_PRINT && (type != DPRINT_RECORD_NOTICE || record->view.severity >= DPRINT_RUN_FAILED)) {
        cut_line(output, line);
    }
    if (type == DPRINT_RECORD_QUIET || type == DPRINT_RECORD_NOTICE) {
        return true;
    }
    output->text.size = 0;
    if (type == DPRINT_RECORD_ASSERT) {
        bytes_append_string(&output->text, "ASSERT FAILED at ");
        utf8_append_printable(&output->text, record->view.site->file);
        bytes_printf(&output->text, ":%u: ", record->view.site->line);
    }
    render_record(&output->text, record, &output->style);
    if (type == DPRINT_RECORD_ASSERT) {
        end_text_with_newline(output);
    }
    add_text(output, line, record, record->site == NULL);
    return true;
}

/* The source's line, if a whole one can go straight into the batch. */
static const struct line *open_line(const struct output *output, const struct dprint_source *source) {
    const struct text_state *state = output->state;
    if (!state->plain || source->index >= ARRAY_COUNT(&state->lines, struct line)) {
        return NULL;
    }
    const struct line *line = &ARRAY_ITEMS(&state->lines, struct line)[source->index];
    return line->source != NULL && line->unfinished.size == 0 ? line : NULL;
}

/* The usual print is a whole line of numbers. */
static bool put(struct output *output, const struct record *record, struct dprint_error *error) {
    const struct site *site = record->site;
    const struct line *line = site != NULL && site->plain_line ? open_line(output, record->view.source) : NULL;
    char *at = line != NULL ? bytes_reserve(&output->batch, PREFIX_ROOM + site->line_room) : NULL;
    if (at == NULL) {
        return put_slowly(output, record, error);
    }
    at = copy_padded(at, line->prefix, line->prefix_size);
    if (site->line_room != 0) {
        output->batch.size = (size_t)(line_write(at, site, record->words) - output->batch.data);
    } else {
        output->batch.size += line->prefix_size;
        render_print(&output->batch, record, &(struct style){0});
    }
    return true;
}

bool text_put_bundle(struct output *output, const struct record *record) {
    const struct line *line = open_line(output, record->view.source);
    if (line == NULL) {
        return false;
    }
    const struct bundle *bundle = record->bundle;
    const size_t prefix_size = line->prefix_size;
    for (const struct print_group *group = bundle->groups; group < bundle->groups + bundle->group_count; group++) {
        const struct site *site = group->site;
        const size_t stride = group->stride;
        const uint32_t *const last = group_arguments(group, group->count - 1);
        char *at = bytes_reserve(&output->batch, (size_t)group->count * (PREFIX_ROOM + site->line_room));
        if (at == NULL) {
            break;
        }
        for (const uint32_t *arguments = group->arguments;; arguments += stride) {
            at = line_write(copy_padded(at, line->prefix, prefix_size), site, arguments);
            if (arguments == last) {
                break;
            }
        }
        output->batch.size = (size_t)(at - output->batch.data);
    }
    return true;
}

static const struct site *line_site_at(const struct record *record, const uint32_t *at) {
    const struct site *site = span_site_at(record->dictionary, at, record->rest->end);
    return site != NULL && site->line_room != 0 && site->rival == NULL ? site : NULL;
}

void text_take_following_lines(struct output *output, const struct record *record) {
    const struct line *line = open_line(output, record->view.source);
    const uint32_t *words = record->rest->at;
    const uint32_t *const end = record->rest->end;
    char *at = line != NULL ? bytes_reserve(&output->batch, OUTPUT_BATCH_BYTES) : NULL;
    if (at == NULL) {
        return;
    }
    const char *const limit = at + OUTPUT_BATCH_BYTES - PREFIX_ROOM;
    for (const struct site *site = line_site_at(record, words); site != NULL && site->line_room <= limit - at;) {
        const size_t length = 2 + site->fixed_words;
        const uint32_t *next = words + length;
        const struct site *next_site =
            (size_t)(end - next) >= length && *next == *words ? site : line_site_at(record, next);
        if (next_site == NULL) {
            break;
        }
        at = line_write(copy_padded(at, line->prefix, line->prefix_size), site, words + 2);
        words = next;
        site = next_site;
    }
    output->batch.size = (size_t)(at - output->batch.data);
    record->rest->at = words;
}

static bool put_span(struct output *output, const struct span *span, struct dprint_error *error) {
    struct line *line = line_of(output, span->begin->view.source);
    if (line == NULL || !output_turn_to(output, line->source, error)) {
        return line == NULL && fail_memory(error);
    }
    /* On a line of its own, which leaves an unfinished one as it is. */
    struct line own = *line;
    own.unfinished = own.annotation = (struct bytes){0};
    output->text.size = 0;
    bytes_append_char(&output->text, '[');
    render_print(&output->text, span->begin, &output->style);
    output->text.size -= output->text.size > 1 && output->text.data[output->text.size - 1] == '\n';
    bytes_printf(&output->text, span->ended ? ": %" PRIu64 " cycles]\n" : ": no end seen after %" PRIu64 " cycles]\n",
                 span->cycles);
    add_text(output, &own, span->begin, false);
    bytes_free(&own.annotation);
    bytes_free(&own.unfinished);
    return true;
}

static bool finish(struct output *output, struct dprint_error *error) {
    struct text_state *state = output->state;
    ARRAY_FOR(struct line, line, &state->lines) {
        if (line->unfinished.size != 0 && !output_turn_to(output, line->source, error)) {
            return false;
        }
        cut_line(output, line);
    }
    return true;
}

static void free_state(struct output *output) {
    struct text_state *state = output->state;
    ARRAY_FOR(struct line, line, &state->lines) {
        bytes_free(&line->unfinished);
        bytes_free(&line->annotation);
    }
    bytes_free(&state->lines);
}

const struct output_format text_format = {sizeof(struct text_state), begin, put, put_span, finish, free_state};

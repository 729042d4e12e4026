/* Text as tt-metal shows it: each RISC's prints gather into lines, and each line gets the RISC's prefix. */
#include <inttypes.h>

#include "decoder/output/output.h"
#include "decoder/render/group.h"
#include "decoder/render/line.h"
#include "util/utf8.h"

#define MAX_LINE_BYTES (1u << 20)        /* that a RISC may leave unfinished */
#define MAX_UNFINISHED_BYTES (64u << 20) /* all RISCs together */

/* The line that a source is writing. */
struct line {
    char prefix[PREFIX_ROOM];
    uint32_t prefix_size;
    const struct dprint_source *source; /* null until the prefix is made */
    uint32_t launch;                    /* of its latest print, if the context is shown */
    struct bytes unfinished;
    struct bytes annotation; /* the time, op and location of the print that began the line */
};

static void line_free(struct line *line) {
    bytes_free(&line->unfinished);
    bytes_free(&line->annotation);
}

struct text_state {
    VECTOR(struct line) lines; /* by source */
    size_t unfinished_bytes;
    bool plain; /* no option needs to see a line */
};

static void begin(struct output *output) {
    const struct dprint_printer_options *options = &output->options;
    struct text_state *state = output->state;
    state->plain = !output_has_patterns(output) && !options->show_time && !options->show_location &&
                   !options->show_context && !options->split_by_source;
}

static void make_prefix(const struct dprint_printer_options *options, struct line *line) {
    static const char *const colors[] = {"36", "32", "33", "35", "34", "96", "92", "93", "95", "94"};
    const struct dprint_source *source = line->source;
    SCOPED(bytes) prefix = {0};
    if (options->prefix == DPRINT_PREFIX_NONE) {
        return;
    }
    if (options->color) {
        size_t color = source->risc + source->core.type * COUNT_OF(colors) / 2;
        bytes_printf(&prefix, "\033[%sm", colors[color % COUNT_OF(colors)]);
    }
    if (options->show_rank) {
        bytes_printf(&prefix, "%u/", source->rank);
    }
    bytes_printf(&prefix, options->prefix == DPRINT_PREFIX_LEGACY ? "%u:(x=%u,y=%u):%s:%s " : "%u:%u-%u:%s:%s ",
                 source->core.chip, source->core.x, source->core.y, source->risc_name, options->color ? "\033[0m" : "");
    line->prefix_size = (uint32_t)min_u64(prefix.size, PREFIX_ROOM - LITERAL_PADDING);
    memcpy(line->prefix, bytes_string(&prefix), line->prefix_size);
}

/* Turns the output to the source, and returns its line. Null on failure. */
static struct line *turn_to_line(struct output *output, const struct dprint_source *source,
                                 struct dprint_error *error) {
    struct text_state *state = output->state;
    struct line *line = VECTOR_SLOT(&state->lines, source->index);
    if (line == NULL) {
        fail_memory(error);
        return NULL;
    }
    if (line->source == NULL) {
        line->source = source;
        make_prefix(&output->options, line);
    }
    return output_turn_to(output, source, error) ? line : NULL;
}

static void append_context(struct bytes *out, const struct dprint_record *record) {
    if (record->op == 0 && record->kernel == NULL) {
        return;
    }
    bytes_append_char(out, '[');
    record_append_op(out, record);
    if (record->op != 0 && record->kernel != NULL) {
        bytes_append_char(out, ' ');
    }
    if (record->kernel != NULL) {
        utf8_append_printable(out, record->kernel);
    }
    bytes_append_string(out, "] ");
}

static void annotate(const struct output *output, struct line *line, const struct record *record) {
    struct bytes *annotation = &line->annotation;
    annotation->size = 0;
    if (output->options.show_time) {
        uint64_t hz = record->view.source->clock_hz;
        bytes_printf(annotation, "[%4" PRIu64 ".%09" PRIu64 "] ", record->view.cycle / hz,
                     (uint64_t)((__uint128_t)(record->view.cycle % hz) * 1000000000 / hz));
    }
    if (output->options.show_context) {
        append_context(annotation, &record->view);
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
            bytes_append(&output->lines, line->prefix, line->prefix_size);
            bytes_append(&output->lines, line->annotation.data, line->annotation.size);
            bytes_append(&output->lines, text, length);
            bytes_append_string(&output->lines, held_break != NULL ? "\n" : last_end);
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
    if (line->unfinished.failed) {
        output->lines.failed = true;
    }
    state->unfinished_bytes -= line->unfinished.size;
    line->unfinished.size = 0;
    if (line->unfinished.capacity > kept_capacity) {
        bytes_free(&line->unfinished);
    }
}

/* Ends a line that its kernel has not ended. */
static void cut_line(struct output *output, struct line *line) {
    if (line->unfinished.size == 0) {
        return;
    }
    if (!output->options.terminal) {
        end_line(output, line, "\n");
    } else {
        end_line(output, line, output->options.color ? " \033[2m[no newline]\033[0m\n" : " [no newline]\n");
    }
}

/* Adds `output->text` to the source's line. */
static void add_text(struct output *output, struct line *line, const struct record *record) {
    struct text_state *state = output->state;
    /* A gap is shown whatever the pattern, since it may hide a match. */
    bool always = record->site == NULL;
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
        text = newline != NULL ? newline + 1 : end;
    }
    if (line->unfinished.size > MAX_LINE_BYTES || state->unfinished_bytes > MAX_UNFINISHED_BYTES) {
        cut_line(output, line);
    }
}

static void drop_line_end(struct bytes *text) {
    if (text->size != 0 && text->data[text->size - 1] == '\n') {
        text->size--;
    }
}

static void add_assertion(struct output *output, struct line *line, const struct record *record) {
    struct bytes *text = &output->text;
    text->size = 0;
    bytes_append_string(text, "ASSERT FAILED at ");
    utf8_append_printable(text, record->view.site->file);
    bytes_printf(text, ":%u: ", record->view.site->line);
    render_print(text, record, &output->style);
    drop_line_end(text);
    bytes_append_char(text, '\n');
    add_text(output, line, record);
}

/* A span has a line of its own, and leaves an unfinished one as it is. */
static void add_span(struct output *output, const struct line *line, const struct record *record) {
    struct bytes *text = &output->text;
    SCOPED(line) own = *line;
    own.unfinished = own.annotation = (struct bytes){0};
    text->size = 0;
    bytes_append_char(text, '[');
    render_print(text, record, &output->style);
    drop_line_end(text);
    bytes_printf(text, ": %s%" PRIu64 " cycles]\n", record->view.ended ? "" : "no end seen after ", record->view.count);
    add_text(output, &own, record);
}

/* A tensor is no RISC's, so its line has a prefix of its own. */
static bool put_tensor(struct output *output, const struct record *record, struct dprint_error *error) {
    if (!output_matches(output, record->message, strlen(record->message))) {
        return true;
    }
    if (!output_turn_to(output, NULL, error)) {
        return false;
    }
    if (output->options.show_rank) {
        bytes_printf(&output->lines, "rank %u, ", record->rank);
    }
    bytes_printf(&output->lines, "chip %u: %s\n", record->chip, record->message);
    return true;
}

static bool affects_text(const struct dprint_record *record) {
    switch (record->type) {
    case DPRINT_RECORD_STALL:
    case DPRINT_RECORD_RAISE:
    case DPRINT_RECORD_WAIT:
    case DPRINT_RECORD_LAUNCH:
        return false;
    case DPRINT_RECORD_NOTICE:
        return record->source != NULL && record->severity >= DPRINT_RUN_FAILED;
    default:
        return record->source != NULL;
    }
}

static __attribute__((noinline)) bool put_slowly(struct output *output, const struct record *record,
                                                 struct dprint_error *error) {
    if (record->view.type == DPRINT_RECORD_HANG) {
        return text_end_lines(output, error);
    }
    if (record->view.type == DPRINT_RECORD_TENSOR) {
        return put_tensor(output, record, error);
    }
    if (!affects_text(&record->view)) {
        return true;
    }
    struct line *line = turn_to_line(output, record->view.source, error);
    if (line == NULL) {
        return false;
    }
    switch (record->view.type) {
    case DPRINT_RECORD_PRINT:
        /* A kernel's text must not continue a line that names another kernel. */
        if (output->options.show_context && line->launch != record->view.launch) {
            cut_line(output, line);
            line->launch = record->view.launch;
        }
        record_render(&output->text, record, &output->style);
        add_text(output, line, record);
        break;
    case DPRINT_RECORD_SPAN:
        add_span(output, line, record);
        break;
    case DPRINT_RECORD_ASSERT:
        cut_line(output, line);
        add_assertion(output, line, record);
        break;
    case DPRINT_RECORD_QUIET:
    case DPRINT_RECORD_NOTICE:
        cut_line(output, line);
        break;
    default:
        /* The rest begin a line of their own. A gap must, or two halves of different lines would look like one. */
        cut_line(output, line);
        record_render(&output->text, record, &output->style);
        add_text(output, line, record);
    }
    return true;
}

/* The source's line, if a whole one can go straight into the output. */
static const struct line *empty_plain_line(const struct output *output, const struct dprint_source *source) {
    const struct text_state *state = output->state;
    if (!state->plain || source->index >= state->lines.count) {
        return NULL;
    }
    const struct line *line = &state->lines.items[source->index];
    return line->source != NULL && line->unfinished.size == 0 ? line : NULL;
}

/* The usual print is a whole line of numbers. */
static bool put(struct output *output, const struct record *record, struct dprint_error *error) {
    const struct site *site = record->site;
    if (site == NULL || !site->plain_line) {
        return put_slowly(output, record, error);
    }
    const struct line *line = empty_plain_line(output, record->view.source);
    if (line == NULL) {
        return put_slowly(output, record, error);
    }
    char *at = bytes_reserve(&output->lines, PREFIX_ROOM + site->line_room);
    if (at == NULL) {
        return fail_memory(error);
    }
    at = copy_padded(at, line->prefix, line->prefix_size);
    if (site->line_room != 0) {
        output->lines.size = (size_t)(line_write(at, site, record->words) - output->lines.data);
    } else {
        output->lines.size += line->prefix_size;
        render_print(&output->lines, record, &(struct style){0});
    }
    return true;
}

bool text_put_bundle(struct output *output, const struct record *record) {
    const struct line *line = empty_plain_line(output, record->view.source);
    if (line == NULL) {
        return false;
    }
    const struct bundle *bundle = record->bundle;
    for (const struct print_group *group = bundle->groups; group < bundle->groups + bundle->group_count; group++) {
        char *at = bytes_reserve(&output->lines, group_room(group));
        if (at == NULL) {
            break;
        }
        output->lines.size = (size_t)(group_write(at, line->prefix, line->prefix_size, group) - output->lines.data);
    }
    return true;
}

bool text_end_lines(struct output *output, struct dprint_error *error) {
    struct text_state *state = output->state;
    VECTOR_FOR(line, &state->lines) {
        if (line->unfinished.size != 0 && !output_turn_to(output, line->source, error)) {
            return false;
        }
        cut_line(output, line);
    }
    return true;
}

static void free_state(struct output *output) {
    struct text_state *state = output->state;
    VECTOR_FOR(line, &state->lines) {
        line_free(line);
    }
    VECTOR_FREE(&state->lines);
}

const struct output_format text_format = {
    .state_size = sizeof(struct text_state),
    .begin = begin,
    .put = put,
    .finish = text_end_lines,
    .free = free_state,
};

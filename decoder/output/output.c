#include "decoder/output/output.h"

#include "decoder/arch/arch.h"
#include "util/utf8.h"

bool output_fail_in_callback(const struct output *output, const char *callback, struct dprint_error *error) {
    if (output->failure.status == DPRINT_OK) {
        return dprint_fail(error, DPRINT_ERROR_SYSTEM, "the printer's `%s` function failed", callback);
    }
    *error = output->failure;
    return false;
}

bool output_flush(struct output *output, struct dprint_error *error) {
    size_t size = output->lines.size;
    output->lines.size = 0;
    if (output->lines.failed || output->text.failed) {
        return fail_memory(error);
    }
    if (size == 0) {
        return true;
    }
    output->failure.status = DPRINT_OK;
    if (output->options.write(output->options.context, output->lines_source, output->lines.data, size,
                              &output->failure)) {
        return true;
    }
    return output_fail_in_callback(output, "write", error);
}

bool output_notify(struct output *output, const struct record *record, struct dprint_error *error) {
    const struct dprint_printer_options *options = &output->options;
    bool is_hang = record->view.type == DPRINT_RECORD_HANG;
    bool ok = output_flush(output, error);
    SCOPED(bytes) message = {0};
    if (is_hang) {
        bytes_append_string(&message, record->message);
        while (message.size != 0 && message.data[message.size - 1] == '\n') {
            message.size--;
        }
        utf8_escape_controls(&message, 0);
    } else {
        utf8_append_printable(&message, record->message);
    }
    if (is_hang && options->report_hang != NULL) {
        options->report_hang(options->context, bytes_string(&message));
    } else if (options->notify != NULL) {
        options->notify(options->context, record->view.severity, bytes_string(&message));
    }
    return ok;
}

static bool add_pattern(struct output *output, const char *start, size_t size, struct dprint_error *error) {
    SCOPED_MEMORY char *text = strndup(start, size);
    SCOPED_MEMORY regex_t *pattern = malloc(sizeof *pattern);
    if (text == NULL || pattern == NULL || !VECTOR_RESERVE(&output->patterns, output->patterns.count + 1)) {
        return fail_memory(error);
    }
    int fault = regcomp(pattern, text, REG_EXTENDED | REG_NOSUB | REG_NEWLINE);
    if (fault != 0) {
        char cause[128];
        regerror(fault, pattern, cause, sizeof cause);
        return dprint_fail(error, DPRINT_ERROR_USAGE, "the pattern '%.200s' is no extended regular expression: %s",
                           text, cause);
    }
    VECTOR_PUSH(&output->patterns, pattern);
    pattern = NULL;
    return true;
}

bool output_add_patterns(struct output *output, const char *lines, struct dprint_error *error) {
    for (;;) {
        size_t size = strcspn(lines, "\n");
        if (!add_pattern(output, lines, size, error)) {
            return false;
        }
        if (lines[size] == 0) {
            return true;
        }
        lines += size + 1;
    }
}

bool output_matches(const struct output *output, const char *text, size_t size) {
    VECTOR_FOR(pattern, &output->patterns) {
        regmatch_t range = {.rm_so = 0, .rm_eo = (regoff_t)size};
        if (regexec(*pattern, text, 1, &range, REG_STARTEND) == 0) {
            return true;
        }
    }
    return !output_has_patterns(output);
}

bool output_selects(struct output *output, const struct record *record) {
    if (record->view.type == DPRINT_RECORD_LAUNCH) {
        enum dprint_output form = output->options.output;
        bool wanted = output->options.show_launches || form == DPRINT_OUTPUT_TRACE || form == DPRINT_OUTPUT_STATS;
        return wanted && !output_has_patterns(output);
    }
    if (record->view.type == DPRINT_RECORD_UNSEEN_OP) {
        return !output_has_patterns(output);
    }
    if (!output_has_patterns(output) || (record->site == NULL && record->view.type != DPRINT_RECORD_TENSOR)) {
        return true;
    }
    record_render(&output->text, record, &output->style);
    return output_matches(output, bytes_string(&output->text), output->text.size);
}

void source_append_name(struct bytes *out, const struct dprint_source *source, bool with_rank) {
    if (with_rank) {
        bytes_printf(out, "%u/", source->rank);
    }
    bytes_append_string(out, risc_name(source->core, source->risc_name).text);
}

void output_free(struct output *output) {
    VECTOR_FOR(pattern, &output->patterns) {
        regfree(*pattern);
        free(*pattern);
    }
    VECTOR_FREE(&output->patterns);
    bytes_free(&output->lines);
    bytes_free(&output->text);
    free(output->state);
}

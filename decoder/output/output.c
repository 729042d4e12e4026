#include "decoder/output/output.h"

#include "decoder/arch/arch.h"
#include "util/utf8.h"

/* A callback may fail without saying why. */
static bool pass_failure_on(const struct output *output, const char *callback, struct dprint_error *error) {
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
    return pass_failure_on(output, "write", error);
}

bool output_notify(struct output *output, const struct record *record, struct dprint_error *error) {
    const struct dprint_printer_options *options = &output->options;
    bool is_hang = record->view.type == DPRINT_RECORD_HANG;
    bool ok = output_flush(output, error);
    struct bytes message = {0};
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
    bytes_free(&message);
    return ok;
}

bool output_matches(const struct output *output, const char *text, size_t size) {
    regmatch_t range = {.rm_so = 0, .rm_eo = (regoff_t)size};
    return !output->has_pattern || regexec(&output->pattern, text, 1, &range, REG_STARTEND) == 0;
}

bool output_selects(struct output *output, const struct record *record) {
    if (record->view.type == DPRINT_RECORD_LAUNCH) {
        enum dprint_output form = output->options.output;
        bool wanted = output->options.show_launches || form == DPRINT_OUTPUT_TRACE || form == DPRINT_OUTPUT_STATS;
        return wanted && !output->has_pattern;
    }
    if (!output->has_pattern || record->site == NULL) {
        return true;
    }
    record_render(&output->text, record, &output->style);
    return output_matches(output, bytes_string(&output->text), output->text.size);
}

void output_append_source(const struct output *output, struct bytes *out, const struct dprint_source *source) {
    if (output->options.show_rank) {
        bytes_printf(out, "%u/", source->rank);
    }
    bytes_append_string(out, risc_name(source->core, source->risc_name).text);
}

static bool pass_record_on(struct output *output, const struct record *record, struct dprint_error *error) {
    if (dprint_record_type_name(&record->view) == NULL || !output_selects(output, record)) {
        return true;
    }
    output->failure.status = DPRINT_OK;
    if (output->options.take(output->options.context, &record->view, &output->failure)) {
        return true;
    }
    return pass_failure_on(output, "take", error);
}

const struct output_format records_format = {.put = pass_record_on};

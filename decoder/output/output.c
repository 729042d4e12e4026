#include "decoder/output/output.h"

#include "decoder/arch/arch.h"
#include "util/utf8.h"

bool output_flush(struct output *output, struct dprint_error *error) {
    size_t size = output->batch.size;
    output->batch.size = 0;
    if (output->batch.failed || output->text.failed) {
        return fail_memory(error);
    }
    return size == 0 ||
           output->options.write(output->options.context, output->batch_source, output->batch.data, size, error);
}

bool output_notify(struct output *output, enum dprint_severity severity, const char *message,
                   struct dprint_error *error) {
    bool ok = output_flush(output, error);
    if (output->options.notify != NULL) {
        struct bytes printable = {0};
        utf8_append_printable(&printable, message);
        output->options.notify(output->options.context, severity, bytes_string(&printable));
        bytes_free(&printable);
    }
    return ok;
}

bool output_matches(const struct output *output, const char *text, size_t size) {
    regmatch_t range = {0, (regoff_t)size};
    return output->options.pattern == NULL || regexec(&output->pattern, text, 1, &range, REG_STARTEND) == 0;
}

bool output_render(struct output *output, const struct record *record) {
    output->text.size = 0;
    render_record(&output->text, record, &output->style);
    const char *text = bytes_string(&output->text);
    return record->site == NULL || output_matches(output, text, output->text.size);
}

void output_append_source(const struct output *output, struct bytes *out, const struct dprint_source *source) {
    if (output->options.show_rank) {
        bytes_printf(out, "%u/", source->rank);
    }
    bytes_append_string(out, risc_name(source->core, source->risc_name).text);
}

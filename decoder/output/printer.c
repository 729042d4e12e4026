/* The public printer. A record passes the gate of WAIT and RAISE, then the pairing of scopes, and then the filter. */
#include "decoder/output/gate.h"
#include "decoder/output/output.h"
#include "decoder/output/pairing.h"

struct dprint_printer {
    struct output output;
    const struct output_format *format;
    struct gate gate;
    struct pairing pairing;
};

static const struct output_format *const formats[] = {
    [DPRINT_OUTPUT_TEXT] = &text_format,       [DPRINT_OUTPUT_JSON] = &json_format,
    [DPRINT_OUTPUT_TRACE] = &trace_format,     [DPRINT_OUTPUT_STATS] = &stats_format,
    [DPRINT_OUTPUT_RECORDS] = &records_format,
};

static bool flush_if_full(struct output *output, struct dprint_error *error) {
    return output->lines.size < OUTPUT_FLUSH_BYTES || output_flush(output, error);
}

static inline bool show_if_kept(void *context, const struct record *record, struct dprint_error *error) {
    struct dprint_printer *printer = context;
    struct output *output = &printer->output;
    if (output->options.keep != NULL && !output->options.keep(output->options.context, &record->view)) {
        return true;
    }
    return printer->format->put(output, record, error) && flush_if_full(output, error);
}

static bool check_options(const struct dprint_printer_options *options, struct dprint_error *error) {
    bool has_callback = options->output == DPRINT_OUTPUT_RECORDS ? options->take != NULL : options->write != NULL;
    if (!has_callback || (size_t)options->output >= COUNT_OF(formats)) {
        return dprint_fail(error, DPRINT_ERROR_USAGE,
                           "a printer needs a known `output`, and a `write` function or, for records, `take`");
    }
    if ((unsigned)options->stats_by > DPRINT_BY_KERNEL) {
        return dprint_fail(error, DPRINT_ERROR_USAGE, "a printer's `stats_by` is not known");
    }
    if (options->split_by_source && options->output != DPRINT_OUTPUT_TEXT && options->output != DPRINT_OUTPUT_JSON) {
        return dprint_fail(error, DPRINT_ERROR_USAGE, "only text and JSON can go to one file per RISC");
    }
    return true;
}

static bool open_output(struct output *output, const struct output_format *format, struct dprint_error *error) {
    const struct dprint_printer_options *options = &output->options;
    if (format->state_size != 0) {
        output->state = calloc(1, format->state_size);
        if (output->state == NULL) {
            return fail_memory(error);
        }
    }
    if (options->pattern != NULL && !output_add_patterns(output, options->pattern, error)) {
        return false;
    }
    if (format == &text_format) {
        output->style = (struct style){.tiles = options->tiles, .color = options->color, .escape = options->terminal};
    }
    if (format->begin != NULL) {
        format->begin(output);
    }
    return true;
}

struct dprint_printer *dprint_printer_create(const struct dprint_printer_options *options, struct dprint_error *error) {
    struct dprint_printer_options chosen;
    if (!options_copy(&chosen, sizeof chosen, options, error) || !check_options(&chosen, error)) {
        return NULL;
    }
    struct dprint_printer *printer = calloc(1, sizeof *printer);
    if (printer == NULL) {
        fail_memory(error);
        return NULL;
    }
    printer->output.options = chosen;
    printer->format = formats[chosen.output];
    printer->pairing = (struct pairing){.emit = show_if_kept, .context = printer};
    if (!open_output(&printer->output, printer->format, error)) {
        dprint_printer_destroy(printer);
        return NULL;
    }
    return printer;
}

static bool show(struct dprint_printer *printer, const struct record *record, struct dprint_error *error) {
    if (!pairing_take(&printer->pairing, record, error)) {
        return false;
    }
    return is_scope_edge(record->view.type) || show_if_kept(printer, record, error);
}

static bool show_released(struct dprint_printer *printer, struct dprint_error *error) {
    for (const struct record *record = gate_take(&printer->gate); record != NULL; record = gate_take(&printer->gate)) {
        bool ok = record->view.type == DPRINT_RECORD_NOTICE ? output_notify(&printer->output, record, error)
                                                            : show(printer, record, error);
        if (!ok) {
            return false;
        }
    }
    return true;
}

/* Not inlined, so that the usual print pays nothing for it. */
static __attribute__((noinline)) bool put_unusual(struct dprint_printer *printer, const struct record *record,
                                                  struct dprint_error *error) {
    struct output *output = &printer->output;
    if (record->view.type == DPRINT_RECORD_NOTICE || record->view.type == DPRINT_RECORD_HANG ||
        record->view.type == DPRINT_RECORD_CHECK) {
        /* The user must hear of it even if the output has failed. */
        bool shown = printer->format->put(output, record, error);
        return output_notify(output, record, error) && shown;
    }
    if (record->view.source == NULL) {
        return show_if_kept(printer, record, error);
    }
    /* The other formats carry times, so their order needs no help. */
    if (printer->format != &text_format || !gate_concerns(&printer->gate, record)) {
        return show(printer, record, error);
    }
    if (!gate_add(&printer->gate, record)) {
        return fail_memory(error);
    }
    return show_released(printer, error);
}

static inline bool put_single(struct dprint_printer *printer, const struct record *record, struct dprint_error *error) {
    if (record->view.type != DPRINT_RECORD_PRINT || printer->gate.waiting != 0) {
        return put_unusual(printer, record, error);
    }
    pairing_take_print(&printer->pairing, &record->view);
    return show_if_kept(printer, record, error);
}

static bool put_each_of_bundle(struct dprint_printer *printer, const struct record *record,
                               struct dprint_error *error) {
    const struct bundle *bundle = record->bundle;
    struct record print = *record;
    print.view.type = DPRINT_RECORD_PRINT;
    print.view.count = 0;
    for (const struct print_group *group = bundle->groups; group < bundle->groups + bundle->group_count; group++) {
        print.site = group->site;
        print.view.site = &group->site->view;
        print.word_count = group->site->fixed_words;
        for (uint32_t i = 0; i < group->count; i++) {
            print.words = group_arguments(group, i);
            print.view.cycle = bundle_cycle(bundle, print.words);
            if (!put_single(printer, &print, error)) {
                return false;
            }
        }
    }
    return true;
}

static __attribute__((noinline)) bool put_bundle(struct dprint_printer *printer, const struct record *record,
                                                 struct dprint_error *error) {
    struct output *output = &printer->output;
    bool shows_all = printer->format == &text_format && printer->gate.waiting == 0 && output->options.keep == NULL;
    if (!shows_all || !text_put_bundle(output, record)) {
        return put_each_of_bundle(printer, record, error);
    }
    pairing_take_print(&printer->pairing, &record->view);
    return flush_if_full(output, error);
}

bool dprint_printer_put(struct dprint_printer *printer, const struct dprint_record *record,
                        struct dprint_error *error) {
    if (record->type == DPRINT_RECORD_BUNDLE) {
        return put_bundle(printer, record_of(record), error);
    }
    return put_single(printer, record_of(record), error);
}

bool dprint_printer_flush(struct dprint_printer *printer, struct dprint_error *error) {
    return output_flush(&printer->output, error);
}

bool dprint_printer_end_lines(struct dprint_printer *printer, struct dprint_error *error) {
    if (printer->format == &text_format) {
        gate_open(&printer->gate);
        if (!show_released(printer, error) || !text_end_lines(&printer->output, error)) {
            return false;
        }
    }
    return output_flush(&printer->output, error);
}

bool dprint_printer_finish(struct dprint_printer *printer, struct dprint_error *error) {
    gate_open(&printer->gate);
    if (!show_released(printer, error) || !pairing_finish(&printer->pairing, error)) {
        return false;
    }
    if (printer->format->finish != NULL && !printer->format->finish(&printer->output, error)) {
        return false;
    }
    return output_flush(&printer->output, error);
}

void dprint_printer_destroy(struct dprint_printer *printer) {
    if (printer == NULL) {
        return;
    }
    struct output *output = &printer->output;
    if (output->state != NULL) {
        printer->format->free(output);
    }
    gate_free(&printer->gate);
    pairing_free(&printer->pairing);
    output_free(output);
    free(printer);
}

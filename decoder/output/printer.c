/* The public printer. A record passes the gate of WAIT and RAISE, the pairing of spans, and the filter. */
#include "decoder/output/printer.h"

#include <stdlib.h>

#include "decoder/output/gate.h"
#include "decoder/output/output.h"

#define MAX_SPAN_DEPTH 64u

struct open_spans {
    struct bytes begins; /* struct record *, outermost first */
    uint64_t too_deep;   /* beyond those */
    uint64_t latest_cycle;
};

struct dprint_printer {
    struct output output;
    const struct output_format *format;
    struct gate gate;
    struct bytes spans; /* struct open_spans, by source */
};

struct dprint_printer *dprint_printer_create(const struct dprint_printer_options *options, struct dprint_error *error) {
    static const struct output_format *const formats[] = {
        [DPRINT_OUTPUT_TEXT] = &text_format,
        [DPRINT_OUTPUT_JSON] = &json_format,
        [DPRINT_OUTPUT_TRACE] = &trace_format,
        [DPRINT_OUTPUT_STATS] = &stats_format,
    };
    struct dprint_printer_options chosen;
    if (!options_copy(&chosen, sizeof chosen, options, error)) {
        return NULL;
    }
    if (chosen.write == NULL || (size_t)chosen.output >= COUNT_OF(formats)) {
        dprint_fail(error, DPRINT_ERROR_USAGE, "a printer needs a `write` function and a known `output`");
        return NULL;
    }
    if (chosen.split_by_source && chosen.output != DPRINT_OUTPUT_TEXT && chosen.output != DPRINT_OUTPUT_JSON) {
        dprint_fail(error, DPRINT_ERROR_USAGE, "only text and JSON can go to one file per RISC");
        return NULL;
    }
    struct dprint_printer *printer = calloc(1, sizeof *printer);
    if (printer == NULL || (printer->output.state = calloc(1, formats[chosen.output]->state_size + 1)) == NULL) {
        fail_memory(error);
        free(printer);
        return NULL;
    }
    struct output *output = &printer->output;
    printer->format = formats[chosen.output];
    int fault =
        chosen.pattern == NULL ? 0 : regcomp(&output->pattern, chosen.pattern, REG_EXTENDED | REG_NOSUB | REG_NEWLINE);
    if (fault != 0) {
        char cause[128];
        regerror(fault, &output->pattern, cause, sizeof cause);
        dprint_fail(error, DPRINT_ERROR_USAGE, "the pattern '%s' is no extended regular expression: %s", chosen.pattern,
                    cause);
        dprint_printer_destroy(printer);
        return NULL;
    }
    output->options = chosen;
    if (chosen.output == DPRINT_OUTPUT_TEXT) {
        output->style = (struct style){chosen.tiles, chosen.color, chosen.terminal};
    }
    if (printer->format->begin != NULL) {
        printer->format->begin(output);
    }
    return printer;
}

static inline bool is_kept(const struct output *output, const struct record *record) {
    return output->options.keep == NULL || output->options.keep(output->options.context, &record->view);
}

static bool close_span(struct dprint_printer *printer, struct open_spans *open, bool ended,
                       struct dprint_error *error) {
    open->begins.size -= sizeof(struct record *);
    struct record *begin = ARRAY_ITEMS(&open->begins, struct record *)[ARRAY_COUNT(&open->begins, struct record *)];
    struct span span = {begin, open->latest_cycle > begin->view.cycle ? open->latest_cycle - begin->view.cycle : 0,
                        ended};
    bool ok = !is_kept(&printer->output, begin) || printer->format->put_span(&printer->output, &span, error);
    free(begin);
    return ok;
}

static bool abandon_spans(struct dprint_printer *printer, struct open_spans *open, struct dprint_error *error) {
    bool ok = true;
    while (ok && open->begins.size != 0) {
        ok = close_span(printer, open, false, error);
    }
    open->too_deep = 0;
    return ok;
}

static bool pair_spans(struct dprint_printer *printer, const struct record *record, struct dprint_error *error) {
    struct open_spans *open = output_entry(&printer->output, &printer->spans, record->view.source, sizeof *open);
    if (open == NULL) {
        return fail_memory(error);
    }
    open->latest_cycle = record->view.cycle;
    if (record->view.type == DPRINT_RECORD_LOST || record->view.type == DPRINT_RECORD_UNDECODED) {
        /* The gap may hold beginnings and ends, so no later end can be trusted to belong to these. */
        return abandon_spans(printer, open, error);
    }
    if (record->view.type == DPRINT_RECORD_SPAN_END && open->too_deep != 0) {
        open->too_deep--;
    } else if (record->view.type == DPRINT_RECORD_SPAN_END && open->begins.size != 0) {
        return close_span(printer, open, true, error);
    } else if (record->view.type == DPRINT_RECORD_SPAN_BEGIN &&
               ARRAY_COUNT(&open->begins, struct record *) == MAX_SPAN_DEPTH) {
        open->too_deep++;
        return !is_kept(&printer->output, record) ||
               printer->format->put_span(&printer->output, &(struct span){record, 0, false}, error);
    } else if (record->view.type == DPRINT_RECORD_SPAN_BEGIN) {
        struct record *copy =
            bytes_reserve(&open->begins, sizeof(struct record *)) == NULL ? NULL : record_copy(record);
        if (copy == NULL) {
            return fail_memory(error);
        }
        *ARRAY_PUSH(&open->begins, struct record *) = copy;
    }
    return true;
}

static inline bool show(struct dprint_printer *printer, const struct record *record, struct dprint_error *error) {
    struct output *output = &printer->output;
    bool is_span = record->view.type == DPRINT_RECORD_SPAN_BEGIN || record->view.type == DPRINT_RECORD_SPAN_END;
    if ((is_span || printer->spans.size != 0) && record->view.source != NULL && !pair_spans(printer, record, error)) {
        return false;
    }
    return (is_span || !is_kept(output, record) || printer->format->put(output, record, error)) &&
           (output->batch.size < OUTPUT_BATCH_BYTES || output_flush(output, error));
}

static bool show_released(struct dprint_printer *printer, struct dprint_error *error) {
    bool ok = true;
    for (const struct record *record = NULL; ok && (record = gate_take(&printer->gate)) != NULL;) {
        ok = record->view.type == DPRINT_RECORD_NOTICE
                 ? output_notify(&printer->output, record->view.severity, record->message, error)
                 : show(printer, record, error);
    }
    return ok;
}

static __attribute__((noinline)) bool put_unusual(struct dprint_printer *printer, const struct record *record,
                                                  struct dprint_error *error) {
    struct output *output = &printer->output;
    if (record->view.type == DPRINT_RECORD_NOTICE || record->view.type == DPRINT_RECORD_HANG) {
        bool shown = printer->format->put(output, record, error);
        return output_notify(output, record->view.severity, record->message, error) && shown;
    }
    /* The other formats carry times, so their order needs no help. */
    if (printer->format != &text_format || !gate_concerns(&printer->gate, record)) {
        return show(printer, record, error);
    }
    return (gate_add(&printer->gate, record) || fail_memory(error)) && show_released(printer, error);
}

static __attribute__((noinline)) bool put_each_of_bundle(struct dprint_printer *printer, const struct record *record,
                                                         struct dprint_error *error) {
    const struct bundle *bundle = record->bundle;
    struct record print = *record;
    print.view.type = DPRINT_RECORD_PRINT;
    print.view.count = 0;
    print.bundle = NULL;
    for (const struct print_group *group = bundle->groups; group < bundle->groups + bundle->group_count; group++) {
        print.site = group->site;
        print.view.site = &group->site->view;
        print.word_count = group->site->fixed_words;
        for (uint32_t i = 0; i < group->count; i++) {
            print.words = group_arguments(group, i);
            print.view.cycle = bundle_cycle(bundle, print.words);
            if (!put_unusual(printer, &print, error)) {
                return false;
            }
        }
    }
    return true;
}

static bool put_bundle(struct dprint_printer *printer, const struct record *record, struct dprint_error *error) {
    struct output *output = &printer->output;
    bool is_plain = printer->format == &text_format && printer->gate.waiting == 0 && output->options.keep == NULL;
    if (!is_plain || !text_put_bundle(output, record)) {
        return put_each_of_bundle(printer, record, error);
    }
    return (printer->spans.size == 0 || pair_spans(printer, record, error)) &&
           (output->batch.size < OUTPUT_BATCH_BYTES || output_flush(output, error));
}

bool dprint_printer_put(struct dprint_printer *printer, const struct dprint_record *record,
                        struct dprint_error *error) {
    if (record->type == DPRINT_RECORD_BUNDLE) {
        return put_bundle(printer, record_of(record), error);
    }
    return record->type == DPRINT_RECORD_PRINT && printer->gate.waiting == 0
               ? show(printer, record_of(record), error)
               : put_unusual(printer, record_of(record), error);
}

bool printer_put_and_following(struct dprint_printer *printer, const struct dprint_record *record,
                               struct dprint_error *error) {
    if (!dprint_printer_put(printer, record, error)) {
        return false;
    }
    if (record_of(record)->rest != NULL && record_of(record)->site->line_room != 0 && printer->format == &text_format &&
        printer->gate.waiting == 0 && printer->output.options.keep == NULL) {
        text_take_following_lines(&printer->output, record_of(record));
    }
    return true;
}

bool dprint_printer_flush(struct dprint_printer *printer, struct dprint_error *error) {
    return output_flush(&printer->output, error);
}

bool dprint_printer_finish(struct dprint_printer *printer, struct dprint_error *error) {
    gate_open(&printer->gate);
    bool ok = show_released(printer, error);
    ARRAY_FOR(struct open_spans, open, &printer->spans) {
        ok = ok && abandon_spans(printer, open, error);
    }
    return ok && (printer->format->finish == NULL || printer->format->finish(&printer->output, error)) &&
           output_flush(&printer->output, error);
}

void dprint_printer_destroy(struct dprint_printer *printer) {
    if (printer == NULL) {
        return;
    }
    struct output *output = &printer->output;
    ARRAY_FOR(struct open_spans, open, &printer->spans) {
        ARRAY_FOR(struct record *, begin, &open->begins) {
            free(*begin);
        }
        bytes_free(&open->begins);
    }
    if (printer->format->free != NULL) {
        printer->format->free(output);
    }
    if (output->options.pattern != NULL) {
        regfree(&output->pattern);
    }
    gate_free(&printer->gate);
    bytes_free(&printer->spans);
    bytes_free(&output->batch);
    bytes_free(&output->text);
    free(output->state);
    free(printer);
}

#include "host/show/show.h"

#include <inttypes.h>
#include <unistd.h>

#include "host/show/filter.h"
#include "host/tool/say.h"
#include "util/file.h"
#include "util/utf8.h"

/* Beyond this, what is held is shown after all. */
#define MAX_HELD_BYTES (256u << 20)
#define MAX_FAILURE_BYTES (64u << 10)
#define MAX_FINDING_BYTES (8u << 10)

static bool show_held(struct show *show, struct dprint_error *error) {
    bool ok = file_write_all(STDOUT_FILENO, show->held.data, show->held.size, "standard output", error);
    bytes_free(&show->held);
    return ok;
}

bool show_stop_holding(struct show *show, struct dprint_error *error) {
    show->holds = false;
    return show_held(show, error);
}

static bool write_lines(void *context, const struct dprint_source *source, const char *bytes, size_t size,
                        struct dprint_error *error) {
    struct output *output = context;
    struct show *show = output->show;
    struct destination *destination = &output->destination;
    show->has_written |= size != 0;
    const bool is_for_standard_output = destination->per_risc ? source == NULL : destination->fd == STDOUT_FILENO;
    if (is_for_standard_output && show->drops_records) {
        return true;
    }
    if (!show->holds || !is_for_standard_output) {
        return destination_write(destination, source, bytes, size, error);
    }
    bytes_append(&show->held, bytes, size);
    if (show->held.failed) {
        return fail_memory(error);
    }
    return show->held.size <= MAX_HELD_BYTES || show_held(show, error);
}

static void notify(void *context, enum dprint_severity severity, const char *message) {
    struct show *show = ((struct output *)context)->show;
    if (severity == DPRINT_RUN_FAILED && show->failures.size < MAX_FAILURE_BYTES) {
        say_append(&show->failures, severity, message);
    }
    if (show->holds) {
        say_append(&show->held, severity, message);
    }
    /* The holder may never show what it holds: pytest shows nothing of a test that passes. */
    if (!show->holds || severity != DPRINT_NOTE) {
        say(severity, "%s", message);
    }
}

static void report_hang(void *context, const char *report) {
    struct show *show = ((struct output *)context)->show;
    SCOPED(bytes) lines = {0};
    bytes_printf(&lines, "tt-dprint: %s\n", report);
    if (show->failures.size < MAX_FAILURE_BYTES) {
        bytes_append(&show->failures, lines.data, lines.size);
    }
    if (show->holds) {
        bytes_append(&show->held, lines.data, lines.size);
        show->held_report.size = 0;
        bytes_append(&show->held_report, lines.data, lines.size);
    } else {
        say_verbatim(&lines);
    }
}

void show_say_held_report(struct show *show) {
    if (show->holds) {
        say_verbatim(&show->held_report);
    }
}

void show_advise_holder(struct show *show, const char *advice) {
    say_append(&show->failures, DPRINT_NOTE, advice);
    if (show->holds) {
        say_append(&show->held, DPRINT_NOTE, advice);
    }
}

static bool keep(void *context, const struct dprint_record *record) {
    return dprint_filter_keeps(((struct output *)context)->show->filter, record);
}

static bool choose_format(const struct show_options *options, struct dprint_printer_options *printer,
                          struct dprint_error *error) {
    printer->output = (enum dprint_output)options->format.index;
    if (options->stats || options->stats_by.given) {
        if (printer->output != DPRINT_OUTPUT_TEXT) {
            return dprint_fail(error, DPRINT_ERROR_USAGE, "%s gives text, and does not go with --format",
                               options->stats_by.given ? "--stats-by" : "--stats");
        }
        printer->output = DPRINT_OUTPUT_STATS;
    }
    printer->tiles = (enum dprint_tiles)options->tiles.index;
    printer->stats_by = (enum dprint_grouping)options->stats_by.index;
    printer->pattern = options->pattern.data;
    printer->show_time = options->time;
    printer->show_location = options->location;
    printer->show_context = options->context;
    printer->show_launches = options->context && printer->output == DPRINT_OUTPUT_JSON;
    return true;
}

static void suit_destination(const struct show_options *options, const struct destination *destination,
                             struct dprint_printer_options *printer) {
    if (options->prefix.given) {
        printer->prefix = (enum dprint_prefix)options->prefix.index;
    } else {
        printer->prefix = destination->prefixed && !destination->per_risc ? DPRINT_PREFIX_CURRENT : DPRINT_PREFIX_NONE;
    }
    if (options->color.index == COLOR_AUTO) {
        printer->color = destination->is_terminal && environment_get(own_environment(), "NO_COLOR") == NULL;
    } else {
        printer->color = options->color.index == COLOR_ALWAYS;
    }
    printer->split_by_source = destination->per_risc;
    printer->terminal = destination->is_terminal;
}

static bool open_tile_files(struct tile_files *files, struct dprint_error *error) {
    if (files->folder == NULL || file_make_directory(files->folder, error)) {
        return true;
    }
    error->status = DPRINT_ERROR_USAGE;
    return false;
}

static bool open_output(struct show *show, struct output *output, const struct destination_request *request,
                        struct dprint_printer_options *printer, struct dprint_error *error) {
    *printer = (struct dprint_printer_options){
        .size = sizeof *printer,
        .write = write_lines,
        .notify = notify,
        .report_hang = report_hang,
        .keep = dprint_filter_is_empty(show->filter) ? NULL : keep,
        .context = output,
        .show_rank = show->show_rank,
    };
    output->show = show;
    if (!choose_format(show->options, printer, error) || !destination_open(&output->destination, request, error)) {
        return false;
    }
    suit_destination(show->options, &output->destination, printer);
    output->destination.suffix = printer->output == DPRINT_OUTPUT_JSON ? ".jsonl" : ".txt";
    output->printer = dprint_printer_create(printer, error);
    return output->printer != NULL;
}

bool show_open(struct show *show, const struct show_options *options, const struct show_context *context,
               struct dprint_error *error) {
    struct dprint_printer_options printer;
    const struct destination_request request = {
        .environment = own_environment(),
        .rank = context->rank,
        .by_rank = context->merges || context->rank.count > 1,
        .appends = context->appends,
        .captures = context->captures,
    };
    show->options = options;
    show->rank = context->rank;
    show->show_rank = context->merges;
    show->tile_files =
        (struct tile_files){.folder = options->npy_folder, .by_rank = request.by_rank, .rank = context->rank};
    show->filter = filter_from_terms(&options->filters, context->selection, error);
    if (show->filter == NULL || !open_output(show, &show->output, &request, &printer, error) ||
        !open_tile_files(&show->tile_files, error)) {
        return false;
    }
    show->capture = context->captures[0] != NULL ? strdup(context->captures[0]) : NULL;
    show->drops_records = options->quiet && printer.output != DPRINT_OUTPUT_STATS;
    show->has_pattern = printer.pattern != NULL;
    show->is_text = printer.output == DPRINT_OUTPUT_TEXT;
    show->wants_launches =
        printer.show_launches || printer.output == DPRINT_OUTPUT_TRACE || printer.output == DPRINT_OUTPUT_STATS;
    show->obeys_variables = context->selection != NULL && variables_narrow(context->selection);
    show->watches_prints = printer.keep != NULL || show->has_pattern || show->tile_files.folder != NULL;
    show->finder = dprint_finder_create(error);
    return show->finder != NULL;
}

bool show_add_output(struct show *show, const char *const *environment, const char *current_folder,
                     struct output **output, struct dprint_error *error) {
    const bool goes_elsewhere = !destination_has_our_files(environment);
    if (!goes_elsewhere && (!show->is_text || destination_has_our_prefix(environment))) {
        return true;
    }
    struct dprint_printer_options printer;
    struct destination_request request = {
        .environment = environment,
        .current_folder = goes_elsewhere ? current_folder : NULL,
        .appends = !goes_elsewhere,
        .captures = (const char *[]){show->capture, NULL},
    };
    if (!rank_find(&request.rank, environment, error)) {
        return false;
    }
    request.by_rank = request.rank.count > 1;
    *output = calloc(1, sizeof **output);
    return *output != NULL ? open_output(show, *output, &request, &printer, error) : fail_memory(error);
}

bool show_route_chip(struct show *show, uint32_t chip, struct output *output, struct dprint_error *error) {
    struct output **slot = VECTOR_SLOT(&show->chip_outputs, chip);
    if (slot == NULL) {
        return fail_memory(error);
    }
    bool ok = *slot == output || dprint_printer_end_lines((*slot != NULL ? *slot : &show->output)->printer, error);
    *slot = output;
    return ok;
}

static void close_output(struct output *output) {
    dprint_printer_destroy(output->printer);
    destination_close(&output->destination);
}

bool show_drop_output(struct output *output, struct dprint_error *error) {
    if (output == NULL) {
        return true;
    }
    bool ok = output->printer == NULL || dprint_printer_finish(output->printer, error);
    close_output(output);
    free(output);
    return ok;
}

static bool for_each_printer(struct show *show, bool (*call)(struct dprint_printer *, struct dprint_error *),
                             struct dprint_error *error) {
    bool ok = call(show->output.printer, error);
    VECTOR_FOR(output, &show->chip_outputs) {
        ok = ok && (*output == NULL || call((*output)->printer, error));
    }
    return ok;
}

bool show_flush(struct show *show, struct dprint_error *error) {
    return for_each_printer(show, dprint_printer_flush, error);
}

bool show_end_lines(struct show *show, struct dprint_error *error) {
    return for_each_printer(show, dprint_printer_end_lines, error);
}

static void keep_finding(struct show *show, const struct dprint_record *record) {
    char text[MAX_FINDING_BYTES];
    if (show->findings.size < MAX_FAILURE_BYTES && dprint_record_text(record, text, sizeof text) != SIZE_MAX) {
        utf8_append_printable(&show->findings, text);
        bytes_append_char(&show->findings, '\n');
    }
}

static void count_record(struct show *show, const struct dprint_record *record, bool kept) {
    if (record->site != NULL) {
        show->prints++;
        show->tiles += record->type == DPRINT_RECORD_TILE ? 1 : 0;
        show->kept_prints += kept ? 1 : 0;
    } else if (record->type == DPRINT_RECORD_CHECK) {
        show->run_failed = true;
        keep_finding(show, record);
    } else if (record->type == DPRINT_RECORD_NOTICE && record->severity == DPRINT_RUN_FAILED) {
        show->run_failed = true;
    } else if (record->type == DPRINT_RECORD_NOTICE && record->severity == DPRINT_DATA_FAILED) {
        show->data_failed = true;
    } else if (kept && (record->type == DPRINT_RECORD_LOST || record->type == DPRINT_RECORD_STALL)) {
        tally_add(&show->tally, record);
    }
}

/* A find is said at once, since the command may hang or crash next. `is_shown` says whether its record has been. */
static bool say_new_finds(struct show *show, bool is_shown, struct dprint_error *error) {
    bool ok = true;
    for (struct dprint_find find; dprint_finder_get(show->finder, show->find_count, &find); show->find_count++) {
        struct dprint_printer *printer = show_printer_for(show, find.record);
        ok =
            ok && (is_shown || dprint_printer_put(printer, find.record, error)) && dprint_printer_flush(printer, error);
        show->run_failed = true;
        if (show->holds) {
            say_append(&show->held, DPRINT_RUN_FAILED, find.text);
        }
        say(DPRINT_RUN_FAILED, "%s", find.text);
    }
    return ok;
}

bool show_watched_record(struct show *show, const struct dprint_record *record, struct dprint_error *error) {
    bool kept = !show->watches_prints || dprint_filter_keeps(show->filter, record);
    count_record(show, record, kept);
    if (kept && show->tile_files.folder != NULL && !tile_files_add(&show->tile_files, record, error)) {
        return false;
    }
    if (!kept) {
        dprint_finder_leave_out(show->finder, record);
    }
    const bool is_shown = !kept || !dprint_finder_take(show->finder, record);
    const bool ok = !is_shown || dprint_printer_put(show_printer_for(show, record), record, error);
    return say_new_finds(show, is_shown, error) && ok;
}

static void say_if_all_left_out(const struct show *show) {
    bool no_line_matches = show->has_pattern && show->is_text && !show->has_written;
    if (show->prints != 0 && (show->kept_prints == 0 || no_line_matches)) {
        say(DPRINT_NOTE, "there %s %" PRIu64 " print%s, but none passes the filters%s",
            show->prints == 1 ? "is" : "are", show->prints, plural(show->prints),
            show->obeys_variables ? " and the TT_METAL_DPRINT_* variables" : "");
    }
}

bool show_finish(struct show *show, struct dprint_error *error) {
    if (!dprint_printer_finish(show->output.printer, error)) {
        return false;
    }
    for (const char *line = dprint_finder_summary(show->finder); *line != 0; line += strcspn(line, "\n") + 1) {
        say(DPRINT_NOTE, "%.*s", (int)strcspn(line, "\n"), line);
    }
    tally_say(&show->tally, show->show_rank);
    say_unmatched_ops(show->filter);
    say_if_all_left_out(show);
    return show->tile_files.folder == NULL || tile_files_finish(&show->tile_files, error);
}

void show_close(struct show *show) {
    close_output(&show->output);
    VECTOR_FREE(&show->chip_outputs);
    dprint_filter_destroy(show->filter);
    dprint_finder_destroy(show->finder);
    tally_free(&show->tally);
    tile_files_free(&show->tile_files);
    bytes_free(&show->failures);
    bytes_free(&show->findings);
    bytes_free(&show->held);
    bytes_free(&show->held_report);
    free(show->capture);
}

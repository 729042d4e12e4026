#include "host/cli/show.h"

#include <inttypes.h>
#include <unistd.h>

#include "host/cli/filter.h"
#include "host/cli/finds.h"
#include "host/cli/say.h"
#include "util/file.h"

enum { COLOR_AUTO, COLOR_ALWAYS };

/* Beyond this, what is held is shown after all. */
#define MAX_HELD_BYTES (256u << 20)
#define MAX_FAILURE_BYTES (64u << 10)

static bool show_held(struct show *show, struct dprint_error *error) {
    bool ok = show->held.size == 0 ||
              file_write_all(STDOUT_FILENO, show->held.data, show->held.size, "standard output", error);
    bytes_free(&show->held);
    return ok;
}

bool show_stop_holding(struct show *show, struct dprint_error *error) {
    show->holds = false;
    return show_held(show, error);
}

static bool write_lines(void *context, const struct dprint_source *source, const char *bytes, size_t size,
                        struct dprint_error *error) {
    struct show *show = context;
    struct destination *destination = &show->destination;
    if (!show->holds || destination->per_risc || destination->fd != STDOUT_FILENO) {
        return destination_write(destination, source, bytes, size, error);
    }
    bytes_append(&show->held, bytes, size);
    destination->written += size;
    if (show->held.failed) {
        return fail_memory(error);
    }
    return show->held.size <= MAX_HELD_BYTES || show_held(show, error);
}

static void notify(void *context, enum dprint_severity severity, const char *message) {
    struct show *show = context;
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
    struct show *show = context;
    if (show->failures.size < MAX_FAILURE_BYTES) {
        bytes_printf(&show->failures, "tt-dprint: %s\n", report);
    }
    if (show->holds) {
        bytes_printf(&show->held, "tt-dprint: %s\n", report);
        return;
    }
    say_progress(1);
    fprintf(stderr, "tt-dprint: %s\n", report);
}

static bool keep(void *context, const struct dprint_record *record) {
    return dprint_filter_keeps(((struct show *)context)->filter, record);
}

static bool choose_output(const struct arguments *arguments, struct dprint_printer_options *options,
                          struct dprint_error *error) {
    uint32_t output = DPRINT_OUTPUT_TEXT;
    uint32_t tiles = DPRINT_TILES_VALUES;
    uint32_t stats_by = DPRINT_BY_SITE;
    if (!option_choice(arguments, OPTION_FORMAT, &output, error) ||
        !option_choice(arguments, OPTION_TILES, &tiles, error) ||
        !option_choice(arguments, OPTION_STATS_BY, &stats_by, error)) {
        return false;
    }
    enum option_id stats = option_value(arguments, OPTION_STATS_BY) != NULL ? OPTION_STATS_BY : OPTION_STATS;
    if (option_value(arguments, stats) != NULL) {
        if (output != DPRINT_OUTPUT_TEXT) {
            return dprint_fail(error, DPRINT_ERROR_USAGE, "%s gives text, and does not go with --format",
                               option_name(stats));
        }
        output = DPRINT_OUTPUT_STATS;
    }
    options->output = (enum dprint_output)output;
    options->tiles = (enum dprint_tiles)tiles;
    options->stats_by = (enum dprint_grouping)stats_by;
    options->pattern = option_value(arguments, OPTION_GREP);
    options->show_time = option_value(arguments, OPTION_TIME) != NULL;
    options->show_location = option_value(arguments, OPTION_LOCATION) != NULL;
    options->show_context = option_value(arguments, OPTION_CONTEXT) != NULL;
    options->show_launches = options->show_context && output == DPRINT_OUTPUT_JSON;
    return true;
}

static bool suit_destination(const struct arguments *arguments, const struct destination *destination,
                             struct dprint_printer_options *options, struct dprint_error *error) {
    uint32_t prefix = destination->prefixed && !destination->per_risc ? DPRINT_PREFIX_CURRENT : DPRINT_PREFIX_NONE;
    uint32_t color = COLOR_AUTO;
    if (!option_choice(arguments, OPTION_PREFIX, &prefix, error) ||
        !option_choice(arguments, OPTION_COLOR, &color, error)) {
        return false;
    }
    options->prefix = (enum dprint_prefix)prefix;
    options->split_by_source = destination->per_risc;
    options->terminal = destination->is_terminal;
    if (color == COLOR_AUTO) {
        options->color = destination->is_terminal && environment_get(arguments->environment, "NO_COLOR") == NULL;
    } else {
        options->color = color == COLOR_ALWAYS;
    }
    return true;
}

static bool open_tile_files(struct tile_files *files, struct dprint_error *error) {
    if (files->folder == NULL || file_make_directory(files->folder, error)) {
        return true;
    }
    error->status = DPRINT_ERROR_USAGE;
    return false;
}

bool show_open(struct show *show, const struct arguments *arguments, const struct show_context *context,
               struct dprint_error *error) {
    struct dprint_printer_options options = {
        .size = sizeof options,
        .write = write_lines,
        .notify = notify,
        .report_hang = report_hang,
        .context = show,
        .show_rank = context->merges,
    };
    bool by_rank = context->merges || context->rank.count > 1;
    show->tile_files =
        (struct tile_files){.folder = option_value(arguments, OPTION_NPY), .by_rank = by_rank, .rank = context->rank};
    show->filter = filter_from_arguments(arguments, context->selection, error);
    if (show->filter == NULL || !choose_output(arguments, &options, error) ||
        !destination_open(&show->destination, arguments, context->rank, by_rank, context->captures, error) ||
        !suit_destination(arguments, &show->destination, &options, error) ||
        !open_tile_files(&show->tile_files, error)) {
        return false;
    }
    if (!dprint_filter_is_empty(show->filter)) {
        options.keep = keep;
    }
    show->destination.suffix = options.output == DPRINT_OUTPUT_JSON ? ".jsonl" : ".txt";
    show->capture = context->captures[0] != NULL ? strdup(context->captures[0]) : NULL;
    show->show_rank = options.show_rank;
    show->has_pattern = options.pattern != NULL;
    show->is_text = options.output == DPRINT_OUTPUT_TEXT;
    show->wants_launches =
        options.show_launches || options.output == DPRINT_OUTPUT_TRACE || options.stats_by != DPRINT_BY_SITE;
    show->obeys_variables = context->selection != NULL && variables_narrow(context->selection);
    show->watches_prints = options.keep != NULL || show->has_pattern || show->tile_files.folder != NULL;
    show->printer = dprint_printer_create(&options, error);
    show->finder = dprint_finder_create(error);
    return show->printer != NULL && show->finder != NULL;
}

static void count_record(struct show *show, const struct dprint_record *record, bool kept) {
    if (record->site != NULL) {
        show->prints++;
        show->tiles += record->type == DPRINT_RECORD_TILE ? 1 : 0;
        show->kept_prints += kept ? 1 : 0;
    } else if (record->type == DPRINT_RECORD_NOTICE && record->severity == DPRINT_RUN_FAILED) {
        show->run_failed = true;
    } else if (record->type == DPRINT_RECORD_NOTICE && record->severity == DPRINT_DATA_FAILED) {
        show->data_failed = true;
    } else if (kept && (record->type == DPRINT_RECORD_LOST || record->type == DPRINT_RECORD_STALL)) {
        tally_add(&show->tally, record);
    }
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
    return (kept && dprint_finder_take(show->finder, record)) || dprint_printer_put(show->printer, record, error);
}

static void say_if_all_left_out(const struct show *show) {
    bool no_line_matches = show->has_pattern && show->is_text && show->destination.written == 0;
    if (show->prints != 0 && (show->kept_prints == 0 || no_line_matches)) {
        say(DPRINT_NOTE, "there %s %" PRIu64 " print%s, but none passes the filters%s",
            show->prints == 1 ? "is" : "are", show->prints, plural(show->prints),
            show->obeys_variables ? " and the TT_METAL_DPRINT_* variables" : "");
    }
}

bool show_finish(struct show *show, struct dprint_error *error) {
    if (!finds_report(show->finder, show->printer, &show->run_failed, error) ||
        !dprint_printer_finish(show->printer, error)) {
        return false;
    }
    tally_say(&show->tally, show->show_rank);
    say_if_all_left_out(show);
    return show->tile_files.folder == NULL || tile_files_finish(&show->tile_files, error);
}

void show_close(struct show *show) {
    dprint_printer_destroy(show->printer);
    dprint_filter_destroy(show->filter);
    dprint_finder_destroy(show->finder);
    destination_close(&show->destination);
    tally_free(&show->tally);
    tile_files_free(&show->tile_files);
    bytes_free(&show->failures);
    bytes_free(&show->held);
    free(show->capture);
}

#include "host/cli/show.h"

#include <inttypes.h>

#include "host/cli/say.h"
#include "util/file.h"

enum { COLOR_AUTO, COLOR_ALWAYS };

static bool write_lines(void *context, const struct dprint_source *source, const char *bytes, size_t size,
                        struct dprint_error *error) {
    return destination_write(&((struct show *)context)->destination, source, bytes, size, error);
}

static void notify(void *context, enum dprint_severity severity, const char *message) {
    (void)context;
    say(severity, "%s", message);
}

static bool keep(void *context, const struct dprint_record *record) {
    return filter_keeps(&((struct show *)context)->filter, record);
}

static bool choose_prefix(const struct arguments *arguments, const struct destination *destination,
                          enum dprint_prefix *prefix, struct dprint_error *error) {
    uint32_t choice = destination->prefixed && !destination->per_risc ? DPRINT_PREFIX_CURRENT : DPRINT_PREFIX_NONE;
    bool ok = option_choice(arguments, OPTION_PREFIX, &choice, error);
    *prefix = (enum dprint_prefix)choice;
    return ok;
}

static bool choose_forms(const struct arguments *arguments, struct dprint_printer_options *options, uint32_t *color,
                         struct dprint_error *error) {
    uint32_t output = DPRINT_OUTPUT_TEXT;
    uint32_t tiles = DPRINT_TILES_VALUES;
    bool stats = option_value(arguments, OPTION_STATS) != NULL;
    if (!option_choice(arguments, OPTION_FORMAT, &output, error) ||
        !option_choice(arguments, OPTION_TILES, &tiles, error) ||
        !option_choice(arguments, OPTION_COLOR, color, error)) {
        return false;
    }
    options->output = stats ? DPRINT_OUTPUT_STATS : (enum dprint_output)output;
    options->tiles = (enum dprint_tiles)tiles;
    options->pattern = option_value(arguments, OPTION_GREP);
    options->show_time = option_value(arguments, OPTION_TIME) != NULL;
    options->show_location = option_value(arguments, OPTION_LOCATION) != NULL;
    return !stats || output == DPRINT_OUTPUT_TEXT ||
           dprint_fail(error, DPRINT_ERROR_USAGE, "--stats gives text, and does not go with --format");
}

bool show_open(struct show *show, const struct arguments *arguments, const struct show_context *context,
               struct dprint_error *error) {
    struct dprint_printer_options options = {
        .size = sizeof options, .write = write_lines, .notify = notify, .context = show, .show_rank = context->merges};
    uint32_t color = COLOR_AUTO;
    bool by_rank = context->merges || context->rank.count > 1;
    if (!choose_forms(arguments, &options, &color, error) ||
        !filter_open(&show->filter, arguments, context->selection, error) ||
        !destination_open(&show->destination, arguments, context->rank, by_rank, context->captures, error) ||
        !choose_prefix(arguments, &show->destination, &options.prefix, error)) {
        return false;
    }
    show->destination.suffix = options.output == DPRINT_OUTPUT_JSON ? ".jsonl" : ".txt";
    show->tile_files = (struct tile_files){.folder = option_value(arguments, OPTION_NPY), .by_rank = by_rank};
    if (show->tile_files.folder != NULL && !file_make_directory(show->tile_files.folder, error)) {
        error->status = DPRINT_ERROR_USAGE;
        return false;
    }
    options.keep = show->filter.active ? keep : NULL;
    options.split_by_source = show->destination.per_risc;
    options.terminal = show->destination.is_terminal;
    options.color = color == COLOR_ALWAYS || (color == COLOR_AUTO && options.terminal &&
                                              environment_get(arguments->environment, "NO_COLOR") == NULL);
    show->show_rank = options.show_rank;
    show->has_pattern = options.pattern != NULL;
    show->is_text = options.output == DPRINT_OUTPUT_TEXT;
    show->watches_prints = show->filter.active || show->has_pattern || show->tile_files.folder != NULL;
    show->printer = dprint_printer_create(&options, error);
    return show->printer != NULL;
}

bool show_unusual_record(struct show *show, const struct dprint_record *record, struct dprint_error *error) {
    bool kept = !show->filter.active || filter_keeps(&show->filter, record);
    show->prints += record->site != NULL;
    show->kept_prints += kept && record->site != NULL;
    if (record->type == DPRINT_RECORD_NOTICE) {
        show->run_failed |= record->severity == DPRINT_RUN_FAILED;
        show->data_failed |= record->severity == DPRINT_DATA_FAILED;
    } else if (kept && (record->type == DPRINT_RECORD_LOST || record->type == DPRINT_RECORD_STALL)) {
        tally_add(&show->tally, record);
    }
    return (!kept || show->tile_files.folder == NULL || tile_files_add(&show->tile_files, record_of(record), error)) &&
           dprint_printer_put(show->printer, record, error);
}

bool show_finish(struct show *show, struct dprint_error *error) {
    if (!dprint_printer_finish(show->printer, error)) {
        return false;
    }
    tally_say(&show->tally, show->show_rank);
    if (show->prints != 0 &&
        (show->kept_prints == 0 || (show->has_pattern && show->is_text && show->destination.written == 0))) {
        say(DPRINT_NOTE, "there %s %" PRIu64 " print%s, but none passes the filters%s",
            show->prints == 1 ? "is" : "are", show->prints, plural(show->prints),
            show->filter.selection != NULL ? " and the " VARIABLE_PREFIX "* variables" : "");
    }
    if (show->tile_files.folder != NULL) {
        say(DPRINT_NOTE, "wrote %" PRIu64 " NumPy file%s to %s", show->tile_files.total, plural(show->tile_files.total),
            show->tile_files.folder);
    }
    return true;
}

void show_close(struct show *show) {
    dprint_printer_destroy(show->printer);
    destination_close(&show->destination);
    filter_free(&show->filter);
    tally_free(&show->tally);
    tile_files_free(&show->tile_files);
}

/* All that happens to a record in a command that shows them, live or from a capture. */
#pragma once

#include <dprint/filter.h>
#include <dprint/find.h>
#include <dprint/printer.h>

#include "host/show/destination.h"
#include "host/show/options.h"
#include "host/show/tally.h"
#include "host/show/tile_files.h"

/* A printer, and where its text goes. */
struct output {
    struct show *show;
    struct dprint_printer *printer;
    struct destination destination;
};

struct show {
    const struct show_options *options;
    struct output output;
    VECTOR(struct output *) chip_outputs; /* by chip: another that takes its prints, or null */
    struct dprint_filter *filter;
    struct dprint_finder *finder;
    size_t find_count; /* that have been said */
    struct rank rank;
    struct tally tally;
    struct tile_files tile_files;
    bool show_rank, has_pattern, is_text, obeys_variables;
    bool wants_launches;
    bool drops_records;  /* that would go to standard output */
    bool watches_prints; /* something besides the printer needs to see each one */
    uint64_t prints, kept_prints, tiles;
    bool has_written;             /* to any output */
    bool run_failed, data_failed; /* a notice has said so */
    char *capture;                /* the first one's path, or null */
    struct bytes failures;        /* the first hang reports and errors of the run, as they were shown */
    struct bytes findings;        /* the first of --check, a line for each, for the caller to take */

    /*
     * While `holds` is set, messages and what would go to standard output gather in `held`, for the caller to take.
     * Warnings and errors are also said at once.
     */
    bool holds;
    struct bytes held;
    struct bytes held_report; /* the latest of a hang */
};

struct show_context {
    struct rank rank;
    bool appends;                             /* to the files of an earlier show */
    bool merges;                              /* records come from several captures */
    const struct dprint_selection *selection; /* to apply, or null */
    const char *const *captures;              /* being read or written; null-terminated */
};

/* `show` starts zeroed, and is the caller's to close, also on failure. */
bool show_open(struct show *show, const struct show_options *options, const struct show_context *context,
               struct dprint_error *error);

/* Counts the record, saves its tiles, and prints it. */
bool show_watched_record(struct show *show, const struct dprint_record *record, struct dprint_error *error);

static inline struct dprint_printer *show_printer_for(const struct show *show, const struct dprint_record *record) {
    const struct dprint_source *source = record->source;
    bool has_own = source != NULL && source->core.chip < show->chip_outputs.count &&
                   show->chip_outputs.items[source->core.chip] != NULL;
    return has_own ? show->chip_outputs.items[source->core.chip]->printer : show->output.printer;
}

static inline bool show_record(void *context, const struct dprint_record *record, struct dprint_error *error) {
    struct show *show = context;
    if (record->type == DPRINT_RECORD_BUNDLE || (record->type == DPRINT_RECORD_PRINT && !show->watches_prints)) {
        return dprint_printer_put(show_printer_for(show, record), record, error);
    }
    return show_watched_record(show, record, error);
}

/* Whether the server or reader may be allowed to give bundles. Ask after show_open(). */
static inline bool show_takes_bundles(const struct show *show) {
    return !show->watches_prints;
}

/* Writes every finished line. */
bool show_flush(struct show *show, struct dprint_error *error);

/* Writes the unfinished lines too. */
bool show_end_lines(struct show *show, struct dprint_error *error);

/*
 * Makes another output, for a process whose variables differ from ours. `*output` stays null if the usual one will
 * do. Otherwise it is the caller's, also on failure, and `show_drop_output()` ends it.
 */
bool show_add_output(struct show *show, const char *const *environment, const char *current_folder,
                     struct output **output, struct dprint_error *error);

/* From now on this output takes the chip's prints. Null stands for the usual one. */
bool show_route_chip(struct show *show, uint32_t chip, struct output *output, struct dprint_error *error);

/* Finishes and frees an output to which no chip is routed. It takes null. */
bool show_drop_output(struct output *output, struct dprint_error *error);

static inline const struct destination *show_destination(const struct show *show) {
    return &show->output.destination;
}

/* Shows what is still held, and ends the holding. */
bool show_stop_holding(struct show *show, struct dprint_error *error);

/* Says the latest report at once if it is being held, since the holder will not be told of it. */
void show_say_held_report(struct show *show);

/* Adds a note to the failures, which only a holder such as pytest shows. */
void show_advise_holder(struct show *show, const char *advice);

/* Call it while the records' server or reader lives. */
bool show_finish(struct show *show, struct dprint_error *error);

void show_close(struct show *show);

/* All that happens to a record in a command that shows them, live or from a capture. */
#pragma once

#include "decoder/output/printer.h"
#include "host/cli/destination.h"
#include "host/cli/filter.h"
#include "host/cli/tally.h"
#include "host/cli/tile_files.h"

struct show {
    struct dprint_printer *printer;
    struct destination destination;
    struct filter filter;
    struct tally tally;
    struct tile_files tile_files;
    bool show_rank, has_pattern, is_text;
    bool watches_prints; /* something besides the printer needs to see each one */
    uint64_t prints, kept_prints;
    bool run_failed, data_failed;
};

struct show_context {
    struct rank rank;
    bool merges;                              /* records come from several captures */
    const struct dprint_selection *selection; /* to apply, or null */
    const char *const *captures;              /* being read or written; null-terminated */
};

/* `show` starts zeroed, and is the caller's to close, also on failure. */
bool show_open(struct show *show, const struct arguments *arguments, const struct show_context *context,
               struct dprint_error *error);

bool show_unusual_record(struct show *show, const struct dprint_record *record, struct dprint_error *error);

static inline bool show_record(void *context, const struct dprint_record *record, struct dprint_error *error) {
    struct show *show = context;
    return record->type == DPRINT_RECORD_PRINT && !show->watches_prints
               ? printer_put_and_following(show->printer, record, error)
               : show_unusual_record(show, record, error);
}

/* While the records' server or reader lives. */
bool show_finish(struct show *show, struct dprint_error *error);

void show_close(struct show *show);

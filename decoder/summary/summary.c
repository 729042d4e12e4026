/* What a capture holds, for people: where it comes from, how its run ended, and its ops and kernels. */
#include <dprint/find.h>
#include <dprint/reader.h>
#include <inttypes.h>
#include <stdio.h>
#include <time.h>

#include "decoder/output/stats_ops.h"
#include "decoder/output/stats_riscs.h"
#include "decoder/output/stats_rows.h"
#include "util/clock.h"
#include "util/utf8.h"

struct summary {
    struct dprint_reader *reader;
    struct dprint_printer *printer; /* joins each launch with its end */
    struct dprint_finder *finder;
    struct stats_riscs riscs;
    struct op_runs ops;
    struct stats_rows kernels;
    bool has_ops;
    uint64_t failures; /* hang reports, errors, and ops that held a NaN or an infinity */
    struct bytes first_failure;
    struct dprint_error damage;
};

static void summary_free(struct summary *summary) {
    stats_riscs_free(&summary->riscs);
    op_runs_free(&summary->ops);
    stats_rows_free(&summary->kernels);
    bytes_free(&summary->first_failure);
    dprint_finder_destroy(summary->finder);
    dprint_printer_destroy(summary->printer);
    dprint_reader_close(summary->reader);
}

static bool count_record(void *context, const struct dprint_record *record, struct dprint_error *error) {
    struct summary *summary = context;
    if (record->source == NULL && record->type != DPRINT_RECORD_UNSEEN_OP) {
        return true;
    }
    summary->has_ops |= record->op != 0;
    return (stats_riscs_count(&summary->riscs, record) && stats_ops_count(&summary->ops, record_of(record)) &&
            stats_rows_count(&summary->kernels, record_of(record))) ||
           fail_memory(error);
}

static void note_failure(struct summary *summary, const char *text) {
    if (summary->failures++ == 0) {
        bytes_append(&summary->first_failure, text, strcspn(text, "\n"));
    }
}

static bool open_summary(struct summary *summary, const char *path, struct dprint_error *error) {
    const struct dprint_printer_options options = {.size = sizeof options,
                                                   .output = DPRINT_OUTPUT_RECORDS,
                                                   .take = count_record,
                                                   .context = summary,
                                                   .show_launches = true};
    summary->reader = dprint_reader_open(&path, 1, NULL, error);
    summary->finder = summary->reader != NULL ? dprint_finder_create(error) : NULL;
    summary->printer = summary->finder != NULL ? dprint_printer_create(&options, error) : NULL;
    return summary->printer != NULL;
}

static bool read_records(struct summary *summary, struct dprint_error *error) {
    const struct dprint_record *record = NULL;
    while (dprint_reader_next(summary->reader, &record, &summary->damage) == DPRINT_NEXT_RECORD) {
        dprint_finder_take(summary->finder, record);
        if (record->type == DPRINT_RECORD_HANG || record->type == DPRINT_RECORD_CHECK ||
            (record->type == DPRINT_RECORD_NOTICE && record->severity >= DPRINT_RUN_FAILED)) {
            char text[512];
            dprint_record_text(record, text, sizeof text);
            note_failure(summary, text);
        }
        if (record->type == DPRINT_RECORD_UNSEEN_OP ? !count_record(summary, record, error)
                                                    : !dprint_printer_put(summary->printer, record, error)) {
            return false;
        }
    }
    struct dprint_find find;
    for (size_t i = 0; dprint_finder_get(summary->finder, i, &find); i++) {
        note_failure(summary, find.text);
    }
    return dprint_printer_finish(summary->printer, error) &&
           (op_runs_finish(&summary->ops, false) || fail_memory(error));
}

static void append_title(struct bytes *out, const char *title) {
    bytes_printf(out, "%-11s", title);
}

/* The value comes from a file, so it may hold anything. An empty one is left out. */
static void append_row(struct bytes *out, const char *title, const char *value) {
    if (value != NULL && *value != 0) {
        append_title(out, title);
        utf8_append_printable(out, value);
        bytes_append_char(out, '\n');
    }
}

static void append_origin(struct bytes *out, const struct dprint_origin *origin) {
    SCOPED(bytes) text = {0};
    char date[64] = "";
    struct tm parts;
    if (gmtime_r(&(time_t){origin->start_ns / (int64_t)NS_PER_SECOND}, &parts) != NULL) {
        strftime(date, sizeof date, "%F %T UTC", &parts);
    }
    bytes_printf(&text, "%s on %s, as rank %u, by tt-dprint %s", date, origin->host, origin->rank, origin->version);
    append_row(out, "Command:", origin->command);
    append_row(out, "Recorded:", bytes_string(&text));
    append_row(out, "Selection:", origin->selection);
    append_row(out, "Filter:", origin->filter);
}

static void append_chip(struct bytes *out, const struct dprint_reader *reader, uint32_t chip) {
    uint64_t hz = 0;
    const char *architecture = dprint_reader_chip(reader, 0, chip, &hz);
    if (architecture != NULL) {
        SCOPED(bytes) text = {0};
        char title[32];
        snprintf(title, sizeof title, "Chip %u:", chip);
        bytes_printf(&text, "%s, %" PRIu64 " MHz", architecture, hz / 1000000);
        append_row(out, title, bytes_string(&text));
    }
}

static const char *ending_of(const struct summary *summary, const struct dprint_origin *origin) {
    if (summary->damage.status == DPRINT_ERROR_GROWING) {
        return "none yet: the capture is still being written";
    }
    if (origin->ending != NULL) {
        return origin->ending;
    }
    return summary->damage.status != DPRINT_OK ? "not known: the capture is cut short or damaged"
                                               : "the server completed the capture";
}

static void append_statistics(struct bytes *out, struct summary *summary) {
    stats_riscs_sort(&summary->riscs);
    append_title(out, "Prints:");
    stats_riscs_append_totals(&summary->riscs, out);
    if (summary->has_ops) {
        stats_ops_append(&summary->ops, false, out);
    }
    stats_rows_append(&summary->kernels, out);
    stats_riscs_append_drops_and_waits(&summary->riscs, false, out);
}

static void append_all(struct bytes *out, struct summary *summary, const struct dprint_origin *origin,
                       const char *path) {
    append_row(out, "Capture:", path);
    append_origin(out, origin);
    for (uint32_t chip = 0; chip < origin->chip_count; chip++) {
        append_chip(out, summary->reader, chip);
    }
    SCOPED(bytes) unseen = {0};
    if (origin->unseen != NULL) {
        bytes_printf(&unseen, "chip%s %s", strchr(origin->unseen, ',') != NULL ? "s" : "", origin->unseen);
    }
    append_row(out, "Not seen:", bytes_string(&unseen));
    if (summary->failures > 1) {
        bytes_printf(&summary->first_failure, " (and %" PRIu64 " more)", summary->failures - 1);
    }
    append_row(out, "Failure:", bytes_string(&summary->first_failure));
    append_row(out, "Ending:", ending_of(summary, origin));
    append_statistics(out, summary);
}

static bool summarize(struct bytes *out, const char *path, struct dprint_error *error) {
    SCOPED(summary) summary = {.kernels.by = DPRINT_BY_KERNEL};
    if (!open_summary(&summary, path, error) || !read_records(&summary, error)) {
        return false;
    }
    const struct dprint_origin *origin = dprint_reader_origin(summary.reader, 0);
    if (origin != NULL) {
        append_all(out, &summary, origin, path);
    }
    if (summary.damage.status == DPRINT_OK || (summary.damage.status == DPRINT_ERROR_GROWING && origin != NULL)) {
        return true;
    }
    *error = summary.damage;
    return false;
}

bool dprint_summarize(const char *capture_path, char **text, struct dprint_error *error) {
    SCOPED(bytes) out = {0};
    const bool ok = summarize(&out, capture_path, error);
    *text = out.failed ? NULL : strdup(bytes_string(&out));
    return *text != NULL ? ok : fail_memory(error);
}

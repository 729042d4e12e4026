#include "host/cli/info_capture.h"

#include <dprint/find.h>
#include <dprint/printer.h>
#include <dprint/reader.h>
#include <inttypes.h>
#include <stdio.h>
#include <time.h>

#include "host/cli/commands.h"
#include "host/tool/say.h"
#include "util/clock.h"
#include "util/utf8.h"

/* The statistics by op or by kernel. */
struct table {
    struct dprint_printer *printer;
    struct bytes text;
};

struct survey {
    struct dprint_reader *reader;
    struct dprint_finder *finder;
    struct table ops, kernels;
    bool has_ops;
    uint64_t failures; /* hang reports, errors, and ops that --find has named */
    struct bytes first_failure;
    struct dprint_error damage;
};

static bool gather(void *context, const struct dprint_source *source, const char *bytes, size_t size,
                   struct dprint_error *error) {
    struct bytes *text = context;
    (void)source;
    bytes_append(text, bytes, size);
    return !text->failed || fail_memory(error);
}

static bool is_no_loss_or_wait(void *context, const struct dprint_record *record) {
    (void)context;
    return record->type != DPRINT_RECORD_LOST && record->type != DPRINT_RECORD_STALL;
}

static bool open_table(struct table *table, enum dprint_grouping by, struct dprint_error *error) {
    struct dprint_printer_options options = {
        .size = sizeof options,
        .write = gather,
        .keep = by == DPRINT_BY_OP ? is_no_loss_or_wait : NULL, /* the other table has those */
        .context = &table->text,
        .output = DPRINT_OUTPUT_STATS,
        .stats_by = by,
    };
    table->printer = dprint_printer_create(&options, error);
    return table->printer != NULL;
}

static void note_failure(struct survey *survey, const struct dprint_record *record) {
    if (survey->failures++ != 0) {
        return;
    }
    char text[512];
    dprint_record_text(record, text, sizeof text);
    text[strcspn(text, "\n")] = 0;
    bytes_append_string(&survey->first_failure, text);
}

static void note_finds(struct survey *survey) {
    struct dprint_find find;
    for (size_t i = 0; dprint_finder_get(survey->finder, i, &find); i++) {
        if (survey->failures++ == 0) {
            bytes_append_string(&survey->first_failure, find.text);
        }
    }
}

static bool read_records(struct survey *survey, struct dprint_error *error) {
    const struct dprint_record *record = NULL;
    while (dprint_reader_next(survey->reader, &record, &survey->damage) == DPRINT_NEXT_RECORD) {
        dprint_finder_take(survey->finder, record);
        survey->has_ops = survey->has_ops || record->op != 0;
        if (record->type == DPRINT_RECORD_HANG ||
            (record->type == DPRINT_RECORD_NOTICE && record->severity >= DPRINT_RUN_FAILED)) {
            note_failure(survey, record);
        }
        if (!dprint_printer_put(survey->ops.printer, record, error) ||
            !dprint_printer_put(survey->kernels.printer, record, error)) {
            return false;
        }
    }
    note_finds(survey);
    return dprint_printer_finish(survey->ops.printer, error) && dprint_printer_finish(survey->kernels.printer, error);
}

/* The value comes from a file, so it may hold anything. An empty one is left out. */
static void print_row(const char *title, const char *value) {
    struct bytes printable = {0};
    if (value == NULL || *value == 0) {
        return;
    }
    utf8_append_printable(&printable, value);
    printf("%-11s%s\n", title, bytes_string(&printable));
    bytes_free(&printable);
}

static void print_origin(const struct dprint_origin *origin) {
    struct bytes text = {0};
    char date[64] = "";
    struct tm parts;
    if (gmtime_r(&(time_t){origin->start_ns / (int64_t)NS_PER_SECOND}, &parts) != NULL) {
        strftime(date, sizeof date, "%F %T UTC", &parts);
    }
    bytes_printf(&text, "%s on %s, as rank %u, by tt-dprint %s", date, origin->host, origin->rank, origin->version);
    print_row("Command:", origin->command);
    print_row("Recorded:", bytes_string(&text));
    print_row("Selection:", origin->selection);
    print_row("Filter:", origin->filter);
    bytes_free(&text);
}

static void print_chips(const struct dprint_reader *reader, uint32_t count) {
    struct bytes text = {0};
    for (uint32_t chip = 0; chip < count; chip++) {
        uint64_t hz = 0;
        const char *architecture = dprint_reader_chip(reader, 0, chip, &hz);
        char title[32];
        if (architecture != NULL) {
            text.size = 0;
            snprintf(title, sizeof title, "Chip %u:", chip);
            bytes_printf(&text, "%s, %" PRIu64 " MHz", architecture, hz / 1000000);
            print_row(title, bytes_string(&text));
        }
    }
    bytes_free(&text);
}

static void print_ending(struct survey *survey, const struct dprint_origin *origin) {
    if (survey->failures > 1) {
        bytes_printf(&survey->first_failure, " (and %" PRIu64 " more)", survey->failures - 1);
    }
    print_row("Failure:", bytes_string(&survey->first_failure));
    if (survey->damage.status == DPRINT_ERROR_GROWING) {
        print_row("Ending:", "none yet: the capture is still being written");
    } else if (origin->ending != NULL) {
        print_row("Ending:", origin->ending);
    } else if (survey->damage.status != DPRINT_OK) {
        print_row("Ending:", "not known: the capture is cut short or damaged");
    } else {
        print_row("Ending:", "the server completed the capture");
    }
}

/* Statistics begin with a line of totals. */
static const char *after_totals(struct table *table) {
    const char *text = bytes_string(&table->text);
    return text + strcspn(text, "\n") + 1;
}

static void print_survey(struct survey *survey, const struct dprint_origin *origin, const char *path) {
    print_row("Capture:", path);
    print_origin(origin);
    print_chips(survey->reader, origin->chip_count);
    print_ending(survey, origin);
    const char *kernels = after_totals(&survey->kernels);
    printf("%-11s%.*s", "Prints:", (int)(kernels - survey->kernels.text.data), survey->kernels.text.data);
    if (survey->has_ops) {
        fputs(after_totals(&survey->ops), stdout);
    }
    fputs(kernels, stdout);
}

static int describe(struct survey *survey, const char *path) {
    struct dprint_error error;
    survey->reader = dprint_reader_open(&path, 1, NULL, &error);
    survey->finder = survey->reader != NULL ? dprint_finder_create(&error) : NULL;
    if (survey->finder == NULL || !open_table(&survey->ops, DPRINT_BY_OP, &error) ||
        !open_table(&survey->kernels, DPRINT_BY_KERNEL, &error) || !read_records(survey, &error)) {
        return say_failure(&error);
    }
    const struct dprint_origin *origin = dprint_reader_origin(survey->reader, 0);
    if (origin != NULL) {
        print_survey(survey, origin, path);
    }
    fflush(stdout);
    if (survey->damage.status == DPRINT_OK || (survey->damage.status == DPRINT_ERROR_GROWING && origin != NULL)) {
        return STATUS_DONE;
    }
    return say_failure(&survey->damage);
}

static void close_table(struct table *table) {
    dprint_printer_destroy(table->printer);
    bytes_free(&table->text);
}

int info_describe_captures(char *const *paths) {
    int worst = STATUS_DONE;
    for (char *const *path = paths; *path != NULL; path++) {
        struct survey survey = {0};
        if (path != paths) {
            putchar('\n');
        }
        int status = describe(&survey, *path);
        if (status > worst) {
            worst = status;
        }
        close_table(&survey.ops);
        close_table(&survey.kernels);
        bytes_free(&survey.first_failure);
        dprint_finder_destroy(survey.finder);
        dprint_reader_close(survey.reader);
    }
    return worst;
}

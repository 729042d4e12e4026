#include <dprint/reader.h>
#include <unistd.h>

#include "host/cli/commands.h"
#include "host/cli/say.h"
#include "host/cli/show.h"
#include "host/cli/stop.h"
#include "util/clock.h"

#define FOLLOW_PAUSE_NS (50 * NS_PER_MS)
#define PROGRESS_PERIOD_NS (500 * NS_PER_MS)
#define RECORDS_PER_CLOCK_READ 4096u

struct decoding {
    struct dprint_selection *selection;
    struct dprint_reader *reader;
    struct show show;
    bool shows_progress;
    uint64_t progress_ns;
};

static bool open_decoding(struct decoding *decoding, const struct arguments *arguments, struct dprint_error *error) {
    const char *const *captures = (const char *const *)arguments->operands;
    struct dprint_reader_options options = {.size = sizeof options,
                                            .follow = option_value(arguments, OPTION_FOLLOW) != NULL,
                                            .sort_by_time = option_value(arguments, OPTION_SORT) != NULL};
    struct show_context context = {.merges = arguments->operand_count > 1, .captures = captures};
    uint32_t order = 0;
    if (!option_choice(arguments, OPTION_SORT, &order, error) ||
        !rank_find(&context.rank, arguments->environment, error) ||
        (context.selection = decoding->selection = dprint_selection_create(arguments->environment, error)) == NULL ||
        (decoding->reader = dprint_reader_open(captures, arguments->operand_count, &options, error)) == NULL ||
        !show_open(&decoding->show, arguments, &context, error)) {
        return false;
    }
    say_warnings(&decoding->selection->warnings);
    decoding->shows_progress =
        !options.follow && isatty(STDERR_FILENO) &&
        (decoding->show.destination.per_risc || lseek(decoding->show.destination.fd, 0, SEEK_CUR) >= 0) &&
        !decoding->show.destination.is_terminal;
    decoding->progress_ns = monotonic_ns();
    if (options.follow) {
        stop_arm(0);
    }
    return true;
}

static void show_progress(struct decoding *decoding) {
    uint64_t now = monotonic_ns();
    double share = dprint_reader_progress(decoding->reader);
    if (now - decoding->progress_ns >= PROGRESS_PERIOD_NS && share > 0) {
        decoding->progress_ns = now;
        say_progress(share);
    }
}

/* Returns false if the output failed. A capture's failure goes into `damage`. */
static bool show_records(struct decoding *decoding, struct dprint_error *damage, struct dprint_error *error) {
    for (uint32_t count = 1;; count++) {
        const struct dprint_record *record = NULL;
        enum dprint_next next = dprint_reader_next(decoding->reader, &record, damage);
        if (next == DPRINT_NEXT_RECORD ? !show_record(&decoding->show, record, error)
                                       : !dprint_printer_flush(decoding->show.printer, error)) {
            return false;
        }
        if (next == DPRINT_NEXT_RECORD && count % RECORDS_PER_CLOCK_READ != 0) {
            continue;
        }
        if (next == DPRINT_NEXT_END || next == DPRINT_NEXT_FAILED || stop_signal() != 0) {
            say_progress(1);
            return true;
        }
        if (next == DPRINT_NEXT_PENDING) {
            sleep_ns(FOLLOW_PAUSE_NS);
        } else if (decoding->shows_progress) {
            show_progress(decoding);
        }
    }
}

int command_decode(const struct arguments *arguments) {
    struct decoding decoding = {0};
    struct dprint_error damage = {0};
    struct dprint_error error;
    int status = STATUS_DONE;
    if (!open_decoding(&decoding, arguments, &error) || !show_records(&decoding, &damage, &error) ||
        !show_finish(&decoding.show, &error)) {
        status = say_failure(&error);
    } else if (damage.status != DPRINT_OK) {
        status = say_failure(&damage);
    } else if (decoding.show.data_failed) {
        status = STATUS_FAILED;
    }
    show_close(&decoding.show);
    dprint_reader_close(decoding.reader);
    dprint_selection_destroy(decoding.selection);
    return status;
}

#include <dprint/reader.h>
#include <dprint/server.h>
#include <unistd.h>

#include "host/cli/commands.h"
#include "host/show/filter.h"
#include "host/show/show.h"
#include "host/tool/say.h"
#include "host/tool/stop.h"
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

/* The line of progress must not mix with the records, also not through a pipe that ends on the same terminal. */
static bool has_room_for_progress(const struct destination *destination) {
    bool goes_to_files = destination->per_risc || lseek(destination->fd, 0, SEEK_CUR) >= 0;
    return isatty(STDERR_FILENO) && goes_to_files && !destination->is_terminal;
}

static bool open_reader(struct decoding *decoding, const struct options *options, struct dprint_error *error) {
    struct dprint_reader_options reading = {
        .size = sizeof reading,
        .follow = options->decode.follow,
        .sort_by_time = options->decode.sort.given,
    };
    decoding->reader =
        dprint_reader_open((const char *const *)options->operands, options->operand_count, &reading, error);
    return decoding->reader != NULL;
}

static bool open_decoding(struct decoding *decoding, const struct options *options, struct dprint_error *error) {
    decoding->selection = dprint_selection_create(own_environment(), error);
    struct show_context context = {
        .merges = options->operand_count > 1,
        .selection = decoding->selection,
        .captures = (const char *const *)options->operands,
    };
    if (decoding->selection == NULL || !rank_find(&context.rank, own_environment(), error) ||
        !open_reader(decoding, options, error) || !show_open(&decoding->show, &options->show, &context, error)) {
        return false;
    }
    say_selection_warnings(decoding->selection);
    if (show_takes_bundles(&decoding->show)) {
        dprint_reader_allow_bundles(decoding->reader);
    }
    if (options->decode.follow) {
        stop_arm(0);
    } else {
        decoding->shows_progress = has_room_for_progress(show_destination(&decoding->show));
        decoding->progress_ns = monotonic_ns();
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
        if (next == DPRINT_NEXT_RECORD) {
            if (!show_record(&decoding->show, record, error)) {
                return false;
            }
            if (count % RECORDS_PER_CLOCK_READ != 0) {
                continue;
            }
        } else if (!show_flush(&decoding->show, error)) {
            return false;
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

static int status_of_capture(const struct show *show, const struct dprint_error *damage) {
    if (damage->status == DPRINT_ERROR_GROWING) {
        say(DPRINT_NOTE, "%s. --follow waits for the rest", damage->message);
    } else if (damage->status != DPRINT_OK) {
        return say_failure(damage);
    }
    return show->data_failed ? STATUS_FAILED : STATUS_DONE;
}

int command_decode(const struct options *options) {
    struct decoding decoding = {0};
    struct dprint_error damage = {0};
    struct dprint_error error;
    int status = STATUS_DONE;
    if (!open_decoding(&decoding, options, &error) || !show_records(&decoding, &damage, &error) ||
        !show_finish(&decoding.show, &error)) {
        status = say_failure(&error);
    } else {
        status = status_of_capture(&decoding.show, &damage);
    }
    show_close(&decoding.show);
    dprint_reader_close(decoding.reader);
    dprint_selection_destroy(decoding.selection);
    return status;
}

#include "decoder/diff/input.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "decoder/output/filter.h"
#include "decoder/tile/tensor_file.h"
#include "util/utf8.h"

#define RECORDS_PER_REPORT 4096u
#define FIRST_READING_OF_TWO 0.25 /* the second also compares the elements */

struct progress progress_of(const struct dprint_diff_options *options) {
    struct progress progress = {.span = 1};
    struct dprint_error checked;
    options_copy(&progress.options, sizeof progress.options, options, &checked);
    return progress;
}

static void report_progress(const struct diff_input *input, const struct record *record) {
    struct progress *progress = input->progress;
    const bool has_elements = record->view.type == DPRINT_RECORD_TENSOR && record->word_count != 0;
    if (progress->options.on_progress == NULL || (++progress->records % RECORDS_PER_REPORT != 0 && !has_elements)) {
        return;
    }
    if (has_elements && progress->captures == 2 && progress->start == 0) {
        progress->span = FIRST_READING_OF_TWO;
    }
    progress->shares[input->index] = dprint_reader_progress(input->reader);
    const double share = (progress->shares[0] + progress->shares[1]) / (double)progress->captures;
    progress->options.on_progress(progress->options.context, progress->start + progress->span * share);
}

static bool is_file(const char *path) {
    struct stat status;
    return strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

/* A pipe can be read only once, so it is left to the reader. */
static bool refuse_tensor_file(const char *path, struct dprint_error *error) {
    if (!is_file(path)) {
        return true;
    }
    char start[TENSOR_FILE_START_BYTES];
    SCOPED_FD int fd = open(path, O_RDONLY | O_CLOEXEC);
    const ssize_t size = fd < 0 ? -1 : read(fd, start, sizeof start);
    const char *advice = size < 0 ? NULL : tensor_file_advice(path, start, (size_t)size);
    return advice == NULL || dprint_fail(error, DPRINT_ERROR_USAGE, "%s: %s", path, advice);
}

bool diff_input_open(struct diff_input *input, const struct dprint_diff_input *given, struct progress *progress,
                     struct dprint_error *error) {
    struct dprint_diff_input chosen;
    if (!options_copy(&chosen, sizeof chosen, given, error)) {
        return false;
    }
    if (chosen.capture_path == NULL) {
        return dprint_fail(error, DPRINT_ERROR_USAGE, "no capture is named");
    }
    if (!refuse_tensor_file(chosen.capture_path, error)) {
        return false;
    }
    *input = (struct diff_input){.reader = dprint_reader_open(&chosen.capture_path, 1, NULL, error),
                                 .name = chosen.capture_path,
                                 .filter = chosen.filter,
                                 .progress = progress,
                                 .index = progress->captures++};
    return input->reader != NULL;
}

bool diff_inputs_reopen(struct diff_input again[2], const struct diff_input *const inputs[2],
                        struct dprint_error *error) {
    for (enum side side = SIDE_A; side <= SIDE_B; side++) {
        const struct diff_input *input = inputs[side];
        if (!is_file(input->name)) {
            return dprint_fail(error, DPRINT_ERROR_USAGE,
                               "the runs differ, and %s must be read again to say how. Save it as a file", input->name);
        }
        if (input->filter != NULL) {
            filter_forget_records(input->filter);
        }
        again[side] = *input;
        again[side].reader = dprint_reader_open(&input->name, 1, NULL, error);
        if (again[side].reader == NULL) {
            return false;
        }
        input->progress->shares[side] = 0;
        input->progress->start = FIRST_READING_OF_TWO;
        input->progress->span = 1 - FIRST_READING_OF_TWO;
    }
    return true;
}

bool diff_input_next(const struct diff_input *input, const struct record **record, struct dprint_error *error) {
    for (;;) {
        const struct dprint_record *view = NULL;
        enum dprint_next next = dprint_reader_next(input->reader, &view, error);
        if (next != DPRINT_NEXT_RECORD) {
            *record = NULL;
            return next != DPRINT_NEXT_FAILED;
        }
        report_progress(input, record_of(view));
        if (input->filter == NULL || view->type == DPRINT_RECORD_TENSOR || dprint_filter_keeps(input->filter, view)) {
            *record = record_of(view);
            return true;
        }
    }
}

void diff_input_append_unseen(struct bytes *out, const struct diff_input *input) {
    const struct dprint_origin *origin = dprint_reader_origin(input->reader, 0);
    if (origin != NULL && origin->unseen != NULL) {
        utf8_append_printable(out, input->name);
        bytes_printf(out, " has no prints, taps or hangs of chip%s ", strchr(origin->unseen, ',') != NULL ? "s" : "");
        utf8_append_printable(out, origin->unseen);
        bytes_append_string(out, ", which its server could not see.\n");
    }
}

#include "decoder/diff/input.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "decoder/tile/tensor_file.h"

/* A pipe can be read only once, so it is left to the reader. */
static bool refuse_tensor_file(const char *path, struct dprint_error *error) {
    struct stat status;
    if (strcmp(path, "-") == 0 || stat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
        return true;
    }
    char start[TENSOR_FILE_START_BYTES];
    SCOPED_FD int fd = open(path, O_RDONLY | O_CLOEXEC);
    const ssize_t size = fd < 0 ? -1 : read(fd, start, sizeof start);
    const char *advice = size < 0 ? NULL : tensor_file_advice(path, start, (size_t)size);
    return advice == NULL || dprint_fail(error, DPRINT_ERROR_USAGE, "%s: %s", path, advice);
}

bool diff_input_open(struct diff_input *input, const struct dprint_diff_input *given, struct dprint_error *error) {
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
                                 .filter = chosen.filter};
    return input->reader != NULL;
}

bool diff_input_next(const struct diff_input *input, const struct record **record, struct dprint_error *error) {
    for (;;) {
        const struct dprint_record *view = NULL;
        enum dprint_next next = dprint_reader_next(input->reader, &view, error);
        if (next != DPRINT_NEXT_RECORD) {
            *record = NULL;
            return next != DPRINT_NEXT_FAILED;
        }
        if (input->filter == NULL || dprint_filter_keeps(input->filter, view)) {
            *record = record_of(view);
            return true;
        }
    }
}

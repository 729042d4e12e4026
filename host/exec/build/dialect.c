#include "host/exec/build/dialect.h"

enum { STATUS_BAD_SOURCE = 1 }; /* any other is a crash or a signal, which no dialect cures */

bool compilation_start(struct compilation *compilation, struct dprint_error *error) {
    return subprocess_start(&compilation->compiler, words_list(&compilation->command), (const char *const *)environ,
                            error);
}

static size_t count_errors(struct bytes *messages) {
    size_t count = 0;
    for (const char *at = bytes_string(messages); (at = strstr(at, "error:")) != NULL; at++) {
        count++;
    }
    return count;
}

bool compilation_continue(struct compilation *compilation, struct dprint_error *error) {
    SCOPED(bytes) messages = {0};
    int status = subprocess_finish(&compilation->compiler, &messages);
    if (!compilation->has_result || status != STATUS_BAD_SOURCE ||
        count_errors(&messages) < count_errors(&compilation->messages)) {
        compilation->has_result = true;
        compilation->status = status;
        compilation->messages.size = 0;
        bytes_append(&compilation->messages, messages.data, messages.size);
    }
    if (status != STATUS_BAD_SOURCE || *compilation->other_dialects == NULL) {
        return true;
    }
    words_add(&compilation->command, "-UDPRINT_DIALECT");
    words_add(&compilation->command, "-DDPRINT_DIALECT=%s", *compilation->other_dialects++);
    return compilation_start(compilation, error);
}

void compilation_free(struct compilation *compilation) {
    subprocess_kill(&compilation->compiler);
    words_free(&compilation->command);
    bytes_free(&compilation->messages);
}

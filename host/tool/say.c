#include "host/tool/say.h"

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "util/file.h"
#include "util/utf8.h"

static bool progress_shown, pipe_closed, nobody_reads;

void say_progress(double share) {
    if (share < 1) {
        fprintf(stderr, "\rtt-dprint: %2d%%", (int)(100 * share));
    } else if (progress_shown) {
        fputs("\r\033[K", stderr);
    }
    progress_shown = share < 1;
}

static const char *label_of(enum dprint_severity severity) {
    if (severity == DPRINT_NOTE) {
        return "";
    }
    return severity == DPRINT_WARNING ? "warning: " : "error: ";
}

void say_append(struct bytes *out, enum dprint_severity severity, const char *text) {
    bytes_printf(out, "tt-dprint: %s", label_of(severity));
    utf8_append_printable(out, text);
    bytes_append_char(out, '\n');
}

void say_verbatim(const struct bytes *lines) {
    struct dprint_error error;
    say_progress(1);
    if (!nobody_reads && !file_write_all(STDERR_FILENO, lines->data, lines->size, "standard error", &error)) {
        nobody_reads = error.system_error == 0; /* each further message would wait as long */
    }
}

void say(enum dprint_severity severity, const char *format, ...) {
    char text[4096];
    SCOPED(bytes) printable = {0};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    say_append(&printable, severity, text);
    say_verbatim(&printable);
}

void say_warnings(const struct bytes *warnings) {
    for (struct cursor left = cursor_over(warnings->data, warnings->size); cursor_left(&left) != 0;) {
        say(DPRINT_WARNING, "%s", cursor_take_field(&left));
    }
}

int say_failure(const struct dprint_error *error) {
    if (error->system_error == EPIPE) {
        pipe_closed = true;
        return STATUS_FAILED;
    }
    say(DPRINT_RUN_FAILED, "%s", error->message);
    return error->status == DPRINT_ERROR_USAGE ? STATUS_USAGE : STATUS_FAILED;
}

void say_raise_closed_pipe(void) {
    if (pipe_closed) {
        signal(SIGPIPE, SIG_DFL);
        raise(SIGPIPE);
    }
}

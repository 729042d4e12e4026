#include "host/cli/say.h"

#include <errno.h>
#include <signal.h>
#include <stdarg.h>

#include "host/cli/commands.h"
#include "util/utf8.h"

static bool progress_shown;

void say_progress(double share) {
    if (share < 1) {
        fprintf(stderr, "\rtt-dprint: %2d%%", (int)(100 * share));
    } else if (progress_shown) {
        fputs("\r\033[K", stderr);
    }
    progress_shown = share < 1;
}

void say(enum dprint_severity severity, const char *format, ...) {
    char text[4096];
    struct bytes printable = {0};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    utf8_append_printable(&printable, text);
    say_progress(1);
    fprintf(stderr, "tt-dprint: %s%s\n",
            severity == DPRINT_NOTE      ? ""
            : severity == DPRINT_WARNING ? "warning: "
                                         : "error: ",
            bytes_string(&printable));
    bytes_free(&printable);
}

void say_warnings(const struct bytes *warnings) {
    for (struct cursor left = cursor_over(warnings->data, warnings->size); cursor_left(&left) != 0;) {
        say(DPRINT_WARNING, "%s", cursor_take_field(&left));
    }
}

int say_failure(const struct dprint_error *error) {
    if (error->system_error == EPIPE) {
        signal(SIGPIPE, SIG_DFL);
        raise(SIGPIPE);
    }
    say(DPRINT_RUN_FAILED, "%s", error->message);
    return error->status == DPRINT_ERROR_USAGE ? STATUS_USAGE : STATUS_FAILED;
}

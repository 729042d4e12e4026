#include "host/run/cflags.h"

#include <stdio.h>

#include "host/cli/commands.h"
#include "host/tool/say.h"

int command_cflags(const struct options *options) {
    SCOPED(words) flags = {0};
    SCOPED(bytes) line = {0};
    struct dprint_error error;
    if (!cflags_list(&options->live, &options->run, &flags, &error)) {
        return say_failure(&error);
    }
    words_append_quoted(&line, &flags);
    puts(bytes_string(&line));
    return STATUS_DONE;
}

#include "host/cli/info_capture.h"

#include <stdio.h>

#include "decoder/summary/summary.h"
#include "host/cli/commands.h"
#include "host/tool/say.h"

int info_describe_captures(char *const *paths) {
    int worst = STATUS_DONE;
    for (char *const *path = paths; *path != NULL; path++) {
        SCOPED(bytes) text = {0};
        struct dprint_error error;
        bool ok = summary_append(&text, *path, &error);
        printf("%s%s", path == paths ? "" : "\n", bytes_string(&text));
        fflush(stdout);
        int status = ok ? STATUS_DONE : say_failure(&error);
        if (status > worst) {
            worst = status;
        }
    }
    return worst;
}

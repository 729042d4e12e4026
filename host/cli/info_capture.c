#include "host/cli/info_capture.h"

#include <dprint/printer.h>
#include <stdio.h>

#include "host/cli/commands.h"
#include "host/tool/say.h"

int info_describe_captures(char *const *paths) {
    int worst = STATUS_DONE;
    for (char *const *path = paths; *path != NULL; path++) {
        SCOPED_MEMORY char *text = NULL;
        struct dprint_error error;
        bool ok = dprint_summarize(*path, &text, &error);
        printf("%s%s", path == paths ? "" : "\n", text != NULL ? text : "");
        fflush(stdout);
        int status = ok ? STATUS_DONE : say_failure(&error);
        if (status > worst) {
            worst = status;
        }
    }
    return worst;
}

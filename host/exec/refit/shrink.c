#include "host/exec/refit/shrink.h"

#include <dlfcn.h>

#include "host/exec/build/cache_files.h"
#include "util/subprocess.h"

char *shrink_by_wrapper(const char *paths, unsigned long excess_bytes) {
    static const char in_this_library = 0;
    SCOPED(words) command = {0};
    SCOPED(bytes) answer = {0};
    Dl_info own;
    if (dladdr(&in_this_library, &own) == 0) {
        return NULL;
    }
    words_add(&command, "%.*s" WRAPPER_NAME, (int)(basename(own.dli_fname) - own.dli_fname), own.dli_fname);
    words_add(&command, WRAPPER_FIT_OPTION);
    words_add(&command, "%lu", excess_bytes);
    while (*paths != 0) {
        const size_t length = strcspn(paths, "\n");
        words_add(&command, "%.*s", (int)length, paths);
        paths += length + (paths[length] != 0);
    }
    /* The status is of no use, since the command may ignore SIGCHLD. */
    subprocess_run(words_list(&command), &answer);
    return strdup(bytes_string(&answer));
}

#include "host/exec/preload/real_function.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>

static Dl_info own_library(void) {
    static const char here;
    Dl_info own = {0};
    dladdr(&here, &own);
    return own;
}

const char *own_library_path(void) {
    return own_library().dli_fname;
}

struct library_at {
    size_t index;
    char path[PATH_MAX];
};

static int copy_library_path(struct dl_phdr_info *library, size_t size, void *context) {
    struct library_at *wanted = context;
    (void)size;
    return wanted->index-- == 0 && snprintf(wanted->path, sizeof wanted->path, "%s", library->dlpi_name) >= 0;
}

/* Python loads tt-metal where RTLD_NEXT does not look, and a package may have renamed the file. So each is asked. */
void *real_function_find(const char *name) {
    for (size_t index = 0;; index++) {
        struct library_at at = {.index = index};
        if (dl_iterate_phdr(copy_library_path, &at) == 0) {
            return NULL;
        }
        void *library = dlopen(at.path, RTLD_LAZY | RTLD_NOLOAD);
        void *function = library != NULL ? dlsym(library, name) : NULL;
        Dl_info holder;
        if (function != NULL && dladdr(function, &holder) != 0 && holder.dli_fbase != own_library().dli_fbase) {
            return function; /* the library stays open, so that this stays valid */
        }
        if (library != NULL) {
            dlclose(library);
        }
    }
}

void *real_function_need(const char *name) {
    void *function = real_function_find(name);
    if (function == NULL) {
        fprintf(stderr, "tt-dprint: error: no library of this process has %s\n", name);
        abort();
    }
    return function;
}

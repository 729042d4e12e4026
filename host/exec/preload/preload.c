/*
 * Every process of the command loads this. It acts only where tt-metal calls libc: it keeps tt-metal's own print server
 * off, whoever has set its variables, and tells our server which process is about to use the chips.
 */
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "host/exec/ask/ask.h"
#include "host/exec/preload/python.h"

#define EXPORT __attribute__((visibility("default")))

typedef FILE *open_function(const char *path, const char *mode);

static open_function *real_fopen, *real_fopen64;
static pid_t known_as; /* the id under which the server has last heard of us */
static bool has_opened_chips;
static char replacements[4 * PATH_MAX]; /* the reply to REQUEST_VARIABLES */

static void tell_server(enum request request, int descriptor) {
    const int cause = errno;
    char text[16];
    snprintf(text, sizeof text, "%c%d", known_as != getpid() ? FIRST_REQUEST : ' ', descriptor);
    known_as = getpid();
    control_ask(request, text, replacements, request == REQUEST_VARIABLES ? sizeof replacements : 0);
    errno = cause;
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static bool is_in_metal(const void *code) {
    Dl_info object;
    return dladdr(code, &object) != 0 && object.dli_fname != NULL && strstr(object.dli_fname, METAL_LIBRARY) != NULL;
}

/* Without the library, tt-metal may be linked into the program itself. */
static bool may_be_in_metal(const void *code) {
    void *library = dlopen(METAL_LIBRARY, RTLD_LAZY | RTLD_NOLOAD);
    if (library != NULL) {
        dlclose(library);
    }
    return library == NULL || is_in_metal(code);
}

/* The server may have chosen another overlay for this process's variables. A value of the script's own stays. */
static char *replaced(const char *name, char *value) {
    for (char *old = replacements; value != NULL && *old != 0;) {
        char *new = old + strlen(old) + 1;
        const char *old_value = find_variable((char *[]){old, NULL}, name);
        if (old_value != NULL && strcmp(old_value, value) == 0) {
            return find_variable((char *[]){new, NULL}, name);
        }
        old = new + strlen(new) + 1;
    }
    return value;
}

EXPORT char *getenv(const char *name) {
    char *value = find_variable(environ, name);
    if (!starts_with(name, "TT_METAL_")) {
        return strcmp(name, "PYTHONPATH") == 0 ? python_path(value) : value;
    }
    const void *caller = __builtin_return_address(0);
    if (starts_with(name, "TT_METAL_DPRINT_")) {
        return value != NULL && may_be_in_metal(caller) ? NULL : value;
    }
    /* tt-metal asks for its root before its other variables. */
    bool is_root = strcmp(name, "TT_METAL_RUNTIME_ROOT") == 0 || strcmp(name, "TT_METAL_HOME") == 0;
    if (is_root && !has_opened_chips && is_in_metal(caller)) {
        tell_server(REQUEST_VARIABLES, -1);
    }
    return replaced(name, value);
}

/* Once, since dlsym() takes the loader's lock and forgets the error of a failed dlopen(). */
__attribute__((constructor)) static void find_functions(void) {
    *(void **)&real_fopen = dlsym(RTLD_NEXT, "fopen");
    *(void **)&real_fopen64 = dlsym(RTLD_NEXT, "fopen64");
}

/* tt-metal starts these files anew each time that it opens its chips; the second also with its inspector off. */
static FILE *open_and_tell(open_function **real_open, const char *path, const char *mode) {
    if (*real_open == NULL) {
        find_functions(); /* another library's constructor has come before ours */
    }
    FILE *file = (*real_open)(path, mode);
    const char *log = file != NULL && mode[0] == 'w' ? strrchr(path, '/') : NULL;
    if (log != NULL && strcmp(log, "/mesh_workloads_log.yaml") == 0 && strstr(path, "generated/inspector/") != NULL) {
        has_opened_chips = true;
        tell_server(REQUEST_OPENING, fileno(file));
    } else if (log != NULL && strcmp(log, "/kernel_names.txt") == 0 && strstr(path, "generated/watcher/") != NULL) {
        has_opened_chips = true;
        tell_server(REQUEST_KERNELS, -1);
    }
    return file;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): those of libc are reserved */
EXPORT FILE *fopen(const char *path, const char *mode) {
    return open_and_tell(&real_fopen, path, mode);
}

EXPORT FILE *fopen64(const char *path, const char *mode) {
    return open_and_tell(&real_fopen64, path, mode);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* Whoever waits for this process may read its prints next, as it could with tt-metal's own server. */
__attribute__((destructor)) static void await_last_prints(void) {
    if (has_opened_chips && known_as == getpid()) {
        tell_server(REQUEST_EXIT, -1);
    }
}

/* AddressSanitizer would refuse to start behind another library. This one replaces none of its allocator. */
EXPORT const char *__asan_default_options(void) { /* NOLINT: the sanitizer chooses the name */
    return "verify_asan_link_order=0";
}

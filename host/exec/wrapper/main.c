/*
 * Stands in for SFPI's g++ in the overlay. It adds our flags to each compilation, gives each kernel an id, and tells
 * the server which firmware is about to run. host/exec/build/cache.h describes the folders.
 */
#include <signal.h>
#include <stdio.h>

#include "host/exec/ask/ask.h"
#include "host/exec/build/cache_files.h"
#include "host/exec/wrapper/compile.h"
#include "host/exec/wrapper/firmware.h"
#include "host/exec/wrapper/flags.h"
#include "host/exec/wrapper/link.h"
#include "host/exec/wrapper/program.h"
#include "util/file.h"
#include "util/subprocess.h"

#define MAX_INSTANCE_BYTES 64u

static int complain(const struct dprint_error *error) {
    fprintf(stderr, "tt-dprint: error: %s\n", error->message);
    return EXIT_FAILURE;
}

static int become_compiler(struct call *call) {
    struct dprint_error error;
    char **argv = words_list(&call->command);
    if (argv != NULL) {
        execv(argv[0], argv);
    }
    fail_system(&error, "cannot run %s", call->command.text.data);
    return complain(&error);
}

/* The first line of the version is part of tt-metal's cache key, so stock tt-metal never takes our binaries. */
static int show_version(struct call *call) {
    SCOPED(bytes) version = {0};
    SCOPED(bytes) instance = {0};
    SCOPED(bytes) path = {0};
    struct dprint_error error;
    if (!file_load(path_of(&path, "%s/" CACHE_INSTANCE, call->cache.data), MAX_INSTANCE_BYTES, &instance, &error)) {
        return complain(&error);
    }
    const int status = subprocess_run(words_list(&call->command), &version);
    const char *firmware = cache_files_firmware(call->cache.data, (const char *const *)environ, &path);
    const int first_line = (int)strcspn(bytes_string(&version), "\n");
    printf("%.*s (tt-dprint %.*s %s)%s", first_line, bytes_string(&version),
           (int)strcspn(bytes_string(&instance), "\n"), bytes_string(&instance), basename(firmware),
           bytes_string(&version) + first_line);
    control_ask(REQUEST_BUILD, NEWS_FIRMWARE, NULL, 0);
    return status;
}

static int act(struct call *call, struct bytes *messages) {
    switch (call->action) {
    case ACTION_VERSION:
        return show_version(call);
    case ACTION_COMPILE:
        return compile_for_tt_metal(call, messages);
    case ACTION_LINK_KERNEL:
        return link_kernel(call, messages);
    case ACTION_LINK_FIRMWARE:
        return firmware_link(call, messages);
    case ACTION_PREPROCESS:
        flags_add(call);
        return become_compiler(call);
    default:
        return become_compiler(call);
    }
}

int main(int argc, char **argv) {
    SCOPED(call) call = {0};
    SCOPED(bytes) messages = {0};
    struct dprint_error error;
    signal(SIGCHLD, SIG_DFL); /* while it is ignored, no child has an exit status */
    if (argc > 2 && strcmp(argv[1], WRAPPER_FIT_OPTION) == 0) {
        return program_shrink(argv + 3, strtoull(argv[2], NULL, 10));
    }
    if (!call_parse(&call, argv, &error)) {
        return complain(&error);
    }
    const int status = act(&call, &messages);
    fputs(bytes_string(&messages), stderr);
    return status;
}

#include "host/exec/wrapper/call.h"

#include "host/exec/build/cache_files.h"
#include "util/file.h"

static enum action action_of(char *const *arguments, const char *output) {
    enum action action = output != NULL && ends_with(output, ".elf") ? ACTION_LINK_FIRMWARE : ACTION_OTHER;
    for (char *const *word = arguments; *word != NULL; word++) {
        if (strcmp(*word, "--version") == 0) {
            return ACTION_VERSION;
        }
        if (strcmp(*word, "c++-header") == 0 || strcmp(*word, "-xc++-header") == 0) {
            return ACTION_OTHER; /* the precompiled header has only the standard library */
        }
        if (strcmp(*word, "-E") == 0 || strcmp(*word, "-S") == 0 || strcmp(*word, "-fsyntax-only") == 0) {
            return ACTION_PREPROCESS;
        }
        if (strcmp(*word, "-c") == 0) {
            action = ACTION_COMPILE;
        } else if (strstr(*word, "--just-symbols") != NULL && output != NULL && action != ACTION_COMPILE) {
            action = ACTION_LINK_KERNEL;
        }
    }
    return action;
}

static const char *value_of(char *const *arguments, const char *option) {
    for (char *const *word = arguments; *word != NULL; word++) {
        if (strcmp(*word, option) == 0) {
            return word[1];
        }
    }
    return NULL;
}

static bool find_cache(struct call *call, const char *program, struct dprint_error *error) {
    const char *place = "/" CACHE_ROOT "/" OVERLAY_COMPILER_FOLDER;
    const char *name = strrchr(program, '/');
    SCOPED(bytes) named = {0};
    SCOPED_MEMORY char *folder =
        realpath(path_of(&named, "%.*s", name == NULL ? 0 : (int)(name - program), program), NULL);
    if (folder == NULL || !ends_with(folder, place)) {
        return dprint_fail(error, DPRINT_ERROR_USAGE, "%s is not in an overlay that `tt-dprint exec` has made",
                           program);
    }
    path_of(&call->cache, "%.*s", (int)(strlen(folder) - strlen(place)), folder);
    words_add(&call->command, "%s/" OVERLAY_REAL_COMPILER, folder);
    return true;
}

bool call_parse(struct call *call, char *const *argv, struct dprint_error *error) {
    if (!find_cache(call, argv[0], error)) {
        return false;
    }
    call->output = value_of(argv, "-o");
    call->dependencies = value_of(argv, "-MF");
    call->action = action_of(argv + 1, call->output);
    if (call->action == ACTION_COMPILE && call->output == NULL) {
        call->action = ACTION_PREPROCESS;
    }
    const bool names_files_itself = call->action == ACTION_COMPILE || call->action == ACTION_LINK_KERNEL;
    for (char *const *word = argv + 1; *word != NULL; word++) {
        if (names_files_itself && word[1] != NULL && (strcmp(*word, "-o") == 0 || strcmp(*word, "-MF") == 0)) {
            word++;
        } else if (!names_files_itself || strcmp(*word, "-MMD") != 0) {
            words_add(&call->command, "%s", *word);
        }
    }
    return !call->command.text.failed || fail_memory(error);
}

bool call_has(const struct call *call, const char *start) {
    WORDS_FOR(word, &call->command) {
        if (starts_with(word, start)) {
            return true;
        }
    }
    return false;
}

void call_free(struct call *call) {
    bytes_free(&call->cache);
    words_free(&call->command);
}

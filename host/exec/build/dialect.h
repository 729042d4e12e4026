/*
 * Compiles a source in whichever dialect it was written for; see dprint/kernel/dialect.h. It serves `run` and the
 * compiler wrapper of `exec`.
 *
 * The first try has the headers' default. If all tries fail, the one with the fewest errors was in the right dialect.
 */
#pragma once

#include "util/subprocess.h"

/* Set the first two members, and zero the rest. */
struct compilation {
    struct words command;
    const char *const *other_dialects; /* values of DPRINT_DIALECT that are still to be tried; null-terminated */

    struct subprocess compiler;
    bool has_result;
    int status;
    struct bytes messages;
};

bool compilation_start(struct compilation *compilation, struct dprint_error *error);

static inline bool compilation_is_running(const struct compilation *compilation) {
    return compilation->compiler.id != 0;
}

/* Waits for the try that is running, and starts the next one if there is a need. */
bool compilation_continue(struct compilation *compilation, struct dprint_error *error);

/* Ends the compiler, if it is running. */
void compilation_free(struct compilation *compilation);

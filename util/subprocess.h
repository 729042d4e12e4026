/* Another program, whose standard output and standard error are collected in memory. */
#pragma once

#include "util/process.h"

struct subprocess {
    pid_t id; /* or zero, when none is running */
    int output;

    /* Set it if the program's own children must be reached by subprocess_kill(), and not by the terminal. */
    bool has_own_group;
};

/* Searches PATH. A null `argv`, as from words_list(), is a lack of memory. */
bool subprocess_start(struct subprocess *subprocess, char *const *argv, const char *const *environment,
                      struct dprint_error *error);

/* Does not wait. */
bool subprocess_has_ended(const struct subprocess *subprocess);

/* Waits for its end, replaces `output` with what it wrote, and returns its status as a shell would. */
int subprocess_finish(struct subprocess *subprocess, struct bytes *output);

/* Ends it, if one is running. */
void subprocess_kill(struct subprocess *subprocess);

/* From start to finish, in our own environment. If it cannot be started, `output` says why and the status is 127. */
int subprocess_run(char *const *argv, struct bytes *output);

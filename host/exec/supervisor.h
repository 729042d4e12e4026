/*
 * The command that `exec` runs. It stays in our process group, so the terminal and job control treat it as they would
 * without us. It gets each signal that we get, once.
 */
#pragma once

#include "util/error.h"
#include "util/processes.h"

/* It starts zeroed. */
struct supervisor {
    pid_t command; /* zero once it has ended */
    int status;    /* then, as a shell gives it */
    const char *mark;
    struct witness {
        pid_t process;
        int input; /* it ends when this closes */
    } witness;
    uint64_t group_signals; /* that a witness has seen, and we have not yet */
    bool interrupted;       /* by Ctrl-C or SIGINT; the caller may reset it */
    uint64_t signal_ns;     /* when the latest signal came, or zero */
    uint64_t ending_ns;     /* when supervisor_end() was called, or zero */
    uint64_t ended_ns;      /* when the command was found ended, or zero */
    uint64_t checked_ns;    /* when its other processes were last looked for */
};

/* `mark` is as for processes_list(), and must last. Close the supervisor only after success. */
bool supervisor_start(struct supervisor *supervisor, char *const *argv, char *const *environment, const char *mark,
                      struct dprint_error *error);

/* Passes signals on. Returns false once the command has ended, and after supervisor_end() all its processes too. */
bool supervisor_step(struct supervisor *supervisor);

/* Sends SIGTERM to all of the command's processes. A later step kills those that are left after five seconds. */
void supervisor_end(struct supervisor *supervisor);

void supervisor_close(struct supervisor *supervisor);

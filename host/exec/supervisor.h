/*
 * The command that `exec` runs, through the keeper. It stays in our process group, so the terminal and job control
 * treat it as they would without us. It gets each signal that we get, once.
 */
#pragma once

#include "host/tool/stop.h"
#include "util/error.h"

struct supervisor {
    pid_t keeper;
    int socket; /* to the keeper; it becomes readable when there is news */
    struct stop_listener listener;

    bool has_ended;     /* the command itself has */
    int status;         /* then, as a shell gives it */
    int fatal_signal;   /* that ended it, or zero */
    bool any_left;      /* some process of the command lives */
    uint64_t ended_ns;  /* when the command was found ended */
    uint64_t ending_ns; /* when supervisor_end() was called, or zero */

    /* The signal handler sets these. */
    volatile sig_atomic_t interrupted; /* by Ctrl-C or SIGINT; the caller may reset it */
    volatile uint64_t signal_ns;       /* when the latest signal came, or zero */
};

struct command_start {
    char *const *argv, *const *environment;
    const char *private_folder; /* which has the keeper and the library to preload */
    const char *scratch;        /* which the keeper removes if we are killed */
};

/* Close the supervisor only after success. A failure to run the command itself has its `system_error`. */
bool supervisor_start(struct supervisor *supervisor, const struct command_start *start, struct dprint_error *error);

/* Takes the keeper's news. */
void supervisor_step(struct supervisor *supervisor);

/* Sends SIGTERM to all of the command's processes, and SIGKILL to those that are left after five seconds. */
void supervisor_end(struct supervisor *supervisor);

void supervisor_close(struct supervisor *supervisor);

/*
 * The keeper is a small program between `exec` and its command. It is the command's parent, and adopts the orphans, so
 * the command's processes are exactly its descendants. It ends when the last of them has.
 *
 * Its arguments are a descriptor and the command. The descriptor is a packet socket to the server. The server sends a
 * `keeper_setup`, and then both sides send `keeper_message`s.
 */
#pragma once

#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

#define KEEPER_NAME "dprint-keeper" /* `pkill tt-dprint` must not match it: see pass_signal_on() */

struct keeper_setup {
    sigset_t ignored, blocked; /* in the command, as they were when `exec` started */
    char library[PATH_MAX];    /* to preload into the command */
    char scratch[PATH_MAX];    /* to remove if the server is killed */
};

enum keeper_message_kind {
    /* To the keeper. */
    KEEPER_SIGNAL,  /* the server has got the signal `value` from `sender` */
    KEEPER_END_ALL, /* SIGTERM for every process, and later SIGKILL */
    /* To the server. */
    KEEPER_STARTED, /* `value` is zero, or the errno of a failure */
    KEEPER_ENDED,   /* the command has; `value` is as from waitpid() */
};

struct keeper_message {
    enum keeper_message_kind kind;
    int value;
    pid_t sender;
    bool others_live; /* for KEEPER_ENDED */
};

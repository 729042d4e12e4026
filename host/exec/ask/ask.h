/*
 * The channel from the command of `exec` back to its server. TT_DPRINT_CONTROL names a folder that holds:
 *
 *   socket       A stream socket for the requests below. Each gets a reply: a 64-bit size, and that much text.
 *   labels.PID   A file that a process may make and append to; see op_labels.h.
 *   checks/PID   With --check, a file that a process may make and append to; see host/check/tensor_map.h.
 *   capture      A link to the capture, if there is one.
 *
 * This side needs only libc, since it runs inside other people's programs. python/tt_dprint/_control.py is another.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define CONTROL_VARIABLE "TT_DPRINT_CONTROL"
#define METAL_LIBRARY "libtt_metal.so"

enum request {
    /* Each of these is one byte. */
    REQUEST_HOLD = 'H',  /* Hold all output back, until R, Ctrl-C or the end of this connection */
    REQUEST_SHOW = 'R',  /* Show what is held, and hold no more */
    REQUEST_FLUSH = 'F', /* Take all that the kernels have printed, and write it out. The reply is what is held */
    REQUEST_WATCH = 'W', /* Send a second reply at a hang, a failed assertion or a timeout, with the reports so far */
    REQUEST_FINDINGS =
        'C', /* As F, but the reply is the findings of --check since the last C, which may now come again */

    /* A 64-bit size follows, and then a text and the entries of the sender's environment, each with its NUL. */
    REQUEST_VARIABLES = 'V', /* tt-metal is reading its variables. The reply is pairs of entries: old, and new */
    REQUEST_OPENING = 'O',   /* It is about to load firmware. The text is the descriptor of its inspector's log */
    REQUEST_KERNELS = 'K',   /* It is about to make its first kernel since it opened its chips */
    REQUEST_BUILD = 'B',     /* The text is news of a build */
    REQUEST_EXIT = 'X',      /* The process is ending: as F, but what is held stays */
};

/* The text of V, O or K begins with this if it is the first since the process was forked or loaded a new program. */
#define FIRST_REQUEST '+'

/*
 * Makes a request of the second kind, and waits until the server has replied. Returns false if there is no server.
 * The reply goes to `reply` with two NULs after it, unless it lacks the room; so `room` may be zero.
 */
bool control_ask(enum request request, const char *text, char *reply, size_t room);

/* As getenv(), but it goes past the one that the preloaded library defines. */
char *find_variable(char *const *environment, const char *name);

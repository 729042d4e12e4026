/* Requests to stop: a signal that would have ended the process, or the end of --timeout. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

/*
 * From now on such a signal only makes a request, so that the command can clean up. After a request, any blocked call
 * is interrupted once a second, and file_write_all() gives up on a reader that takes nothing. A closed pipe becomes an
 * error of write(), so that a capture can be completed.
 */
void stop_catch(void);

/* The same, for a command that answers the requests itself. With a timeout of zero there is none. */
void stop_arm(uint64_t timeout_ns);

/* The first request's signal, SIGALRM for the timeout; or zero. */
int stop_signal(void);

/* Whatever signals came before. */
bool stop_timed_out(void);

/* As in "timed out" or "interrupted". */
const char *stop_reason(void);

/* In a child that takes over: forgets the requests so far, and keeps the deadline. */
void stop_rearm_after_fork(void);

/* For a command that outlives requests. */
struct stop_listener {
    void (*on_signal)(void *context, int number, pid_t sender); /* it runs in the signal handler */
    bool (*should_give_up)(void *context);                      /* on a blocked write; by default any request says so */
    void *context;
};

/* It must last until it is replaced. It may be null. */
void stop_set_listener(const struct stop_listener *listener);

/* The signals that were ignored when this program started. */
sigset_t stop_ignored_at_start(void);

/* Makes stop_raise_unanswered() raise this signal. */
void stop_end_by(int signal_number);

/* Ends the process by that signal, or by one that came before stop_arm(). Call it when all is cleaned up. */
void stop_raise_unanswered(void);

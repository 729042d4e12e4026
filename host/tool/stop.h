/* Requests to stop: a signal that would have ended the process, or the end of --timeout. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/*
 * From now on such a signal only makes a request, so that the command can clean up. After a request, any blocked call
 * is interrupted once a second. A closed pipe becomes an error of write(), so that a capture can be completed.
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

/* A signal that has arrived since it was last taken; or zero. */
int stop_take_signal(void);

/*
 * Whether to give up on a call that is blocked, such as a write to a pipe that nobody reads. By default any request
 * says so. A command that outlives requests sets a judge, which is also its chance to act while it is blocked.
 */
bool stop_should_give_up(void);
void stop_set_judge(bool (*judge)(void *context), void *context);

/* Ends the process by a signal that came before stop_arm(), if one did. Call it when all is cleaned up. */
void stop_raise_unanswered(void);

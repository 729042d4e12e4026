/* Requests to stop: SIGINT, SIGTERM, SIGHUP and the end of --timeout. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/*
 * With a timeout of zero there is none. After a request, a signal interrupts any blocked call once a second.
 * A closed pipe becomes an error of write(), so that the capture can be completed.
 */
void stop_arm(uint64_t timeout_ns);

/* The first request's signal, SIGALRM for the timeout; or zero. */
int stop_signal(void);

/* As in "timed out" or "interrupted". */
const char *stop_occasion(void);

/* The latest signal that a process, and not the terminal, has sent since the last call; or zero. */
int stop_take_sent_signal(void);

/* The tool's own messages, on standard error. */
#pragma once

#include <dprint/record.h>

#include "util/bytes.h"

enum { STATUS_DONE = 0, STATUS_FAILED = 1, STATUS_USAGE = 2 };

/* Control bytes in it are escaped, since it may quote a kernel or a file. */
void say(enum dprint_severity severity, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Appends the line that say() would write. */
void say_append(struct bytes *out, enum dprint_severity severity, const char *text);

/* For whole lines that are fit to be shown already. */
void say_verbatim(const struct bytes *lines);

/* Each has its NUL. */
void say_warnings(const struct bytes *warnings);

/* Returns the exit status. It says nothing of a closed pipe. */
int say_failure(const struct dprint_error *error);

/* After such a failure, the process dies of SIGPIPE here, as others do. Call it when all is cleaned up. */
void say_raise_closed_pipe(void);

/* One line that rewrites itself, until the next message. A share of 1 takes it away. */
void say_progress(double share);

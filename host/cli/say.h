/* The tool's own messages, on standard error. */
#pragma once

#include <dprint/record.h>

#include "util/bytes.h"

/* Control bytes in it are escaped, since it may quote a kernel or a file. */
void say(enum dprint_severity severity, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Each has its NUL. */
void say_warnings(const struct bytes *warnings);

/* Returns the exit status. After a closed pipe it does not return: the process dies of SIGPIPE, as others do. */
int say_failure(const struct dprint_error *error);

/* One line that rewrites itself, until the next message. A share of 1 takes it away. */
void say_progress(double share);

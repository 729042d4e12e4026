/* The processes that a command has become, as /proc shows them. */
#pragma once

#include <sys/types.h>

#include "util/bytes.h"
#include "util/vector.h"

typedef VECTOR(pid_t) process_vector;

/*
 * Appends the living processes that descend from `command`, itself included. One whose parent has ended is known by
 * `mark`, an entry NAME=VALUE that only this command's environment has. `command` is zero once it has ended.
 */
void processes_list(pid_t command, const char *mark, process_vector *processes);

/* Replaces `path` with that of a file of this name that the process has mapped. Returns false if it has none. */
bool processes_find_library(pid_t process, const char *name, struct bytes *path);

/* Finds a file of this name that it has open. The path is in /proc, and so works also if the file has been deleted. */
bool processes_find_open_file(pid_t process, const char *name, struct bytes *path);

/* Whether the process was started with a variable whose entry, NAME=VALUE, begins like this. */
bool processes_has_variable(pid_t process, const char *start);

/* The signals that were sent to the process and that it blocks. Signal 1 is bit 0. */
uint64_t processes_pending_signals(pid_t process);

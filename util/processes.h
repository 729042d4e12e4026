/* Other processes, as /proc shows them. */
#pragma once

#include <sys/types.h>

#include "util/bytes.h"
#include "util/vector.h"

typedef VECTOR(pid_t) process_vector;

/* Zero for a process that has ended. */
pid_t processes_parent(pid_t process);

/* Appends the living processes that descend from this one, parents first. */
void processes_list_descendants(pid_t ancestor, process_vector *processes);

/* Replaces `path` with that of a file of this name that the process has mapped. Returns false if it has none. */
bool processes_find_library(pid_t process, const char *name, struct bytes *path);

/* Whether the process has the file open that `fd` is of. */
bool processes_has_open(pid_t process, int fd);

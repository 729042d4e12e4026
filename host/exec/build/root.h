/* Finds the tt-metal that a command would use if it ran without us. */
#pragma once

#include <sys/types.h>

#include "util/bytes.h"
#include "util/error.h"

#define ROOT_VARIABLE "TT_METAL_RUNTIME_ROOT"

/* Leaves the folder's path in `root`. It may start the command's Python. */
bool root_find(char *const *command, const char *const *environment, struct bytes *root, struct dprint_error *error);

/* Fails if the process has loaded the library of another tree than `root`, unless the user named that root. */
bool root_check_process(pid_t process, const char *root, const char *const *environment, struct dprint_error *error);

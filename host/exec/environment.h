/* The environment of the command that `exec` runs. */
#pragma once

#include "util/process.h"

/* Refuses variables with which `exec` cannot work. */
bool exec_environment_check(const char *const *inherited, struct dprint_error *error);

/* Fails if a process of the command has turned tt-metal's own print server on, which would write over our blocks. */
bool exec_environment_check_process(pid_t process, struct dprint_error *error);

/* `environment` has the variables that lead to the overlay and the server. This adds tt-metal's settings and the
 * user's. */
void exec_environment_complete(struct words *environment, const char *const *inherited);

/* The environment of the command that `exec` runs. */
#pragma once

#include "util/process.h"

/* Refuses variables with which `exec` cannot work. */
bool exec_environment_check(const char *const *inherited, struct dprint_error *error);

/* `environment` has the variables that lead to the overlay and the server. This adds tt-metal's settings and the
 * user's. */
void exec_environment_complete(struct words *environment, const char *const *inherited);

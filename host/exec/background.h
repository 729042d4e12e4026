/* A command may leave a daemon on purpose. `exec` then returns as the command would have, and a copy of it stays. */
#pragma once

#include "host/exec/supervisor.h"

/* The caller's process exits with this status, or by the signal of stop_end_by(). The call returns in the copy. */
void background_enter(const struct supervisor *supervisor, int status);

/* Waits until `listener` has a caller. Returns false if the last process has ended first, or we are asked to stop. */
bool background_await_caller(struct supervisor *supervisor, int listener);

/* What `exec` does while its command runs. */
#pragma once

#include "host/exec/state.h"

/* Serves until the command has ended and no process of it uses tt-metal. Finishes the service; returns the status. */
int serve_command(struct exec *exec);

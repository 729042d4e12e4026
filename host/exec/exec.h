/* `tt-dprint exec`: runs a tt-metal program with our headers in its kernels, and serves its chips. */
#pragma once

#include "host/exec/options.h"

/* The command is the operands. Returns the exit status. */
int exec_serve_command(const struct live_options *live, const struct exec_options *options);

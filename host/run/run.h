/* `tt-dprint run`: builds kernels, starts them and serves them until they end. */
#pragma once

#include "host/run/options.h"

/* The kernels are the operands. Returns the exit status. */
int run_kernels(const struct live_options *live, const struct run_options *options);

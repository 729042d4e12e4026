/* `tt-dprint cflags`: the flags with which a user's own build makes a kernel for `run`. */
#pragma once

#include "host/run/options.h"

/* The operand, if there is one, is the RISC to build for. */
bool cflags_list(const struct live_options *live, const struct run_options *options, struct words *flags,
                 struct dprint_error *error);

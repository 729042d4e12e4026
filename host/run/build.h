/* Compiles and links the sources among run's operands. */
#pragma once

#include "host/run/placement.h"

/* Builds a program's sources and adds them. Of their RISCs only those in `shown` get a ring. */
bool build_sources(const struct placement *placement, const struct live_options *live,
                   const struct run_options *options, struct program *program, uint32_t shown,
                   struct dprint_error *error);

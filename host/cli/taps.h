/* The options --tap and --find of `exec`. */
#pragma once

#include "host/cli/service.h"
#include "util/process.h"

/* Adds the compiler's flags. There are none without either option, and the choice of buffers is not among them. */
bool taps_add_flags(const struct service *service, struct words *flags, struct dprint_error *error);

/* Tells the server which buffers to show. Call it before the first poll. */
bool taps_start(const struct service *service, struct dprint_error *error);

bool taps_are_on(const struct arguments *arguments);

/* After the run. Silence from a tap that saw little or nothing must not pass for a clean result. */
void taps_say_limits(const struct service *service);

/* The option --tap of `exec`. */
#pragma once

#include "host/exec/options.h"
#include "host/live/service.h"

static inline bool taps_are_on(const struct exec_options *options) {
    return options->tapped_buffers.given;
}

/* Adds the compiler's flags. There are none without the option, and the choice of buffers is not among them. */
void taps_add_flags(const struct exec_options *options, struct words *flags);

/* Refuses a buffer that the chip lacks. */
bool taps_check(const struct exec_options *options, const struct arch *arch, struct dprint_error *error);

/* Tells the server which buffers to show. Call it before the first poll. */
void taps_start(const struct service *service, const struct exec_options *options);

/* After the run: says where silence proves nothing. */
void taps_say_limits(const struct service *service, const struct exec_options *options);

/* What `exec` changes in tt-metal's kernel build, as its options and the selection ask. */
#pragma once

#include "host/exec/build/overlay.h"
#include "host/exec/options.h"
#include "host/live/service.h"

/* Adds compiler flags and patched headers. It widens `worker` and `dispatch` in the selection, so call it before
 * service_start(). `warning` gets a sentence if a patch does not match. */
bool exec_build_choose(struct overlay *overlay, const struct service *service, struct dprint_selection *selection,
                       const struct exec_options *options, struct bytes *warning, struct dprint_error *error);

/* What `exec` changes in tt-metal's kernel build, as its options and the selection ask. */
#pragma once

#include "host/cli/service.h"
#include "host/metal/overlay.h"

/* Adds compiler flags and patched headers. The service has its device, and no server yet. */
bool exec_build_choose(struct overlay *overlay, const struct service *service, struct dprint_error *error);

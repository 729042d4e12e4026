/* A kernel's link. */
#pragma once

#include "host/exec/wrapper/call.h"

/*
 * Gives the kernel its id. One that is too large for its RISC is built with less of ours. Returns the status, and
 * replaces `messages` with the linker's.
 */
int link_kernel(const struct call *call, struct bytes *messages);

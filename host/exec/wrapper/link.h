/* Links. Each returns the status, and replaces `messages` with the linker's. */
#pragma once

#include "host/exec/wrapper/call.h"

/* Gives the kernel its id. One that is too large for its RISC is built with less of ours. */
int link_kernel(const struct call *call, struct bytes *messages);

/* The server has the firmware before this returns, and so before tt-metal starts it. */
int link_firmware(struct call *call, struct bytes *messages);

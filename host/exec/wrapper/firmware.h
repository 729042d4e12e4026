/*
 * Firmware. It takes over work from its kernels where it has the room. Where the link shows that it has not, it is
 * built again with less, and its kernels are told to do that work themselves.
 */
#pragma once

#include "host/exec/wrapper/call.h"

/*
 * The server has the firmware before this returns, and so before tt-metal starts it. Returns the status, and replaces
 * `messages` with the linker's.
 */
int firmware_link(struct call *call, struct bytes *messages);

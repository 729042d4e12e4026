/* tt-metal builds some things differently when its own DPRINT is on. These follow it only where a print needs it. */
#pragma once

#include "host/exec/build/overlay.h"

/*
 * With DEBUG_PRINT_ENABLED, the LLK checks each tile shape and prints those that its tests have not met. That adds
 * thousands of bytes to a compute kernel, so copies of those headers no longer see the macro.
 */
void plain_build_silence_llk(struct overlay *overlay);

/* Prints do not fit Wormhole's 16 KiB of Ethernet instruction RAM. This makes those kernels run from L1. */
void plain_build_leave_ethernet_iram(struct overlay *overlay);

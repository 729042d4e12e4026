/* Where tt-metal's headers wait, push, pop, signal and assert. kernel/overlay/dprint/tt_metal_waits.hpp has the macros.
 */
#pragma once

#include "host/exec/build/patches.h"

extern const struct patch_set wait_patches;

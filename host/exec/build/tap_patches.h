/* The changes to tt-metal's headers that let a tap see each push into a circular buffer, and its caller's line. */
#pragma once

#include "host/exec/build/patches.h"

extern const struct patch_set tap_patches;

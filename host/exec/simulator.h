/* Under `exec`, tt-metal and the server share one simulator: the command loads a proxy in place of libttsim.so. */
#pragma once

#include "host/device/device.h"
#include "host/tool/workspace.h"
#include "util/process.h"

/* The library that --device or TT_METAL_SIMULATOR names, or null if the run is not on ttsim. */
const char *exec_simulator_library(const char *device_name, const char *const *environment);

/* Starts it, and adds the variables that lead the command to it. Returns null on failure. */
struct dprint_device *exec_simulator_open(const char *library, const struct resources *resources, const char *scratch,
                                          struct words *environment, struct dprint_error *error);

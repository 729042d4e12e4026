/* Tenstorrent's simulator, libttsim.so. */
#pragma once

#include "host/device/device.h"

/* With a `listener`, a socket that stays the caller's, whoever connects to that runs the clock. Otherwise it is -1. */
struct dprint_device *ttsim_open(const char *library, int listener, const struct dprint_device_options *options,
                                 struct dprint_error *error);

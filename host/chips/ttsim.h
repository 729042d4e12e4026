/* Tenstorrent's simulator, libttsim.so. */
#pragma once

#include "host/chips/sim_host.h"
#include "host/device/device.h"

struct dprint_device *ttsim_open(const char *library, struct sim_sharing sharing,
                                 const struct dprint_device_options *options, struct dprint_error *error);

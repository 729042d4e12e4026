/* Cards, through tt-kmd. */
#pragma once

#include "host/device/device.h"

#define ALL_NODES UINT32_MAX

struct dprint_device *pcie_open(uint32_t node, const struct dprint_device_options *options, struct dprint_error *error);

/* Cards, through tt-kmd. */
#pragma once

#include "host/chips/driver.h"
#include "host/device/device.h"

#define ALL_NODES UINT32_MAX

struct dprint_device *pcie_open(uint32_t node, const struct dprint_device_options *options, struct dprint_error *error);

/* ---- For a server that has a card only while another process does. ---- */

/* Whether a device's name is "pcie" or "pcie:N". */
bool pcie_is_named(const char *name, uint32_t *node);

/* Touches no chip. The device has none until pcie_add(), and the architecture of the first card that is visible. */
struct dprint_device *pcie_open_empty(uint32_t node, const char *visible, struct dprint_error *error);

/* Opens, claims and powers these cards. Their chips are in tt-metal's order; one that cannot be used has a fault. */
bool pcie_add(struct dprint_device *device, const node_vector *nodes, struct chip_range *added,
              struct dprint_error *error);

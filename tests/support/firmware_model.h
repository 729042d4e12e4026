/* What a chip's firmware adds to the emulator: translated coordinates, harvesting masks and the Ethernet queue. */
#pragma once

#include "host/chips/port.h"
#include "host/device/device.h"

/* The first `local_chips` are on PCIe. Each later one is behind the local chip with the same place. */
void firmware_start(struct dprint_device *emulator, uint32_t local_chips);

void firmware_access(uint32_t chip, struct tile tile, uint64_t address, void *bytes, uint32_t size, bool writing,
                     bool link_is_up);

/* One Wormhole or Blackhole, on a port or behind one: how its cores are reached, and which of them work. */
#pragma once

#include "host/chips/remote.h"
#include "host/device/device.h"

struct chip {
    struct port *port;
    struct remote remote;
    struct dprint_chip description;
    uint32_t firmware; /* a Blackhole's release, or zero */
};

/* Looks for the second chip of the port's board, without touching that chip. */
bool chip_find_remote(struct port *port, struct chip *chip);

/* Fills in the description, and asks for power. A chip that cannot be used gets a fault, and no cores. */
void chip_describe(struct chip *chip);

/* These move whole words of L1 or of registers. While the core's clock is off, they fail with DPRINT_ERROR_BUSY. */
bool chip_read(struct chip *chip, struct dprint_core core, uint32_t address, void *bytes, uint32_t size,
               struct dprint_error *error);
bool chip_write(struct chip *chip, struct dprint_core core, uint32_t address, const void *bytes, uint32_t size,
                struct dprint_error *error);

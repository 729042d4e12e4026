/* One Wormhole or Blackhole, on a port or behind one: how its cores are reached, and which of them work. */
#pragma once

#include "host/chips/remote.h"
#include "host/device/device.h"

struct chip {
    struct port *port;
    bool is_remote;
    struct remote remote;
    struct dprint_chip description;
};

/* Looks for the second chip of the port's board, without touching that chip. */
bool chip_find_remote(struct port *port, struct chip *chip);

/* Fills in the description. A chip that cannot be used gets a fault, and no cores. */
void chip_describe(struct chip *chip);

/* The description of a remote chip that must be left alone. */
void chip_leave_out(struct chip *chip);

/* These move whole words of L1 or of registers. While the core's clock is off, they fail with DPRINT_ERROR_BUSY. */
bool chip_read(const struct chip *chip, struct dprint_core core, uint32_t address, void *bytes, uint32_t size,
               struct dprint_error *error);
bool chip_write(const struct chip *chip, struct dprint_core core, uint32_t address, const void *bytes, uint32_t size,
                struct dprint_error *error);

/* A core's reset and clock registers. The emulator has them too, so that every back end uses this code. */
#pragma once

#include "host/device/device.h"

#define SOFT_RESET_ADDRESS 0xFFB121B0u /* a set bit holds a RISC */

/*
 * A Tensix RISC leaves reset at `default_pc`. If its bit is set in the register at `enable_address`, it starts at the
 * PC in the register at `pc_address` instead.
 */
struct reset_wiring {
    uint32_t reset_bit;
    uint32_t default_pc;
    uint32_t pc_address, enable_address, enable_bit; /* zero for BRISC, which has no override */
};

/* An array with one item for each Tensix RISC. */
const struct reset_wiring *reset_wiring(uint32_t arch);

/* A back end's own accessors, which reach beyond L1. */
struct register_access {
    const struct dprint_device_ops *ops;
    void *context;
    uint32_t arch;
};

bool registers_start_tensix(struct register_access access, struct dprint_core core, uint32_t riscs,
                            const uint32_t *entries, struct dprint_error *error);
bool registers_read_clock(struct register_access access, struct dprint_core core, uint64_t *cycles,
                          struct dprint_error *error);

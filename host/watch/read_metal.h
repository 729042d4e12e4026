/* A snapshot of a core whose kernels tt-metal has launched: from the print block, the launch message and registers. */
#pragma once

#include "host/watch/access.h"
#include "host/watch/kernel.h"

/* What the print block says of one RISC's latest launch. */
struct risc_launch {
    enum { LAUNCH_NONE, LAUNCH_RUNNING, LAUNCH_HALTED, LAUNCH_ENDED } state;
    uint32_t op, kernel_id;
    struct hang_kernel *kernel; /* null if its file is not at hand */
    struct dprint_wait_slot slot;
};

/* Adds the core. `launches` has an entry for each RISC, and `busy` is one of them that has not ended. */
void read_metal_core(struct core_access *access, const struct risc_launch *launches, const struct risc_launch *busy);

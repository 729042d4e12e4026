/* A snapshot of a core whose kernels run on our own bare-metal runtime, from its launch record. */
#pragma once

#include "host/watch/access.h"
#include "host/watch/kernel.h"

/*
 * Adds the core. `kernels` has an entry for each RISC, which is null if its file is not at hand.
 * `stopped` has a bit for each RISC that the device has stopped, as for a fault.
 */
void read_runtime_core(struct core_access *access, struct hang_kernel *const *kernels, uint32_t stopped);

/* Finds where a RISC is that stands in no known wait. The RISC is not halted, and notices nothing. */
#pragma once

#include "decoder/hang/snapshot.h"
#include "host/device/device.h"

/*
 * Sets the address of each such RISC whose program counter lies in its kernel. Wormhole needs a write to a debug
 * register, so without `may_write` it gets none. It does nothing on a device without these registers.
 */
void program_counters_add(struct snapshot *snapshot, struct dprint_device *device, bool may_write);

/* The embedded emulator: a system of chips whose RISCs run under a seeded scheduler. */
#pragma once

#include "host/emulator/core.h"

#define EMULATED_SYSTEMS "wormhole|blackhole|grayskull|n150|n300|t3000|galaxy|p150|p300"

/* `system` is one of the above. */
struct dprint_device *emulator_open(const char *system, const struct dprint_device_options *options,
                                    struct dprint_error *error);

/* For a device that emulator_open() made, and a core that it has. Null if memory ran out. */
struct emulated_core *emulator_core(struct dprint_device *device, struct dprint_core id);

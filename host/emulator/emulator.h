/* The embedded emulator: a system of chips whose RISCs run under a seeded scheduler. */
#pragma once

#include "host/emulator/core.h"

/* clang-format off */
#define EMULATED_SYSTEM_NAMES(FIRST, NEXT) \
    FIRST("wormhole") NEXT("blackhole") NEXT("grayskull") \
    NEXT("n150") NEXT("n300") NEXT("t3000") NEXT("galaxy") NEXT("p150") NEXT("p300")
/* clang-format on */
#define FIRST_SYSTEM(name) name
#define NEXT_SYSTEM(name) "|" name
#define EMULATED_SYSTEMS EMULATED_SYSTEM_NAMES(FIRST_SYSTEM, NEXT_SYSTEM)

/* `system` is one of the above. */
struct dprint_device *emulator_open(const char *system, const struct dprint_device_options *options,
                                    struct dprint_error *error);

/* For a device that emulator_open() made, and a core that it has. Null if memory ran out. */
struct emulated_core *emulator_core(struct dprint_device *device, struct dprint_core id);

/* Reads of one core for a snapshot. A failure sticks, so that a reader checks once, after many reads. */
#pragma once

#include "decoder/hang/snapshot.h"
#include "host/device/device.h"

struct core_access {
    struct dprint_device *device;
    struct dprint_core core;
    struct snapshot *snapshot;
    bool failed;
    struct dprint_error error; /* of the first failure */
};

/* Whole words of L1. They are zero after a failure. */
void access_read(struct core_access *access, uint32_t address, void *bytes, uint32_t size);

uint32_t access_read_word(struct core_access *access, uint32_t address);

/* Returns false if the device has no registers, as a saved image of L1 has not. That is no failure. */
bool access_read_register(struct core_access *access, uint32_t address, uint32_t *value);

bool access_is_in_l1(const struct core_access *access, uint32_t address);

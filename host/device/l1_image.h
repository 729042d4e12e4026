/* A file with one core's L1 from address zero, as a device that can only be read. */
#pragma once

#include "host/device/device.h"

/* The file may end before L1 does. The device's other cores read as zeros. */
struct dprint_device *l1_image_open(const char *path, uint32_t arch, struct dprint_core core,
                                    struct dprint_error *error);

bool l1_image_save(struct dprint_device *device, struct dprint_core core, const char *path, struct dprint_error *error);

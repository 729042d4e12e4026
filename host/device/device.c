#include "host/device/device.h"

#include <stdio.h>
#include <stdlib.h>

#include "decoder/events/event.h"
#include "util/clock.h"

static bool fits_arch(const struct dprint_chip *chip, const struct arch *arch) {
    return chip->grid_width <= arch->grid_width && chip->grid_height <= arch->grid_height &&
           chip->ethernet_cores <= arch->ethernet_cores;
}

bool device_describe_chips(struct dprint_device *device, struct dprint_error *error) {
    device->chips.count = 0;
    for (uint32_t index = 0;; index++) {
        struct dprint_chip chip = {0};
        if (!device->ops.describe(device->context, index, &chip)) {
            break;
        }
        const struct arch *arch = arch_get(chip.arch);
        if (index == MAX_CHIPS || arch == NULL || !fits_arch(&chip, arch)) {
            return dprint_fail(error, DPRINT_ERROR_USAGE,
                               "chip %u is beyond its architecture's limits, or the limit of %u chips", index,
                               MAX_CHIPS);
        }
        if (chip.clock_mhz == 0) {
            chip.clock_mhz = arch->clock_mhz;
        }
        chip.place[sizeof chip.place - 1] = 0;
        chip.fault[sizeof chip.fault - 1] = 0;
        if (!VECTOR_PUSH(&device->chips, chip)) {
            return fail_memory(error);
        }
    }
    if (device->chips.count == 0) {
        return dprint_fail(error, DPRINT_ERROR_USAGE, "the device has no chip");
    }
    return true;
}

struct dprint_device *device_create(const struct dprint_device_ops *ops, void *context, struct dprint_error *error) {
    struct dprint_device *device = malloc(sizeof *device);
    if (device == NULL) {
        ops->close(context);
        fail_memory(error);
        return NULL;
    }
    *device = (struct dprint_device){.ops = *ops, .context = context};
    if (!device_describe_chips(device, error)) {
        dprint_device_close(device);
        return NULL;
    }
    return device;
}

void dprint_device_close(struct dprint_device *device) {
    if (device == NULL) {
        return;
    }
    device->ops.close(device->context);
    VECTOR_FREE(&device->chips);
    free(device);
}

uint32_t dprint_device_chip_count(const struct dprint_device *device) {
    return (uint32_t)device->chips.count;
}

const struct dprint_chip *dprint_device_chip(const struct dprint_device *device, uint32_t chip) {
    return chip < dprint_device_chip_count(device) ? &device->chips.items[chip] : NULL;
}

const struct arch *device_arch(const struct dprint_device *device, uint32_t chip) {
    return arch_get(dprint_device_chip(device, chip)->arch);
}

const char *dprint_core_type_name(uint32_t type) {
    return type < DPRINT_CORE_TYPE_COUNT ? core_type_get(type)->json_name : NULL;
}

struct grid chip_grid(const struct dprint_chip *chip, uint32_t type) {
    const struct grid tensix = {.width = chip->grid_width, .height = chip->grid_height};
    const struct grid ethernet = {.width = 1, .height = chip->ethernet_cores};
    return type < DPRINT_CORE_TYPE_COUNT ? BY_CORE_TYPE(type, tensix, ethernet) : (struct grid){0};
}

bool device_has_core(const struct dprint_device *device, struct dprint_core core) {
    const struct dprint_chip *chip = dprint_device_chip(device, core.chip);
    if (chip == NULL) {
        return false;
    }
    struct grid grid = chip_grid(chip, core.type);
    return core.x < grid.width && core.y < grid.height;
}

bool device_core_dispatches(const struct dprint_device *device, struct dprint_core core) {
    const struct dprint_chip *chip = dprint_device_chip(device, core.chip);
    if (core.type != DPRINT_TENSIX) {
        return false;
    }
    if (arch_get(chip->arch)->dispatch_takes_column != 0) {
        return core.x + 1 == chip->grid_width;
    }
    return core.y + 1 == chip->grid_height;
}

void device_list_cores(const struct dprint_device *device, uint32_t type, core_vector *cores) {
    for (uint32_t chip = 0; chip < dprint_device_chip_count(device); chip++) {
        struct grid grid = chip_grid(dprint_device_chip(device, chip), type);
        for (uint32_t y = 0; y < grid.height; y++) {
            for (uint32_t x = 0; x < grid.width; x++) {
                VECTOR_PUSH(cores, (struct dprint_core){.chip = chip, .type = type, .x = x, .y = y});
            }
        }
    }
}

struct place_name chip_grid_name(const struct dprint_chip *chip, uint32_t type) {
    struct place_name name;
    struct grid grid = chip_grid(chip, type);
    const char *title = core_type_get(type)->title;
    if (core_type_get(type)->is_grid) {
        snprintf(name.text, sizeof name.text, "%u x %u %s cores", grid.width, grid.height, title);
    } else {
        snprintf(name.text, sizeof name.text, "%u %s cores", grid.width * grid.height, title);
    }
    return name;
}

static bool check_access(const struct dprint_device *device, struct dprint_core core, uint32_t address, uint32_t size,
                         struct dprint_error *error) {
    if (!device_has_core(device, core)) {
        return dprint_fail(error, DPRINT_ERROR_USAGE, "the device has no core %s", core_name(core).text);
    }
    uint32_t end = arch_l1_bytes(device_arch(device, core.chip), core.type);
    if ((address | size) % 4 != 0 || (uint64_t)address + size > end) {
        return dprint_fail(error, DPRINT_ERROR_USAGE,
                           "%u bytes at 0x%x are not whole words within L1, which ends at 0x%x", size, address, end);
    }
    return true;
}

bool dprint_device_read(struct dprint_device *device, struct dprint_core core, uint32_t address, void *bytes,
                        uint32_t size, struct dprint_error *error) {
    if (!check_access(device, core, address, size, error)) {
        return false;
    }
    return size == 0 || device->ops.read(device->context, core, address, bytes, size, error);
}

bool dprint_device_write(struct dprint_device *device, struct dprint_core core, uint32_t address, const void *bytes,
                         uint32_t size, struct dprint_error *error) {
    if (!check_access(device, core, address, size, error)) {
        return false;
    }
    return size == 0 || device->ops.write(device->context, core, address, bytes, size, error);
}

bool dprint_device_advance(struct dprint_device *device) {
    return device->ops.advance != NULL && device->ops.advance(device->context);
}

uint64_t device_now_ns(const struct dprint_device *device) {
    return device->ops.now_ns != NULL ? device->ops.now_ns(device->context) : monotonic_ns();
}

bool device_next_fault(struct dprint_device *device, struct dprint_fault *fault) {
    *fault = (struct dprint_fault){0};
    return device->ops.next_fault != NULL && device->ops.next_fault(device->context, fault);
}

bool device_start(struct dprint_device *device, struct dprint_core core, uint32_t riscs, const uint32_t *entries,
                  struct dprint_error *error) {
    if (device->ops.start == NULL) {
        return dprint_fail(error, DPRINT_ERROR_USAGE, "this device cannot start a RISC");
    }
    return check_access(device, core, 0, 0, error) && device->ops.start(device->context, core, riscs, entries, error);
}

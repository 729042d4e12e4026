#include "host/watch/access.h"

void access_read(struct core_access *access, uint32_t address, void *bytes, uint32_t size) {
    if (access->failed || !dprint_device_read(access->device, access->core, address, bytes, size, &access->error)) {
        access->failed = true;
        memset(bytes, 0, size);
    }
}

uint32_t access_read_word(struct core_access *access, uint32_t address) {
    uint32_t word = 0;
    access_read(access, address, &word, sizeof word);
    return word;
}

/* One word at a time, since a simulator stops at a longer read of registers. */
bool access_read_register(struct core_access *access, uint32_t address, uint32_t *value) {
    const struct dprint_device *device = access->device;
    struct dprint_error ignored;
    if (access->failed || device->ops.read_clock == NULL ||
        !device->ops.read(device->context, access->core, address, value, sizeof *value, &ignored)) {
        return false;
    }
    return true;
}

bool access_is_in_l1(const struct core_access *access, uint32_t address) {
    return address % 4 == 0 &&
           address < arch_l1_bytes(device_arch(access->device, access->core.chip), access->core.type);
}

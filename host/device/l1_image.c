#include "host/device/l1_image.h"

#include <stdlib.h>

#include "util/file.h"

struct l1_image {
    uint32_t arch;
    struct dprint_core core;
    struct bytes contents;
};

static bool describe(void *context, uint32_t chip, struct dprint_chip *description) {
    const struct l1_image *image = context;
    const struct arch *arch = arch_get(image->arch);
    *description = (struct dprint_chip){.arch = image->arch,
                                        .grid_width = arch->grid_width,
                                        .grid_height = arch->grid_height,
                                        .ethernet_cores = arch->ethernet_cores};
    return chip <= image->core.chip;
}

static bool read_image(void *context, struct dprint_core core, uint32_t address, void *bytes, uint32_t size,
                       struct dprint_error *error) {
    const struct l1_image *image = context;
    if (!core_equals(core, image->core)) {
        memset(bytes, 0, size);
        return true;
    }
    if (address + size > image->contents.size) {
        return dprint_fail(error, DPRINT_ERROR_DEVICE, "the image ends at 0x%zx, before the print block does",
                           image->contents.size);
    }
    memcpy(bytes, image->contents.data + address, size);
    return true;
}

static bool refuse_write(void *context, struct dprint_core core, uint32_t address, const void *bytes, uint32_t size,
                         struct dprint_error *error) {
    (void)context, (void)core, (void)address, (void)bytes, (void)size;
    return dprint_fail(error, DPRINT_ERROR_DEVICE, "an image cannot be written");
}

static void close_image(void *context) {
    struct l1_image *image = context;
    bytes_free(&image->contents);
    free(image);
}

struct dprint_device *l1_image_open(const char *path, uint32_t arch, struct dprint_core core,
                                    struct dprint_error *error) {
    static const struct dprint_device_ops ops = {
        .size = sizeof ops, .describe = describe, .read = read_image, .write = refuse_write, .close = close_image};
    struct l1_image *image = calloc(1, sizeof *image);
    if (image == NULL) {
        fail_memory(error);
        return NULL;
    }
    image->arch = arch;
    image->core = core;
    if (!file_load(path, arch_l1_bytes(arch_get(arch), core.type), &image->contents, error)) {
        close_image(image);
        return NULL;
    }
    return device_create(&ops, image, error);
}

bool l1_image_save(struct dprint_device *device, struct dprint_core core, const char *path,
                   struct dprint_error *error) {
    uint32_t size = arch_l1_bytes(device_arch(device, core.chip), core.type);
    SCOPED(bytes) contents = {0};
    char *data = bytes_reserve(&contents, size);
    if (data == NULL) {
        return fail_memory(error);
    }
    contents.size = size;
    return dprint_device_read(device, core, 0, data, size, error) && file_save(path, &contents, error);
}

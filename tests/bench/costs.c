#include "tests/bench/costs.h"

#include <dprint/device.h>
#include <gelf.h>

#include "decoder/elf/kernel_file.h"

bool costs_measure(const char *elf, struct costs *costs, struct dprint_error *error) {
    const struct dprint_core core = {0};
    struct dprint_device *device = dprint_device_open("emu:wormhole", NULL, error);
    bool ok = device != NULL && dprint_device_launch(device, core, &elf, 1, error);
    while (ok && dprint_device_advance(device)) {
    }
    ok = ok && dprint_device_read(device, core, COSTS_ADDRESS, costs, sizeof *costs, error);
    dprint_device_close(device);
    return ok;
}

struct loaded {
    uint64_t code, data;
};

static bool count_loaded(const char *path, struct loaded *loaded, struct dprint_error *error) {
    struct kernel_file file = {0};
    bool ok = kernel_file_open(&file, path, error);
    for (Elf_Scn *section = NULL; ok && (section = elf_nextscn(file.elf, section)) != NULL;) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) != NULL && (header.sh_flags & SHF_ALLOC) != 0) {
            *((header.sh_flags & SHF_EXECINSTR) != 0 ? &loaded->code : &loaded->data) += header.sh_size;
        }
    }
    kernel_file_close(&file);
    return ok;
}

bool footprint_measure(struct footprint *footprint, struct dprint_error *error) {
    struct loaded none = {0};
    struct loaded one = {0};
    struct loaded eleven = {0};
    bool ok = count_loaded(BENCH_KERNEL("size-0"), &none, error) && count_loaded(BENCH_KERNEL("size-1"), &one, error) && count_loaded(BENCH_KERNEL("size-11"), &eleven, error);
    footprint->site_code = (eleven.code - one.code) / 10;
    footprint->shared_code = one.code - none.code - footprint->site_code;
    footprint->data = eleven.data - none.data;
    return ok;
}

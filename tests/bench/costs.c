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
    uint64_t own_code; /* the part of `code` that is kernel_main() */
};

static uint64_t size_of_kernel_main(Elf *elf, Elf_Scn *symbols, const GElf_Shdr *header) {
    GElf_Sym symbol;
    for (int index = 0; gelf_getsym(elf_getdata(symbols, NULL), index, &symbol) != NULL; index++) {
        if (strcmp(elf_strptr(elf, header->sh_link, symbol.st_name), "kernel_main") == 0) {
            return symbol.st_size;
        }
    }
    return 0;
}

static bool count_loaded(const char *path, struct loaded *loaded, struct dprint_error *error) {
    struct kernel_file file = {0};
    GElf_Shdr header;
    bool ok = kernel_file_open(&file, path, error);
    for (Elf_Scn *section = NULL;
         ok && (section = elf_nextscn(file.elf, section)) != NULL && gelf_getshdr(section, &header) != NULL;) {
        if ((header.sh_flags & SHF_EXECINSTR) != 0) {
            loaded->code += header.sh_size;
        } else if ((header.sh_flags & SHF_ALLOC) != 0) {
            loaded->data += header.sh_size;
        } else if (header.sh_type == SHT_SYMTAB) {
            loaded->own_code = size_of_kernel_main(file.elf, section, &header);
        }
    }
    kernel_file_close(&file);
    return ok;
}

bool footprint_measure(struct footprint *footprint, struct dprint_error *error) {
    struct loaded none = {0};
    struct loaded one = {0};
    struct loaded eleven = {0};
    bool ok = count_loaded(BENCH_KERNEL("size-0"), &none, error) && count_loaded(BENCH_KERNEL("size-1"), &one, error) &&
              count_loaded(BENCH_KERNEL("size-11"), &eleven, error);
    footprint->site_code = (eleven.code - one.code) / 10;
    footprint->shared_code = (one.code - one.own_code) - (none.code - none.own_code);
    footprint->data = eleven.data - none.data;
    return ok;
}

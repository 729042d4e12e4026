#include "host/watch/program_counter.h"

#include <stdlib.h>

#include "decoder/elf/sections.h"
#include "host/device/pc_registers.h"
#include "host/watch/kernel.h"

/* A sample may be of an instruction that the RISC only expects to run, just past a loop. The median lies inside. */
#define SAMPLES 9u

static bool read_register(struct dprint_device *device, struct dprint_core core, uint32_t address, uint32_t *value) {
    struct dprint_error ignored;
    return device->ops.read(device->context, core, address, value, sizeof *value, &ignored);
}

static bool control_debug_bus(struct dprint_device *device, struct dprint_core core, uint32_t value) {
    struct dprint_error ignored;
    return device->ops.write(device->context, core, DEBUG_BUS_CONTROL_ADDRESS, &value, sizeof value, &ignored);
}

static bool read_samples(struct dprint_device *device, struct dprint_core core, uint32_t address, uint32_t *samples) {
    bool ok = true;
    for (uint32_t i = 0; ok && i < SAMPLES; i++) {
        ok = read_register(device, core, address, &samples[i]);
    }
    return ok;
}

/* NCRISC runs kernels from a memory at the top of the address space, so a high address has lost its top bit. */
static bool sample_debug_bus(struct dprint_device *device, struct dprint_core core, uint32_t risc, uint32_t *samples) {
    const bool ok = control_debug_bus(device, core, debug_bus_choose_pc(risc)) &&
                    read_samples(device, core, DEBUG_BUS_DATA_ADDRESS, samples) &&
                    control_debug_bus(device, core, DEBUG_BUS_OFF);
    for (uint32_t i = 0; ok && i < SAMPLES; i++) {
        samples[i] &= DEBUG_BUS_PC_MASK;
        samples[i] |= samples[i] > DEBUG_BUS_PC_MASK / 2 ? ~DEBUG_BUS_PC_MASK : 0;
    }
    return ok;
}

static bool sample(struct dprint_device *device, struct dprint_core core, uint32_t risc, bool may_write,
                   uint32_t *samples) {
    switch (device_arch(device, core.chip)->id) {
    case DPRINT_WORMHOLE:
        return may_write && sample_debug_bus(device, core, risc, samples);
    case DPRINT_BLACKHOLE:
        return read_samples(device, core, PC_SNAPSHOT_ADDRESS(risc), samples);
    default:
        return false;
    }
}

static int compare_addresses(const void *a, const void *b) {
    return (*(const uint32_t *)a > *(const uint32_t *)b) - (*(const uint32_t *)a < *(const uint32_t *)b);
}

static void add_address(struct hang_risc *risc, uint32_t *samples) {
    qsort(samples, SAMPLES, sizeof *samples, compare_addresses);
    const uint32_t address = samples[SAMPLES / 2] - risc->displacement;
    GElf_Sym function;
    if (elf_find_function(hang_kernel_of(risc->kernel)->debug.elf, address, &function) != NULL) {
        risc->address = address;
        risc->ra = 0;
    }
}

void program_counters_add(struct snapshot *snapshot, struct dprint_device *device, bool may_write) {
    VECTOR_FOR(risc, &snapshot->riscs) {
        const struct dprint_core core = risc_core(snapshot, risc)->core;
        uint32_t samples[SAMPLES];
        if (device->shows_program_counters && core.type == DPRINT_TENSIX && risc->state == RISC_RUNNING &&
            risc->kernel != NULL && sample(device, core, risc->index, may_write, samples)) {
            add_address(risc, samples);
        }
    }
}

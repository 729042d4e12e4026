#include "host/emulator/core.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "host/device/pc_registers.h"

#define FITS_CACHE(name, grayskull, wormhole, blackhole) name##_most = (grayskull) | (wormhole) | (blackhole),
__extension__ enum { DPRINT_ARCH_TABLE(FITS_CACHE) };
_Static_assert(l1_cache_lines_most == MAX_CACHE_LINES && l1_cache_line_bytes_most == MAX_CACHE_LINE_BYTES,
               "struct l1_cache has the one shape in the table");

#define ZEROS_AFTER_L1 4u /* where code that runs off the end stops */

static size_t mapping_bytes(const struct emulated_core *core) {
    size_t bytes = core->l1_bytes + ZEROS_AFTER_L1;
    for (uint32_t risc = 0; risc < core->hart_count; risc++) {
        bytes += core->harts[risc].ram_bytes;
    }
    return bytes;
}

struct emulated_core *emulated_core_create(struct dprint_core id, uint32_t arch_id, struct emulator_shared *shared) {
    const struct arch *arch = arch_get(arch_id);
    uint32_t hart_count = arch_risc_count(arch, id.type);
    struct emulated_core *core = calloc(1, sizeof *core + hart_count * sizeof(struct hart));
    if (core == NULL) {
        return NULL;
    }
    *core = (struct emulated_core){
        .id = id, .arch = arch, .shared = shared, .l1_bytes = arch_l1_bytes(arch, id.type), .hart_count = hart_count};
    for (uint32_t risc = 0; risc < hart_count; risc++) {
        core->harts[risc].ram_bytes = arch_local_ram_bytes(arch, id.type, risc);
    }
    void *memory =
        mmap(NULL, mapping_bytes(core), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED) {
        free(core);
        return NULL;
    }
    /* A huge page would make all of L1 resident at the first touch. */
    madvise(memory, mapping_bytes(core), MADV_NOHUGEPAGE);
    core->l1 = memory;
    uint8_t *ram = core->l1 + core->l1_bytes + ZEROS_AFTER_L1;
    for (uint32_t risc = 0; risc < hart_count; risc++) {
        core->harts[risc].ram = ram;
        ram += core->harts[risc].ram_bytes;
    }
    return core;
}

void emulated_core_destroy(struct emulated_core *core) {
    if (core != NULL) {
        munmap(core->l1, mapping_bytes(core));
        free(core);
    }
}

void hart_set_state(struct emulated_core *core, struct hart *hart, enum hart_state state) {
    uint32_t bit = 1u << (hart - core->harts);
    hart->state = state;
    core->running = state == HART_RUNNING ? core->running | bit : core->running & ~bit;
}

void hart_start(struct emulated_core *core, struct hart *hart, uint32_t pc) {
    hart->pc = pc;
    hart->cache = (struct l1_cache){0};
    hart_set_state(core, hart, HART_RUNNING);
}

void hart_fault(struct emulated_core *core, struct hart *hart, const char *format, ...) {
    struct dprint_fault fault = {.core = core->id, .risc = (uint32_t)(hart - core->harts), .pc = hart->pc};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fault.cause, sizeof fault.cause, format, arguments);
    va_end(arguments);
    VECTOR_PUSH(&core->shared->faults, fault);
    hart_set_state(core, hart, HART_FAULTED);
}

static bool load_reset_register(const struct emulated_core *core, uint32_t address, uint32_t *value) {
    const struct reset_wiring *wiring = reset_wiring(core->arch->id);
    bool found = address == SOFT_RESET_ADDRESS;
    *value = 0;
    for (uint32_t risc = 0; risc < core->hart_count; risc++) {
        const struct hart *hart = &core->harts[risc];
        if (address == SOFT_RESET_ADDRESS && hart->state == HART_HELD) {
            *value |= wiring[risc].reset_bit;
        } else if (address == wiring[risc].pc_address) {
            found = true;
            *value = hart->override_pc;
        } else if (address == wiring[risc].enable_address) {
            found = true;
            *value |= hart->override_enabled ? wiring[risc].enable_bit : 0;
        }
    }
    return found;
}

static bool load_program_counter(const struct emulated_core *core, uint32_t address, uint32_t *value) {
    const bool has_bus = core->arch->id == DPRINT_WORMHOLE;
    *value = 0;
    for (uint32_t risc = 0; risc < core->hart_count; risc++) {
        if (core->arch->id == DPRINT_BLACKHOLE && address == PC_SNAPSHOT_ADDRESS(risc)) {
            *value = core->harts[risc].pc;
            return true;
        }
        if (has_bus && core->debug_bus == debug_bus_choose_pc(risc)) {
            *value = core->harts[risc].pc & DEBUG_BUS_PC_MASK;
        }
    }
    return has_bus && address == DEBUG_BUS_DATA_ADDRESS;
}

bool emulated_core_load_register(struct emulated_core *core, uint32_t address, uint32_t *value) {
    if (address == core->arch->clock_low_address) {
        core->latched_clock_high = (uint32_t)(core->clock >> 32);
        *value = (uint32_t)core->clock;
    } else if (address == core->arch->clock_high_address) {
        *value = (uint32_t)(core->clock >> 32);
    } else if (address == core->arch->clock_latched_high_address) {
        *value = core->latched_clock_high;
    } else {
        return core->id.type == DPRINT_TENSIX &&
               (load_reset_register(core, address, value) || load_program_counter(core, address, value));
    }
    return true;
}

bool emulated_core_store_register(struct emulated_core *core, uint32_t address, uint32_t value) {
    const struct reset_wiring *wiring = reset_wiring(core->arch->id);
    uint32_t old = 0;
    if (core->id.type == DPRINT_TENSIX && core->arch->id == DPRINT_WORMHOLE && address == DEBUG_BUS_CONTROL_ADDRESS) {
        core->debug_bus = value;
        return true;
    }
    if (core->id.type != DPRINT_TENSIX || !load_reset_register(core, address, &old)) {
        return false;
    }
    for (uint32_t risc = 0; risc < core->hart_count; risc++) {
        struct hart *hart = &core->harts[risc];
        if (address == wiring[risc].pc_address) {
            hart->override_pc = value;
        } else if (address == wiring[risc].enable_address) {
            hart->override_enabled = (value & wiring[risc].enable_bit) != 0;
        } else if (address == SOFT_RESET_ADDRESS && (value & wiring[risc].reset_bit) != 0) {
            hart_set_state(core, hart, HART_HELD);
        } else if (address == SOFT_RESET_ADDRESS && hart->state == HART_HELD) {
            hart_start(core, hart, hart->override_enabled ? hart->override_pc : wiring[risc].default_pc);
        }
    }
    return true;
}

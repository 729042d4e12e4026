#include "host/emulator/emulator.h"

#include <stdlib.h>

#include "host/device/visible.h"
#include "util/clock.h"
#include "util/random.h"
#include "util/scanner.h"

#define LONGEST_ROUND 4096u /* cycles between two turns of the host */
#define LONGEST_SLICE 512u  /* instructions of one RISC, while its core has others running */
#define LONGEST_JITTER 16u  /* instructions that may come before a host access, or in the middle of it */

struct system {
    uint32_t arch;
    uint32_t pci_chips; /* zero for a bare architecture, to which TT_VISIBLE_DEVICES does not apply */
    uint32_t mesh_rows, mesh_columns;
    struct {
        uint32_t columns, rows, ethernet;
    } harvested;
};

/* In the order of EMULATED_SYSTEMS. */
static const struct system systems[] = {
    {.arch = DPRINT_WORMHOLE, .mesh_rows = 1, .mesh_columns = 1},
    {.arch = DPRINT_BLACKHOLE, .mesh_rows = 1, .mesh_columns = 1},
    {.arch = DPRINT_GRAYSKULL, .mesh_rows = 1, .mesh_columns = 1},
    {.arch = DPRINT_WORMHOLE, .pci_chips = 1, .mesh_rows = 1, .mesh_columns = 1, .harvested = {.rows = 1}},
    {.arch = DPRINT_WORMHOLE, .pci_chips = 1, .mesh_rows = 1, .mesh_columns = 2, .harvested = {.rows = 2}},
    {.arch = DPRINT_WORMHOLE, .pci_chips = 4, .mesh_rows = 2, .mesh_columns = 4, .harvested = {.rows = 2}},
    {.arch = DPRINT_WORMHOLE, .pci_chips = 32, .mesh_rows = 8, .mesh_columns = 4},
    {.arch = DPRINT_BLACKHOLE,
     .pci_chips = 1,
     .mesh_rows = 1,
     .mesh_columns = 1,
     .harvested = {.columns = 2, .ethernet = 2}},
    {.arch = DPRINT_BLACKHOLE,
     .pci_chips = 2,
     .mesh_rows = 1,
     .mesh_columns = 2,
     .harvested = {.columns = 2, .ethernet = 2}},
};

struct emulator {
    const struct system *system;
    struct dprint_chip chip; /* all are alike */
    uint32_t chip_count, cores_per_chip;
    struct emulated_core **cores;             /* each made at its first access */
    VECTOR(struct emulated_core *) scheduled; /* those that may be running */
    struct emulator_shared shared;
    size_t faults_given;
    uint64_t random;
    uint64_t cycles, cycles_before_wrap;
};

/* Chips have separate clocks. Each starts just short of a wrap of its low word, so that every run meets one. */
static uint64_t chip_clock(const struct emulator *emulator, uint32_t chip) {
    return ((uint64_t)(chip + 1) << 32) - emulator->cycles_before_wrap + emulator->cycles;
}

/* The number of one of the set bits. */
static uint32_t random_bit_of(uint64_t *random, uint32_t mask) {
    for (uint32_t skipped = random_below(random, (uint32_t)__builtin_popcount(mask)); skipped != 0; skipped--) {
        mask &= mask - 1;
    }
    return (uint32_t)__builtin_ctz(mask);
}

static void run_core_until(struct emulator *emulator, struct emulated_core *core, uint64_t clock) {
    while (core->clock < clock && core->running != 0) {
        uint32_t slice = (uint32_t)(clock - core->clock);
        uint32_t risc = (uint32_t)__builtin_ctz(core->running);
        if (core->running != 1u << risc) {
            risc = random_bit_of(&emulator->random, core->running);
            slice = min_u32(slice, 1 + random_below(&emulator->random, LONGEST_SLICE));
        }
        hart_run(core, &core->harts[risc], slice);
    }
    if (core->clock < clock) {
        core->clock = clock;
    }
}

/* The cycles come out of the core's next round, so that a chip's clocks stay together. */
static void jitter(struct emulator *emulator, struct emulated_core *core) {
    uint64_t now = chip_clock(emulator, core->id.chip);
    if (core->running == 0) {
        run_core_until(emulator, core, now);
    } else {
        run_core_until(emulator, core,
                       min_u64(core->clock + random_below(&emulator->random, LONGEST_JITTER), now + LONGEST_ROUND));
    }
}

/* How many cores a chip has of the types below this one. */
static uint32_t cores_before_type(const struct dprint_chip *chip, uint32_t type) {
    uint32_t count = 0;
    for (uint32_t earlier = 0; earlier < type; earlier++) {
        struct grid grid = chip_grid(chip, earlier);
        count += grid.width * grid.height;
    }
    return count;
}

static struct emulated_core *find_core(struct emulator *emulator, struct dprint_core id, struct dprint_error *error) {
    const struct dprint_chip *chip = &emulator->chip;
    struct grid grid = chip_grid(chip, id.type);
    if (id.chip >= emulator->chip_count || id.x >= grid.width || id.y >= grid.height) {
        dprint_fail(error, DPRINT_ERROR_DEVICE,
                    "an access to the harvested or missing core %s, which would hang a real chip", core_name(id).text);
        return NULL;
    }
    uint32_t index = cores_before_type(chip, id.type) + id.y * grid.width + id.x;
    struct emulated_core **core = &emulator->cores[id.chip * emulator->cores_per_chip + index];
    if (*core == NULL) {
        *core = emulated_core_create(id, chip->arch, &emulator->shared);
    }
    if (*core == NULL) {
        fail_memory(error);
    }
    return *core;
}

static bool schedule(struct emulator *emulator, struct emulated_core *core, struct dprint_error *error) {
    if (core->running == 0 || core->scheduled) {
        return true;
    }
    if (!VECTOR_PUSH(&emulator->scheduled, core)) {
        return fail_memory(error);
    }
    core->scheduled = true;
    return true;
}

static bool in_l1(const struct emulated_core *core, uint32_t address, uint32_t size) {
    return (address | size) % 4 == 0 && (uint64_t)address + size <= core->l1_bytes;
}

static bool refuse_access(struct dprint_core id, uint32_t address, uint32_t size, struct dprint_error *error) {
    return dprint_fail(error, DPRINT_ERROR_DEVICE, "%u bytes at 0x%x on %s are neither words of L1 nor a register",
                       size, address, core_name(id).text);
}

static bool read_core(void *context, struct dprint_core id, uint32_t address, void *bytes, uint32_t size,
                      struct dprint_error *error) {
    struct emulator *emulator = context;
    struct emulated_core *core = find_core(emulator, id, error);
    uint32_t value = 0;
    if (core == NULL) {
        return false;
    }
    jitter(emulator, core);
    if (in_l1(core, address, size)) {
        /* On a chip too, the RISCs run on during a read. */
        uint32_t first = core->running == 0 ? 0 : 4 * random_below(&emulator->random, size / 4);
        memcpy(bytes, core->l1 + address, first);
        jitter(emulator, core);
        memcpy((char *)bytes + first, core->l1 + address + first, size - first);
        return true;
    }
    if (size != sizeof value || !emulated_core_load_register(core, address, &value)) {
        return refuse_access(id, address, size, error);
    }
    memcpy(bytes, &value, sizeof value);
    return true;
}

static bool write_core(void *context, struct dprint_core id, uint32_t address, const void *bytes, uint32_t size,
                       struct dprint_error *error) {
    struct emulator *emulator = context;
    struct emulated_core *core = find_core(emulator, id, error);
    uint32_t value = 0;
    if (core == NULL) {
        return false;
    }
    jitter(emulator, core);
    if (in_l1(core, address, size)) {
        memcpy(core->l1 + address, bytes, size);
        return true;
    }
    memcpy(&value, bytes, min_u64(size, sizeof value));
    if (size != sizeof value || !emulated_core_store_register(core, address, value)) {
        return refuse_access(id, address, size, error);
    }
    return schedule(emulator, core, error);
}

static struct register_access registers_of(struct emulator *emulator) {
    static const struct dprint_device_ops ops = {.read = read_core, .write = write_core};
    return (struct register_access){&ops, emulator, emulator->chip.arch};
}

static bool read_clock(void *context, struct dprint_core id, uint64_t *cycles, struct dprint_error *error) {
    return registers_read_clock(registers_of(context), id, cycles, error);
}

static bool start(void *context, struct dprint_core id, uint32_t riscs, const uint32_t *entries,
                  struct dprint_error *error) {
    struct emulator *emulator = context;
    if (id.type == DPRINT_TENSIX) {
        return registers_start_tensix(registers_of(emulator), id, riscs, entries, error);
    }
    struct emulated_core *core = find_core(emulator, id, error);
    if (core == NULL) {
        return false;
    }
    jitter(emulator, core);
    for (uint32_t risc = 0; risc < core->hart_count; risc++) {
        hart_set_state(core, &core->harts[risc], HART_HELD);
        if ((riscs >> risc & 1) != 0) {
            hart_start(core, &core->harts[risc], entries[risc]);
        }
    }
    return schedule(emulator, core, error);
}

static bool advance(void *context) {
    struct emulator *emulator = context;
    if (emulator->scheduled.count == 0) {
        /* With nothing to run, a whole millisecond goes by. */
        emulator->cycles += 1000ull * emulator->chip.clock_mhz;
        return false;
    }
    emulator->cycles += 1 + random_below(&emulator->random, LONGEST_ROUND);
    size_t kept = 0;
    for (size_t i = 0; i < emulator->scheduled.count; i++) {
        struct emulated_core *core = emulator->scheduled.items[i];
        run_core_until(emulator, core, chip_clock(emulator, core->id.chip));
        core->scheduled = core->running != 0;
        if (core->scheduled) {
            emulator->scheduled.items[kept++] = core;
        }
    }
    emulator->scheduled.count = kept;
    return true;
}

static uint64_t now_ns(void *context) {
    const struct emulator *emulator = context;
    return emulator->cycles * NS_PER_US / emulator->chip.clock_mhz;
}

static bool next_fault(void *context, struct dprint_fault *fault) {
    struct emulator *emulator = context;
    if (emulator->faults_given == emulator->shared.faults.count) {
        return false;
    }
    *fault = emulator->shared.faults.items[emulator->faults_given++];
    return true;
}

static bool describe(void *context, uint32_t chip, struct dprint_chip *description) {
    const struct emulator *emulator = context;
    *description = emulator->chip;
    description->mesh_row = chip / emulator->system->mesh_columns;
    description->mesh_column = chip % emulator->system->mesh_columns;
    return chip < emulator->chip_count;
}

static void close_emulator(void *context) {
    struct emulator *emulator = context;
    for (size_t i = 0; i < (size_t)emulator->chip_count * emulator->cores_per_chip; i++) {
        emulated_core_destroy(emulator->cores[i]);
    }
    VECTOR_FREE(&emulator->scheduled);
    VECTOR_FREE(&emulator->shared.faults);
    free(emulator->cores);
    free(emulator);
}

struct dprint_device *emulator_open(const char *system_name, const struct dprint_device_options *options,
                                    struct dprint_error *error) {
    static const struct dprint_device_ops ops = {
        .size = sizeof ops,
        .describe = describe,
        .read = read_core,
        .write = write_core,
        .read_clock = read_clock,
        .start = start,
        .next_fault = next_fault,
        .advance = advance,
        .now_ns = now_ns,
        .close = close_emulator,
    };
    uint32_t index = 0;
    if (!parse_choice("the emulated system", system_name, EMULATED_SYSTEMS, &index, error)) {
        return NULL;
    }
    const struct system *system = &systems[index];
    const struct arch *arch = arch_get(system->arch);
    const uint32_t all_chips = system->mesh_rows * system->mesh_columns;
    uint32_t chip_count = all_chips;
    if (system->pci_chips != 0) {
        uint64_t visible = 0;
        if (!visible_parse(options->visible, NULL, system->pci_chips, &visible, error)) {
            return NULL;
        }
        chip_count = all_chips / system->pci_chips * (uint32_t)__builtin_popcountll(visible);
    }
    const struct dprint_chip chip = {
        .arch = system->arch,
        .grid_width = arch->grid_width - system->harvested.columns,
        .grid_height = arch->grid_height - system->harvested.rows,
        .ethernet_cores = arch->ethernet_cores - system->harvested.ethernet,
        .clock_mhz = arch->clock_mhz,
        .in_mesh = chip_count == all_chips,
        .place = "emulated",
    };
    const uint32_t cores_per_chip = cores_before_type(&chip, DPRINT_CORE_TYPE_COUNT);
    struct emulator *emulator = calloc(1, sizeof *emulator);
    struct emulated_core **cores = calloc((size_t)chip_count * cores_per_chip, sizeof(struct emulated_core *));
    if (emulator == NULL || cores == NULL) {
        free(emulator);
        free(cores);
        fail_memory(error);
        return NULL;
    }
    emulator->cores = cores;
    emulator->system = system;
    emulator->chip = chip;
    emulator->chip_count = chip_count;
    emulator->cores_per_chip = cores_per_chip;
    emulator->random = options->seed;
    emulator->cycles_before_wrap = random_below(&emulator->random, 16 * LONGEST_ROUND);
    struct dprint_device *device = device_create(&ops, emulator, error);
    if (device != NULL) {
        device->shows_program_counters = true;
    }
    return device;
}

struct emulated_core *emulator_core(struct dprint_device *device, struct dprint_core id) {
    struct dprint_error ignored;
    return find_core(device->context, id, &ignored);
}

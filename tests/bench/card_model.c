#include "tests/bench/card_model.h"

#include <stdlib.h>

#include "decoder/arch/lists.h"
#include "host/chips/port.h"
#include "host/emulator/emulator.h"
#include "tests/bench/measure.h"

#define GRID_SIDE 8u
#define CACHE_LINE_BYTES 64u
#define TENSIX_RISCS 5u
#define LAST_SPINS 64u /* instructions */
#define CLOCK_READS 3u
#define LONGEST_PRINT 3000u /* instructions, with the start of the kernel, unless it waits */

/* A core runs only when the host looks at it, and then catches up. Cores do not affect each other, so that is exact. */
struct modelled_core {
    struct emulated_core *emulated;
    uint64_t clocks[TENSIX_RISCS];
    uint64_t quiet_for[TENSIX_RISCS]; /* instructions since the last print, or since the host last wrote */
};

const char *paced_kernel(uint32_t risc) {
    static const char *const paths[TENSIX_RISCS] = {BENCH_KERNEL("paced-BR"), BENCH_KERNEL("paced-NC"),
                                                    BENCH_KERNEL("paced-TR0"), BENCH_KERNEL("paced-TR1"),
                                                    BENCH_KERNEL("paced-TR2")};
    return paths[risc];
}

uint32_t load_chips(const struct load *load) {
    return (load->selected_cores + CARD_CORES - 1) / CARD_CORES;
}

uint64_t load_prints(const struct load *load) {
    return (uint64_t)load->busy_cores * (uint32_t)__builtin_popcount(load->pace.riscs) * load->pace.lines;
}

static struct pace *pace_of(const struct modelled_core *core) {
    return (struct pace *)(void *)(core->emulated->l1 + PACE_ADDRESS);
}

/*
 * A RISC that has been quiet for long spins on a full ring, until the host writes to its core. Only its last rounds
 * need to run, in which it sees how long it has waited.
 */
static void catch_up_risc(const struct card_model *model, struct modelled_core *core, uint32_t risc) {
    struct hart *hart = &core->emulated->harts[risc];
    const uint32_t patience = LONGEST_PRINT + 2 * (model->load.pace.work + model->load.pace.wavering);
    while (hart->state == HART_RUNNING && core->clocks[risc] < model->now_ns) {
        if (core->quiet_for[risc] >= patience && model->now_ns - core->clocks[risc] > LAST_SPINS) {
            core->clocks[risc] = model->now_ns - LAST_SPINS;
        }
        const uint32_t printed = pace_of(core)->printed[risc];
        const uint32_t slice = (uint32_t)min_u64(model->now_ns - core->clocks[risc], patience);
        core->emulated->clock = core->clocks[risc];
        hart_run(core->emulated, hart, slice);
        core->clocks[risc] += slice;
        core->quiet_for[risc] = pace_of(core)->printed[risc] == printed ? core->quiet_for[risc] + slice : 0;
    }
}

static void catch_up(const struct card_model *model, struct modelled_core *core) {
    for (uint32_t risc = 0; model->has_started && risc < TENSIX_RISCS; risc++) {
        catch_up_risc(model, core, risc);
    }
}

static struct modelled_core *aim_at(struct card_model *model, struct dprint_core id) {
    struct modelled_core *core = &model->cores[id.chip * CARD_CORES + id.y * GRID_SIDE + id.x];
    if (core != model->aimed_at) {
        model->now_ns += AIM_NS;
        model->aimed_at = core;
    }
    return core;
}

/* As port_read() does it: in steps, each of which waits for its first cache line, and streams the others. */
static bool read_core(void *context, struct dprint_core id, uint32_t address, void *bytes, uint32_t size,
                      struct dprint_error *error) {
    struct card_model *model = context;
    struct modelled_core *core = aim_at(model, id);
    (void)error;
    model->reads++;
    for (uint32_t done = 0, step = 0; done < size; done += step) {
        step = min_u32(size - done, PORT_READ_STEP_BYTES);
        uint32_t later_lines = ((address + done) % CACHE_LINE_BYTES + step - 1) / CACHE_LINE_BYTES;
        model->now_ns += PCIE_READ_NS / 2;
        catch_up(model, core);
        memcpy((char *)bytes + done, core->emulated->l1 + address + done, step);
        model->now_ns +=
            PCIE_READ_NS - PCIE_READ_NS / 2 + later_lines * CACHE_LINE_BYTES * 1000 / STREAMING_BYTES_PER_US;
    }
    return true;
}

static bool write_core(void *context, struct dprint_core id, uint32_t address, const void *bytes, uint32_t size,
                       struct dprint_error *error) {
    struct card_model *model = context;
    struct modelled_core *core = aim_at(model, id);
    (void)error;
    model->writes++;
    model->now_ns += PCIE_WRITE_NS;
    catch_up(model, core);
    memcpy(core->emulated->l1 + address, bytes, size);
    memset(core->quiet_for, 0, sizeof core->quiet_for);
    return true;
}

/* Registers have a window of their own. */
static bool read_clock(void *context, struct dprint_core id, uint64_t *cycles, struct dprint_error *error) {
    struct card_model *model = context;
    (void)id, (void)error;
    model->reads += CLOCK_READS;
    model->now_ns += AIM_NS + CLOCK_READS * PCIE_READ_NS;
    *cycles = model->now_ns;
    return true;
}

static uint64_t now_ns(void *context) {
    const struct card_model *model = context;
    return model->now_ns;
}

static bool describe(void *context, uint32_t chip, struct dprint_chip *description) {
    const struct card_model *model = context;
    const uint32_t side = model->load.selected_cores == 1 ? 1 : GRID_SIDE;
    *description = (struct dprint_chip){.arch = DPRINT_WORMHOLE, .grid_width = side, .grid_height = side};
    return chip < load_chips(&model->load);
}

static void close_model(void *context) {
    struct card_model *model = context;
    dprint_device_close(model->emulator);
    free(model->cores);
}

static void load_core(struct card_model *model, uint32_t index) {
    const struct dprint_core id = {
        .chip = index / CARD_CORES, .type = DPRINT_TENSIX, .x = index % GRID_SIDE, .y = index % CARD_CORES / GRID_SIDE};
    struct modelled_core *core = &model->cores[index];
    core->emulated = emulator_core(model->emulator, id);
    require_memory(core->emulated);
    if (index >= model->load.busy_cores) {
        return;
    }
    const char *paths[TENSIX_RISCS];
    size_t count = 0;
    FOR_EACH_RISC(risc, model->load.pace.riscs) {
        paths[count++] = paced_kernel(risc);
    }
    *pace_of(core) = model->load.pace;
    pace_of(core)->core = index % CARD_CORES;
    require(dprint_device_launch(model->emulator, id, paths, count, &failure));
}

struct dprint_device *card_model_open(struct card_model *model, struct load load) {
    static const struct dprint_device_ops ops = {.size = sizeof ops,
                                                 .describe = describe,
                                                 .read = read_core,
                                                 .write = write_core,
                                                 .read_clock = read_clock,
                                                 .now_ns = now_ns,
                                                 .close = close_model};
    *model = (struct card_model){.load = load,
                                 .emulator = dprint_device_open("emu:galaxy", NULL, &failure),
                                 .cores = calloc(load.selected_cores, sizeof(struct modelled_core))};
    require(model->emulator != NULL);
    require_memory(model->cores);
    for (uint32_t index = 0; index < load.selected_cores; index++) {
        load_core(model, index);
    }
    struct dprint_device *device = device_create(&ops, model, &failure);
    require(device != NULL);
    return device;
}

void card_model_start(struct card_model *model) {
    for (uint32_t index = 0; index < model->load.selected_cores; index++) {
        for (uint32_t risc = 0; risc < TENSIX_RISCS; risc++) {
            model->cores[index].clocks[risc] = model->now_ns;
        }
    }
    model->has_started = true;
    model->reads = 0;
    model->writes = 0;
}

#include "host/watch/motion.h"

#include <stdlib.h>

#include "host/device/device.h"
#include "host/watch/kernel.h"
#include "util/hash.h"

/* A device that has no clock is taken to run. */
#define CYCLES_WITHOUT_CLOCK (UINT64_C(1) << 32)

/* The one makes zeros count, also at the start. */
static void mix(uint64_t *hash, uint64_t value) {
    *hash = hash_bytes(*hash + 1, &value, sizeof value);
}

/* ---- The print blocks. ---- */

static void remember_launches(struct core_motion *core, const struct core_report *report, uint32_t process) {
    if (core->process != process) {
        *core = (struct core_motion){.core = core->core, .process = process};
    }
    core->is_read = true;
    core->shows_firmware |= report->shows_firmware;
    core->has_shown_firmware |= report->shows_firmware;
    core->holds_garbage |= report->holds_garbage;
    if (report->holds_garbage || !report->shows_firmware) {
        return;
    }
    core->op = 0;
    core->was_busy = false;
    for (const struct risc_report *risc = report->reports; risc < report->reports + DPRINT_MAX_RISCS; risc++) {
        core->op = max_u32(core->op, risc->op);
        core->was_busy |= risc->state != DPRINT_RISC_IDLE;
    }
    for (uint32_t risc = 0; risc < DPRINT_MAX_RISCS; risc++) {
        core->kernels[risc] = report->reports[risc].op == core->op ? report->reports[risc].kernel : 0;
    }
}

static void add_block(struct chip_sample *chip, struct core_motion *core, const struct core_report *report) {
    chip->is_readable = true;
    for (const struct risc_report *risc = report->reports; risc < report->reports + DPRINT_MAX_RISCS; risc++) {
        if (risc->launch != 0 || risc->state != DPRINT_RISC_IDLE) {
            mix(&chip->launches, (uint64_t)risc->launch << 32 | risc->state);
            mix(&core->prints, risc->progress);
            core->waits = hash_bytes(core->waits + 1, risc->wait_slot, sizeof risc->wait_slot);
            chip->has_work |= risc->state != DPRINT_RISC_IDLE;
        }
    }
}

static void read_blocks(struct motion *motion, struct dprint_server *server) {
    MAP_FOR(struct core_motion, core, &motion->cores) {
        core->prints = core->waits = 0;
        core->is_read = core->shows_firmware = core->holds_garbage = false;
    }
    server_begin_reading_blocks(server);
    for (size_t block = 0; block < server_block_count(server); block++) {
        struct core_report report;
        struct core_motion *core = NULL;
        if (server_read_block(server, block, &report) &&
            (core = MAP_SLOT(&motion->cores, &report.core, struct core_motion)) != NULL) {
            struct chip_sample *chip = &motion->chips.items[report.core.chip];
            if (!chip->is_readable) {
                motion->clock_cores.items[report.core.chip] = report.core;
            }
            core->core = report.core;
            remember_launches(core, &report, server_process(server, report.core.chip));
            add_block(chip, core, &report);
        }
    }
    server_end_reading_blocks(server);
}

/* A block that has become empty is written over, unless its whole chip has been reset. Returns whether any is. */
static bool find_overwritten(struct motion *motion) {
    SCOPED_MEMORY bool *has_firmware = calloc(motion->chips.count, sizeof *has_firmware);
    bool is_found = false;
    if (has_firmware == NULL) {
        return false;
    }
    MAP_FOR(struct core_motion, core, &motion->cores) {
        has_firmware[core->core.chip] |= core->shows_firmware;
    }
    MAP_FOR(struct core_motion, core, &motion->cores) {
        core->has_shown_firmware &= !core->is_read || has_firmware[core->core.chip];
        core->is_overwritten =
            core->holds_garbage || (core->is_read && core->has_shown_firmware && !core->shows_firmware);
        is_found |= core->is_overwritten;
    }
    return is_found;
}

bool motion_glance(struct motion *motion, struct hang_reader *reader) {
    const uint32_t count = dprint_device_chip_count(reader->device);
    if (VECTOR_SLOT(&motion->chips, count - 1) == NULL || VECTOR_SLOT(&motion->clock_cores, count - 1) == NULL) {
        return false;
    }
    SCOPED_MEMORY VECTOR(struct chip_sample) before = {0};
    VECTOR_FOR(chip, &motion->chips) {
        VECTOR_PUSH(&before, *chip);
        *chip = (struct chip_sample){.cycle = chip->cycle};
    }
    read_blocks(motion, reader->server);
    /* A kernel on our own runtime need not log its launch. */
    bool needs_snapshot = reader->own.find_core != NULL || find_overwritten(motion);
    for (uint32_t i = 0; i < before.count; i++) {
        struct chip_sample *chip = &motion->chips.items[i];
        if (server_chip_is_busy(reader->server, i) ||
            (motion->leaving.count != 0 && !chip_range_has(motion->leaving, i))) {
            *chip = before.items[i];
            chip->is_passed_over = true;
        } else {
            needs_snapshot |= chip->has_work && chip->launches == before.items[i].launches;
            chip->has_work = false;
        }
    }
    return needs_snapshot;
}

/* ---- The snapshot. ---- */

/* A RISC that gets on may be seen in one of these at each look. */
static bool is_passing_wait(const struct hang_risc *risc) {
    const enum dprint_wait_kind kind = risc->wait.kind;
    return risc->state == RISC_WAITING &&
           (wait_is_for_noc(&risc->wait) || kind == DPRINT_WAIT_FABRIC || kind == DPRINT_WAIT_SOCKET_PAGES);
}

static bool ends_on_its_core(const struct hang_wait *wait) {
    return wait_is_for_buffer(wait) || wait->kind == DPRINT_WAIT_COPROCESSOR || wait->kind == DPRINT_WAIT_MAILBOX;
}

static bool supplies_itself(const struct snapshot *snapshot, const struct hang_core *core, uint32_t buffer) {
    bool pushes = false;
    bool pops = false;
    for (uint32_t i = 0; i < core->risc_count; i++) {
        const struct hang_risc *risc = core_risc(snapshot, core, i);
        if (risc->is_compute && risc->kernel != NULL) {
            pushes |= id_set_has(risc->kernel->pushes, buffer);
            pops |= id_set_has(risc->kernel->pops, buffer);
        }
    }
    return pushes && pops;
}

/* When one compute RISC waits for another kernel, the co-processor holds the other two, in no known wait. */
static bool holds_compute(const struct snapshot *snapshot, const struct hang_core *core) {
    for (uint32_t i = 0; i < core->risc_count; i++) {
        const struct hang_risc *risc = core_risc(snapshot, core, i);
        if (risc->is_compute && risc->state == RISC_WAITING && wait_is_for_buffer(&risc->wait) &&
            !supplies_itself(snapshot, core, risc->wait.key)) {
            return true;
        }
    }
    return false;
}

/* Zero if it cannot be read. */
static uint32_t read_count(struct dprint_device *device, struct dprint_core core, uint32_t address) {
    struct dprint_error ignored;
    uint32_t count = 0;
    return device->ops.read(device->context, core, address, &count, sizeof count, &ignored) ? count : 0;
}

/* A kernel that copies data is alive, even if none of its waits ever blocks. A device with no clock has no counts. */
static void add_transfers(struct chip_sample *chip, struct core_motion *core, struct dprint_device *device,
                          const struct dprint_metal_map *map) {
    const uint32_t nocs = map != NULL && device->ops.read_clock != NULL ? min_u32(map->noc_count, MAX_HANG_NOCS) : 0;
    uint32_t reads = 0;
    for (uint32_t noc = 0; noc < nocs; noc++) {
        reads += read_count(device, core->core, map->reads_address + noc * map->noc_stride);
        mix(&chip->progress, read_count(device, core->core, map->writes_address + noc * map->noc_stride));
        mix(&chip->progress, read_count(device, core->core, map->atomics_address + noc * map->noc_stride));
    }
    core->polls = reads != core->reads;
    core->reads = reads;
    chip->polls |= core->polls;
    mix(&chip->motion, reads);
}

static void add_risc(struct chip_sample *chip, const struct hang_risc *risc, bool is_held) {
    const struct hang_wait *wait = &risc->wait;
    const bool is_running = risc->state == RISC_RUNNING;
    const bool is_mux = risc->kernel != NULL && risc->kernel->is_mux;
    chip->may_compute |= is_running && !is_mux && !(risc->is_compute && is_held);
    chip->signals |= risc->kernel == NULL || risc->kernel->signals_by_fabric;
    chip->awaits_signal |=
        (is_running && !risc->is_compute) || (risc->state == RISC_WAITING && !ends_on_its_core(wait));
    if (!is_running && !is_passing_wait(risc)) {
        const uint64_t words[] = {
            risc->index, risc->state, risc->address, wait->key, (uint64_t)wait->wanted, (uint64_t)wait->present};
        chip->progress = hash_bytes(chip->progress + 1, words, sizeof words);
    }
}

static void add_core(struct chip_sample *chip, struct core_motion *seen, struct dprint_device *device,
                     const struct snapshot *snapshot, const struct hang_core *core) {
    const bool is_held = holds_compute(snapshot, core);
    const struct dprint_metal_map *copier = NULL;
    chip->is_readable = chip->has_work = true;
    chip->op = core->op;
    mix(&chip->progress, seen->prints);
    mix(&chip->motion, seen->waits);
    for (const struct hang_buffer *buffer = core->buffers; buffer < core->buffers + MAX_HANG_IDS; buffer++) {
        if (buffer->pages != 0) {
            mix(&chip->progress, (uint64_t)buffer->pushed << 32 | (uint32_t)buffer->filled);
        }
    }
    for (uint32_t i = 0; i < core->risc_count; i++) {
        const struct hang_risc *risc = core_risc(snapshot, core, i);
        add_risc(chip, risc, is_held);
        if (!risc->is_compute && (risc->state == RISC_RUNNING || is_passing_wait(risc)) && risc->kernel != NULL &&
            risc->kernel->under_metal) {
            copier = &hang_kernel_of(risc->kernel)->map;
        }
    }
    add_transfers(chip, seen, device, copier);
}

static void read_cycle(struct chip_sample *chip, const struct dprint_device *device, struct dprint_core core) {
    struct dprint_error ignored;
    if (device->ops.read_clock == NULL) {
        chip->cycle += CYCLES_WITHOUT_CLOCK;
    } else {
        chip->is_readable = device->ops.read_clock(device->context, core, &chip->cycle, &ignored);
    }
}

void motion_add_snapshot(struct motion *motion, struct hang_reader *reader, const struct snapshot *snapshot) {
    VECTOR_FOR(core, &snapshot->cores) {
        struct core_motion *seen = MAP_SLOT(&motion->cores, &core->core, struct core_motion);
        if (seen != NULL && core->core.chip < motion->chips.count && core_is_unfinished(snapshot, core) &&
            !motion->chips.items[core->core.chip].is_passed_over) {
            struct chip_sample *chip = &motion->chips.items[core->core.chip];
            if (!chip->is_readable) {
                motion->clock_cores.items[core->core.chip] = core->core;
            }
            seen->core = core->core;
            add_core(chip, seen, reader->device, snapshot, core);
        }
    }
    for (size_t i = 0; i < motion->chips.count; i++) {
        struct chip_sample *chip = &motion->chips.items[i];
        if (chip->is_passed_over) {
            continue;
        }
        mix(&chip->progress, chip->launches);
        mix(&chip->motion, chip->progress);
        if (chip->is_readable) {
            read_cycle(chip, reader->device, motion->clock_cores.items[i]);
        }
    }
}

bool motion_has_passed_over(const struct motion *motion) {
    VECTOR_FOR(chip, &motion->chips) {
        if (chip->is_passed_over) {
            return true;
        }
    }
    return false;
}

void motion_forget_leaving(struct motion *motion) {
    MAP_FOR(struct core_motion, core, &motion->cores) {
        if (chip_range_has(motion->leaving, core->core.chip)) {
            *core = (struct core_motion){.core = core->core};
        }
    }
    motion->leaving = (struct chip_range){0};
}

void motion_mark_polling(const struct motion *motion, struct snapshot *snapshot, uint32_t chip) {
    VECTOR_FOR(core, &snapshot->cores) {
        const struct core_motion *seen = MAP_FIND(&motion->cores, &core->core);
        if (core->core.chip != chip || seen == NULL || !seen->polls || !core_is_unfinished(snapshot, core)) {
            continue;
        }
        core->is_polling = true;
        for (uint32_t i = 0; i < core->risc_count; i++) {
            struct hang_risc *risc = &snapshot->riscs.items[core->first_risc + i];
            if (risc->state == RISC_WAITING && wait_is_for_noc(&risc->wait)) {
                risc->state = RISC_RUNNING;
                risc->wait = (struct hang_wait){0};
            }
        }
    }
}

void motion_free(struct motion *motion) {
    VECTOR_FREE(&motion->chips);
    VECTOR_FREE(&motion->clock_cores);
    map_free(&motion->cores);
}

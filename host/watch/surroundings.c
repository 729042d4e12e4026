#include "host/watch/surroundings.h"

#include "host/watch/read_fabric.h"
#include "host/watch/read_noc.h"

#define MAX_SEMAPHORES 8u /* of one chip's waits, and of all others' */

static bool awaits_semaphore(const struct snapshot *snapshot, const struct hang_risc *risc) {
    return risc->state == RISC_WAITING && wait_is_for_semaphore(&risc->wait) && risc->wait.is_counted &&
           !risc_core(snapshot, risc)->is_moving;
}

static void read_word(struct chip_access *chip, size_t first_word, struct dprint_core core, uint32_t address) {
    struct snapshot *snapshot = chip->snapshot;
    for (size_t i = first_word; i < snapshot->words.count; i++) {
        const struct hang_word *known = &snapshot->words.items[i];
        if (known->x == core.x && known->y == core.y && known->address == address) {
            return;
        }
    }
    struct core_access access = chip_access_core(chip, core);
    const uint32_t value = access_read_word(&access, address);
    if (!access.failed) {
        VECTOR_PUSH(&snapshot->words, (struct hang_word){chip->index, core.x, core.y, address, value});
    }
}

/* A program's semaphore exists only on its cores. Any other address is the same on all cores, as tt-metal allocates. */
static void read_on_own_chip(struct chip_access *chip, size_t first_word, const struct hang_risc *waiter) {
    if (waiter->wait.semaphore == NO_SEMAPHORE_ID) {
        VECTOR_FOR(core, &chip->reader->cores) {
            if (core->chip == chip->chip && core->type == DPRINT_TENSIX) {
                read_word(chip, first_word, *core, waiter->wait.key);
            }
        }
        return;
    }
    VECTOR_FOR(core, &chip->snapshot->cores) {
        if (core->core.chip == chip->chip && core->core.type == DPRINT_TENSIX &&
            core->op == risc_core(chip->snapshot, waiter)->op) {
            read_word(chip, first_word, core->core, waiter->wait.key);
        }
    }
}

/* Returns whether a RISC of this chip waits for a semaphore. */
static bool read_semaphores(struct chip_access *chip) {
    const struct snapshot *snapshot = chip->snapshot;
    const size_t first_word = snapshot->words.count;
    SCOPED_BY(map_free) struct map addresses = {0};
    VECTOR_FOR(risc, &snapshot->riscs) {
        if (awaits_semaphore(snapshot, risc) && risc_core(snapshot, risc)->core.chip == chip->chip &&
            map_count(&addresses) < MAX_SEMAPHORES && MAP_FIND(&addresses, &risc->wait.key) == NULL &&
            MAP_SLOT(&addresses, &risc->wait.key, bool) != NULL) {
            read_on_own_chip(chip, first_word, risc);
        }
    }
    const size_t limit = snapshot->words.count + MAX_SEMAPHORES;
    VECTOR_FOR(risc, &snapshot->riscs) {
        struct dprint_core twin = risc_core(snapshot, risc)->core;
        if (awaits_semaphore(snapshot, risc) && risc->wait.semaphore == NO_SEMAPHORE_ID && twin.chip != chip->chip &&
            snapshot->words.count < limit) {
            twin.chip = chip->chip;
            read_word(chip, first_word, twin, risc->wait.key);
        }
    }
    return map_count(&addresses) != 0;
}

/* A kernel that has finished too early has most often been told so. */
static void read_arguments(struct chip_access *chip, const struct hang_core *core) {
    for (uint32_t i = 0; i < core->risc_count; i++) {
        struct hang_risc *risc = &chip->snapshot->riscs.items[core->first_risc + i];
        struct core_access access = chip_access_core(chip, core->core);
        const uint32_t count = min_u32(risc->argument_room, MAX_HANG_ARGUMENTS);
        if (risc->state == RISC_FINISHED && count != 0) {
            access_read(&access, risc->arguments_address, risc->arguments, count * (uint32_t)sizeof(uint32_t));
            risc->argument_count = access.failed ? 0 : count;
        }
    }
}

static const struct dprint_metal_map *find_map(const struct snapshot *snapshot) {
    VECTOR_FOR(risc, &snapshot->riscs) {
        const struct hang_kernel *kernel = hang_kernel_of(risc->kernel);
        if (kernel != NULL && kernel->facts.under_metal && kernel->map.command_stride != 0) {
            return &kernel->map;
        }
    }
    return NULL;
}

void read_surroundings(struct hang_reader *reader, struct snapshot *snapshot) {
    const struct dprint_metal_map *map = find_map(snapshot);
    struct fabric_layout fabric;
    const bool has_fabric = fabric_layout_find(&fabric, snapshot);
    for (uint32_t index = 0; map != NULL && index < snapshot->chips.count; index++) {
        SCOPED(chip_access) chip = {.reader = reader,
                                    .snapshot = snapshot,
                                    .chip = snapshot->chips.items[index].chip,
                                    .index = index,
                                    .map = map};
        const bool awaits_signal = read_semaphores(&chip);
        VECTOR_FOR(core, &snapshot->cores) {
            if (core->core.chip == chip.chip && core->core.type == DPRINT_TENSIX && core_is_stuck(snapshot, core)) {
                read_noc(&chip, core, awaits_signal);
                read_arguments(&chip, core);
            }
        }
        if (has_fabric) {
            read_links(&chip, &fabric);
        }
    }
}

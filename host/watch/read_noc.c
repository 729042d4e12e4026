#include "host/watch/read_noc.h"

#define COMMAND_BUFFERS 4u

/* Bits of a command's kind. */
enum { COMMAND_ATOMIC = 1u << 0, COMMAND_WRITE = 1u << 1, COMMAND_MULTICAST = 1u << 5, COMMAND_LOOPS_BACK = 1u << 17 };

struct command_buffer {
    struct chip_access *chip;
    struct dprint_core core;
    uint32_t noc, number;
};

/* Zero if it cannot be read. */
static uint32_t read_register(struct command_buffer buffer, uint32_t address) {
    const struct dprint_metal_map *map = buffer.chip->map;
    struct core_access access = chip_access_core(buffer.chip, buffer.core);
    uint32_t value = 0;
    address += buffer.noc * map->noc_stride + buffer.number * map->command_stride;
    return access_read_register(&access, address, &value) ? value : 0;
}

/* A place is x and y; a multicast has a second pair for its other corner. */
static uint32_t coordinate(struct command_buffer buffer, uint32_t place, uint32_t index) {
    return place >> buffer.chip->map->place_shift % 32 >> index * NOC_COORDINATE_BITS & NOC_COORDINATE_MASK;
}

/* Where two RISCs share a NoC, each has a buffer for atomics, and nothing tells which was used last. */
static void read_signal(struct command_buffer buffer, struct hang_noc *noc) {
    const struct dprint_metal_map *map = buffer.chip->map;
    struct command_buffer found = buffer;
    uint32_t count = 0;
    noc->atomics = read_register(buffer, map->atomics_address);
    for (; buffer.number < COMMAND_BUFFERS; buffer.number++) {
        if ((read_register(buffer, map->command_kind_address) & (COMMAND_ATOMIC | COMMAND_MULTICAST)) ==
            COMMAND_ATOMIC) {
            found = buffer;
            count++;
        }
    }
    const uint32_t place = read_register(found, map->atomic_place_address);
    const struct dprint_core *target =
        count == 1 ? chip_access_find(buffer.chip, coordinate(buffer, place, 0), coordinate(buffer, place, 1)) : NULL;
    if (target != NULL) {
        noc->signal_address = read_register(found, map->atomic_word_address);
        noc->signal_x = target->x;
        noc->signal_y = target->y;
    }
}

/* NoC 1 runs the other way, so its corners are swapped. Corners in the wrong order wrap around, and give nothing. */
static struct hang_multicast read_multicast(struct command_buffer buffer, uint32_t kind) {
    const struct dprint_metal_map *map = buffer.chip->map;
    const uint32_t place =
        read_register(buffer, (kind & COMMAND_ATOMIC) != 0 ? map->atomic_place_address : map->write_place_address);
    const uint32_t low = buffer.noc == 0 ? 2 : 0;
    const struct dprint_core *first =
        chip_access_find(buffer.chip, coordinate(buffer, place, low), coordinate(buffer, place, low + 1));
    const struct dprint_core *last =
        chip_access_find(buffer.chip, coordinate(buffer, place, 2 - low), coordinate(buffer, place, 3 - low));
    if (first == NULL || last == NULL || first->x > last->x || first->y > last->y) {
        return (struct hang_multicast){0};
    }
    const struct dprint_core own = buffer.core;
    const bool skips_itself = (kind & COMMAND_LOOPS_BACK) == 0 && own.x >= first->x && own.x <= last->x &&
                              own.y >= first->y && own.y <= last->y;
    return (struct hang_multicast){first->x, first->y, last->x, last->y,
                                   (last->x - first->x + 1) * (last->y - first->y + 1) - skips_itself};
}

/* Of buffers that disagree, one may hold an earlier kernel's. */
static struct hang_multicast find_multicast(struct command_buffer buffer, uint32_t sought) {
    struct hang_multicast found = {0};
    for (; buffer.number < COMMAND_BUFFERS; buffer.number++) {
        const uint32_t kind = read_register(buffer, buffer.chip->map->command_kind_address);
        if ((kind & COMMAND_MULTICAST) == 0 || (kind & sought) == 0) {
            continue;
        }
        const struct hang_multicast multicast = read_multicast(buffer, kind);
        if (multicast.receivers == 0 || (found.receivers != 0 && memcmp(&found, &multicast, sizeof found) != 0)) {
            return (struct hang_multicast){0};
        }
        found = multicast;
    }
    return found;
}

static bool is_busy(struct command_buffer buffer) {
    for (; buffer.number < COMMAND_BUFFERS; buffer.number++) {
        if (read_register(buffer, buffer.chip->map->command_busy_address) != 0) {
            return true;
        }
    }
    return false;
}

void read_noc(struct chip_access *chip, struct hang_core *core, bool with_signals) {
    bool may_be_sending = false;
    bool signals = false;
    for (uint32_t i = 0; i < core->risc_count; i++) {
        struct hang_risc *risc = &chip->snapshot->riscs.items[core->first_risc + i];
        const struct hang_wait *wait = &risc->wait;
        may_be_sending |= !risc->is_compute && risc->state == RISC_RUNNING && !core->is_polling;
        signals |= with_signals && risc->kernel != NULL && risc->kernel->signals;
        if (risc->state == RISC_WAITING && wait->is_counted && risc->kernel != NULL && risc->kernel->multicasts &&
            (wait->kind == DPRINT_WAIT_NOC_WRITES || wait->kind == DPRINT_WAIT_NOC_ATOMICS)) {
            risc->multicast = find_multicast((struct command_buffer){chip, core->core, wait->key, 0},
                                             wait->kind == DPRINT_WAIT_NOC_WRITES ? COMMAND_WRITE : COMMAND_ATOMIC);
        }
    }
    for (uint32_t noc = 0; noc < min_u32(chip->map->noc_count, MAX_HANG_NOCS); noc++) {
        const struct command_buffer first = {chip, core->core, noc, 0};
        core->nocs[noc].is_busy = may_be_sending && is_busy(first);
        if (signals) {
            read_signal(first, &core->nocs[noc]);
        }
    }
}

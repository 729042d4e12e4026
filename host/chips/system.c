#include "host/chips/system.h"

#include <stdio.h>
#include <stdlib.h>

#include "host/chips/remote.h"
#include "host/device/registers.h"

#define MAX_TELEMETRY_TAGS 256u

struct chip {
    struct port *port;
    bool is_remote;
    struct remote remote;
    struct dprint_chip description;
};

struct system {
    struct bytes ports, chips;
    struct simulation simulation;
};

static struct tile tile_of(uint32_t arch, struct dprint_core core) {
    /* Wormhole's Ethernet channels alternate between the ends of two rows. */
    static const uint8_t channel_columns[] = {7, 0, 6, 1, 5, 2, 4, 3};
    const uint32_t channels_per_row = COUNT_OF(channel_columns);
    if (arch == DPRINT_WORMHOLE) {
        return core.type == DPRINT_TENSIX
                   ? (struct tile){18 + core.x, 18 + core.y}
                   : (struct tile){18u + channel_columns[core.y % channels_per_row], 16 + core.y / channels_per_row};
    }
    return core.type == DPRINT_TENSIX ? (struct tile){core.x < 7 ? core.x + 1 : core.x + 3, core.y + 2}
                                      : (struct tile){20 + core.y, 25};
}

static struct chip *chip_of(const struct system *system, uint32_t index) {
    return &ARRAY_ITEMS(&system->chips, struct chip)[index];
}

static bool read_chip(const struct chip *chip, struct dprint_core core, uint32_t address, void *bytes, uint32_t size,
                      struct dprint_error *error) {
    struct tile tile = tile_of(chip->port->arch, core);
    return chip->is_remote ? remote_read(&chip->remote, tile, address, bytes, size, error)
                           : port_read(chip->port, tile, address, bytes, size, error);
}

static bool read_core(void *context, struct dprint_core core, uint32_t address, void *bytes, uint32_t size,
                      struct dprint_error *error) {
    return read_chip(chip_of(context, core.chip), core, address, bytes, size, error);
}

static bool write_core(void *context, struct dprint_core core, uint32_t address, const void *bytes, uint32_t size,
                       struct dprint_error *error) {
    const struct chip *chip = chip_of(context, core.chip);
    struct tile tile = tile_of(chip->port->arch, core);
    return chip->is_remote ? remote_write(&chip->remote, tile, address, bytes, size, error)
                           : port_write(chip->port, tile, address, bytes, size, error);
}

static struct register_access registers_of(struct system *system, struct dprint_core core) {
    static const struct dprint_device_ops ops = {.read = read_core, .write = write_core};
    return (struct register_access){&ops, system, chip_of(system, core.chip)->port->arch};
}

static bool read_clock(void *context, struct dprint_core core, uint64_t *cycles, struct dprint_error *error) {
    return registers_read_clock(registers_of(context, core), core, cycles, error);
}

static bool start(void *context, struct dprint_core core, uint32_t riscs, const uint32_t *entries,
                  struct dprint_error *error) {
    if (core.type != DPRINT_TENSIX) {
        return dprint_fail(
            error, DPRINT_ERROR_USAGE,
            "only the emulator runs kernels on Ethernet cores. On a chip they would replace the firmware of the link");
    }
    return registers_start_tensix(registers_of(context, core), core, riscs, entries, error);
}

static bool describe(void *context, uint32_t index, struct dprint_chip *description) {
    const struct system *system = context;
    if (index < ARRAY_COUNT(&system->chips, struct chip)) {
        *description = chip_of(system, index)->description;
    }
    return index < ARRAY_COUNT(&system->chips, struct chip);
}

static bool claim(void *context, uint32_t index, struct dprint_error *error) {
    const struct port *port = chip_of(context, index)->port;
    return port->ops->claim == NULL || port->ops->claim(port->context, error) || fail_within(error, "chip %u", index);
}

static bool advance(void *context) {
    const struct system *system = context;
    return system->simulation.advance(system->simulation.context);
}

static uint64_t now_ns(void *context) {
    const struct system *system = context;
    return system->simulation.now_ns(system->simulation.context);
}

static bool next_fault(void *context, struct dprint_fault *fault) {
    const struct system *system = context;
    return system->simulation.next_fault(system->simulation.context, fault);
}

void ports_close(struct bytes *ports) {
    ARRAY_FOR(const struct port, port, ports) {
        port->ops->close(port->context);
    }
    bytes_free(ports);
}

static void close_system(void *context) {
    struct system *system = context;
    ports_close(&system->ports);
    if (system->simulation.close != NULL) {
        system->simulation.close(system->simulation.context);
    }
    bytes_free(&system->chips);
    free(system);
}

static bool read_wormhole_grid(struct chip *chip, struct dprint_error *error) {
    uint32_t rows = 0;
    if (!read_chip(chip, (struct dprint_core){.type = DPRINT_TENSIX}, WORMHOLE_SILENT_ROWS, &rows, sizeof rows,
                   error)) {
        return false;
    }
    uint32_t harvested = (uint32_t)__builtin_popcount(rows & WORMHOLE_ALL_ROWS & ~WORMHOLE_ETHERNET_ROWS);
    if ((rows & WORMHOLE_ETHERNET_ROWS) != WORMHOLE_ETHERNET_ROWS || harvested >= chip->description.grid_height) {
        return dprint_fail(error, DPRINT_ERROR_DEVICE,
                           "its router's row mask, 0x%x, does not tell which cores are harvested. Reset the board",
                           rows);
    }
    chip->description.grid_height -= harvested;
    return true;
}

static bool read_arc(struct port *port, uint32_t address, void *bytes, uint32_t size, struct dprint_error *error) {
    if (address % 4 != 0 || address < ARC_MEMORY || address - ARC_MEMORY > ARC_MEMORY_BYTES - size) {
        return dprint_fail(
            error, DPRINT_ERROR_DEVICE,
            "its firmware has published no telemetry, so harvested cores cannot be avoided. Reset the board");
    }
    return port_read(port, BLACKHOLE_ARC, address, bytes, size, error);
}

/* A tag that is missing means that nothing is harvested. */
static bool read_blackhole_grid(struct chip *chip, struct dprint_error *error) {
    struct port *port = chip->port;
    uint32_t table = 0;
    uint32_t values = 0;
    uint32_t count = 0;
    bool ok = port_read(port, BLACKHOLE_ARC, TELEMETRY_TABLE_POINTER, &table, 4, error) &&
              port_read(port, BLACKHOLE_ARC, TELEMETRY_VALUES_POINTER, &values, 4, error) &&
              read_arc(port, table + 4, &count, 4, error);
    for (uint32_t i = 0; ok && i < min_u32(count, MAX_TELEMETRY_TAGS); i++) {
        uint32_t entry = 0;
        uint32_t enabled = 0;
        ok = read_arc(port, table + 8 + 4 * i, &entry, 4, error);
        uint32_t tag = entry & 0xFFFF;
        uint32_t *size = tag == TAG_TENSIX_COLUMNS   ? &chip->description.grid_width
                         : tag == TAG_ETHERNET_CORES ? &chip->description.ethernet_cores
                                                     : NULL;
        if (ok && size != NULL && (ok = read_arc(port, values + 4 * (entry >> 16), &enabled, 4, error))) {
            *size = (uint32_t)__builtin_popcount(enabled & ((1u << *size) - 1));
        }
    }
    return ok;
}

static void add_chip(struct system *system, struct chip chip) {
    const struct arch *arch = arch_get(chip.port->arch);
    struct dprint_chip *description = &chip.description;
    struct dprint_error error;
    *description = (struct dprint_chip){.arch = chip.port->arch,
                                        .grid_width = arch->grid_width,
                                        .grid_height = arch->grid_height,
                                        .ethernet_cores = arch->ethernet_cores};
    snprintf(description->place, sizeof description->place, chip.is_remote ? "remote, behind %s" : "%s",
             chip.port->place);
    if (!port_check(chip.port, &error) || !(chip.port->arch == DPRINT_WORMHOLE ? read_wormhole_grid(&chip, &error)
                                                                               : read_blackhole_grid(&chip, &error))) {
        description->grid_width = description->grid_height = description->ethernet_cores = 0;
        snprintf(description->fault, sizeof description->fault, "%.*s", (int)sizeof description->fault - 1,
                 error.message);
    }
    bytes_append(&system->chips, &chip, sizeof chip);
}

static void add_remote_chip(struct system *system, struct port *port, bool wanted) {
    struct chip chip = {.port = port, .is_remote = true};
    struct dprint_error error;
    bool found = false;
    for (uint32_t channel = 0;
         !found && port->arch == DPRINT_WORMHOLE && channel < arch_get(port->arch)->ethernet_cores; channel++) {
        if (!remote_find(port, tile_of(port->arch, (struct dprint_core){.type = DPRINT_ETHERNET, .y = channel}),
                         &chip.remote, &found, &error)) {
            return;
        }
    }
    if (found && wanted) {
        add_chip(system, chip);
    } else if (found) {
        chip.description = (struct dprint_chip){.arch = port->arch, .left_out = true};
        snprintf(chip.description.place, sizeof chip.description.place, "remote, behind %s", port->place);
        bytes_append(&system->chips, &chip, sizeof chip);
    }
}

static bool find_chips(struct system *system, bool with_remote, struct dprint_error *error) {
    ARRAY_FOR(struct port, port, &system->ports) {
        add_chip(system, (struct chip){.port = port});
    }
    ARRAY_FOR(struct port, port, &system->ports) {
        add_remote_chip(system, port, with_remote);
    }
    if (system->chips.failed) {
        return fail_memory(error);
    }
    ARRAY_FOR(const struct chip, chip, &system->chips) {
        if (chip->description.grid_width != 0) {
            return true;
        }
    }
    return dprint_fail(error, DPRINT_ERROR_DEVICE, "chip 0 cannot be used: %s", chip_of(system, 0)->description.fault);
}

struct dprint_device *system_open(struct bytes *ports, const struct simulation *simulation, bool with_remote,
                                  struct dprint_error *error) {
    struct dprint_device_ops ops = {.size = sizeof ops,
                                    .describe = describe,
                                    .read = read_core,
                                    .write = write_core,
                                    .read_clock = read_clock,
                                    .start = start,
                                    .claim = claim,
                                    .close = close_system};
    struct system *system = calloc(1, sizeof *system);
    if (system == NULL) {
        ports_close(ports);
        if (simulation != NULL) {
            simulation->close(simulation->context);
        }
        fail_memory(error);
        return NULL;
    }
    system->ports = *ports;
    if (simulation != NULL) {
        system->simulation = *simulation;
        ops.advance = simulation->advance != NULL ? advance : NULL;
        ops.now_ns = simulation->now_ns != NULL ? now_ns : NULL;
        ops.next_fault = next_fault;
    }
    if (!find_chips(system, with_remote, error)) {
        close_system(system);
        return NULL;
    }
    return device_create(&ops, system, error);
}

#include "host/chips/system.h"

#include <stdlib.h>

#include "host/chips/chip.h"
#include "host/device/registers.h"
#include "util/clock.h"

#define RATE_SAMPLE_NS (20 * NS_PER_MS)
#define MAX_RATE_SAMPLES 10u /* UMD too gives the clock 200 ms to rise */
#define RATE_TOLERANCE_PERCENT 2u

struct system {
    port_vector ports;
    VECTOR(struct chip) chips;
    struct simulation simulation;
};

static struct chip *chip_of(const struct system *system, uint32_t index) {
    return &system->chips.items[index];
}

static bool read_core(void *context, struct dprint_core core, uint32_t address, void *bytes, uint32_t size,
                      struct dprint_error *error) {
    return chip_read(chip_of(context, core.chip), core, address, bytes, size, error);
}

static bool write_core(void *context, struct dprint_core core, uint32_t address, const void *bytes, uint32_t size,
                       struct dprint_error *error) {
    return chip_write(chip_of(context, core.chip), core, address, bytes, size, error);
}

static bool read_together(void *context, const struct device_read *reads, size_t count) {
    const struct simulation *simulation = &((const struct system *)context)->simulation;
    struct dprint_error ignored; /* the port remembers a failure, and gives it to the next access */
    bool ok = true;
    simulation->begin_batch(simulation->context);
    for (const struct device_read *read = reads; ok && read < reads + count; read++) {
        /* The port checks for all ones before the bytes have arrived. */
        memset(read->bytes, 0, read->size);
        ok = read_core(context, read->core, read->address, read->bytes, read->size, &ignored);
    }
    return simulation->end_batch(simulation->context) && ok;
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
            "only the emulator runs kernels on %s cores. On a chip they would replace the core's own firmware",
            core_type_get(core.type)->title);
    }
    return registers_start_tensix(registers_of(context, core), core, riscs, entries, error);
}

static bool describe(void *context, uint32_t index, struct dprint_chip *description) {
    const struct system *system = context;
    if (index >= system->chips.count) {
        return false;
    }
    *description = chip_of(system, index)->description;
    return true;
}

static bool claim(void *context, uint32_t index, struct dprint_error *error) {
    const struct port *port = chip_of(context, index)->port;
    if (port->ops->claim != NULL && !port->ops->claim(port->context, error)) {
        return fail_within(error, "chip %u", index);
    }
    return true;
}

static int node_descriptor(void *context, uint32_t index) {
    const struct port *port = chip_of(context, index)->port;
    return port->ops->node_descriptor != NULL ? port->ops->node_descriptor(port->context) : -1;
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

static void close_system(void *context) {
    struct system *system = context;
    port_vector_close(&system->ports);
    if (system->simulation.close != NULL) {
        system->simulation.close(system->simulation.context);
    }
    VECTOR_FREE(&system->chips);
    free(system);
}

/* ---- Finding the chips. ---- */

/* The port breaks a tie, which only a simulator's made-up ids give. */
static int by_gateway_id(const void *a, const void *b) {
    const struct remote *left = &((const struct chip *)a)->remote;
    const struct remote *right = &((const struct chip *)b)->remote;
    if (left->gateway_id != right->gateway_id) {
        return left->gateway_id < right->gateway_id ? -1 : 1;
    }
    return (left->port > right->port) - (left->port < right->port);
}

/* UMD numbers the chips on PCIe first. Then it visits those in the order of their ids, and numbers what it finds. */
static bool list_chips(struct system *system, bool with_remote, struct dprint_error *error) {
    const size_t local_count = system->ports.count;
    if (!VECTOR_RESERVE(&system->chips, 2 * local_count)) {
        return fail_memory(error);
    }
    VECTOR_FOR(port, &system->ports) {
        struct chip chip = {.port = port};
        chip_describe(&chip);
        VECTOR_PUSH(&system->chips, chip);
    }
    VECTOR_FOR(port, &system->ports) {
        struct chip chip;
        if (!chip_find_remote(port, &chip)) {
            continue;
        }
        if (with_remote) {
            chip_describe(&chip);
        } else {
            chip_leave_out(&chip);
        }
        VECTOR_PUSH(&system->chips, chip);
    }
    qsort(system->chips.items + local_count, system->chips.count - local_count, sizeof(struct chip), by_gateway_id);
    return true;
}

static bool require_usable_chip(const struct system *system, struct dprint_error *error) {
    VECTOR_FOR(chip, &system->chips) {
        if (chip_is_usable(&chip->description)) {
            return true;
        }
    }
    return dprint_fail(error, DPRINT_ERROR_DEVICE, "chip 0 cannot be used: %s", chip_of(system, 0)->description.fault);
}

/* ---- Their clock rates. ---- */

/* Counts a core's cycles for a moment. Zero if the chip does not answer. */
static uint32_t sample_mhz(struct system *system, uint32_t index) {
    const struct port *port = chip_of(system, index)->port;
    const struct dprint_core core = {.chip = index, .type = DPRINT_TENSIX};
    struct dprint_error ignored; /* the next access meets it again */
    uint64_t first_cycle = 0;
    uint64_t last_cycle = 0;
    if (!read_clock(system, core, &first_cycle, &ignored)) {
        return 0;
    }
    const uint64_t start_ns = port->ops->now_ns(port->context);
    for (uint32_t round = 0; port->ops->now_ns(port->context) - start_ns < RATE_SAMPLE_NS; round++) {
        port->ops->wait(port->context, round, &ignored);
    }
    if (!read_clock(system, core, &last_cycle, &ignored)) {
        return 0;
    }
    const uint64_t elapsed_ns = port->ops->now_ns(port->context) - start_ns;
    return (uint32_t)(((last_cycle - first_cycle) * NS_PER_US + elapsed_ns / 2) / elapsed_ns);
}

/*
 * tt-metal raises a chip to its nominal rate. Without tt-metal, we have asked the driver to, but that takes a moment,
 * old drivers and firmware cannot do it, and it does not reach a remote chip. So the rate is measured.
 */
static void measure_rates(struct system *system) {
    uint32_t spare_samples = MAX_RATE_SAMPLES; /* the chips rise together, so they share the wait */
    for (uint32_t index = 0; index < system->chips.count; index++) {
        struct chip *chip = chip_of(system, index);
        if (chip->port->shared || chip->port->ops->now_ns == NULL || !chip_is_usable(&chip->description)) {
            continue;
        }
        const uint32_t nominal = arch_get(chip->port->arch)->clock_mhz;
        const uint32_t margin = nominal * RATE_TOLERANCE_PERCENT / 100;
        uint32_t mhz = sample_mhz(system, index);
        for (; mhz + margin < nominal && spare_samples != 0; spare_samples--) {
            mhz = sample_mhz(system, index);
        }
        bool is_nominal = mhz + margin >= nominal && mhz <= nominal + margin;
        chip->description.clock_mhz = is_nominal ? nominal : mhz;
    }
}

struct dprint_device *system_create(port_vector *ports, const struct simulation *simulation, bool with_remote,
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
        port_vector_close(ports);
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
    if (!list_chips(system, with_remote, error) || !require_usable_chip(system, error)) {
        close_system(system);
        return NULL;
    }
    measure_rates(system);
    struct dprint_device *device = device_create(&ops, system, error);
    if (device != NULL) {
        device->node_descriptor = node_descriptor;
        /* A read of a remote chip is a dialogue, which cannot wait for the end of a batch. */
        device->read_together = system->simulation.begin_batch != NULL && !with_remote ? read_together : NULL;
    }
    return device;
}

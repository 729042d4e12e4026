#include "host/chips/system.h"

#include <stdlib.h>

#include "host/chips/chip.h"
#include "host/device/registers.h"
#include "util/clock.h"

#define RATE_SAMPLE_NS (20 * NS_PER_MS)
#define MAX_RATE_SAMPLES 10u /* UMD too gives the clock 200 ms to rise */
#define RATE_TOLERANCE_PERCENT 2u

typedef VECTOR(struct chip) chip_vector;

struct system {
    chip_vector chips;         /* one without a port is a free place */
    VECTOR(port_vector) ports; /* those that were added together, at the place of their first chip */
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
    struct port *port = chip_of(context, index)->port;
    return port == NULL || port_claim(port, error) || fail_within(error, "chip %u", index);
}

static bool is_jammed(void *context, uint32_t index) {
    const struct chip *chip = chip_of(context, index);
    return chip->port != NULL && chip->port->noc != 0 && !chip->description.is_remote;
}

static void set_patient(void *context, bool is_patient) {
    VECTOR_FOR(chip, &((struct system *)context)->chips) {
        chip->remote.patient = is_patient || (chip->port != NULL && chip->port->role == PORT_RUNS);
    }
}

static bool advance(void *context) {
    const struct system *system = context;
    return system->simulation.advance(system->simulation.context);
}

static void keep_in_step(void *context) {
    const struct system *system = context;
    system->simulation.keep_in_step(system->simulation.context);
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
    VECTOR_FOR(ports, &system->ports) {
        port_vector_close(ports);
    }
    if (system->simulation.close != NULL) {
        system->simulation.close(system->simulation.context);
    }
    VECTOR_FREE(&system->chips);
    VECTOR_FREE(&system->ports);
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
static bool list_chips(const port_vector *ports, chip_vector *chips, struct dprint_error *error) {
    if (!VECTOR_RESERVE(chips, 2 * ports->count)) {
        return fail_memory(error);
    }
    VECTOR_FOR(port, ports) {
        struct chip chip = {.port = port};
        chip_describe(&chip);
        VECTOR_PUSH(chips, chip);
    }
    VECTOR_FOR(port, ports) {
        struct chip chip;
        if (chip_find_remote(port, &chip)) {
            chip_describe(&chip);
            VECTOR_PUSH(chips, chip);
        }
    }
    if (chips->items != NULL) {
        qsort(chips->items + ports->count, chips->count - ports->count, sizeof(struct chip), by_gateway_id);
    }
    return true;
}

static uint32_t find_free_places(const struct system *system, size_t count) {
    uint32_t first = 0;
    for (uint32_t place = 0; place < first + count && place < system->chips.count; place++) {
        if (chip_of(system, place)->port != NULL) {
            first = place + 1;
        }
    }
    return first;
}

static bool add_chips(struct system *system, port_vector *ports, struct chip_range *added, struct dprint_error *error) {
    SCOPED_MEMORY chip_vector chips = {0};
    bool ok = list_chips(ports, &chips, error);
    *added = (struct chip_range){.first = find_free_places(system, chips.count), .count = (uint32_t)chips.count};
    if (!ok || VECTOR_SLOT(&system->ports, added->first) == NULL ||
        VECTOR_SLOT(&system->chips, added->first + added->count - 1) == NULL) {
        port_vector_close(ports);
        return fail_memory(error);
    }
    system->ports.items[added->first] = *ports;
    memcpy(chip_of(system, added->first), chips.items, chips.count * sizeof *chips.items);
    return true;
}

static struct chip free_place(uint32_t arch) {
    return (struct chip){.description = {.arch = arch, .left_out = true}};
}

bool system_add(struct dprint_device *device, port_vector *ports, struct chip_range *added,
                struct dprint_error *error) {
    return add_chips(device->context, ports, added, error) && device_describe_chips(device, error);
}

void system_remove(struct dprint_device *device, struct chip_range chips) {
    struct system *system = device->context;
    port_vector_close(&system->ports.items[chips.first]);
    for (uint32_t index = chips.first; index < chips.first + chips.count; index++) {
        *chip_of(system, index) = free_place(chip_of(system, index)->description.arch);
        device->chips.items[index] = chip_of(system, index)->description;
    }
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
        if (chip->port->role != PORT_RUNS || chip->port->ops->now_ns == NULL || !chip_is_usable(&chip->description)) {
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

static const struct dprint_device_ops card_ops = {.size = sizeof card_ops,
                                                  .describe = describe,
                                                  .read = read_core,
                                                  .write = write_core,
                                                  .read_clock = read_clock,
                                                  .start = start,
                                                  .claim = claim,
                                                  .close = close_system};

static struct dprint_device *create_device(const struct dprint_device_ops *ops, struct system *system,
                                           struct dprint_error *error) {
    const struct port *port = chip_of(system, 0)->port;
    struct dprint_device *device = device_create(ops, system, error);
    if (device != NULL) {
        device->runs_kernels = port != NULL && port->role == PORT_RUNS;
        device->shows_program_counters = system->simulation.close == NULL; /* ttsim stops at those registers */
        device->is_jammed = is_jammed;
        device->set_patient = set_patient;
        device->keep_in_step = system->simulation.keep_in_step != NULL ? keep_in_step : NULL;
        device->read_together = system->simulation.begin_batch != NULL ? read_together : NULL;
    }
    return device;
}

struct dprint_device *system_create_empty(uint32_t arch, struct dprint_error *error) {
    struct system *system = calloc(1, sizeof *system);
    if (system == NULL || !VECTOR_PUSH(&system->chips, free_place(arch))) {
        free(system);
        fail_memory(error);
        return NULL;
    }
    return create_device(&card_ops, system, error);
}

struct dprint_device *system_create(port_vector *ports, const struct simulation *simulation,
                                    struct dprint_error *error) {
    struct dprint_device_ops ops = card_ops;
    struct chip_range added;
    struct system *system = calloc(1, sizeof *system);
    if (system == NULL) {
        port_vector_close(ports);
        if (simulation != NULL) {
            simulation->close(simulation->context);
        }
        fail_memory(error);
        return NULL;
    }
    if (simulation != NULL) {
        system->simulation = *simulation;
        ops.advance = simulation->advance != NULL ? advance : NULL;
        ops.now_ns = simulation->now_ns != NULL ? now_ns : NULL;
        ops.next_fault = next_fault;
    }
    if (!add_chips(system, ports, &added, error) || !require_usable_chip(system, error)) {
        close_system(system);
        return NULL;
    }
    measure_rates(system);
    return create_device(&ops, system, error);
}

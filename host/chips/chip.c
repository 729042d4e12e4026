#include "host/chips/chip.h"

#include <stdio.h>

/* Registers of a core's router, which answers even while the core's own clock is off. */
#define ROUTER_CONFIGURATION 0xFFB20100u
#define CORE_CLOCK_IS_OFF (1u << 12)
#define WORMHOLE_SILENT_ROWS 0xFFB20110u /* a bit for each NoC row that takes no broadcast */
#define WORMHOLE_ETHERNET_ROWS 0x41u
#define WORMHOLE_ALL_ROWS 0xFFFu

/* Blackhole's firmware publishes telemetry: a version, a count, and then a table of tag | index << 16. */
#define BLACKHOLE_ARC ((struct noc_node){.x = 8, .y = 0})
#define TELEMETRY_VALUES_POINTER 0x80030430u
#define TELEMETRY_TABLE_POINTER 0x80030434u
#define ARC_MEMORY 0x10000000u
#define ARC_MEMORY_BYTES 0x80000u
#define MAX_TELEMETRY_TAGS 256u
enum { TAG_FIRMWARE_BUNDLE = 28, TAG_TENSIX_COLUMNS = 34, TAG_ETHERNET_CORES = 35 };
#define FIRMWARE(major, minor) ((uint32_t)(major) << 24 | (uint32_t)(minor) << 16)

#define FIRST_TENSIX_CORE ((struct dprint_core){.type = DPRINT_TENSIX})

/* ---- From logical to translated coordinates. ---- */

static struct noc_node wormhole_tensix(struct dprint_core core) {
    return (struct noc_node){.x = 18 + core.x, .y = 18 + core.y};
}

/* The channels alternate between the ends of two rows. */
static struct noc_node wormhole_ethernet(struct dprint_core core) {
    static const uint8_t channel_columns[] = {7, 0, 6, 1, 5, 2, 4, 3};
    const uint32_t channels_per_row = COUNT_OF(channel_columns);
    return (struct noc_node){.x = 18u + channel_columns[core.y % channels_per_row],
                             .y = 16 + core.y / channels_per_row};
}

/* Columns 8 and 9 hold no Tensix core. */
static struct noc_node blackhole_tensix(struct dprint_core core) {
    return (struct noc_node){.x = core.x < 7 ? core.x + 1 : core.x + 3, .y = core.y + 2};
}

static struct noc_node blackhole_ethernet(struct dprint_core core) {
    return (struct noc_node){.x = 20 + core.y, .y = 25};
}

static struct noc_node noc_node_of(uint32_t arch, struct dprint_core core) {
    static struct noc_node (*const translate[DPRINT_ARCH_COUNT][DPRINT_CORE_TYPE_COUNT])(struct dprint_core) = {
        [DPRINT_WORMHOLE] = FOR_ALL_CORE_TYPES(wormhole_tensix, wormhole_ethernet),
        [DPRINT_BLACKHOLE] = FOR_ALL_CORE_TYPES(blackhole_tensix, blackhole_ethernet),
    };
    return translate[arch][core.type](core);
}

/* ---- Access. ---- */

static bool read_node(struct chip *chip, struct dprint_core core, uint32_t address, void *bytes, uint32_t size,
                      struct dprint_error *error) {
    struct noc_node node = noc_node_of(chip->port->arch, core);
    if (chip->description.is_remote) {
        return remote_read(&chip->remote, node, address, bytes, size, error);
    }
    return port_read(chip->port, node, address, bytes, size, error);
}

/* A read from a core without a clock may never complete. The firmware stops all Tensix clocks together. */
static bool check_clock_runs(struct chip *chip, struct dprint_core core, struct dprint_error *error) {
    if (!chip->port->may_be_gated || chip->description.is_remote || core.type != DPRINT_TENSIX) {
        return true;
    }
    uint32_t configuration = 0;
    if (!read_node(chip, FIRST_TENSIX_CORE, ROUTER_CONFIGURATION, &configuration, sizeof configuration, error)) {
        return false;
    }
    if ((configuration & CORE_CLOCK_IS_OFF) == 0) {
        return true;
    }
    /* No job runs now. A server might still be there when the next one does. */
    struct port *port = chip->port;
    if (port->wakes_when_gated && !port->claimed && port->ops->power_up(port->context, false)) {
        port->may_be_gated = false;
        return true;
    }
    return dprint_fail(
        error, DPRINT_ERROR_BUSY,
        "the Tensix clocks at %s are off, and its firmware has no safe way to start them. L1 can be read "
        "only while another process has the card open",
        port->place);
}

bool chip_read(struct chip *chip, struct dprint_core core, uint32_t address, void *bytes, uint32_t size,
               struct dprint_error *error) {
    return check_clock_runs(chip, core, error) && read_node(chip, core, address, bytes, size, error);
}

bool chip_write(struct chip *chip, struct dprint_core core, uint32_t address, const void *bytes, uint32_t size,
                struct dprint_error *error) {
    if (!check_clock_runs(chip, core, error)) {
        return false;
    }
    struct noc_node node = noc_node_of(chip->port->arch, core);
    if (chip->description.is_remote) {
        return remote_write(&chip->remote, node, address, bytes, size, error);
    }
    return port_write(chip->port, node, address, bytes, size, error);
}

/* ---- Harvesting. Both ways of learning it only read. ---- */

static bool read_wormhole_grid(struct chip *chip, struct dprint_error *error) {
    uint32_t rows = 0;
    if (!read_node(chip, FIRST_TENSIX_CORE, WORMHOLE_SILENT_ROWS, &rows, sizeof rows, error)) {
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

static bool read_arc(struct port *port, uint32_t address, uint32_t *word, struct dprint_error *error) {
    if (address % 4 != 0 || address < ARC_MEMORY || address - ARC_MEMORY > ARC_MEMORY_BYTES - sizeof *word) {
        return dprint_fail(
            error, DPRINT_ERROR_DEVICE,
            "its firmware has published no telemetry, so harvested cores cannot be avoided. Reset the board");
    }
    return port_read(port, BLACKHOLE_ARC, address, word, sizeof *word, error);
}

static void take_telemetry(struct chip *chip, uint32_t tag, uint32_t value) {
    if (tag == TAG_FIRMWARE_BUNDLE) {
        chip->firmware = value;
        return;
    }
    uint32_t *count = tag == TAG_TENSIX_COLUMNS ? &chip->description.grid_width : &chip->description.ethernet_cores;
    *count = (uint32_t)__builtin_popcount(value & ((1u << *count) - 1)); /* a bit for each one that works */
}

/* A tag that is missing means that nothing is harvested. */
static bool read_blackhole_grid(struct chip *chip, struct dprint_error *error) {
    struct port *port = chip->port;
    uint32_t table = 0;
    uint32_t values = 0;
    uint32_t tags = 0;
    if (!port_read(port, BLACKHOLE_ARC, TELEMETRY_TABLE_POINTER, &table, sizeof table, error) ||
        !port_read(port, BLACKHOLE_ARC, TELEMETRY_VALUES_POINTER, &values, sizeof values, error) ||
        !read_arc(port, table + 4, &tags, error)) {
        return false;
    }
    for (uint32_t i = 0; i < min_u32(tags, MAX_TELEMETRY_TAGS); i++) {
        uint32_t entry = 0;
        uint32_t value = 0;
        if (!read_arc(port, table + 8 + 4 * i, &entry, error)) {
            return false;
        }
        const uint32_t tag = entry & 0xFFFF;
        if (tag != TAG_FIRMWARE_BUNDLE && tag != TAG_TENSIX_COLUMNS && tag != TAG_ETHERNET_CORES) {
            continue;
        }
        if (!read_arc(port, values + 4 * (entry >> 16), &value, error)) {
            return false;
        }
        take_telemetry(chip, tag, value);
    }
    return true;
}

static bool read_grid(struct chip *chip, struct dprint_error *error) {
    const struct arch *arch = arch_get(chip->port->arch);
    chip->description.grid_width = arch->grid_width;
    chip->description.grid_height = arch->grid_height;
    chip->description.ethernet_cores = arch->ethernet_cores;
    if (!port_check(chip->port, error)) {
        return false;
    }
    return arch->id == DPRINT_WORMHOLE ? read_wormhole_grid(chip, error) : read_blackhole_grid(chip, error);
}

/*
 * In these releases of Blackhole's firmware, a request for power without the full clock rate also undoes tt-metal's own
 * request for that rate. The driver sends one when we ask for power, and again when we close.
 */
static bool power_requests_set_the_clock(const struct chip *chip) {
    return chip->firmware >= FIRMWARE(18, 12) && chip->firmware < FIRMWARE(19, 4);
}

static void keep_awake(const struct chip *chip) {
    struct port *port = chip->port;
    const bool sets_the_clock = power_requests_set_the_clock(chip);
    if (sets_the_clock && port->role == PORT_OBSERVES) {
        port->may_be_gated = port->wakes_when_gated = true;
    } else if (port->ops->power_up != NULL) {
        port->may_be_gated = !port->ops->power_up(port->context, port->role == PORT_RUNS || sets_the_clock);
    }
}

static void describe_without_cores(struct chip *chip) {
    chip->description = (struct dprint_chip){.arch = chip->port->arch, .is_remote = chip->description.is_remote};
    snprintf(chip->description.place, sizeof chip->description.place, "%s%s",
             chip->description.is_remote ? "remote, behind " : "", chip->port->place);
}

static void describe_fault(struct chip *chip, const char *fault) {
    describe_without_cores(chip);
    snprintf(chip->description.fault, sizeof chip->description.fault, "%.*s", (int)sizeof chip->description.fault - 1,
             fault);
}

void chip_describe(struct chip *chip) {
    struct dprint_error error;
    if (chip->description.is_remote && chip->port->queue_is_unguarded) {
        describe_fault(chip, "it is remote, and on ttsim tt-metal shares no lock on the way there. A simulated "
                             "system whose chips are all on PCIe works");
        chip->description.left_out = true;
        return;
    }
    describe_without_cores(chip);
    chip->remote.patient = true; /* there is no later chance to learn the grid */
    if (!read_grid(chip, &error)) {
        describe_fault(chip, error.message);
    } else if (!chip->description.is_remote) {
        keep_awake(chip);
    }
    chip->remote.patient = chip->port->role == PORT_RUNS;
}

bool chip_find_remote(struct port *port, struct chip *chip) {
    *chip = (struct chip){.port = port, .remote.port = port, .description.is_remote = true};
    for (uint32_t channel = 0; port->arch == DPRINT_WORMHOLE && channel < arch_get(port->arch)->ethernet_cores;
         channel++) {
        struct dprint_error ignored; /* the port keeps it, and the local chip reports it */
        if (!remote_add_gateway(&chip->remote, wormhole_ethernet((struct dprint_core){.y = channel}), &ignored)) {
            return false;
        }
    }
    return chip->remote.gateway_count != 0;
}

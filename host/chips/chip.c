#include "host/chips/chip.h"

#include <stdio.h>

/* Registers of a core's router, which answers even while the core's own clock is off. */
#define ROUTER_CONFIGURATION 0xFFB20100u
#define CORE_CLOCK_IS_OFF (1u << 12)
#define WORMHOLE_SILENT_ROWS 0xFFB20110u /* a bit for each NoC row that takes no broadcast */
#define WORMHOLE_ETHERNET_ROWS 0x41u
#define WORMHOLE_ALL_ROWS 0xFFFu

/* Blackhole's firmware publishes telemetry: a version, a count, and then a table of tag | index << 16. */
#define BLACKHOLE_ARC ((struct noc_node){8, 0})
#define TELEMETRY_VALUES_POINTER 0x80030430u
#define TELEMETRY_TABLE_POINTER 0x80030434u
#define ARC_MEMORY 0x10000000u
#define ARC_MEMORY_BYTES 0x80000u
#define MAX_TELEMETRY_TAGS 256u
enum { TAG_TENSIX_COLUMNS = 34, TAG_ETHERNET_CORES = 35 };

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

static bool read_node(const struct chip *chip, struct dprint_core core, uint32_t address, void *bytes, uint32_t size,
                      struct dprint_error *error) {
    struct noc_node node = noc_node_of(chip->port->arch, core);
    if (chip->is_remote) {
        return remote_read(&chip->remote, node, address, bytes, size, error);
    }
    return port_read(chip->port, node, address, bytes, size, error);
}

/* A read from a core without a clock may never complete. The firmware stops all Tensix clocks together. */
static bool check_clock_runs(const struct chip *chip, struct dprint_core core, struct dprint_error *error) {
    if (!chip->port->may_be_gated || chip->is_remote || core.type != DPRINT_TENSIX) {
        return true;
    }
    uint32_t configuration = 0;
    if (!read_node(chip, FIRST_TENSIX_CORE, ROUTER_CONFIGURATION, &configuration, sizeof configuration, error)) {
        return false;
    }
    if ((configuration & CORE_CLOCK_IS_OFF) != 0) {
        return dprint_fail(error, DPRINT_ERROR_BUSY,
                           "the Tensix clocks at %s are off, and the driver refused to start them. L1 can be read "
                           "only while another process has the card open",
                           chip->port->place);
    }
    return true;
}

bool chip_read(const struct chip *chip, struct dprint_core core, uint32_t address, void *bytes, uint32_t size,
               struct dprint_error *error) {
    return check_clock_runs(chip, core, error) && read_node(chip, core, address, bytes, size, error);
}

bool chip_write(const struct chip *chip, struct dprint_core core, uint32_t address, const void *bytes, uint32_t size,
                struct dprint_error *error) {
    if (!check_clock_runs(chip, core, error)) {
        return false;
    }
    struct noc_node node = noc_node_of(chip->port->arch, core);
    if (chip->is_remote) {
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

/* The value of such a tag has a bit for each one that works. */
static uint32_t *count_for_tag(struct dprint_chip *description, uint32_t tag) {
    switch (tag) {
    case TAG_TENSIX_COLUMNS:
        return &description->grid_width;
    case TAG_ETHERNET_CORES:
        return &description->ethernet_cores;
    default:
        return NULL;
    }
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
        uint32_t working = 0;
        if (!read_arc(port, table + 8 + 4 * i, &entry, error)) {
            return false;
        }
        uint32_t *count = count_for_tag(&chip->description, entry & 0xFFFF);
        if (count == NULL) {
            continue;
        }
        if (!read_arc(port, values + 4 * (entry >> 16), &working, error)) {
            return false;
        }
        *count = (uint32_t)__builtin_popcount(working & ((1u << *count) - 1));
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

static void describe_without_cores(struct chip *chip) {
    chip->description = (struct dprint_chip){.arch = chip->port->arch};
    snprintf(chip->description.place, sizeof chip->description.place, "%s%s", chip->is_remote ? "remote, behind " : "",
             chip->port->place);
}

void chip_describe(struct chip *chip) {
    struct dprint_error error;
    describe_without_cores(chip);
    chip->remote.patient = true; /* there is no later chance to learn the grid */
    if (!read_grid(chip, &error)) {
        describe_without_cores(chip);
        snprintf(chip->description.fault, sizeof chip->description.fault, "%.*s",
                 (int)sizeof chip->description.fault - 1, error.message);
    }
    chip->remote.patient = !chip->port->shared;
}

void chip_leave_out(struct chip *chip) {
    describe_without_cores(chip);
    chip->description.left_out = true;
}

bool chip_find_remote(struct port *port, struct chip *chip) {
    if (port->arch != DPRINT_WORMHOLE) {
        return false;
    }
    *chip = (struct chip){.port = port, .is_remote = true};
    bool found = false;
    for (uint32_t channel = 0; !found && channel < arch_get(port->arch)->ethernet_cores; channel++) {
        struct noc_node gateway = noc_node_of(port->arch, (struct dprint_core){.type = DPRINT_ETHERNET, .y = channel});
        struct dprint_error ignored; /* the port keeps it, and the local chip reports it */
        if (!remote_find(port, gateway, &chip->remote, &found, &ignored)) {
            return false;
        }
    }
    return found;
}

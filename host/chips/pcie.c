#include "host/chips/pcie.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

#include "host/chips/driver.h"
#include "host/chips/system.h"
#include "host/chips/umd_lock.h"
#include "host/device/visible.h"
#include "util/clock.h"

#define BAR_STRETCH_BYTES 0x10000u /* a multiple of any page size */
#define SPINNING_ROUNDS 1000u
#define ROUND_NS (50 * NS_PER_US)
#define MAX_WINDOWS 256u

struct card {
    int fd;
    uint32_t node, address, arch;
    uint32_t window;
    char *uncached, *combining;
    char *bar;
    uint32_t bar_start;
    struct umd_lock lock;
};

static bool fail_gone(const struct card *card, struct dprint_error *error) {
    return dprint_fail(error, DPRINT_ERROR_DEVICE,
                       "the board at %s has been reset or removed. Start again once it is back",
                       pci_address_name(card->address).text);
}

static bool fail_call(const struct card *card, const char *what, struct dprint_error *error) {
    if (errno == ENODEV) {
        return fail_gone(card, error);
    }
    return fail_system(error, "cannot %s " NODE_FOLDER "/%u", what, card->node);
}

static bool aim(void *context, struct tile tile, uint64_t base, struct dprint_error *error) {
    const struct card *card = context;
    struct kmd_configuration configuration = {
        .id = card->window, .address = base, .x = (uint16_t)tile.x, .y = (uint16_t)tile.y, .ordering = STRICT_ORDERING};
    return driver_call(card->fd, KMD_CONFIGURE_TLB, &configuration) || fail_call(card, "aim a window of", error);
}

static bool read_window(void *context, uint32_t offset, void *bytes, uint32_t size, struct dprint_error *error) {
    const struct card *card = context;
    return driver_load(card->uncached + offset, card->combining + offset, bytes, size) || fail_gone(card, error);
}

static bool write_window(void *context, uint32_t offset, const void *bytes, uint32_t size, struct dprint_error *error) {
    const struct card *card = context;
    return driver_store(card->uncached + offset, bytes, size) || fail_gone(card, error);
}

static bool read_bar(void *context, uint32_t offset, uint32_t *value, struct dprint_error *error) {
    const struct card *card = context;
    return driver_load(card->bar + (offset - card->bar_start), NULL, value, sizeof *value) || fail_gone(card, error);
}

static bool wait_a_round(void *context, uint32_t round, struct dprint_error *error) {
    (void)context, (void)error;
    if (round >= SPINNING_ROUNDS) {
        driver_sleep(ROUND_NS);
    }
    return true;
}

static bool lock_queue(void *context, struct dprint_error *error) {
    return umd_lock_take(&((struct card *)context)->lock, error);
}

static void unlock_queue(void *context) {
    umd_lock_release(&((struct card *)context)->lock);
}

/* A lock on the node itself needs no file that both users can write, ends with its process, and tells the holder. */
static bool claim(void *context, struct dprint_error *error) {
    const struct card *card = context;
    struct flock range = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_len = 1};
    if (fcntl(card->fd, F_SETLK, &range) == 0) {
        return true;
    }
    fcntl(card->fd, F_GETLK, &range);
    return dprint_fail(error, DPRINT_ERROR_DEVICE,
                       "it already has a print server, PID %d, and two would take each other's prints. Stop that one, "
                       "or look with `tt-dprint dump`",
                       (int)range.l_pid);
}

static void close_card(void *context) {
    struct card *card = context;
    char *const windows[] = {card->uncached, card->combining};
    for (size_t i = 0; i < COUNT_OF(windows); i++) {
        if (windows[i] != NULL) {
            driver_unmap(windows[i], wiring_of(card->arch)->window_bytes);
        }
    }
    if (card->bar != NULL) {
        driver_unmap(card->bar, BAR_STRETCH_BYTES);
    }
    umd_lock_close(&card->lock);
    if (card->fd >= 0) {
        driver_close(card->fd);
    }
    free(card);
}

static bool is_spare(const struct wiring *wiring, uint32_t window) {
    for (const struct window_ids *ids = wiring->spare_windows;
         ids < wiring->spare_windows + COUNT_OF(wiring->spare_windows); ids++) {
        if (window >= ids->first && window <= ids->last) {
            return true;
        }
    }
    return false;
}

/* The driver gives the lowest free window, so those below a spare one are held for a moment, and never aimed. */
static bool allocate_window(struct card *card, struct kmd_allocation *allocation, struct dprint_error *error) {
    const struct wiring *wiring = wiring_of(card->arch);
    uint32_t passed[MAX_WINDOWS];
    uint32_t count = 0;
    bool ok = true;
    for (; count < MAX_WINDOWS; passed[count++] = allocation->id) {
        *allocation = (struct kmd_allocation){.size = wiring->window_bytes};
        if (!(ok = driver_call(card->fd, KMD_ALLOCATE_TLB, allocation)) || is_spare(wiring, allocation->id)) {
            break;
        }
    }
    if (!ok && errno == ENOMEM) {
        dprint_fail(error, DPRINT_ERROR_DEVICE,
                    NODE_FOLDER
                    "/%u has no free window that tt-metal leaves alone. Stop another process that uses the card",
                    card->node);
    } else if (!ok) {
        fail_call(card, "get a window of", error);
    }
    while (count != 0) {
        driver_call(card->fd, KMD_FREE_TLB, &passed[--count]);
    }
    card->window = allocation->id;
    return ok;
}

static bool map_card(struct card *card, bool observe, struct dprint_error *error) {
    const struct wiring *wiring = wiring_of(card->arch);
    struct kmd_mappings mappings = {.count = COUNT_OF(mappings.items)};
    struct kmd_allocation allocation;
    if (!driver_call(card->fd, KMD_QUERY_MAPPINGS, &mappings)) {
        return fail_call(card, "query", error);
    }
    if (observe && card->arch == DPRINT_BLACKHOLE) {
        /* Once its user has gone, a Blackhole may stop its cores' clocks. A driver without this call does not. */
        driver_call(card->fd, KMD_SET_POWER_STATE,
                    &(struct kmd_power){
                        .size = sizeof(struct kmd_power), .flag_count = KMD_POWER_FLAGS, .flags = KMD_POWER_TENSIX});
    }
    card->bar_start = wiring->bar_node_id / BAR_STRETCH_BYTES * BAR_STRETCH_BYTES;
    for (size_t i = 0; i < COUNT_OF(mappings.items); i++) {
        if (mappings.items[i].id == KMD_BAR0_UNCACHED) {
            card->bar = driver_map(card->fd, mappings.items[i].offset + card->bar_start, BAR_STRETCH_BYTES);
        }
    }
    if (card->bar != NULL && !allocate_window(card, &allocation, error)) {
        return false;
    }
    return (card->bar != NULL &&
            (card->uncached = driver_map(card->fd, allocation.uncached_offset, wiring->window_bytes)) != NULL &&
            (card->combining = driver_map(card->fd, allocation.combining_offset, wiring->window_bytes)) != NULL) ||
           fail_call(card, "map", error);
}

static bool fail_open(uint32_t node, struct dprint_error *error) {
    if (errno == EACCES || errno == EPERM) {
        return dprint_fail(error, DPRINT_ERROR_USAGE,
                           "no permission to open " NODE_FOLDER
                           "/%u. tt-kmd's udev rule gives it to every user; a container needs --device " NODE_FOLDER,
                           node);
    }
    return errno == EAGAIN
               ? dprint_fail(error, DPRINT_ERROR_DEVICE,
                             "another tool has " NODE_FOLDER "/%u to itself. Try again when it has finished", node)
               : fail_system(error, "cannot open " NODE_FOLDER "/%u", node);
}

/* With O_APPEND the driver changes nothing about the chip's power. */
static bool open_card(struct card *card, bool observe, struct dprint_error *error) {
    struct kmd_driver_info driver = {.room = sizeof driver - sizeof driver.room};
    struct kmd_device_info device = {.room = sizeof device - sizeof device.room};
    card->fd = driver_open(card->node, O_RDWR | O_CLOEXEC | O_NONBLOCK | (observe ? O_APPEND : 0));
    if (card->fd < 0) {
        return fail_open(card->node, error);
    }
    if (!driver_call(card->fd, KMD_GET_DRIVER_INFO, &driver) || !driver_call(card->fd, KMD_GET_DEVICE_INFO, &device)) {
        return fail_system(error, "cannot query " NODE_FOLDER "/%u", card->node);
    }
    if (driver.api_version < KMD_API_VERSION) {
        return dprint_fail(
            error, DPRINT_ERROR_USAGE,
            "the driver is too old: it has interface version %u, and %u is needed. Install tt-kmd 2.0 or later",
            driver.api_version, KMD_API_VERSION);
    }
    card->address = (uint32_t)device.domain << 16 | device.bus_device_function;
    return arch_of_pci_device(device.device, &card->arch) ||
           dprint_fail(error, DPRINT_ERROR_USAGE,
                       NODE_FOLDER "/%u is PCI device 0x%04x, and only Wormhole and Blackhole cards can be used. "
                                   "Choose one with --device pcie:N",
                       card->node, device.device);
}

static bool add_port(struct bytes *ports, uint32_t node, bool observe, struct dprint_error *error) {
    static const struct port_ops ops = {aim,        read_window,  write_window, read_bar,  wait_a_round,
                                        lock_queue, unlock_queue, claim,        close_card};
    struct card *card = bytes_reserve(ports, sizeof(struct port)) == NULL ? NULL : malloc(sizeof *card);
    if (card == NULL) {
        return fail_memory(error);
    }
    *card = (struct card){.fd = -1, .node = node, .lock.node = node};
    struct port *port = ARRAY_PUSH(ports, struct port);
    *port = (struct port){.ops = &ops, .context = card};
    bool ok = open_card(card, observe, error);
    port->arch = card->arch;
    snprintf(port->place, sizeof port->place, "%.16s (node %u)", pci_address_name(card->address).text, node);
    return ok;
}

static uint32_t address_of(const struct port *port) {
    return ((const struct card *)port->context)->address;
}

static int by_address(const void *a, const void *b) {
    return (address_of(a) > address_of(b)) - (address_of(a) < address_of(b));
}

/* Puts the cards in the order in which tt-metal numbers them. They are opened as observers, to disturb none. */
static bool choose_nodes(struct bytes *nodes, const char *visible, struct dprint_error *error) {
    struct bytes ports = {0};
    uint32_t addresses[MAX_PCI_CHIPS];
    uint32_t count = (uint32_t)ARRAY_COUNT(nodes, uint32_t);
    uint64_t mask = 0;
    bool ok = count <= MAX_PCI_CHIPS || dprint_fail(error, DPRINT_ERROR_USAGE,
                                                    "there are more than the limit of %u chips on PCIe", MAX_PCI_CHIPS);
    ARRAY_FOR(const uint32_t, node, nodes) {
        ok = ok && add_port(&ports, *node, true, error);
    }
    if (ok) {
        struct port *sorted = ARRAY_ITEMS(&ports, struct port);
        qsort(sorted, count, sizeof *sorted, by_address);
        for (uint32_t i = 0; i < count; i++) {
            addresses[i] = address_of(&sorted[i]);
        }
        ok = visible_parse(visible, addresses, count, &mask, error);
        nodes->size = 0;
        for (uint32_t i = 0; i < count; i++) {
            bytes_append(nodes, &((const struct card *)sorted[i].context)->node, (mask >> i & 1) * sizeof(uint32_t));
        }
    }
    ports_close(&ports);
    return ok;
}

static bool find_nodes(struct bytes *nodes, uint32_t wanted, const char *visible, struct dprint_error *error) {
    driver_list_nodes(nodes);
    if (nodes->size == 0) {
        return dprint_fail(
            error, DPRINT_ERROR_USAGE, "%s",
            driver_sees_card()
                ? "there is a Tenstorrent card, but no " NODE_FOLDER
                  ": the driver is not loaded. Try `sudo modprobe tenstorrent`; a container needs --device " NODE_FOLDER
                : "there is no Tenstorrent card in this machine. `run` works without one, on --device emu:wormhole");
    }
    if (wanted == ALL_NODES) {
        return choose_nodes(nodes, visible, error);
    }
    ARRAY_FOR(const uint32_t, node, nodes) {
        if (*node == wanted) {
            nodes->size = 0;
            bytes_append(nodes, &wanted, sizeof wanted);
            return true;
        }
    }
    return dprint_fail(error, DPRINT_ERROR_USAGE,
                       "there is no " NODE_FOLDER "/%u. `tt-dprint info --device pcie` lists the chips", wanted);
}

struct dprint_device *pcie_open(uint32_t node, const struct dprint_device_options *options,
                                struct dprint_error *error) {
    struct bytes nodes = {0};
    struct bytes ports = {0};
    bool ok = find_nodes(&nodes, node, options->visible, error);
    ARRAY_FOR(const uint32_t, chosen, &nodes) {
        ok = ok && add_port(&ports, *chosen, options->observe, error);
    }
    bytes_free(&nodes);
    if (!ok) {
        ports_close(&ports);
        return NULL;
    }
    ARRAY_FOR(struct port, port, &ports) {
        map_card(port->context, options->observe, &port->failure);
    }
    return system_open(&ports, NULL, !options->observe || options->observe_remote, error);
}

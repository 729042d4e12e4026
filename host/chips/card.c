#include "host/chips/card.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "host/chips/driver.h"
#include "host/chips/mmio.h"
#include "host/chips/umd_lock.h"
#include "host/device/visible.h"
#include "util/clock.h"

#define BAR_STRETCH_BYTES 0x10000u /* a multiple of any page size */
#define SPINNING_ROUNDS 1000u
#define ROUND_NS (50 * NS_PER_US)

/* Each window is mapped once: x86 Linux gives a second mapping the memory type of the first. */
struct window {
    uint32_t id;
    char *address;
    bool combining;
    bool aimed;
    struct noc_node node;
    uint64_t base;
};

struct card {
    int fd;
    uint32_t node, pci_address, arch;
    enum port_role role;
    bool driver_manages_power;
    struct window l1;        /* write-combining where that makes loads faster */
    struct window registers; /* uncached, since a register must not be read by guess or with its neighbours */
    struct window *current;  /* the one that was aimed last */
    char *bar;
    uint32_t bar_start;
    struct umd_lock lock;
};

static bool fail_gone(const struct card *card, struct dprint_error *error) {
    dprint_fail(error, DPRINT_ERROR_DEVICE, "the board at %s has been reset or removed",
                pci_address_name(card->pci_address).text);
    error->system_error = ENODEV;
    return false;
}

static bool fail_call(const struct card *card, const char *what, struct dprint_error *error) {
    if (errno == ENODEV) {
        return fail_gone(card, error);
    }
    return fail_system(error, "cannot %s " NODE_FOLDER "/%u", what, card->node);
}

/* ---- The port's functions. ---- */

static bool aim(void *context, struct noc_node node, uint64_t base, struct dprint_error *error) {
    struct card *card = context;
    struct window *window = base < arch_get(card->arch)->tensix_l1_bytes ? &card->l1 : &card->registers;
    card->current = window;
    if (window->aimed && noc_node_equals(window->node, node) && window->base == base) {
        return true;
    }
    struct kmd_configuration configuration = {.id = window->id,
                                              .address = base,
                                              .x = (uint16_t)node.x,
                                              .y = (uint16_t)node.y,
                                              .noc = (uint8_t)node.noc,
                                              .ordering = STRICT_ORDERING};
    window->node = node;
    window->base = base;
    window->aimed = driver_call(card->fd, KMD_CONFIGURE_TLB, &configuration);
    return window->aimed || fail_call(card, "aim a window of", error);
}

static bool read_window(void *context, uint32_t offset, void *bytes, uint32_t size, struct dprint_error *error) {
    const struct card *card = context;
    return driver_load(card->current->address + offset, card->current->combining, bytes, size,
                       driver_now_ns() + PORT_SLOW_NS) ||
           fail_gone(card, error);
}

static bool write_window(void *context, uint32_t offset, const void *bytes, uint32_t size, struct dprint_error *error) {
    const struct card *card = context;
    return driver_store(card->current->address + offset, bytes, size) || fail_gone(card, error);
}

static bool read_bar(void *context, uint32_t offset, uint32_t *value, struct dprint_error *error) {
    const struct card *card = context;
    return driver_load(card->bar + (offset - card->bar_start), false, value, sizeof *value, 0) ||
           fail_gone(card, error);
}

static bool wait_a_round(void *context, uint32_t round, struct dprint_error *error) {
    (void)context, (void)error;
    if (round >= SPINNING_ROUNDS) {
        driver_sleep(ROUND_NS);
    }
    return true;
}

static uint64_t now_ns(void *context) {
    (void)context;
    return driver_now_ns();
}

/* If another descriptor has the lock, the status is DPRINT_ERROR_BUSY. */
static bool use_lock(const struct card *card, uint32_t action, uint8_t index, struct dprint_error *error) {
    struct kmd_lock lock = {
        .room = sizeof lock - offsetof(struct kmd_lock, succeeded), .action = action, .index = index};
    if (!driver_call(card->fd, KMD_LOCK_CTL, &lock)) {
        return fail_call(card, "lock", error);
    }
    return lock.succeeded != 0 || umd_lock_fail_busy(&card->lock, error);
}

/* Old releases of UMD lock in /dev/shm, new ones in the driver, and some in both. */
static bool lock_queue(void *context, struct dprint_error *error) {
    struct card *card = context;
    if (!umd_lock_take(&card->lock, error)) {
        return false;
    }
    if (!use_lock(card, KMD_TRY_LOCK, KMD_LOCK_REMOTE_QUEUE, error)) {
        umd_lock_release(&card->lock);
        return false;
    }
    return true;
}

static void unlock_queue(void *context) {
    struct card *card = context;
    struct dprint_error ignored; /* only after a reset, and the lock then ends with the descriptor */
    use_lock(card, KMD_UNLOCK, KMD_LOCK_REMOTE_QUEUE, &ignored);
    umd_lock_release(&card->lock);
}

/*
 * The driver's lock holds across containers, and does not tell its holder. So the holder also locks a range of the node
 * whose length is its process id, which those who share that file can read.
 */
static bool claim(void *context, struct dprint_error *error) {
    const struct card *card = context;
    struct flock range = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_len = getpid()};
    if (use_lock(card, KMD_TRY_LOCK, KMD_LOCK_PRINT_SERVER, error)) {
        fcntl(card->fd, F_OFD_SETLK, &range);
        return true;
    }
    if (error->status != DPRINT_ERROR_BUSY) {
        return false;
    }
    char holder[32] = "perhaps in another container";
    if (fcntl(card->fd, F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK) {
        snprintf(holder, sizeof holder, "PID %ld", (long)range.l_len);
    }
    return dprint_fail(error, DPRINT_ERROR_BUSY,
                       "it already has a print server, %s, and two would take each other's prints. Stop that one, "
                       "or look with `tt-dprint dump`",
                       holder);
}

/*
 * The driver turns off what no descriptor asks for, as happens the moment that tt-metal exits, when there are still
 * prints to read. The firmware halts the kernels only as it stops their clocks. So whoever keeps those on must keep
 * DRAM on too, or it would go off under running kernels.
 */
static bool power_up(void *context, bool at_full_clock) {
    const struct card *card = context;
    struct kmd_power power = {.size = sizeof power,
                              .flag_count = KMD_POWER_FLAG_COUNT,
                              .flags = at_full_clock ? KMD_POWER_ALL : KMD_POWER_AWAKE};
    return !card->driver_manages_power || driver_call(card->fd, KMD_SET_POWER_STATE, &power);
}

static void unmap(char *address, size_t size) {
    if (address != NULL) {
        driver_unmap(address, size);
    }
}

void card_close(struct card *card) {
    if (card->bar != NULL) {
        unmap(card->l1.address, wiring_of(card->arch)->window_bytes);
        unmap(card->registers.address, wiring_of(card->arch)->window_bytes);
        unmap(card->bar, BAR_STRETCH_BYTES);
    }
    umd_lock_close(&card->lock);
    driver_close(card->fd);
    free(card);
}

static void close_port(void *context) {
    card_close(context);
}

/* ---- Opening. ---- */

static bool fail_open(uint32_t node, struct dprint_error *error) {
    if (errno == EACCES || errno == EPERM) {
        return dprint_fail(error, DPRINT_ERROR_USAGE,
                           "no permission to open " NODE_FOLDER
                           "/%u. tt-kmd's udev rule gives it to every user; a container needs --device " NODE_FOLDER,
                           node);
    }
    if (errno == EAGAIN) {
        return dprint_fail(error, DPRINT_ERROR_DEVICE,
                           "another tool has " NODE_FOLDER "/%u to itself. Try again when it has finished", node);
    }
    return fail_system(error, "cannot open " NODE_FOLDER "/%u", node);
}

static bool identify(struct card *card, struct dprint_error *error) {
    struct kmd_driver_info driver = {.room = sizeof driver - sizeof driver.room};
    struct kmd_device_info device = {.room = sizeof device - sizeof device.room};
    if (!driver_call(card->fd, KMD_GET_DRIVER_INFO, &driver) || !driver_call(card->fd, KMD_GET_DEVICE_INFO, &device)) {
        return fail_system(error, "cannot query " NODE_FOLDER "/%u", card->node);
    }
    if (driver.api_version < KMD_API_VERSION) {
        return dprint_fail(
            error, DPRINT_ERROR_USAGE,
            "the driver is too old: it has interface version %u, and %u is needed. Install tt-kmd 2.0 or later",
            driver.api_version, KMD_API_VERSION);
    }
    if (!arch_of_pci_device(device.device, &card->arch)) {
        return dprint_fail(error, DPRINT_ERROR_USAGE,
                           NODE_FOLDER "/%u is PCI device 0x%04x, and only Wormhole and Blackhole cards can be used. "
                                       "The device pcie:N is one node alone",
                           card->node, device.device);
    }
    card->pci_address = (uint32_t)device.domain << 16 | device.bus_device_function;
    card->driver_manages_power = KMD_RELEASE(driver.major, driver.minor) >= KMD_RELEASE_WITH_POWER;
    return true;
}

struct card *card_open(uint32_t node, enum port_role role, struct dprint_error *error) {
    /* With O_APPEND the driver changes nothing about the chip's power until it is asked to. */
    int fd = driver_open(node, O_RDWR | O_CLOEXEC | O_NONBLOCK | (role != PORT_RUNS ? O_APPEND : 0));
    if (fd < 0) {
        fail_open(node, error);
        return NULL;
    }
    struct card *card = malloc(sizeof *card);
    if (card == NULL) {
        driver_close(fd);
        fail_memory(error);
        return NULL;
    }
    *card = (struct card){.fd = fd, .node = node, .role = role, .lock.node = node};
    if (!identify(card, error)) {
        card_close(card);
        return NULL;
    }
    return card;
}

uint32_t card_pci_address(const struct card *card) {
    return card->pci_address;
}

uint32_t card_arch(const struct card *card) {
    return card->arch;
}

static bool map_bar(struct card *card, struct dprint_error *error) {
    struct kmd_mappings mappings = {.count = COUNT_OF(mappings.items)};
    if (!driver_call(card->fd, KMD_QUERY_MAPPINGS, &mappings)) {
        return fail_call(card, "query", error);
    }
    card->bar_start = wiring_of(card->arch)->bar_node_id / BAR_STRETCH_BYTES * BAR_STRETCH_BYTES;
    for (size_t i = 0; i < COUNT_OF(mappings.items); i++) {
        if (mappings.items[i].id == KMD_BAR0_UNCACHED) {
            card->bar = driver_map(card->fd, mappings.items[i].offset + card->bar_start, BAR_STRETCH_BYTES);
        }
    }
    return card->bar != NULL || fail_call(card, "map", error);
}

static bool is_spare(const struct wiring *wiring, uint32_t window) {
    for (size_t i = 0; i < COUNT_OF(wiring->spare_windows); i++) {
        if (window >= wiring->spare_windows[i].first && window <= wiring->spare_windows[i].last) {
            return true;
        }
    }
    return false;
}

static bool fail_allocation(const struct card *card, struct dprint_error *error) {
    if (errno != ENOMEM) {
        return fail_call(card, "get a window of", error);
    }
    return dprint_fail(error, DPRINT_ERROR_DEVICE,
                       NODE_FOLDER
                       "/%u has no free window that tt-metal leaves alone. Stop another process that uses the card",
                       card->node);
}

typedef VECTOR(uint32_t) window_id_vector;

/* The driver gives the lowest free window. Those below a spare one go into `passed`, and are never aimed. */
static bool map_window(struct card *card, struct window *window, window_id_vector *passed, struct dprint_error *error) {
    const struct wiring *wiring = wiring_of(card->arch);
    struct kmd_allocation allocation;
    for (;;) {
        allocation = (struct kmd_allocation){.size = wiring->window_bytes};
        if (!driver_call(card->fd, KMD_ALLOCATE_TLB, &allocation)) {
            return fail_allocation(card, error);
        }
        if (is_spare(wiring, allocation.id)) {
            break;
        }
        if (!VECTOR_PUSH(passed, allocation.id)) {
            return fail_memory(error);
        }
    }
    window->id = allocation.id;
    window->address = driver_map(card->fd, window->combining ? allocation.combining_offset : allocation.uncached_offset,
                                 wiring->window_bytes);
    return window->address != NULL || fail_call(card, "map", error);
}

static void map_card(struct card *card, struct dprint_error *error) {
    SCOPED_MEMORY window_id_vector passed = {0};
    card->l1.combining = MMIO_STREAMS;
    if (map_bar(card, error) && map_window(card, &card->l1, &passed, error)) {
        map_window(card, &card->registers, &passed, error);
    }
    VECTOR_FOR(id, &passed) {
        driver_call(card->fd, KMD_FREE_TLB, id);
    }
}

struct port card_make_port(struct card *card) {
    static const struct port_ops ops = {.aim = aim,
                                        .read = read_window,
                                        .write = write_window,
                                        .read_bar = read_bar,
                                        .wait = wait_a_round,
                                        .now_ns = now_ns,
                                        .lock_queue = lock_queue,
                                        .unlock_queue = unlock_queue,
                                        .claim = claim,
                                        .power_up = power_up,
                                        .close = close_port};
    struct port port = {.ops = &ops, .context = card, .arch = card->arch, .role = card->role};
    snprintf(port.place, sizeof port.place, "%.16s (node %u)", pci_address_name(card->pci_address).text, card->node);
    map_card(card, &port.failure);
    return port;
}

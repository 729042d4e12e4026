#include "tests/support/driver_model.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include "decoder/elf/kernel_file.h"
#include "decoder/wire/context.h"
#include "host/chips/driver.h"
#include "host/chips/system.h"
#include "host/emulator/emulator.h"
#include "util/file.h"
#include "util/processes.h"

#define MAX_FDS 128
#define MAX_WINDOWS 202u
#define MAX_MAPPINGS 32u
#define KMD_LOCKS 64u
#define HUNG_READ_NS (700 * NS_PER_MS)
#define UNCACHED_WINDOWS (6ull << 36)
#define COMBINING_WINDOWS (7ull << 36)

struct model model;

static struct window {
    int owner; /* an fd, or zero */
    uint32_t mappings;
    struct noc_node node;
    uint64_t base;
} windows[MODEL_NODES][MAX_WINDOWS];

static struct mapping {
    char *address;
    size_t size;
    uint64_t offset;
    uint32_t node;
    int fd;
} mappings[MAX_MAPPINGS];

static uint32_t node_of_fd[MAX_FDS];
static uint32_t power_of_fd[MAX_FDS];
static int locks[MAX_FDS][KMD_LOCKS]; /* descriptors of files that hold them, or zero */
static off_t resets_at_open[MAX_FDS];

static void require(bool condition, const char *what) {
    if (!condition) {
        fprintf(stderr, "the driver's model: %s\n", what);
        abort();
    }
}

static bool is_wormhole(void) {
    return dprint_device_chip(model.emulator, 0)->arch == DPRINT_WORMHOLE;
}

static uint32_t window_bytes(void) {
    return is_wormhole() ? 1u << 20 : 2u << 20;
}

void model_start(const char *system) {
    struct dprint_error error;
    model.emulator = emulator_open(system, &(struct dprint_device_options){0}, &error);
    require(model.emulator != NULL, error.message);
    uint32_t chips = dprint_device_chip_count(model.emulator);
    model.node_count = is_wormhole() && chips > 1 ? chips / 2 : chips;
    model.api_version = 2;
    model.minor_release = 10;
    model.firmware_release = 0x13070000;
    firmware_start(model.emulator, model.node_count);
}

/* As under tt-metal, what a server has planned for the block stays. */
static void launch_on_each_chip(const char *elf) {
    SCOPED_BY(kernel_file_close) struct kernel_file file = {0};
    struct dprint_error error;
    require(kernel_file_open(&file, elf, &error), error.message);
    const struct byte_range range = context_host_part(&file.section.layout);
    for (uint32_t chip = 0; chip < dprint_device_chip_count(model.emulator); chip++) {
        const struct dprint_core core = {.chip = chip};
        char plan[MAX_FRONT_BYTES];
        void *place = emulator_core(model.emulator, core)->l1 + file.section.layout.address + range.offset;
        memcpy(plan, place, range.size);
        require(dprint_device_launch(model.emulator, core, &elf, 1, &error), error.message);
        memcpy(place, plan, range.size);
    }
    for (int round = 0; round < 100; round++) {
        dprint_device_advance(model.emulator);
    }
}

static void start_from_environment(void) {
    char system[32] = "";
    char elf[256] = "";
    if (model.emulator != NULL || getenv("TEST_MODEL") == NULL ||
        sscanf(getenv("TEST_MODEL"), "%31s %255s", system, elf) < 1) {
        return;
    }
    model_start(system);
    if (*elf != 0) {
        launch_on_each_chip(elf);
    }
}

void driver_list_nodes(node_vector *nodes) {
    start_from_environment();
    for (uint32_t node = 0; node < model.node_count; node++) {
        VECTOR_PUSH(nodes, node);
    }
}

void driver_list_nodes_of(pid_t process, node_vector *nodes) {
    SCOPED(bytes) path = {0};
    for (uint32_t node = 0; node < model.node_count; node++) {
        SCOPED_FD int fd = open(path_of(&path, "node-%u", node), O_RDONLY | O_CLOEXEC);
        if (fd >= 0 && processes_has_open(process, fd)) {
            VECTOR_PUSH(nodes, node);
        }
    }
}

static bool was_reset(int fd) {
    return model.nodes[node_of_fd[fd]].health == WAS_RESET || lseek(fd, 0, SEEK_END) != resets_at_open[fd];
}

static void send_power(uint32_t node) {
    firmware_set_power(&model.nodes[node].power, model_power(node), model.firmware_release);
}

void model_set_power_of_others(uint32_t node, uint32_t flags) {
    model.nodes[node].power_of_others = flags;
    send_power(node);
}

bool driver_sees_card(void) {
    return model.card_without_driver;
}

/* A file in the current folder, so that locks on the node work between processes. */
int driver_open(uint32_t node, int flags) {
    char path[32];
    snprintf(path, sizeof path, "node-%u", node);
    model.nodes[node].last_open_flags = flags;
    errno = model.nodes[node].open_error;
    int fd = errno != 0 ? -1 : open(path, flags | O_CREAT, 0600);
    require(fd < MAX_FDS, "too many descriptors are open");
    if (fd >= 0) {
        node_of_fd[fd] = node;
        power_of_fd[fd] = (flags & O_APPEND) != 0 ? 0 : 0xE;
        resets_at_open[fd] = lseek(fd, 0, SEEK_END);
    }
    return fd;
}

static void unlock(int fd, uint32_t index) {
    if (locks[fd][index] != 0) {
        close(locks[fd][index]);
        locks[fd][index] = 0;
    }
}

/* Each lock is a file too, as lock-0-18. */
static int use_lock(int fd, struct kmd_lock *lock) {
    SCOPED(bytes) path = {0};
    require(lock->room == 4 && lock->action <= 1 && lock->index < KMD_LOCKS, "a call for a lock is wrong");
    lock->succeeded = 1;
    if (lock->action == 1) {
        unlock(fd, lock->index);
        return 0;
    }
    const int file =
        open(path_of(&path, "lock-%u-%u", node_of_fd[fd], lock->index), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (flock(file, LOCK_EX | LOCK_NB) == 0) {
        locks[fd][lock->index] = file;
    } else {
        lock->succeeded = 0;
        close(file);
    }
    return 0;
}

void driver_close(int fd) {
    for (struct window *window = windows[node_of_fd[fd]]; window < windows[node_of_fd[fd]] + MAX_WINDOWS; window++) {
        if (window->owner == fd) {
            model.nodes[node_of_fd[fd]].windows_held--;
            window->owner = 0;
        }
    }
    for (uint32_t index = 0; index < KMD_LOCKS; index++) {
        unlock(fd, index);
    }
    if (power_of_fd[fd] != 0) {
        power_of_fd[fd] = 0;
        send_power(node_of_fd[fd]);
    }
    close(fd);
}

uint32_t model_power(uint32_t node) {
    if (model.minor_release < 6) {
        return 0xE; /* such a driver leaves the chip as it boots */
    }
    uint32_t flags = model.nodes[node].power_of_others;
    for (int fd = 0; fd < MAX_FDS; fd++) {
        flags |= node_of_fd[fd] == node ? power_of_fd[fd] : 0;
    }
    return flags;
}

static int set_power(int fd, const struct kmd_power *power) {
    if (model.minor_release < 6 || model.nodes[node_of_fd[fd]].refuses_power || power->size != 40) {
        return EINVAL;
    }
    power_of_fd[fd] = (power->flags | ~0u << (power->flag_count & 0xF)) & 0xF;
    send_power(node_of_fd[fd]);
    return 0;
}

static int allocate(int fd, struct kmd_allocation *allocation) {
    struct model_node *node = &model.nodes[node_of_fd[fd]];
    if (allocation->size != window_bytes()) {
        return EINVAL;
    }
    for (uint32_t id = node->windows_of_others; id < (is_wormhole() ? 156 : 201); id++) {
        if (windows[node_of_fd[fd]][id].owner == 0) {
            windows[node_of_fd[fd]][id] = (struct window){.owner = fd};
            *allocation = (struct kmd_allocation){.id = id,
                                                  .uncached_offset = UNCACHED_WINDOWS + id * allocation->size,
                                                  .combining_offset = COMBINING_WINDOWS + id * allocation->size};
            node->windows_held++;
            return 0;
        }
    }
    return ENOMEM;
}

static int configure(int fd, const struct kmd_configuration *configuration) {
    uint32_t id = configuration->id;
    struct window *window = &windows[node_of_fd[fd]][id];
    require(is_wormhole() ? id >= 96 : (id >= 14 && id <= 37) || id >= 192,
            "a window that an old tt-metal uses was aimed");
    require(configuration->ordering == 1, "a window is not strictly ordered");
    if (window->owner != fd || configuration->address % window_bytes() != 0) {
        return window->owner != fd ? EPERM : EINVAL;
    }
    window->node = (struct noc_node){configuration->x, configuration->y, configuration->noc};
    window->base = configuration->address;
    return 0;
}

static int free_window(int fd, uint32_t id) {
    struct window *window = &windows[node_of_fd[fd]][id];
    if (window->owner != fd || window->mappings != 0) {
        return window->owner != fd ? EPERM : EBUSY;
    }
    window->owner = 0;
    model.nodes[node_of_fd[fd]].windows_held--;
    return 0;
}

static int answer(int fd, enum kmd_request request, void *argument) {
    if (request == KMD_GET_DRIVER_INFO) {
        *(struct kmd_driver_info *)argument = (struct kmd_driver_info){
            .api_version = model.api_version, .major = 2, .minor = (uint8_t)model.minor_release};
    } else if (request == KMD_GET_DEVICE_INFO) {
        *(struct kmd_device_info *)argument = (struct kmd_device_info){
            .device = is_wormhole() ? 0x401E : 0xB140, .bus_device_function = (uint16_t)((0x40 - node_of_fd[fd]) << 8)};
    } else if (was_reset(fd)) {
        return ENODEV;
    } else if (request == KMD_LOCK_CTL) {
        return use_lock(fd, argument);
    } else if (request == KMD_QUERY_MAPPINGS) {
        ((struct kmd_mappings *)argument)->items[0] = (struct kmd_mapping){.id = 1, .size = 512u << 20};
    } else if (request == KMD_SET_POWER_STATE) {
        return set_power(fd, argument);
    } else if (request == KMD_ALLOCATE_TLB) {
        return allocate(fd, argument);
    } else if (request == KMD_CONFIGURE_TLB) {
        return configure(fd, argument);
    } else {
        return free_window(fd, *(uint32_t *)argument);
    }
    return 0;
}

bool driver_call(int fd, enum kmd_request request, void *argument) {
    errno = answer(fd, request, argument);
    return errno == 0;
}

static struct window *window_at(const struct mapping *mapping) {
    return mapping->offset < UNCACHED_WINDOWS
               ? NULL
               : &windows[mapping->node][mapping->offset % (1ull << 36) / window_bytes()];
}

/* The addresses are reserved and never touched. */
void *driver_map(int fd, uint64_t offset, size_t size) {
    struct mapping *mapping = mappings;
    while (mapping->address != NULL) {
        mapping++;
    }
    *mapping = (struct mapping){mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), size, offset,
                                node_of_fd[fd], fd};
    if (window_at(mapping) != NULL) {
        require(window_at(mapping)->owner == fd, "another's window was mapped");
        require(window_at(mapping)->mappings == 0, "a window was mapped twice, so both have the first one's type");
        window_at(mapping)->mappings++;
    }
    return mapping->address;
}

static struct mapping *mapping_at(const void *address, size_t size) {
    for (struct mapping *mapping = mappings; mapping < mappings + MAX_MAPPINGS; mapping++) {
        if ((uintptr_t)address - (uintptr_t)mapping->address < mapping->size) {
            require((size_t)((const char *)address - mapping->address) + size <= mapping->size &&
                        ((uintptr_t)address | size) % 4 == 0,
                    "an access is not whole words of one window");
            return mapping;
        }
    }
    abort();
}

void driver_unmap(void *address, size_t size) {
    struct mapping *mapping = mapping_at(address, size);
    if (window_at(mapping) != NULL) {
        window_at(mapping)->mappings--;
    }
    munmap(address, size);
    *mapping = (struct mapping){0};
}

static uint32_t bar_register(uint64_t offset) {
    bool is_configuration = offset == (is_wormhole() ? 0x1FF50100 : 0x1FD04100);
    require(is_configuration || offset == (is_wormhole() ? 0x1FF5002C : 0x1FD04044),
            "an unknown register of BAR0 was read");
    return is_configuration && !model.translation_is_off ? 1u << 14 : 0;
}

static bool access_chip(const void *address, void *bytes, uint32_t size, bool writing) {
    const struct mapping *mapping = mapping_at(address, size);
    const struct window *window = window_at(mapping);
    struct model_node *node = &model.nodes[mapping->node];
    uint64_t offset = (uint64_t)((const char *)address - mapping->address);
    if (was_reset(mapping->fd)) {
        return false;
    }
    const bool noc_is_hung =
        window != NULL && (node->health == NOC_HUNG || (node->health == NOC_0_HUNG && window->node.noc == 0));
    if (noc_is_hung || node->health == BUS_HUNG || (window != NULL && node->health == NOC_CRAWLS)) {
        node->hung_accesses++;
        node->long_hung_accesses += size > 4;
        model.delay_ns += node->health != BUS_HUNG ? HUNG_READ_NS : 0;
    } else if (node->pauses != 0) {
        node->pauses--;
        model.delay_ns += HUNG_READ_NS;
    }
    if (noc_is_hung || node->health == BUS_HUNG) {
        memset(bytes, 0xFF, writing ? 0 : size);
    } else if (window == NULL) {
        memcpy(bytes, &(uint32_t){bar_register(mapping->offset + offset)}, size);
    } else {
        require(mapping->offset < COMBINING_WINDOWS || window->base + offset < 0x180000,
                "a register was accessed through a write-combining window");
        struct firmware_state state = {.link = node->link,
                                       .release = model.firmware_release,
                                       .tensix_is_gated = (model_power(mapping->node) & POWER_TENSIX) == 0};
        uint32_t chip = model.node_count - 1 - mapping->node; /* in PCI order */
        firmware_access(chip, state, window->node, window->base + offset, bytes, size, writing);
    }
    return true;
}

bool driver_load(const void *address, bool combining, void *bytes, uint32_t size, uint64_t deadline_ns) {
    static unsigned loads;
    require(deadline_ns < driver_now_ns() + HUNG_READ_NS, "a read of a hung NoC would go on after its first load");
    require(combining == (mapping_at(address, size)->offset >= COMBINING_WINDOWS),
            "a load is of the wrong kind for its window");
    if (++loads % 64 == 0 && getenv("TEST_MODEL") != NULL) {
        dprint_device_advance(model.emulator);
        if (rename("launch", "launched") == 0) {
            launch_on_each_chip("launched");
        }
    }
    return access_chip(address, bytes, size, false);
}

bool driver_store(void *address, const void *bytes, uint32_t size) {
    return access_chip(address, (void *)bytes, size, true);
}

/* The emulator counts cycles. They take twice as long at the idle clock, for which node 0 speaks for all. */
uint64_t driver_now_ns(void) {
    return device_now_ns(model.emulator) * ((model_power(0) & POWER_FULL_CLOCK) != 0 ? 1 : 2) + model.delay_ns;
}

void driver_sleep(uint64_t ns) {
    for (uint64_t end = driver_now_ns() + ns; driver_now_ns() < end;) {
        dprint_device_advance(model.emulator);
    }
}

int driver_open_shared(const char *name) {
    return open(name + 1, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
}

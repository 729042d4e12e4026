#include "host/watch/read_metal.h"

#define MAX_MESSAGE_BYTES 512u
#define MAX_CONFIG_BYTES 32u /* of one circular buffer */

/* The launch message of the op that the core is in. A later one may be loaded already, so the index chooses. */
struct message {
    const struct dprint_metal_map *map; /* null if there is none to read */
    uint32_t config_base;
    uint8_t bytes[MAX_MESSAGE_BYTES];
};

/* Both sides are little-endian. */
static uint64_t member(const struct message *message, uint32_t offset, uint32_t size) {
    uint64_t value = 0;
    if (size <= sizeof value && offset <= sizeof message->bytes - size) {
        memcpy(&value, message->bytes + offset, size);
    }
    return value;
}

/* For a member that is an offset from the base. */
static uint32_t address_in(const struct message *message, uint32_t offset, uint32_t size) {
    return message->config_base + (uint32_t)member(message, offset, size);
}

static void read_message(struct core_access *access, const struct hang_kernel *kernel, struct message *message) {
    *message = (struct message){0};
    if (kernel == NULL || !kernel->facts.under_metal) {
        return;
    }
    const struct dprint_metal_map *map = &kernel->map;
    uint32_t index = access_read_word(access, map->launch_index_address);
    if (index >= map->launch_count) {
        return;
    }
    access_read(access, map->launches_address + index * map->launch_bytes, message->bytes,
                min_u32(map->launch_bytes, sizeof message->bytes));
    message->config_base = (uint32_t)member(message, map->config_base, 4);
    if (!access->failed && access_is_in_l1(access, message->config_base)) {
        message->map = map;
    }
}

static bool takes_part(const struct message *message, const struct risc_launch *launches,
                       const struct risc_launch *busy, uint32_t index) {
    if (launches[index].state == LAUNCH_RUNNING || launches[index].state == LAUNCH_HALTED) {
        return true;
    }
    if (message->map == NULL) {
        return launches[index].state == LAUNCH_ENDED && busy->op != 0 && launches[index].op == busy->op;
    }
    bool is_joint = (message->map->flags & DPRINT_METAL_JOINT_COMPUTE) != 0 && index > DPRINT_TRISC0;
    uint64_t enables = member(message, message->map->enables, 1);
    return (enables >> (is_joint ? DPRINT_TRISC0 : index) & 1) != 0;
}

static uint64_t configured_buffers(const struct message *message) {
    const struct dprint_metal_map *map = message->map;
    if (map->buffer_mask_bytes != 0) {
        return member(message, map->buffer_mask, map->buffer_mask_bytes);
    }
    uint64_t count = member(message, map->buffer_mask, 1);
    return count < MAX_HANG_IDS ? (1ull << count) - 1 : UINT64_MAX;
}

/* The counters have 16 bits. */
static void read_buffers(struct core_access *access, const struct message *message, struct hang_core *core) {
    const struct dprint_metal_map *map = message->map;
    uint64_t mask = configured_buffers(message);
    uint32_t configs[MAX_HANG_IDS * MAX_CONFIG_BYTES / 4];
    if (map->buffer_config_bytes > MAX_CONFIG_BYTES || map->buffer_pages_offset >= map->buffer_config_bytes) {
        return;
    }
    if (mask != 0) {
        uint32_t ids = MAX_HANG_IDS - (uint32_t)__builtin_clzll(mask);
        access_read(access, address_in(message, map->buffers_offset, 2), configs, ids * map->buffer_config_bytes);
    }
    uint32_t count = min_u32(device_arch(access->device, access->core.chip)->circular_buffers, MAX_HANG_IDS);
    for (uint32_t id = 0; id < count; id++) {
        uint32_t pushed = 0;
        uint32_t popped = 0;
        if ((mask >> id & 1) == 0) {
            continue;
        }
        if (!access_read_register(access, map->popped_address + id * map->buffer_stride, &popped) ||
            !access_read_register(access, map->pushed_address + id * map->buffer_stride, &pushed)) {
            return;
        }
        core->buffers[id] = (struct hang_buffer){
            .pages = configs[(id * map->buffer_config_bytes + map->buffer_pages_offset) / 4],
            .pushed = (uint16_t)pushed,
            .filled = (int16_t)(pushed - popped),
        };
    }
    core->has_buffers = !access->failed;
}

static void read_semaphore(struct core_access *access, const struct message *message, struct hang_wait *wait) {
    const struct dprint_metal_map *map = message->map;
    uint32_t offset = wait->key - address_in(message, map->semaphores_offset, 2);
    if (map->semaphore_bytes != 0 && offset % map->semaphore_bytes == 0 &&
        offset / map->semaphore_bytes < map->semaphore_count) {
        wait->semaphore = offset / map->semaphore_bytes;
    }
    if (access_is_in_l1(access, wait->key)) {
        wait->present = access_read_word(access, wait->key);
        wait->is_counted = !access->failed;
    }
}

/* The counters run on from kernel to kernel, so only the difference means anything. */
static void read_noc_responses(struct core_access *access, const struct dprint_metal_map *map, struct hang_wait *wait) {
    uint32_t address = wait->kind == DPRINT_WAIT_NOC_READS    ? map->reads_address
                       : wait->kind == DPRINT_WAIT_NOC_WRITES ? map->writes_address
                                                              : map->atomics_address;
    uint32_t received = 0;
    wait->is_counted = wait->key < min_u32(map->noc_count, MAX_HANG_NOCS) &&
                       access_read_register(access, address + wait->key * map->noc_stride, &received);
    wait->wanted = wait->is_counted ? (int32_t)((uint32_t)wait->wanted - received) : 0;
}

/* `constant` is from the wait's entry. */
static uint32_t read_value(struct core_access *access, const struct dprint_metal_map *map, uint32_t constant,
                           uint8_t register_number, uint32_t in_slot) {
    if (constant != DPRINT_WAIT_VARIES) {
        return constant;
    }
    return map->saved_registers_address == 0
               ? in_slot
               : access_read_word(access, map->saved_registers_address + 4u * register_number);
}

static void read_wait(struct core_access *access, const struct message *message, struct hang_risc *risc,
                      const struct dprint_wait_site *site, const struct dprint_wait_slot *slot) {
    const struct dprint_metal_map *map = &hang_kernel_of(risc->kernel)->map;
    uint32_t key = risc->is_compute ? slot->compute.key : slot->data_movement.key;
    uint32_t wanted = risc->is_compute ? slot->compute.wanted : slot->data_movement.wanted;
    struct hang_wait *wait = &risc->wait;
    *wait = (struct hang_wait){
        .kind = (enum dprint_wait_kind)site->kind,
        .key = read_value(access, map, site->key, site->key_register, key),
        .wanted = read_value(access, map, site->wanted, site->wanted_register, wanted),
        .semaphore = NO_SEMAPHORE_ID,
    };
    risc->state = site->kind == DPRINT_WAIT_ASSERT ? RISC_FAILED : RISC_WAITING;
    if (wait_is_for_semaphore(wait)) {
        read_semaphore(access, message, wait);
    } else if (wait->kind >= DPRINT_WAIT_NOC_READS && wait->kind <= DPRINT_WAIT_NOC_ATOMICS) {
        read_noc_responses(access, message->map, wait);
    }
}

/* An address counts only if the ELF file has a mark there, so a stray store cannot invent a wait. */
static void read_slot(struct core_access *access, const struct message *message, struct hang_risc *risc,
                      const struct dprint_wait_slot *slot) {
    const struct hang_kernel *kernel = hang_kernel_of(risc->kernel);
    if (risc->is_compute && slot->address == DPRINT_WAIT_AFTER_RETURN) {
        risc->state = RISC_WAITING;
        risc->wait = (struct hang_wait){.kind = DPRINT_WAIT_COPROCESSOR, .after_return = true};
    }
    if (message->map == NULL || kernel == NULL || !kernel->facts.under_metal) {
        return;
    }
    uint32_t displacement = 0;
    if ((kernel->map.flags & DPRINT_METAL_IN_PLACE) == 0) {
        displacement = address_in(message, kernel->map.text_offset, 4) - kernel->entry;
    }
    risc->displacement = displacement;
    const struct dprint_wait_site *site = hang_kernel_site(kernel, slot->address - displacement, false);
    if (site != NULL) {
        read_wait(access, message, risc, site, slot);
        risc->address = site->address;
        risc->ra =
            ((slot->address & ~DPRINT_WAIT_CALLER_MASK) | (slot->caller & DPRINT_WAIT_CALLER_MASK)) - displacement;
    }
    if (risc->is_compute && hang_kernel_site(kernel, slot->compute.queued - displacement, true) != NULL) {
        risc->queued_address = slot->compute.queued - displacement;
    }
}

/* The launch does not say how many there are. They end at the latest where the next part of its data starts. */
static void find_arguments(const struct message *message, struct hang_risc *risc) {
    const struct dprint_metal_map *map = message->map;
    if (map == NULL || map->arguments_offsets == 0) {
        return;
    }
    const uint64_t start = member(message, map->arguments_offsets + 4 * risc->index, 2);
    uint64_t end = member(message, map->semaphores_offset, 2);
    /* Common arguments follow all others. An offset of zero may then only mean that a kernel has none. */
    const bool are_common_later = member(message, map->arguments_offsets + 4 * DPRINT_NCRISC, 2) != 0 ||
                                  member(message, map->arguments_offsets + 4 * DPRINT_TRISC0, 2) != 0;
    for (uint32_t i = 0; i < 2 * (DPRINT_TRISC0 + 1); i++) {
        const uint64_t other = member(message, map->arguments_offsets + 2 * i, 2);
        /* A kernel without arguments has the offset of the next RISC's, or of the common ones. */
        const bool may_follow = i % 2 != 0 ? other != 0 || !are_common_later : i / 2 > risc->index;
        const bool follows = may_follow && (member(message, map->enables, 1) >> i / 2 & 1) != 0;
        end = other > start || (other == start && follows) ? min_u64(end, other) : end;
    }
    risc->arguments_address = message->config_base + (uint32_t)start;
    risc->argument_room = end > start ? (uint32_t)(end - start) / 4 : 0;
}

void read_metal_core(struct core_access *access, const struct risc_launch *launches, const struct risc_launch *busy) {
    const struct arch *arch = device_arch(access->device, access->core.chip);
    struct message message;
    read_message(access, busy->kernel, &message);
    struct hang_core *core = snapshot_add_core(access->snapshot, access->core, busy->op);
    if (core == NULL) {
        return;
    }
    for (uint32_t index = 0; index < arch_risc_count(arch, access->core.type); index++) {
        const struct risc_launch *launch = &launches[index];
        struct hang_risc *risc =
            takes_part(&message, launches, busy, index) ? snapshot_add_risc(access->snapshot, arch, index) : NULL;
        if (risc == NULL) {
            continue;
        }
        if (launch->state == LAUNCH_NONE || (launch->state == LAUNCH_ENDED && launch->op != busy->op)) {
            risc->state = RISC_STARTING;
            continue;
        }
        risc->kernel = hang_kernel_facts(launch->kernel);
        risc->state = launch->state == LAUNCH_ENDED ? RISC_FINISHED : RISC_RUNNING;
        find_arguments(&message, risc);
        if (launch->state != LAUNCH_ENDED) {
            read_slot(access, &message, risc, &launch->slot);
        }
        if (launch->state == LAUNCH_HALTED) {
            risc->state = RISC_FAILED;
        }
    }
    if (message.map != NULL) {
        read_buffers(access, &message, core);
        snapshot_count_pages(access->snapshot, core);
    }
}

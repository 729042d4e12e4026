#include "host/watch/read_fabric.h"

#define TABLE "tensix_fabric_connections_l1_info_t"
#define CONNECTION "fabric_connection_info_t"
#define CHANNELS 16u
#define MAX_TABLE_BYTES 2048u
#define GO_SIGNAL_SHIFT 24u /* in a go message. The firmware clears the signal when its kernel has returned */
#define FREE_SLOTS_MASK 0x1FFFFu

static bool find_in_kernel(struct fabric_layout *layout, struct debug_info *debug) {
    return debug_info_member(debug, TABLE, "read_only", &layout->connections) &&
           debug_info_member(debug, TABLE, "valid_connections_mask", &layout->mask) &&
           debug_info_member(debug, CONNECTION, "edm_connection_handshake_addr", &layout->state) &&
           debug_info_member(debug, CONNECTION, "edm_worker_location_info_addr", &layout->client_info) &&
           debug_info_member(debug, CONNECTION, "num_buffers_per_channel", &layout->slots) &&
           debug_info_member(debug, CONNECTION, "worker_free_slots_stream_id", &layout->stream) &&
           debug_info_member(debug, CONNECTION, "edm_noc_x", &layout->x) &&
           debug_info_member(debug, CONNECTION, "edm_noc_y", &layout->y) &&
           debug_info_member(debug, "EDMChannelWorkerLocationInfo", "worker_xy", &layout->client);
}

bool fabric_layout_find(struct fabric_layout *layout, const struct snapshot *snapshot) {
    const struct kernel_facts *tried = NULL;
    VECTOR_FOR(risc, &snapshot->riscs) {
        struct kernel_facts *kernel = risc->kernel;
        if (kernel == NULL || kernel == tried ||
            !(kernel->signals_by_fabric || kernel->is_mux || wait_is_for_fabric(&risc->wait))) {
            continue;
        }
        if (find_in_kernel(layout, &hang_kernel_of(kernel)->debug)) {
            return true;
        }
        tried = kernel;
    }
    return false;
}

struct table {
    const struct fabric_layout *layout;
    uint8_t bytes[MAX_TABLE_BYTES];
};

/* Zero for a member that is no number, or lies outside. Both sides are little-endian. */
static uint32_t value_at(const struct table *table, uint32_t start, struct member_place member) {
    uint32_t value = 0;
    if (member.bytes <= sizeof value && start + member.offset + member.bytes <= sizeof table->bytes) {
        memcpy(&value, table->bytes + start + member.offset, member.bytes);
    }
    return value;
}

static void read_link(struct chip_access *chip, const struct table *table, uint32_t channel) {
    const struct fabric_layout *layout = table->layout;
    const uint32_t start = layout->connections.offset + channel * (layout->connections.bytes / CHANNELS);
    if (chip_access_find(chip, value_at(table, start, layout->x), value_at(table, start, layout->y)) != NULL) {
        return; /* this fabric has a mux of its own in front of each router */
    }
    struct core_access router = chip_access_core(chip, (struct dprint_core){chip->chip, DPRINT_ETHERNET, 0, channel});
    const uint32_t state = access_read_word(&router, value_at(table, start, layout->state));
    const uint32_t place =
        access_read_word(&router, value_at(table, start, layout->client_info) + layout->client.offset);
    const uint32_t go = access_read_word(&router, chip->map->router_go_address);
    const uint32_t slots = value_at(table, start, layout->slots);
    const uint32_t stream = value_at(table, start, layout->stream);
    uint32_t free_slots = 0;
    /* An Ethernet core has this many streams at least, and a simulator stops at a register that it lacks. */
    if (router.failed || state > LINK_CLOSING || stream >= 32 ||
        !access_read_register(&router, chip->map->free_slots_address + stream * chip->map->buffer_stride,
                              &free_slots)) {
        return;
    }
    struct hang_link link = {.chip = chip->index,
                             .channel = channel,
                             .has_ended = go >> GO_SIGNAL_SHIFT == 0,
                             .state = (enum link_state)state,
                             .queued = slots - min_u32(free_slots & FREE_SLOTS_MASK, slots)};
    const struct dprint_core *client = chip_access_find(chip, place & UINT16_MAX, place >> 16);
    if (client != NULL) {
        link.has_client = true;
        link.client_x = client->x;
        link.client_y = client->y;
    }
    VECTOR_PUSH(&chip->snapshot->links, link);
}

void read_links(struct chip_access *chip, const struct fabric_layout *layout) {
    struct table table = {.layout = layout};
    struct core_access worker = chip_access_core(chip, (struct dprint_core){chip->chip, DPRINT_TENSIX, 0, 0});
    const uint32_t bytes = layout->mask.offset + (uint32_t)sizeof(uint32_t);
    if (chip->map->connections_address == 0 || bytes > sizeof table.bytes) {
        return;
    }
    access_read(&worker, chip->map->connections_address, table.bytes, bytes);
    for (uint32_t channel = 0; channel < CHANNELS; channel++) {
        if ((value_at(&table, 0, layout->mask) >> channel & 1) != 0) {
            read_link(chip, &table, channel);
        }
    }
}

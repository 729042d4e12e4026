#include "host/chips/remote.h"

#include <string.h>

#define MAX_ROUNDS 20000u /* on a card, about two seconds: less than a kernel waits for the other chips */
#define POINTER_MASK (2 * QUEUE_SLOTS - 1)
#define WRITTEN offsetof(struct queue, written)
#define TAKEN offsetof(struct queue, taken)

struct transfer {
    const struct remote *remote;
    struct tile tile;
    uint32_t rounds;
    struct dprint_error *error;
};

bool remote_find(struct port *port, struct tile gateway, struct remote *remote, bool *found,
                 struct dprint_error *error) {
    static const uint32_t addresses[] = {ETHERNET_LINK_STATE, ETHERNET_ROUTING_IS_OFF, ETHERNET_OWN_BOARD,
                                         ETHERNET_PEER_BOARD, ETHERNET_PEER_PLACE,     ETHERNET_PEER_PLACE + 4};
    struct {
        uint32_t link, routing_is_off, own_board, peer_board, place, rack_and_shelf;
    } facts;
    for (size_t i = 0; i < COUNT_OF(addresses); i++) {
        if (!port_read(port, gateway, addresses[i], (char *)&facts + 4 * i, 4, error)) {
            return false;
        }
    }
    *found = facts.link == ETHERNET_LINK_IS_UP && facts.routing_is_off == 0 && facts.own_board == facts.peer_board;
    *remote = (struct remote){port, gateway, facts.place >> 16 & 0xFFF, facts.rack_and_shelf & 0xFFFF};
    return true;
}

static bool get(const struct transfer *transfer, size_t address, void *bytes, uint32_t size) {
    return port_read(transfer->remote->port, transfer->remote->gateway, address, bytes, size, transfer->error);
}

static bool put(const struct transfer *transfer, size_t address, const void *bytes, uint32_t size) {
    return port_write(transfer->remote->port, transfer->remote->gateway, address, bytes, size, transfer->error);
}

static bool wait_a_round(struct transfer *transfer) {
    const struct port *port = transfer->remote->port;
    if (!port->ops->wait(port->context, transfer->rounds, transfer->error)) {
        return false;
    }
    return ++transfer->rounds < MAX_ROUNDS || dprint_fail(transfer->error, DPRINT_ERROR_DEVICE,
                                                          "it does not answer through the Ethernet queue of %s. The "
                                                          "link is down, or a kernel has taken over that Ethernet core",
                                                          port->place);
}

/* Waits until the queue is empty, or until it is not. Gives the pointer to the next slot that will be taken. */
static bool await_queue(struct transfer *transfer, uint32_t queue, bool empty, uint32_t *taken) {
    for (uint32_t written = 0; get(transfer, queue + TAKEN, taken, 4) && get(transfer, queue + WRITTEN, &written, 4);) {
        if ((((written ^ *taken) & POINTER_MASK) == 0) == empty) {
            return true;
        }
        if (!wait_a_round(transfer)) {
            break;
        }
    }
    return false;
}

static size_t slot_address(uint32_t queue, uint32_t pointer) {
    return queue + offsetof(struct queue, slots) + pointer % QUEUE_SLOTS * sizeof(struct queue_slot);
}

static size_t data_address(uint32_t pointer) {
    return QUEUE_DATA + pointer % QUEUE_SLOTS * QUEUE_BLOCK_BYTES;
}

static bool advance(const struct transfer *transfer, size_t address, uint32_t pointer) {
    return put(transfer, address, &(uint32_t){(pointer + 1) & POINTER_MASK}, 4);
}

/* `bytes` is null for a read. */
static bool submit(struct transfer *transfer, uint32_t address, const void *bytes, uint32_t size) {
    const struct remote *remote = transfer->remote;
    struct queue_slot slot = {
        .target = address | (uint64_t)(transfer->tile.x | transfer->tile.y << 6 | remote->place << 12) << 36,
        .data = size,
        .flags = (bytes != NULL ? QUEUE_WRITE : QUEUE_READ) | (size > 4 ? QUEUE_BLOCK : 0),
        .rack_and_shelf = remote->rack_and_shelf,
    };
    uint32_t pointer = 0;
    if (bytes != NULL && size == 4) {
        memcpy(&slot.data, bytes, size);
    }
    transfer->rounds = 0;
    return await_queue(transfer, QUEUE_REQUESTS, true, &pointer) &&
           (bytes == NULL || size == 4 || put(transfer, data_address(pointer), bytes, size)) &&
           put(transfer, slot_address(QUEUE_REQUESTS, pointer), &slot, sizeof slot) &&
           advance(transfer, QUEUE_REQUESTS + WRITTEN, pointer);
}

/* The firmware takes a response slot first, and sets its flags when the data has come. */
static bool take_response(struct transfer *transfer, void *bytes, uint32_t size) {
    uint32_t pointer = 0;
    uint32_t flags = 0;
    bool ok = await_queue(transfer, QUEUE_RESPONSES, false, &pointer);
    size_t slot = slot_address(QUEUE_RESPONSES, pointer);
    while (ok && (ok = get(transfer, slot + offsetof(struct queue_slot, flags), &flags, 4)) && flags == 0) {
        ok = wait_a_round(transfer);
    }
    if (!ok ||
        !get(transfer, size > 4 ? data_address(pointer) : slot + offsetof(struct queue_slot, data), bytes, size) ||
        !advance(transfer, QUEUE_RESPONSES + TAKEN, pointer)) {
        return false;
    }
    return flags == (QUEUE_READ_DATA | (size > 4 ? QUEUE_BLOCK : 0)) ||
           dprint_fail(transfer->error, DPRINT_ERROR_DEVICE,
                       "the Ethernet firmware of %s answered a read with flags 0x%x", transfer->remote->port->place,
                       flags);
}

/* A block starts at an aligned address, so a read takes in the bytes before it. */
static bool read_locked(struct transfer *transfer, uint32_t address, char *bytes, uint32_t size) {
    for (uint32_t done = 0, step = 0; done < size; done += step) {
        char block[QUEUE_BLOCK_BYTES];
        uint32_t lead = size - done == 4 ? 0 : (address + done) % QUEUE_BLOCK_ALIGNMENT;
        step = min_u32(size - done, QUEUE_BLOCK_BYTES - lead);
        if (!submit(transfer, address + done - lead, NULL, lead + step) ||
            !take_response(transfer, block, lead + step)) {
            return false;
        }
        memcpy(bytes + done, block + lead, step);
    }
    return true;
}

static bool await_landing(struct transfer *transfer) {
    uint32_t pointer = 0;
    uint32_t counts[2] = {0};
    bool ok = await_queue(transfer, QUEUE_REQUESTS, true, &pointer);
    while (ok && (ok = get(transfer, QUEUE_WRITE_COUNTS, counts, sizeof counts)) && counts[0] != counts[1]) {
        ok = wait_a_round(transfer);
    }
    return ok;
}

static bool write_locked(struct transfer *transfer, uint32_t address, const char *bytes, uint32_t size) {
    for (uint32_t done = 0, step = 0; done < size; done += step) {
        step = (address + done) % QUEUE_BLOCK_ALIGNMENT != 0 ? 4 : min_u32(size - done, QUEUE_BLOCK_BYTES);
        if (!submit(transfer, address + done, bytes + done, step)) {
            return false;
        }
    }
    return await_landing(transfer);
}

static bool lock(const struct port *port, struct dprint_error *error) {
    return port->ops->lock_queue == NULL || port->ops->lock_queue(port->context, error);
}

static bool unlock(const struct port *port, bool result) {
    if (port->ops->unlock_queue != NULL) {
        port->ops->unlock_queue(port->context);
    }
    return result;
}

bool remote_read(const struct remote *remote, struct tile tile, uint32_t address, void *bytes, uint32_t size,
                 struct dprint_error *error) {
    return lock(remote->port, error) &&
           unlock(remote->port, read_locked(&(struct transfer){remote, tile, 0, error}, address, bytes, size));
}

bool remote_write(const struct remote *remote, struct tile tile, uint32_t address, const void *bytes, uint32_t size,
                  struct dprint_error *error) {
    return lock(remote->port, error) &&
           unlock(remote->port, write_locked(&(struct transfer){remote, tile, 0, error}, address, bytes, size));
}

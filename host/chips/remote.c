#include "host/chips/remote.h"

#include <string.h>

#include "util/clock.h"

#define PATIENCE_NS (5 * NS_PER_SECOND) /* as UMD's */
#define MAX_SIMULATED_ROUNDS 20000u
#define POINTER_MASK (2 * QUEUE_SLOTS - 1)
#define WRITTEN offsetof(struct queue, written)
#define TAKEN offsetof(struct queue, taken)

struct transfer {
    struct remote *remote;
    struct noc_node node;
    uint32_t rounds;      /* of waiting for the current request */
    uint64_t deadline_ns; /* set in the first round */
    bool timed_out;
    struct dprint_error *error;
};

struct pointers {
    uint32_t written, taken;
};

bool remote_add_gateway(struct remote *remote, struct noc_node core, struct dprint_error *error) {
    struct port *port = remote->port;
    uint32_t link = 0;
    uint32_t routing_is_off = 0;
    uint64_t own_id = 0;
    uint32_t peer_board = 0;
    uint32_t peer_place[2] = {0};
    if (!port_read(port, core, ETHERNET_LINK_STATE, &link, sizeof link, error)) {
        return false;
    }
    if (link != ETHERNET_LINK_IS_UP) {
        return true;
    }
    if (!port_read(port, core, ETHERNET_ROUTING_IS_OFF, &routing_is_off, sizeof routing_is_off, error) ||
        !port_read(port, core, ETHERNET_OWN_ID, &own_id, sizeof own_id, error) ||
        !port_read(port, core, ETHERNET_PEER_BOARD, &peer_board, sizeof peer_board, error) ||
        !port_read(port, core, ETHERNET_PEER_PLACE, peer_place, sizeof peer_place, error)) {
        return false;
    }
    if (routing_is_off == 0 && (uint32_t)own_id == peer_board && remote->gateway_count < MAX_GATEWAYS) {
        remote->gateways[remote->gateway_count++] = core;
        remote->gateway_id = own_id;
        remote->place = peer_place[0] >> 16 & 0xFFF;
        remote->rack_and_shelf = peer_place[1] & 0xFFFF;
    }
    return true;
}

static bool get(const struct transfer *transfer, size_t address, void *bytes, uint32_t size) {
    const struct remote *remote = transfer->remote;
    return port_read(remote->port, remote->gateways[remote->gateway], address, bytes, size, transfer->error);
}

static bool put(const struct transfer *transfer, size_t address, const void *bytes, uint32_t size) {
    const struct remote *remote = transfer->remote;
    return port_write(remote->port, remote->gateways[remote->gateway], address, bytes, size, transfer->error);
}

static bool get_pointers(const struct transfer *transfer, uint32_t queue, struct pointers *pointers) {
    struct queue head;
    if (!get(transfer, queue, &head, TAKEN + sizeof head.taken)) {
        return false;
    }
    *pointers = (struct pointers){.written = head.written & POINTER_MASK, .taken = head.taken & POINTER_MASK};
    return true;
}

static bool put_pointer(const struct transfer *transfer, size_t address, uint32_t pointer) {
    pointer &= POINTER_MASK;
    return put(transfer, address, &pointer, sizeof pointer);
}

static bool is_overdue(struct transfer *transfer) {
    const struct port *port = transfer->remote->port;
    if (port->ops->now_ns == NULL) {
        return transfer->rounds >= MAX_SIMULATED_ROUNDS;
    }
    uint64_t now = port->ops->now_ns(port->context);
    if (transfer->rounds == 0) {
        transfer->deadline_ns = now + PATIENCE_NS;
    }
    return now >= transfer->deadline_ns;
}

static bool wait_a_round(struct transfer *transfer) {
    const struct port *port = transfer->remote->port;
    if (is_overdue(transfer)) {
        transfer->timed_out = true;
        return dprint_fail(transfer->error, DPRINT_ERROR_DEVICE,
                           "it does not answer through the Ethernet queue of %s. The link is down, or a kernel has "
                           "taken over that Ethernet core",
                           port->place);
    }
    return port->ops->wait(port->context, transfer->rounds++, transfer->error);
}

/* Waits until the queue is empty, or until it is not. Gives the pointer to the next slot that will be taken. */
static bool await_queue(struct transfer *transfer, uint32_t queue, bool empty, uint32_t *taken) {
    struct pointers pointers;
    do {
        if (!get_pointers(transfer, queue, &pointers)) {
            return false;
        }
        if ((pointers.written == pointers.taken) == empty) {
            *taken = pointers.taken;
            return true;
        }
    } while (wait_a_round(transfer));
    return false;
}

/* UMD takes the first answer that it finds. So none may stay in the queue, whoever asked for it. */
static bool discard_answers(const struct transfer *transfer) {
    struct pointers answers;
    if (!get_pointers(transfer, QUEUE_RESPONSES, &answers)) {
        return false;
    }
    return answers.taken == answers.written || put_pointer(transfer, QUEUE_RESPONSES + TAKEN, answers.written);
}

/* Takes back the request at `pointer`, or else skips the slot that its answer will come in. */
static void abandon_read(const struct transfer *transfer, uint32_t pointer) {
    struct pointers requests;
    if (!get_pointers(transfer, QUEUE_REQUESTS, &requests)) {
        return;
    }
    if (requests.taken == pointer) {
        put_pointer(transfer, QUEUE_REQUESTS + WRITTEN, pointer);
        /* The firmware may have woken up just now. */
        if (get_pointers(transfer, QUEUE_REQUESTS, &requests) && requests.taken != pointer) {
            put_pointer(transfer, QUEUE_REQUESTS + WRITTEN, pointer + 1);
        }
    }
    discard_answers(transfer);
}

static size_t slot_address(uint32_t queue, uint32_t pointer) {
    return queue + offsetof(struct queue, slots) + pointer % QUEUE_SLOTS * sizeof(struct queue_slot);
}

static size_t data_address(uint32_t pointer) {
    return QUEUE_DATA + pointer % QUEUE_SLOTS * QUEUE_BLOCK_BYTES;
}

/* One word travels in the slot, and more in a block. */
static uint32_t block_flag(uint32_t size) {
    return size > 4 ? QUEUE_BLOCK : 0;
}

static struct queue_slot make_request(const struct transfer *transfer, uint32_t kind, uint32_t address, uint32_t size) {
    const struct remote *remote = transfer->remote;
    uint64_t place = transfer->node.x | transfer->node.y << 6 | remote->place << 12;
    return (struct queue_slot){.target = place << 36 | address,
                               .data = size,
                               .flags = kind | block_flag(size),
                               .rack_and_shelf = remote->rack_and_shelf};
}

static bool await_free_slot(struct transfer *transfer, uint32_t *pointer) {
    transfer->rounds = 0;
    return await_queue(transfer, QUEUE_REQUESTS, true, pointer);
}

static bool submit(const struct transfer *transfer, uint32_t pointer, const struct queue_slot *request) {
    return put(transfer, slot_address(QUEUE_REQUESTS, pointer), request, sizeof *request) &&
           put_pointer(transfer, QUEUE_REQUESTS + WRITTEN, pointer + 1);
}

/* The firmware takes a response slot first, and sets its flags when the data has come. */
static bool await_flags(struct transfer *transfer, size_t slot, uint32_t *flags) {
    do {
        if (!get(transfer, slot + offsetof(struct queue_slot, flags), flags, sizeof *flags)) {
            return false;
        }
        if (*flags != 0) {
            return true;
        }
    } while (wait_a_round(transfer));
    return false;
}

static bool take_answer(struct transfer *transfer, void *bytes, uint32_t size) {
    uint32_t pointer = 0;
    uint32_t flags = 0;
    if (!await_queue(transfer, QUEUE_RESPONSES, false, &pointer)) {
        return false;
    }
    size_t slot = slot_address(QUEUE_RESPONSES, pointer);
    size_t data = block_flag(size) != 0 ? data_address(pointer) : slot + offsetof(struct queue_slot, data);
    if (!await_flags(transfer, slot, &flags) || !get(transfer, data, bytes, size) ||
        !put_pointer(transfer, QUEUE_RESPONSES + TAKEN, pointer + 1)) {
        return false;
    }
    if (flags != (QUEUE_READ_DATA | block_flag(size))) {
        return dprint_fail(transfer->error, DPRINT_ERROR_DEVICE,
                           "the Ethernet firmware of %s answered a read with flags 0x%x", transfer->remote->port->place,
                           flags);
    }
    return true;
}

static bool read_once(struct transfer *transfer, uint32_t address, void *bytes, uint32_t size) {
    struct queue_slot request = make_request(transfer, QUEUE_READ, address, size);
    uint32_t pointer = 0;
    if (!await_free_slot(transfer, &pointer) || !discard_answers(transfer) || !submit(transfer, pointer, &request)) {
        return false;
    }
    if (take_answer(transfer, bytes, size)) {
        return true;
    }
    if (transfer->timed_out) {
        abandon_read(transfer, pointer);
    }
    return false;
}

/* A block starts at an aligned address, so a read takes in the bytes before it. */
static bool read_locked(struct transfer *transfer, uint32_t address, char *bytes, uint32_t size) {
    for (uint32_t done = 0, step = 0; done < size; done += step) {
        char block[QUEUE_BLOCK_BYTES];
        uint32_t lead = size - done == 4 ? 0 : (address + done) % QUEUE_BLOCK_ALIGNMENT;
        step = min_u32(size - done, QUEUE_BLOCK_BYTES - lead);
        if (!read_once(transfer, address + done - lead, block, lead + step)) {
            return false;
        }
        memcpy(bytes + done, block + lead, step);
    }
    return true;
}

static bool write_once(struct transfer *transfer, uint32_t address, const void *bytes, uint32_t size) {
    struct queue_slot request = make_request(transfer, QUEUE_WRITE, address, size);
    uint32_t pointer = 0;
    if (!await_free_slot(transfer, &pointer)) {
        return false;
    }
    if (block_flag(size) == 0) {
        memcpy(&request.data, bytes, size);
    } else if (!put(transfer, data_address(pointer), bytes, size)) {
        return false;
    }
    return submit(transfer, pointer, &request);
}

static bool await_landing(struct transfer *transfer) {
    uint32_t pointer = 0;
    if (!await_queue(transfer, QUEUE_REQUESTS, true, &pointer)) {
        return false;
    }
    do {
        struct {
            uint32_t asked, acknowledged;
        } counts;
        if (!get(transfer, QUEUE_WRITE_COUNTS, &counts, sizeof counts)) {
            return false;
        }
        if (counts.asked == counts.acknowledged) {
            return true;
        }
    } while (wait_a_round(transfer));
    return false;
}

static bool write_locked(struct transfer *transfer, uint32_t address, const char *bytes, uint32_t size) {
    for (uint32_t done = 0, step = 0; done < size; done += step) {
        step = (address + done) % QUEUE_BLOCK_ALIGNMENT != 0 ? 4 : min_u32(size - done, QUEUE_BLOCK_BYTES);
        if (!write_once(transfer, address + done, bytes + done, step)) {
            return false;
        }
    }
    return await_landing(transfer);
}

static bool lock(struct transfer *transfer) {
    const struct port *port = transfer->remote->port;
    if (port->ops->lock_queue == NULL) {
        return true;
    }
    while (!port->ops->lock_queue(port->context, transfer->error)) {
        if (transfer->error->status != DPRINT_ERROR_BUSY || !transfer->remote->patient || is_overdue(transfer) ||
            !port->ops->wait(port->context, transfer->rounds++, transfer->error)) {
            return false;
        }
    }
    return true;
}

static void unlock(const struct port *port) {
    if (port->ops->unlock_queue != NULL) {
        port->ops->unlock_queue(port->context);
    }
}

/* tt-metal comes first: its writes are still in the queue when it gives the lock back. */
static bool yield_to_others(const struct transfer *transfer) {
    struct pointers requests;
    if (transfer->remote->patient) {
        return true;
    }
    return get_pointers(transfer, QUEUE_REQUESTS, &requests) &&
           (requests.written == requests.taken ||
            dprint_fail(transfer->error, DPRINT_ERROR_BUSY, "the Ethernet queue of %s holds another process's requests",
                        transfer->remote->port->place));
}

struct request {
    bool writes; /* `out`; or else it reads into `in` */
    uint32_t address, size;
    void *in;
    const void *out;
};

static bool attempt(struct transfer *transfer, struct request request) {
    transfer->rounds = 0;
    transfer->timed_out = false;
    if (!lock(transfer)) {
        return false;
    }
    const bool ok = yield_to_others(transfer) &&
                    (!request.writes ? read_locked(transfer, request.address, request.in, request.size)
                                     : write_locked(transfer, request.address, request.out, request.size));
    unlock(transfer->remote->port);
    return ok;
}

/* A kernel may have taken one gateway over. Or the chip is hung, so the other is first asked for one word. */
static bool try_gateways(struct transfer *transfer, struct request request) {
    struct remote *remote = transfer->remote;
    uint32_t word = 0;
    if (attempt(transfer, request)) {
        return true;
    }
    if (!transfer->timed_out || remote->gateway + 1 == remote->gateway_count) {
        return false;
    }
    remote->gateway++;
    return attempt(transfer, (struct request){.address = request.address, .size = sizeof word, .in = &word}) &&
           attempt(transfer, request);
}

static bool carry_out(struct transfer *transfer, struct request request) {
    struct remote *remote = transfer->remote;
    if (remote->failure.status != DPRINT_OK) {
        *transfer->error = remote->failure;
        return false;
    }
    const bool ok = try_gateways(transfer, request);
    if (!ok && transfer->timed_out) {
        remote->failure = *transfer->error;
    }
    return ok;
}

bool remote_read(struct remote *remote, struct noc_node node, uint32_t address, void *bytes, uint32_t size,
                 struct dprint_error *error) {
    return carry_out(&(struct transfer){.remote = remote, .node = node, .error = error},
                     (struct request){.address = address, .size = size, .in = bytes});
}

bool remote_write(struct remote *remote, struct noc_node node, uint32_t address, const void *bytes, uint32_t size,
                  struct dprint_error *error) {
    return carry_out(&(struct transfer){.remote = remote, .node = node, .error = error},
                     (struct request){.writes = true, .address = address, .size = size, .out = bytes});
}

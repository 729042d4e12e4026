/* One chip on PCIe, real or simulated, reached through a window that is aimed at a NoC node. */
#pragma once

#include "decoder/arch/arch.h"
#include "util/clock.h"
#include "util/error.h"

#define TENSTORRENT_VENDOR 0x1E52u
#define WORMHOLE_DEVICE 0x401Eu
#define BLACKHOLE_DEVICE 0xB140u
#define STRICT_ORDERING 1u /* of a window: reads and writes all stay in order */

/*
 * A load from a hung NoC takes about 700 ms, and a series of them can bring the host down. So a read goes in steps, and
 * one that is slow or ends in all ones is looked into before the next.
 */
#define PORT_READ_STEP_BYTES 512u
#define PORT_SLOW_NS (250 * NS_PER_MS)

/* Translated NoC coordinates, in which working cores come first. */
struct noc_node {
    uint32_t x, y;
    uint32_t noc; /* 0 or 1: the way there. Both have the same translated coordinates */
};

static inline bool noc_node_equals(struct noc_node a, struct noc_node b) {
    return a.x == b.x && a.y == b.y && a.noc == b.noc;
}

/* What differs between the architectures on the way from the host to a NoC node. */
struct wiring {
    uint32_t window_bytes;
    struct window_ids {
        uint32_t first, last;
    } spare_windows[2];       /* that tt-metal before late 2025 does not use behind the driver's back */
    uint32_t bar_node_id;     /* in BAR0: a register that is never all ones */
    uint32_t bar_translation; /* in BAR0: has TRANSLATION_IS_ON */
    uint32_t core_node_id;    /* the same kind of register on a core */
};
#define TRANSLATION_IS_ON (1u << 14)

/* Null for an architecture that cannot be reached. */
const struct wiring *wiring_of(uint32_t arch);

/* Gives the architecture of a PCI device id, or returns false. */
bool arch_of_pci_device(uint32_t device, uint32_t *arch);

struct port_ops {
    bool (*aim)(void *context, struct noc_node node, uint64_t base, struct dprint_error *error);
    bool (*read)(void *context, uint32_t offset, void *bytes, uint32_t size, struct dprint_error *error);
    bool (*write)(void *context, uint32_t offset, const void *bytes, uint32_t size, struct dprint_error *error);
    bool (*read_bar)(void *context, uint32_t offset, uint32_t *value, struct dprint_error *error);

    /* Lets the chip get on while the host polls it. Rounds count from zero. */
    bool (*wait)(void *context, uint32_t round, struct dprint_error *error);

    /* The host's time, for a chip that runs by itself. A simulator has none: it runs only during `wait`. */
    uint64_t (*now_ns)(void *context);

    /* These may be null. The Ethernet queue is shared with other processes, so its lock may be DPRINT_ERROR_BUSY. */
    bool (*lock_queue)(void *context, struct dprint_error *error);
    void (*unlock_queue)(void *context);
    bool (*claim)(void *context, struct dprint_error *error);
    /* Keeps the chip awake for as long as the port is open. False if the driver or the firmware cannot. */
    bool (*power_up)(void *context, bool at_full_clock);

    void (*close)(void *context);
};

enum port_role {
    PORT_RUNS,     /* we start the kernels */
    PORT_OBSERVES, /* another process does, and may go on after we have left */
    PORT_FOLLOWS,  /* another process does, and we stay until it has finished */
};

/* Set the members up to `place`, and zero the rest. */
struct port {
    const struct port_ops *ops;
    void *context;
    uint32_t arch;
    enum port_role role;
    bool queue_is_unguarded; /* another process uses its Ethernet queues, under no lock that we can take */
    char place[40];

    bool claimed;
    bool may_be_gated; /* nothing of ours keeps the Tensix clocks running */
    bool wakes_when_gated;
    uint32_t noc; /* 1 once NoC 0 has hung */
    bool aimed;
    struct noc_node node;
    uint64_t base;
    struct dprint_error failure; /* for good: a hung chip must not be touched again */
};

typedef VECTOR(struct port) port_vector;

/* Closes each port, and frees the vector. */
void port_vector_close(port_vector *ports);

/* Fails if another process's print server has the chip. */
bool port_claim(struct port *port, struct dprint_error *error);

/* These move whole words. A read that finds NoC 0 hung tries NoC 1. After a failure, the chip is never touched again.
 */
bool port_read(struct port *port, struct noc_node node, uint64_t address, void *bytes, uint32_t size,
               struct dprint_error *error);
bool port_write(struct port *port, struct noc_node node, uint64_t address, const void *bytes, uint32_t size,
                struct dprint_error *error);

/* Fails unless the chip answers, and its firmware translates coordinates. */
bool port_check(struct port *port, struct dprint_error *error);

/* One chip on PCIe, real or simulated, reached through a window that is aimed at a NoC node. */
#pragma once

#include "decoder/arch/arch.h"
#include "util/error.h"

#define TENSTORRENT_VENDOR 0x1E52u
#define WORMHOLE_DEVICE 0x401Eu
#define BLACKHOLE_DEVICE 0xB140u
#define STRICT_ORDERING 1u /* of a window: reads and writes all stay in order */

/*
 * A long read from a hung NoC can bring the host down, so each step is checked before the next. With streaming loads a
 * step is eight cache lines; UMD too checks after eight loads.
 */
#define PORT_READ_STEP_BYTES 512u

/* Translated NoC coordinates, in which working cores come first. */
struct noc_node {
    uint32_t x, y;
};

static inline bool noc_node_equals(struct noc_node a, struct noc_node b) {
    return a.x == b.x && a.y == b.y;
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
    int (*node_descriptor)(void *context);

    void (*close)(void *context);
};

/* Set the members up to `place`, and zero the rest. */
struct port {
    const struct port_ops *ops;
    void *context;
    uint32_t arch;
    bool shared;       /* another process runs the chip */
    bool may_be_gated; /* nothing of ours keeps the Tensix clocks running */
    char place[40];

    bool aimed;
    struct noc_node node;
    uint64_t base;
    struct dprint_error failure; /* for good: a hung chip must not be touched again */
};

typedef VECTOR(struct port) port_vector;

/* Closes each port, and frees the vector. */
void port_vector_close(port_vector *ports);

/* These move whole words. After one failure, the port is never touched again. */
bool port_read(struct port *port, struct noc_node node, uint64_t address, void *bytes, uint32_t size,
               struct dprint_error *error);
bool port_write(struct port *port, struct noc_node node, uint64_t address, const void *bytes, uint32_t size,
                struct dprint_error *error);

/* Fails unless the chip answers, and its firmware translates coordinates. */
bool port_check(struct port *port, struct dprint_error *error);

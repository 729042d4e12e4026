/* What a chip's firmware adds to the emulator: translated coordinates, harvesting masks and the Ethernet queue. */
#pragma once

#include "host/chips/port.h"
#include "host/device/device.h"

/* The first `local_chips` are on PCIe. Each of the others is behind one of them. */
void firmware_start(struct dprint_device *emulator, uint32_t local_chips);

enum link_state {
    LINK_UP,
    LINK_STALLED, /* the firmware takes no request */
    LINK_SLOW,    /* it takes a read, and the answer does not come */
    LINK_HALF_UP, /* only the second gateway takes requests */
};

struct firmware_state {
    enum link_state link;
    bool tensix_is_gated;
    uint32_t release;
};

enum { POWER_FULL_CLOCK = 1, POWER_DRAM = 2, POWER_TENSIX = 4, POWER_AWAKE = 0xE };

struct firmware_power {
    bool kernels_run; /* until the Tensix clocks stop */
    bool is_busy;     /* tt-metal has asked the firmware itself for the full clock rate */
};

/* Blackhole's firmware takes the driver's message. It aborts if DRAM goes off under running kernels. */
void firmware_set_power(struct firmware_power *power, uint32_t flags, uint32_t release);

void firmware_access(uint32_t chip, struct firmware_state state, struct noc_node node, uint64_t address, void *bytes,
                     uint32_t size, bool writing);

/* How many requests the queues have taken, in all. */
uint32_t firmware_request_count(void);

/* The number of the emulator's chip that is behind this local one. */
uint32_t firmware_remote_of(uint32_t chip);

/* Lets a link that is up finish its work. Returns how many answers then wait in its queue. */
uint32_t firmware_settle(uint32_t chip);

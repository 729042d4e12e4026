/* The second Wormhole of an N300 board. The firmware of one of the first chip's Ethernet cores acts for the host. */
#pragma once

#include "host/chips/port.h"

/* ---- In that core's L1. ---- */

#define ETHERNET_ROUTING_IS_OFF 0x104Cu
#define ETHERNET_LINK_STATE 0x1104u
#define ETHERNET_LINK_IS_UP 1u
#define ETHERNET_PEER_PLACE 0x1124u /* x and y from bit 16, six bits each; in the next word, rack and shelf */
#define ETHERNET_OWN_ID 0x1FC0u     /* 64 bits: the board, then the place on it */
#define ETHERNET_PEER_BOARD 0x1FE0u

#define QUEUE_WRITE_COUNTS 0x11080u /* asked for, and acknowledged */
#define QUEUE_REQUESTS 0x110A0u
#define QUEUE_RESPONSES 0x11220u
#define QUEUE_DATA 0x12000u
#define QUEUE_SLOTS 4u
#define QUEUE_BLOCK_BYTES 1024u
#define QUEUE_BLOCK_ALIGNMENT 32u

enum { QUEUE_WRITE = 0x1, QUEUE_READ = 0x4, QUEUE_READ_DATA = 0x8, QUEUE_BLOCK = 0x40 };

struct queue_slot {
    uint64_t target; /* the address; from bit 36 the node's x and y, then the chip's, six bits each */
    uint32_t data;   /* a block's size, or the one word */
    uint32_t flags;
    uint32_t rack_and_shelf, unused[3];
};

/* The two pointers count modulo twice the slots. */
struct queue {
    uint32_t written, unused[3];
    uint32_t taken, also_unused[3];
    struct queue_slot slots[QUEUE_SLOTS];
};

/* ---- The host's side. ---- */

#define MAX_GATEWAYS 2u /* the links between the two chips of a board */

struct remote {
    struct port *port;
    struct noc_node gateways[MAX_GATEWAYS];
    uint32_t gateway_count, gateway; /* the one in use */
    uint64_t gateway_id;             /* of the chip on PCIe */
    uint32_t place, rack_and_shelf;
    bool patient;                /* wait while tt-metal uses the queue, where others give DPRINT_ERROR_BUSY at once */
    struct dprint_error failure; /* once no gateway has answered */
};

/* Adds this Ethernet core of `remote->port` to the gateways, if it leads to a chip on the same board. */
bool remote_add_gateway(struct remote *remote, struct noc_node core, struct dprint_error *error);

/*
 * These move whole words. If no gateway answers in time, they fail with DPRINT_ERROR_DEVICE, and from then on at
 * once. They leave each queue so that its next user cannot take a late answer for its own.
 */
bool remote_read(struct remote *remote, struct noc_node node, uint32_t address, void *bytes, uint32_t size,
                 struct dprint_error *error);
bool remote_write(struct remote *remote, struct noc_node node, uint32_t address, const void *bytes, uint32_t size,
                  struct dprint_error *error);

/*
 * libttsim ends its process at any error, and prints to standard output. So it runs in a process of its own, the
 * host, and its calls travel over a socket: from our back end, and under `exec` from the proxy in tt-metal too.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SIM_SOCKET_VARIABLE "TT_DPRINT_SIMULATOR_SOCKET"
#define SIM_MAX_BYTES 65536u /* in one message */
#define SIM_MESSAGE_BYTES 256u

enum sim_kind {
    /* Requests. Those that write are followed by their bytes, and the answer to one that reads is. */
    SIM_READ,
    SIM_WRITE,
    SIM_POSTED_WRITE, /* gets no answer */
    SIM_READ_CONFIG,  /* address: bus, device and function << 32 | offset */
    SIM_WRITE_CONFIG,
    SIM_CLOCK, /* address: how many */
    SIM_READ_MESSAGE,
    /* Answers. Once the simulator has stopped, its memory can still be read and written. */
    SIM_DONE,
    SIM_DONE_BUT_STOPPED,
    SIM_FAILED,
    /* Before an answer: the chip's access to the client's memory. A read gets SIM_DONE and the bytes back. */
    SIM_DMA_READ,
    SIM_DMA_WRITE,
};

struct sim_message {
    uint32_t kind, size;
    uint64_t address;
};

/* `bytes` may be null. Each returns false if the other side has gone, or a timeout of the socket has passed. */
bool sim_send(int socket, struct sim_message message, const void *bytes);
bool sim_receive(int socket, void *bytes, size_t size);

/*
 * libttsim ends its process at any error, and prints to standard output. So it runs in a process of its own, the
 * host, and its calls travel over a socket: from our back end, and under `exec` from the proxy in tt-metal too.
 *
 * A round trip costs more than most calls do, so a client collects calls into one packet, and gets one answer.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/uio.h>

#define SIM_FOLDER_VARIABLE "TT_DPRINT_SIMULATOR" /* which has the socket */
#define SIM_MAX_BYTES 65536u                      /* of one write, and of a packet's reads together */
#define SIM_MAX_READS 512u                        /* in one packet */
#define SIM_MESSAGE_BYTES 256u

enum sim_kind {
    /* Requests. A write is followed by its bytes. The answer has the bytes of all the reads, in order. */
    SIM_READ,
    SIM_WRITE,
    SIM_READ_CONFIG, /* address: bus, device and function << 32 | offset */
    SIM_WRITE_CONFIG,
    SIM_CLOCK,           /* address: how many */
    SIM_CLOCK_UNTIL_DMA, /* the same, but it ends when the chip writes to the client, or the owner's turn has come */
    SIM_READ_MESSAGE,
    SIM_AWAIT, /* answered when the guests have run so many clocks. address: microseconds at most << 32 | clocks */
    SIM_AWAIT_IN_STEP, /* the same, and then the guests wait longer for the next, even for an owner that is slow */
    SIM_EXIT,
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

/* Messages, each followed by its bytes if it has any. It starts zeroed. */
struct sim_packet {
    size_t size;
    char bytes[sizeof(struct sim_message) + SIM_MAX_BYTES];
};

/* `bytes` is null for a message that has none. Returns false, and adds nothing, if the packet lacks the room. */
bool sim_add(struct sim_packet *packet, struct sim_message message, const void *bytes);

/*
 * The socket is of type SOCK_SEQPACKET. Each of these returns false if the other side has gone, or a timeout of the
 * socket has passed. Sending empties the packet.
 */
bool sim_send_packet(int socket, struct sim_packet *packet);
bool sim_receive_packet(int socket, struct sim_packet *packet);

/* The same for a packet of one message. Bytes beyond `room` are a failure. */
bool sim_send(int socket, struct sim_message message, const void *bytes);
bool sim_receive(int socket, struct sim_message *message, void *bytes, size_t room);

/* Spreads the bytes over up to SIM_MAX_READS parts. */
bool sim_receive_parts(int socket, struct sim_message *message, const struct iovec *parts, size_t count);

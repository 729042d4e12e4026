/*
 * Stands in for libttsim.so in a program that `tt-dprint exec` has started. It forwards each call to the real
 * library, which runs in a process that the print server reaches too.
 */
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <unistd.h>

#include "host/chips/sim_wire.h"
#include "host/exec/ask/folder_socket.h"
#include "util/error.h"
#include "util/hash.h"

#define EXPORT __attribute__((visibility("default")))

/*
 * tt-metal runs the clock one tick at a time, and polls its own memory in between. Writes and ticks are held back, in
 * order, until a read or this many ticks. To tt-metal the chip then lags a little, as a card does.
 */
#define HELD_CLOCKS 64u

/* The server has its turn between two packets, so a long run of the clock is cut up. */
#define CLOCKS_PER_PACKET 2000u

/*
 * If ticks alone have brought tt-metal nothing, it waits for the chip to write to its memory. The chip then runs ahead
 * to that write, as a card would.
 */
static bool only_waits;

/*
 * While its firmware starts or ends, tt-metal polls the cores in turn, with one tick for each read. A read that brings
 * no news is followed by this many more ticks, which saves as many round trips.
 */
#define POLL_CLOCKS 23u
#define REPEATS_OF_A_POLL 2u
#define REMEMBERED_POLLS 1024u

static int host = -1, copy_lock = -1;
static struct sim_packet held;
static uint32_t held_clocks;
static size_t clocks_end; /* in `held`, of tt-metal's last ticks, if there are any */
static void (*dma_read)(uint64_t address, void *bytes, uint32_t size);
static void (*dma_write)(uint64_t address, const void *bytes, uint32_t size);

/* As the real library does. */
__attribute__((noreturn)) static void give_up(const char *cause) {
    fprintf(stderr, "tt-dprint's libttsim.so: %s\n", cause);
    fflush(NULL);
    _exit(1);
}

static bool serve_dma(const struct sim_message *request, char *bytes) {
    if (dma_read == NULL || dma_write == NULL) {
        give_up("the chip uses DMA, and no callbacks are set");
    }
    if (request->kind == SIM_DMA_WRITE) {
        dma_write(request->address, bytes, request->size);
        only_waits = false;
        return true;
    }
    dma_read(request->address, bytes, request->size);
    return sim_send(host, (struct sim_message){.kind = SIM_DONE, .size = request->size}, bytes);
}

/* Returns the bytes of the answer, which last until the next call. */
static const char *send_held(void) {
    static char bytes[SIM_MAX_BYTES];
    struct sim_message answer = {0};
    bool ok = sim_send_packet(host, &held) && sim_receive(host, &answer, bytes, sizeof bytes);
    while (ok && (answer.kind == SIM_DMA_READ || answer.kind == SIM_DMA_WRITE)) {
        ok = serve_dma(&answer, bytes) && sim_receive(host, &answer, bytes, sizeof bytes);
    }
    if (!ok) {
        give_up("the simulator has gone, or libttsim_init() was not called");
    }
    if (answer.kind != SIM_DONE) {
        give_up("the simulator has stopped with an error");
    }
    held_clocks = 0;
    return bytes;
}

static void hold(struct sim_message request, const void *bytes) {
    if (request.kind != SIM_CLOCK && request.kind != SIM_CLOCK_UNTIL_DMA) {
        only_waits = false;
    }
    if (!sim_add(&held, request, bytes)) {
        send_held();
        sim_add(&held, request, bytes);
    }
}

/* Whether these same requests keep getting this same answer. A wrong guess only moves a few ticks. */
static bool is_no_news(uint64_t requests_hash, uint32_t answer) {
    static struct polled_word {
        uint64_t requests_hash;
        uint32_t answer, repeats;
    } polls[REMEMBERED_POLLS];
    struct polled_word *poll = &polls[(requests_hash >> 32) % REMEMBERED_POLLS];
    if (poll->requests_hash != requests_hash || poll->answer != answer) {
        *poll = (struct polled_word){requests_hash, answer, 0};
        return false;
    }
    return ++poll->repeats >= REPEATS_OF_A_POLL;
}

static void ask(struct sim_message request, void *answer) {
    hold(request, NULL);
    if (held_clocks != 1 || request.size != sizeof(uint32_t)) {
        memcpy(answer, send_held(), request.size);
        return;
    }
    const uint64_t requests_hash = hash_bytes(HASH_START, held.bytes + clocks_end, held.size - clocks_end);
    uint32_t word = 0;
    memcpy(&word, send_held(), sizeof word);
    memcpy(answer, &word, sizeof word);
    if (is_no_news(requests_hash, word)) {
        hold((struct sim_message){SIM_CLOCK, 0, POLL_CLOCKS}, NULL);
    }
}

/* UMD may load a copy of this library for each chip, and each would be chip 0. The copies share only their process. */
static void refuse_second_copy(void) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/simulator.%d", getenv(SIM_FOLDER_VARIABLE), getpid());
    copy_lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (copy_lock >= 0 && flock(copy_lock, LOCK_EX | LOCK_NB) != 0) {
        give_up("tt-metal loads a simulator for each chip, which cannot be served. Put the cluster's descriptor beside "
                "libttsim.so, as cluster_descriptor.yaml; ttnn 0.81 then loads one for all");
    }
}

/* The chips keep their state from one init to the next, as cards do. */
EXPORT void libttsim_init(void) {
    host = folder_socket_connect(getenv(SIM_FOLDER_VARIABLE), SOCK_SEQPACKET);
    if (host < 0) {
        give_up("it works only under `tt-dprint exec`");
    }
    refuse_second_copy();
}

EXPORT void libttsim_exit(void) {
    if (held.size != 0) {
        send_held();
    }
    close(host);
    close(copy_lock);
    host = copy_lock = -1;
}

EXPORT void libttsim_set_pci_dma_mem_callbacks(void (*on_read)(uint64_t, void *, uint32_t),
                                               void (*on_write)(uint64_t, const void *, uint32_t)) {
    dma_read = on_read;
    dma_write = on_write;
}

EXPORT uint32_t libttsim_pci_config_rd32(uint32_t device, uint32_t offset) {
    uint32_t value = 0;
    ask((struct sim_message){SIM_READ_CONFIG, sizeof value, (uint64_t)device << 32 | offset}, &value);
    return value;
}

EXPORT void libttsim_pci_config_wr32(uint32_t device, uint32_t offset, uint32_t value) {
    hold((struct sim_message){SIM_WRITE_CONFIG, sizeof value, (uint64_t)device << 32 | offset}, &value);
}

EXPORT void libttsim_pci_mem_rd_bytes(uint64_t address, void *bytes, uint32_t size) {
    for (uint64_t done = 0; done < size; done += SIM_MAX_BYTES) {
        ask((struct sim_message){SIM_READ, min_u32(size - (uint32_t)done, SIM_MAX_BYTES), address + done},
            (char *)bytes + done);
    }
}

EXPORT void libttsim_pci_mem_wr_bytes(uint64_t address, const void *bytes, uint32_t size) {
    for (uint64_t done = 0; done < size; done += SIM_MAX_BYTES) {
        hold((struct sim_message){SIM_WRITE, min_u32(size - (uint32_t)done, SIM_MAX_BYTES), address + done},
             (const char *)bytes + done);
    }
}

EXPORT void libttsim_clock(uint32_t clocks) {
    if (only_waits && clocks == 1) {
        hold((struct sim_message){SIM_CLOCK_UNTIL_DMA, 0, CLOCKS_PER_PACKET}, NULL);
        send_held();
        return;
    }
    for (uint64_t done = 0; done < clocks; done += CLOCKS_PER_PACKET) {
        uint32_t step = min_u32(clocks - (uint32_t)done, CLOCKS_PER_PACKET);
        hold((struct sim_message){SIM_CLOCK, 0, step}, NULL);
        held_clocks += step;
        clocks_end = held.size;
        if (held_clocks >= HELD_CLOCKS) {
            only_waits = held.size == held_clocks * sizeof(struct sim_message); /* single ticks, and nothing else */
            send_held();
        }
    }
}

/* UMD wants these two to exist. On Wormhole and Blackhole the real ones are fatal as well. */
EXPORT void libttsim_tile_rd_bytes(void) {
    give_up("access by tile is for Quasar, which tt-dprint does not serve");
}

EXPORT void libttsim_tile_wr_bytes(void) {
    libttsim_tile_rd_bytes();
}

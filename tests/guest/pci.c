/*
 * QEMU loads this, and so gets PCI devices that are ttsim's chips. Its device x-pci-proxy-dev passes each access over
 * a socket. On a busy host that trip would starve the guest, so the messages are answered inside sendmsg().
 */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tests/guest/board.h"
#include "util/clock.h"

#define EXPORT __attribute__((visibility("default")))
#define FIRST_SOCKET 100 /* as in the script `boot` */
#define MAX_REGIONS 8u

/* The chips run by themselves: briskly after a write, and slowly while they are only polled. */
#define CLOCKS_PER_STEP 150u
#define BRISK_STEP_NS (2 * NS_PER_MS)
#define SLOW_STEP_NS (40 * NS_PER_MS)
#define BRISK_NS (300 * NS_PER_MS)

enum { SET_MEMORY, REPLY, WRITE_CONFIG, READ_CONFIG, WRITE_BAR, READ_BAR, SET_INTERRUPT };
enum { CONFIG_ID = 0, CONFIG_COMMAND = 4, CONFIG_CLASS = 8, CONFIG_BARS = 16, BAR_COUNT = 6, CONFIG_BYTES = 256 };

struct message {
    uint32_t command;
    uint64_t size;
    union {
        uint64_t reply;
        struct {
            uint32_t offset, value, size;
        } config;
        struct {
            uint64_t address, value;
            uint32_t size;
        } bar;
        struct {
            uint64_t addresses[MAX_REGIONS], sizes[MAX_REGIONS], offsets[MAX_REGIONS];
        } memory;
    };
};

/* The proxy has 32-bit BARs only, so Blackhole's BAR4 is as small as Wormhole's. */
static const uint32_t bar_sizes[BAR_COUNT] = {[0] = 512u << 20, [2] = 1u << 20, [4] = 32u << 20};

static struct card {
    uint32_t config[CONFIG_BYTES / 4];
    struct message reply;
    size_t replied; /* bytes of it */
} cards[MAX_CARDS];
static uint32_t card_count;

static struct region {
    uint64_t address, size;
    char *bytes;
} regions[MAX_REGIONS];
static size_t region_count;

static pthread_mutex_t board_lock = PTHREAD_MUTEX_INITIALIZER;
static uint64_t writes; /* to a chip or by one */

/* ---- The guest's memory. ---- */

static char *guest_memory(uint64_t address, uint32_t size) {
    for (const struct region *region = regions; region < regions + region_count; region++) {
        if (address >= region->address && address + size <= region->address + region->size) {
            return region->bytes + (address - region->address);
        }
    }
    fprintf(stderr, "a chip has reached outside the guest's memory, at 0x%llx\n", (unsigned long long)address);
    _exit(1);
}

static void read_memory(uint64_t address, void *bytes, uint32_t size) {
    memcpy(bytes, guest_memory(address, size), size);
}

static void write_memory(uint64_t address, const void *bytes, uint32_t size) {
    writes++;
    memcpy(guest_memory(address, size), bytes, size);
}

static void map_memory(const struct message *message, const struct cmsghdr *descriptors) {
    for (const struct region *region = regions; region < regions + region_count; region++) {
        munmap(region->bytes, region->size);
    }
    region_count = descriptors != NULL ? (descriptors->cmsg_len - CMSG_LEN(0)) / sizeof(int) : 0;
    for (size_t i = 0; i < region_count; i++) {
        int fd = -1;
        memcpy(&fd, CMSG_DATA(descriptors) + i * sizeof fd, sizeof fd);
        regions[i] = (struct region){.address = message->memory.addresses[i], .size = message->memory.sizes[i]};
        regions[i].bytes =
            mmap(NULL, regions[i].size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, (off_t)message->memory.offsets[i]);
    }
}

/* ---- QEMU's messages. ---- */

static void write_config(struct card *card, uint32_t offset, uint32_t value) {
    const uint32_t bar = (offset - CONFIG_BARS) / 4;
    if (bar < BAR_COUNT) {
        card->config[offset / 4] = value & -bar_sizes[bar];
    } else if (offset == CONFIG_COMMAND) {
        card->config[offset / 4] = value & 0xFFFF;
    }
}

static uint64_t access_bar(const struct card *card, const struct message *message) {
    for (uint32_t bar = 0; bar < BAR_COUNT; bar++) {
        const struct bar_access access = {.card = (uint32_t)(card - cards),
                                          .bar = bar,
                                          .offset = message->bar.address - card->config[CONFIG_BARS / 4 + bar],
                                          .size = message->bar.size};
        if (access.offset >= bar_sizes[bar]) {
            continue;
        }
        if (message->command == READ_BAR) {
            return board_read(access);
        }
        writes += !board_is_window_register(access);
        board_write(access, message->bar.value);
        break;
    }
    return UINT64_MAX;
}

static uint64_t answer(struct card *card, const struct message *message, const struct cmsghdr *descriptors) {
    uint64_t value = 0;
    if (message->command == SET_MEMORY) {
        map_memory(message, descriptors);
    } else if (message->command == WRITE_CONFIG) {
        write_config(card, message->config.offset, message->config.value);
    } else if (message->command == READ_CONFIG && message->config.offset < CONFIG_BYTES) {
        memcpy(&value, (const char *)card->config + message->config.offset, message->config.size);
    } else if (message->command == WRITE_BAR || message->command == READ_BAR) {
        value = access_bar(card, message);
    }
    return value;
}

static struct card *card_of(int fd) {
    return (uint32_t)(fd - FIRST_SOCKET) < card_count ? &cards[fd - FIRST_SOCKET] : NULL;
}

EXPORT ssize_t sendmsg(int fd, const struct msghdr *message, int flags) {
    struct card *card = card_of(fd);
    if (card == NULL) {
        return syscall(SYS_sendmsg, fd, message, flags);
    }
    struct message request = {0};
    size_t size = 0;
    for (const struct iovec *part = message->msg_iov; part < message->msg_iov + message->msg_iovlen; part++) {
        memcpy((char *)&request + size, part->iov_base, part->iov_len);
        size += part->iov_len;
    }
    pthread_mutex_lock(&board_lock);
    const uint64_t value = answer(card, &request, CMSG_FIRSTHDR(message));
    pthread_mutex_unlock(&board_lock);
    card->reply = (struct message){.command = REPLY, .size = sizeof value, .reply = value};
    card->replied = 0;
    return (ssize_t)size;
}

EXPORT ssize_t recvmsg(int fd, struct msghdr *message, int flags) {
    struct card *card = card_of(fd);
    if (card == NULL) {
        return syscall(SYS_recvmsg, fd, message, flags);
    }
    const size_t size = message->msg_iov[0].iov_len;
    memcpy(message->msg_iov[0].iov_base, (const char *)&card->reply + card->replied, size);
    card->replied += size;
    message->msg_controllen = 0;
    message->msg_flags = 0;
    return (ssize_t)size;
}

/* ---- The start. ---- */

static void *run_chips(void *unused) {
    uint64_t seen_writes = 0;
    for (uint64_t written_ns = 0;; sleep_ns(monotonic_ns() - written_ns < BRISK_NS ? BRISK_STEP_NS : SLOW_STEP_NS)) {
        pthread_mutex_lock(&board_lock);
        board_run(CLOCKS_PER_STEP);
        if (writes != seen_writes) {
            seen_writes = writes;
            written_ns = monotonic_ns();
        }
        pthread_mutex_unlock(&board_lock);
    }
    return unused;
}

__attribute__((constructor)) static void start(void) {
    card_count =
        board_start(getenv("BOARD_LIBRARY"), getenv("BOARD_COUNTS"), (struct board_dma){read_memory, write_memory});
    for (uint32_t card = 0; card < card_count; card++) {
        int ends[2];
        socketpair(AF_UNIX, SOCK_STREAM, 0, ends); /* QEMU checks that it is a socket */
        dup2(ends[0], FIRST_SOCKET + (int)card);
        cards[card].config[CONFIG_ID / 4] = board_read_config(card, CONFIG_ID);
        cards[card].config[CONFIG_CLASS / 4] = board_read_config(card, CONFIG_CLASS);
    }
    /* QEMU's signals are for its own threads. */
    sigset_t all;
    sigset_t former;
    pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &former);
    pthread_create(&thread, NULL, run_chips, NULL);
    pthread_sigmask(SIG_SETMASK, &former, NULL);
}

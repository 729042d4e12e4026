#include "tests/guest/board.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "host/device/pc_registers.h"

#define BLACKHOLE_DEVICE 0xB140u
#define CARD_STRIDE 0x1000000000ull  /* between the BARs of two chips, in ttsim's addresses */
#define WORMHOLE_BAR4 0x1E000000u    /* it is this part of BAR0 once more */
#define WINDOW_REGISTERS 0x1FC00000u /* in BAR0 */
#define WINDOW_REGISTER_BYTES 0x1000u
#define STRIDED_REGISTERS 0x9D8u /* among them. The driver clears these on Blackhole, and ttsim lacks them */
#define WITHOUT_STATIC_CHANNEL 0xE7u
#define COUNTED_WINDOWS 256u
#define HEARTBEAT 0x1Cu /* these are in a Wormhole's Ethernet core */
#define QUEUES 0x11080u
#define QUEUES_BYTES 0x240u
#define QUEUE_REQUESTS_WRITTEN 0x110A0u

/* ttsim runs only when it is told to. A host that polls a chip expects it to get on meanwhile. */
#define READS_PER_CLOCK 8u
#define CLOCKS_PER_HEARTBEAT 512u       /* UMD waits only 50 ms for the next */
#define MOST_CLOCKS_PER_QUEUE_READ 512u /* the longer UMD waits the more, since it gives up after 5 s */

static struct {
    uint32_t (*read_config)(uint32_t function, uint32_t offset);
    void (*read)(uint64_t address, void *bytes, uint32_t size);
    void (*write)(uint64_t address, const void *bytes, uint32_t size);
    void (*clock)(uint32_t clocks);
} ttsim;

static bool is_blackhole;
static uint32_t queue_reads; /* since the last write */

/* UMD reads them back, which ttsim refuses. */
static char window_registers[MAX_CARDS][WINDOW_REGISTER_BYTES];

/* For each card and window. The last window stands for the rest of the BARs. */
static struct counts { uint64_t bytes_read, aims, queue_requests; } (*counts)[COUNTED_WINDOWS];

static void *find(void *library, const char *name) {
    void *symbol = library != NULL ? dlsym(library, name) : NULL;
    if (symbol == NULL) {
        fprintf(stderr, "cannot load ttsim: %s\n", dlerror());
        _exit(1);
    }
    return symbol;
}

static void map_counts(const char *path) {
    const size_t size = MAX_CARDS * sizeof *counts;
    const int fd = open(path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);
    if (ftruncate(fd, (off_t)size) != 0) {
        perror(path);
        _exit(1);
    }
    counts = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
}

uint32_t board_start(const char *library, const char *counts_path, struct board_dma dma) {
    void *loaded = dlopen(library, RTLD_NOW);
    void (*set_dma)(__typeof__(dma.read), __typeof__(dma.write)) = NULL;
    void (*start)(void) = NULL;
    *(void **)&set_dma = find(loaded, "libttsim_set_pci_dma_mem_callbacks");
    *(void **)&start = find(loaded, "libttsim_init");
    *(void **)&ttsim.read_config = find(loaded, "libttsim_pci_config_rd32");
    *(void **)&ttsim.read = find(loaded, "libttsim_pci_mem_rd_bytes");
    *(void **)&ttsim.write = find(loaded, "libttsim_pci_mem_wr_bytes");
    *(void **)&ttsim.clock = find(loaded, "libttsim_clock");
    map_counts(counts_path);
    set_dma(dma.read, dma.write);
    start();
    is_blackhole = board_read_config(0, 0) >> 16 == BLACKHOLE_DEVICE;
    uint32_t cards = 1;
    while (cards < MAX_CARDS && board_read_config(cards, 0) != UINT32_MAX) {
        cards++;
    }
    return cards;
}

uint32_t board_read_config(uint32_t card, uint32_t offset) {
    return ttsim.read_config(card << 3, offset);
}

void board_run(uint32_t clocks) {
    ttsim.clock(clocks);
}

static struct bar_access without_alias(struct bar_access access) {
    if (access.bar == 4 && !is_blackhole) {
        access.bar = 0;
        access.offset += WORMHOLE_BAR4;
    }
    return access;
}

static uint64_t simulated_address(struct bar_access access) {
    static const uint64_t bars[] = {[0] = 0x100000000, [2] = 0x120000000, [4] = 0x800000000};
    return bars[access.bar] + access.card * CARD_STRIDE + access.offset;
}

bool board_is_window_register(struct bar_access access) {
    return access.bar == 0 && access.offset - WINDOW_REGISTERS < WINDOW_REGISTER_BYTES;
}

static size_t register_bytes(void) {
    return is_blackhole ? 12 : 8;
}

/* Wormhole has 156 windows of 1 MiB, 10 of 2 MiB and 20 of 16 MiB. Blackhole has 202 of 2 MiB. */
static uint32_t window_of(struct bar_access access) {
    const uint32_t mebibyte = (uint32_t)(access.offset >> 20);
    if (access.bar != 0 || mebibyte >= (is_blackhole ? 404 : 496)) {
        return COUNTED_WINDOWS - 1;
    }
    if (is_blackhole) {
        return mebibyte / 2;
    }
    return mebibyte < 156 ? mebibyte : mebibyte < 176 ? 156 + (mebibyte - 156) / 2 : 166 + (mebibyte - 176) / 16;
}

/* Where on the NoC an access through a window goes. */
struct target {
    uint64_t address;
    uint32_t row;
};

static struct target target_of(struct bar_access access) {
    const uint32_t window = window_of(access);
    if (window == COUNTED_WINDOWS - 1) {
        return (struct target){.address = UINT64_MAX};
    }
    const uint32_t size_bits = is_blackhole ? 21 : window < 156 ? 20 : window < 166 ? 21 : 24;
    const uint32_t base_bits = (is_blackhole ? 64 : 36) - size_bits;
    uint64_t fields = 0;
    memcpy(&fields, window_registers[access.card] + window * register_bytes(), sizeof fields);
    return (struct target){.address = fields % (1ull << base_bits) << size_bits | access.offset % (1u << size_bits),
                           .row = fields >> (base_bits + 6) & 63};
}

/* A Wormhole's Ethernet cores are in rows 0 and 6, or translated 16 and 17. */
static bool is_in_ethernet(struct bar_access access, uint32_t address, uint32_t size) {
    const struct target target = target_of(access);
    return !is_blackhole && (target.row == 0 || target.row == 6 || target.row == 16 || target.row == 17) &&
           target.address - address < size;
}

/* ttsim stops at these registers. Here they read as zero. */
static bool is_for_program_counter(struct bar_access access) {
    const uint64_t address = target_of(access).address;
    return address == DEBUG_BUS_CONTROL_ADDRESS || address == DEBUG_BUS_DATA_ADDRESS ||
           (address >= PC_SNAPSHOT_ADDRESS(DPRINT_BRISC) && address <= PC_SNAPSHOT_ADDRESS(DPRINT_TRISC2));
}

uint64_t board_read(struct bar_access access) {
    static uint32_t reads;
    uint64_t value = 0;
    access = without_alias(access);
    if (board_is_window_register(access)) {
        memcpy(&value, window_registers[access.card] + (access.offset - WINDOW_REGISTERS), access.size);
        return value;
    }
    counts[access.card][window_of(access)].bytes_read += access.size;
    if (!is_for_program_counter(access)) {
        ttsim.read(simulated_address(access), &value, access.size);
    }
    if (is_in_ethernet(access, QUEUES, QUEUES_BYTES)) {
        queue_reads += queue_reads < MOST_CLOCKS_PER_QUEUE_READ;
        board_run(queue_reads);
    } else if (is_in_ethernet(access, HEARTBEAT, 1)) {
        board_run(CLOCKS_PER_HEARTBEAT);
    } else if (++reads % READS_PER_CLOCK == 0) {
        board_run(1);
    }
    return value;
}

static void aim(struct bar_access access, uint64_t value) {
    const uint32_t offset = (uint32_t)(access.offset - WINDOW_REGISTERS);
    const size_t stride = register_bytes();
    memcpy(window_registers[access.card] + offset, &value, access.size);
    if (is_blackhole && offset >= STRIDED_REGISTERS) {
        return;
    }
    if (offset % stride == 0) {
        counts[access.card][offset / stride % COUNTED_WINDOWS].aims++;
    } else if (offset % stride == 8) {
        value &= WITHOUT_STATIC_CHANNEL;
    }
    ttsim.write(simulated_address(access), &value, access.size);
}

void board_write(struct bar_access access, uint64_t value) {
    access = without_alias(access);
    if (board_is_window_register(access)) {
        aim(access, value);
        return;
    }
    counts[access.card][window_of(access)].queue_requests += is_in_ethernet(access, QUEUE_REQUESTS_WRITTEN, 1);
    queue_reads = 0;
    if ((uint32_t)value == DEBUG_BUS_DATA_ADDRESS && is_in_ethernet(access, QUEUES, QUEUES_BYTES)) {
        value -= DEBUG_BUS_DATA_ADDRESS; /* a request for a remote program counter gets the first word of L1 */
    }
    if (!is_for_program_counter(access)) {
        ttsim.write(simulated_address(access), &value, access.size);
    }
}

/* ttsim as the guest's cards, with what it lacks for the driver and for UMD. One thread at a time may call these. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define MAX_CARDS 4u

/* How ttsim reaches the guest's memory. */
struct board_dma {
    void (*read)(uint64_t address, void *bytes, uint32_t size);
    void (*write)(uint64_t address, const void *bytes, uint32_t size);
};

/* Returns the number of chips on PCIe. What the host does to them is counted in the file `counts`; see probe.py. */
uint32_t board_start(const char *library, const char *counts, struct board_dma dma);

uint32_t board_read_config(uint32_t card, uint32_t offset);

/* An access of at most eight bytes. */
struct bar_access {
    uint32_t card, bar;
    uint64_t offset;
    uint32_t size;
};
bool board_is_window_register(struct bar_access access);
uint64_t board_read(struct bar_access access);
void board_write(struct bar_access access, uint64_t value);

void board_run(uint32_t clocks);

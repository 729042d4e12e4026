/*
 * A model of tt-kmd, and of the firmware behind it, in front of the emulator. It is linked in place of driver.c.
 * It aborts where a real machine would hang or go wrong in silence: at a harvested node, a core without a clock, a part
 * of a word, a window that an old tt-metal uses or that has two memory types, or a register that is not uncached.
 *
 * The command line takes it from TEST_MODEL, as "n300" or "n300 kernel.elf", which starts that kernel on each chip.
 */
#pragma once

#include "tests/support/firmware_model.h"

#define MODEL_NODES 4u

enum model_health { HEALTHY, BUS_HUNG, NOC_HUNG, WAS_RESET };

struct model_node {
    enum model_health health;
    enum link_state link; /* to its remote chip */
    int open_error;
    int last_open_flags;
    bool refuses_power;         /* its firmware fails every request of ours */
    uint32_t power_of_others;   /* the flags that other processes keep on */
    uint32_t windows_of_others; /* the lowest ones */
    uint32_t windows_held;
    uint32_t hung_accesses;
};

struct model {
    struct dprint_device *emulator;
    uint32_t node_count; /* later nodes have lower PCI addresses */
    bool card_without_driver, translation_is_off;
    uint32_t api_version, minor_release;
    struct model_node nodes[MODEL_NODES];
};
extern struct model model;

/* The flags that the driver has sent to the firmware. */
enum { POWER_FULL_CLOCK = 1, POWER_TENSIX = 4 };
uint32_t model_power(uint32_t node);

/* `system` is one of the emulator's that has at most MODEL_NODES chips on PCIe. */
void model_start(const char *system);

/*
 * A model of tt-kmd, and of the firmware behind it, in front of the emulator. It is linked in place of driver.c.
 * It aborts where a real machine would hang or go wrong in silence: at a harvested node, a core without a clock, a part
 * of a word, a window that an old tt-metal uses or that has two memory types, or a register that is not uncached.
 *
 * The command line takes it from TEST_MODEL, as "n300" or "n300 kernel.elf", which starts that kernel on each chip.
 * Node N is the file node-N in the current folder. A line that is added to it resets the chip.
 * An ELF file that is moved there as `launch` starts on each chip.
 */
#pragma once

#include "tests/support/firmware_model.h"

#define MODEL_NODES 4u

/* A read from a hung NoC takes 700 ms. One from a crawling NoC does too, and has the right data. */
enum model_health { HEALTHY, BUS_HUNG, NOC_HUNG, NOC_0_HUNG, NOC_CRAWLS, WAS_RESET };

struct model_node {
    enum model_health health;
    enum link_state link; /* to its remote chip */
    int open_error;
    int last_open_flags;
    bool refuses_power;         /* its firmware fails every request of ours */
    uint32_t power_of_others;   /* the flags that other processes keep on */
    uint32_t windows_of_others; /* the lowest ones */
    uint32_t windows_held;
    uint32_t hung_accesses, long_hung_accesses; /* the latter are of more than a word */
    uint32_t pauses;                            /* so many of the next reads are slow by the host's fault */
    struct firmware_power power;
};

struct model {
    struct dprint_device *emulator;
    uint32_t node_count; /* later nodes have lower PCI addresses */
    bool card_without_driver, translation_is_off;
    uint32_t api_version, minor_release;
    uint32_t firmware_release; /* of a Blackhole, as 0x13040000 for 19.4 */
    uint64_t delay_ns;         /* that slow reads have added to the time */
    struct model_node nodes[MODEL_NODES];
};
extern struct model model;

/* The flags that the driver has sent to the firmware. */
uint32_t model_power(uint32_t node);

/* Another process asks for power, or with zero closes the node. */
void model_set_power_of_others(uint32_t node, uint32_t flags);

/* `system` is one of the emulator's that has at most MODEL_NODES chips on PCIe. */
void model_start(const char *system);

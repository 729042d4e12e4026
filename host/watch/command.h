/* What the watch asks of the command whose kernels it sees. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum command_activity {
    COMMAND_UNKNOWN, /* it is taken to wait */
    COMMAND_WAITS,   /* for its chips */
    COMMAND_LISTENS, /* only at a socket, which a thread may do for good */
    COMMAND_WORKS,   /* or has ended */
};

struct command_state {
    enum command_activity activity;
    uint32_t answered; /* changes whenever a chip ends one of its waits */
    bool has_other_ranks;
};

/* Both calls are about the process that has the chip. Without a command, they are null. */
struct watched_command {
    struct command_state (*state)(void *context, uint32_t chip);
    uint32_t (*next_op)(void *context, uint32_t chip, uint32_t op); /* that it has launched after this one, or zero */
    void *context;
};

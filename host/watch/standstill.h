/* Judges from a series of samples whether a chip hangs. It reads nothing itself. */
#pragma once

#include <stddef.h>

#include "host/watch/command.h"

/* What one look at a chip shows. */
struct chip_sample {
    uint64_t cycle;
    struct command_state command;

    /* Hashes. Each also changes with the one before it. */
    uint64_t launches; /* a kernel has started or ended */
    uint64_t progress; /* a print, a page pushed or popped, a write over the NoC, a semaphore's value */
    uint64_t motion;   /* anything at all */

    bool is_readable;
    bool is_passed_over; /* this look says nothing of it, and all else is the previous one's */

    /* The rest is about the unfinished kernels of ops. */
    bool has_work;
    bool may_compute;   /* a RISC is in no known wait */
    bool polls;         /* reads over the NoC have completed since the last sample */
    bool awaits_signal; /* a RISC waits for something that could come from another chip */
    bool signals;       /* a kernel could send that */
    uint32_t op;
};

/* For how long the chip has run while something has stayed the same. */
struct duration {
    uint64_t ns, cycles;
};

/* It starts zeroed. */
struct standstill {
    struct chip_sample latest;
    struct duration same_launches, no_progress, no_motion, awaited;
    uint64_t launched_ns, progressed_ns; /* when those last changed, on the host's clock */
};

/* `elapsed_ns` has passed since the previous sample. */
void standstill_add(struct standstill *chip, const struct chip_sample *sample, uint64_t now_ns, uint64_t elapsed_ns);

/* In the order of their weight. */
enum suspicion {
    SUSPECT_NOTHING,
    SUSPECT_OVERDUE, /* the op does not end, but other work goes on. That never ends a command */
    SUSPECT_LIKELY,  /* as the next, but a long loop or a late host is not ruled out yet, so the command goes on */
    SUSPECT_HANG,
};

/* What the chip has done for that long. */
enum sign { SIGN_STILL, SIGN_POLLS, SIGN_MOVES_DATA };

struct judgement {
    enum suspicion suspicion;
    enum sign sign;
    uint64_t ns;
};

/* Judges `chips[index]`. `after_ns` is --hang-after. */
struct judgement standstill_judge(const struct standstill *chips, size_t count, size_t index, uint64_t after_ns,
                                  uint64_t now_ns);

/* For how long the chip has been seen to run with nothing moving. Zero if that proves nothing. */
uint64_t standstill_proven_ns(const struct standstill *chip);

/* Whether it has kernels that have made progress lately, which a report must not show as stuck. */
bool standstill_is_at_work(const struct standstill *chip, uint64_t after_ns, uint64_t now_ns);

/* Notices that work is outstanding and nothing moves, and gives the server a report of it. */
#pragma once

#include "host/watch/motion.h"

/* The standstill that has had its report. */
struct reported {
    enum suspicion suspicion; /* SUSPECT_NOTHING if there is none */
    uint32_t chip;
    uint64_t at_ns;
    bool was_asked_for; /* as by a signal */
};

/* Set `reader`'s first members, `after_ns` and perhaps `command`, and zero the rest. */
struct watchdog {
    struct hang_reader reader;
    uint64_t after_ns; /* how long nothing must move; zero if that is never a hang */
    struct watched_command command;

    uint64_t started_ns, sampled_ns, due_ns; /* on the host's clock */
    struct motion motion;
    VECTOR(struct standstill) chips;

    struct reported reported;
    bool has_seen_halt, has_reported_failure;
};

/* A suspect has had a report too, but the command must go on. */
enum watchdog_result { WATCHDOG_NOTHING, WATCHDOG_SUSPECT, WATCHDOG_HANG, WATCHDOG_ASSERTION };

/* Call it between polls. It looks at the chips only now and then. Each result comes once, after its report. */
enum watchdog_result watchdog_step(struct watchdog *watchdog);

/*
 * Reports now, unless this same standstill has been reported. A failed assertion goes before any other reason.
 * Returns whether work is outstanding.
 */
bool watchdog_report(struct watchdog *watchdog, enum hang_reason reason);

/* Takes a sample. Returns whether a kernel has work outstanding, and an ELF file that describes its waits. */
bool watchdog_finds_known_kernel(struct watchdog *watchdog);

/* Whether an assertion has failed, or a hang has been found that still stands. */
bool watchdog_sees_fault(const struct watchdog *watchdog);

/* Between these two, a report is only about these chips. Their standstill says nothing of what is served next. */
void watchdog_begin_leaving(struct watchdog *watchdog, struct chip_range chips);
void watchdog_end_leaving(struct watchdog *watchdog);

void watchdog_free(struct watchdog *watchdog);

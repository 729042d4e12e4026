/* Notices that work is outstanding and nothing moves, and gives the server a report of it. */
#pragma once

#include "host/watch/command.h"
#include "host/watch/reader.h"

/* Set `reader`'s first members and `after_ns`, and zero the rest. */
struct watchdog {
    struct hang_reader reader;
    uint64_t after_ns; /* how long nothing must move; zero if that is never a hang */
    struct watched_command command;

    uint64_t started_ns, sampled_ns, due_ns; /* on the host's clock */
    uint64_t motion, cycle;                  /* of the latest sample */
    uint64_t glance;                         /* the latest */
    uint64_t still_ns, still_cycles;         /* for which the chips have run, and nothing has moved */

    bool is_reported; /* the present standstill. A signal may have brought that about early */
    bool is_hang;     /* it has lasted for `after_ns` */
    bool has_seen_halt, has_reported_failure;
};

enum watchdog_finding { FOUND_NOTHING, FOUND_HANG, FOUND_ASSERTION };

/* Call it between polls. It looks at the chips only now and then. Each finding comes once, after its report. */
enum watchdog_finding watchdog_step(struct watchdog *watchdog);

/*
 * Reports now, unless this same standstill has been reported. A failed assertion goes before any other reason.
 * Returns whether work is outstanding.
 */
bool watchdog_report(struct watchdog *watchdog, enum hang_reason reason);

/* Takes a sample. Returns whether a kernel has work outstanding, and an ELF file that describes its waits. */
bool watchdog_finds_known_kernel(struct watchdog *watchdog);

/* For when the chips are about to leave. Their standstill says nothing of what is served next. */
void watchdog_forget(struct watchdog *watchdog);

void watchdog_free(struct watchdog *watchdog);

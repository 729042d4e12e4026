/* --hang-after, --on-hang and --asserts, for the commands that start kernels; and the same report for `dump`. */
#pragma once

#include "host/cli/service.h"
#include "host/cli/supervisor.h"
#include "host/hang/watchdog.h"
#include "util/process.h"

struct hang_watch {
    struct watchdog watchdog;
    bool stops;        /* --on-hang stop */
    bool has_verdict;  /* a hang or a failed assertion, and not only a report that a signal has asked for */
    bool ends_command; /* of `exec`: it is to be ended, and the status is 1 */
};

/* Checks the options. `watch` starts zeroed, and is the caller's to close, also on failure. */
bool hang_watch_open(struct hang_watch *watch, const struct arguments *arguments, struct dprint_error *error);

/* Once the service has a server. */
void hang_watch_start(struct hang_watch *watch, const struct service *service);

/* The compiler flags that the options ask for. */
bool hang_watch_add_flags(struct words *flags, const struct arguments *arguments, struct dprint_error *error);

/* Call it between polls. Returns true, once, when the run is to end with status 1. The report has been given then. */
bool hang_watch_step(struct hang_watch *watch);

/* Reports the outstanding work, if there is any, because of this signal. SIGALRM stands for --timeout. */
bool hang_watch_report_signal(struct hang_watch *watch, int signal_number);

/* All of the above for `exec`, between polls. It sets `ends_command`. */
void hang_watch_supervise(struct hang_watch *watch, struct supervisor *supervisor);

/* After the command: reports the work that it has left. Returns whether a hang or an assertion has failed the run. */
bool hang_watch_finish(struct hang_watch *watch, const struct supervisor *supervisor);

void hang_watch_close(struct hang_watch *watch);

/* For `dump`, once its server has the ELF files: reports the outstanding work, if there is any. It writes to no chip.
 */
void hang_report_dump(const struct service *service);

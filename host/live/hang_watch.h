/* --hang-after, --on-hang and --asserts, for the commands that start kernels; and the same report for `dump`. */
#pragma once

#include "host/live/service.h"
#include "host/watch/watchdog.h"

struct hang_watch {
    struct watchdog watchdog;
    struct show *show;
    bool stops; /* --on-hang stop */
};

/* Checks the options. `watch` starts zeroed, and is the caller's to close, also on failure. */
bool hang_watch_open(struct hang_watch *watch, const struct live_options *options, struct dprint_error *error);

/* Once the service has a server. */
void hang_watch_start(struct hang_watch *watch, struct service *service);

/* Call it between polls. Returns true, once, when the run is to end with status 1. The report has been given then. */
bool hang_watch_step(struct hang_watch *watch);

/* Reports the outstanding work, if there is any, because of this signal. SIGALRM stands for --timeout. */
bool hang_watch_report_signal(struct hang_watch *watch, int signal_number);

void hang_watch_close(struct hang_watch *watch);

/* For `dump`, once its server has the ELF files: reports the outstanding work, if there is any. It writes to no chip.
 */
void hang_report_dump(const struct service *service);

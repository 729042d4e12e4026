/* The process that holds libttsim. */
#pragma once

/* These descriptors stay the caller's. */
struct sim_sharing {
    int listener; /* whoever connects to it runs the clock; or -1 */
    int wake_fd;  /* while it is readable, the owner does not wait for those guests; or zero */
};

/*
 * Serves `owner`, and the guests. It first sends the owner SIM_DONE, or
 * SIM_FAILED if the library cannot start. The process ends when the owner hangs up.
 */
__attribute__((noreturn)) void sim_host_run(const char *library, int owner, struct sim_sharing sharing);

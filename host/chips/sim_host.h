/* The process that holds libttsim. */
#pragma once

/*
 * Serves `owner`, and whoever connects to `listener`, which may be -1. It first sends the owner SIM_DONE, or
 * SIM_FAILED if the library cannot start. The process ends when the owner hangs up.
 */
__attribute__((noreturn)) void sim_host_run(const char *library, int owner, int listener);

/* The wrapper's other job, which host/exec/refit asks of it: smaller builds for a program that tt-metal has refused. */
#pragma once

#include <stdint.h>

/*
 * `paths` are the ELF files that were refused, and end with null. Prints the path of a build for each, on a line of its
 * own: with nothing of ours, if no choice saves `excess_bytes`. Prints nothing and fails if one cannot be built again.
 */
int program_shrink(char *const *paths, uint64_t excess_bytes);

/* What a print costs on the device. These counts are exact, so the tests hold them too. */
#pragma once

#include <dprint/error.h>

#include "tests/bench/kernels/costs.h"

#define BENCH_KERNEL(name) BUILD_FOLDER "/tests/bench/" name ".elf"

/* Runs a build of kernels/costs.c on the emulator. */
bool costs_measure(const char *elf, struct costs *costs, struct dprint_error *error);

/* Bytes that printing adds to a kernel. */
struct footprint {
    uint64_t shared_code, site_code, data;
};

bool footprint_measure(struct footprint *footprint, struct dprint_error *error);

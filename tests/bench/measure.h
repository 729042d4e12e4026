/* What the benchmarks share: processes, their cost, and the table. A failure ends the program. */
#pragma once

#include "tests/bench/costs.h"
#include "tests/bench/kernels/workloads.h"
#include "util/error.h"

#define TOOL BUILD_FOLDER "/bin/tt-dprint"
#define PEER BUILD_FOLDER "/tests/bench/fmt-loop"
#define WORMHOLE_CORES 80u
#define REPEATS 15u /* a time is the least CPU time of this many, taken in turn with its peer's */

/* The argument of every call that may fail. */
extern struct dprint_error failure;
_Noreturn void give_up(void);

static inline void require(bool ok) {
    if (!ok) {
        give_up();
    }
}

static inline void require_memory(const void *allocated) {
    if (allocated == NULL) {
        fail_memory(&failure);
        give_up();
    }
}

struct usage {
    double seconds, cpu_seconds, peak_mib;
};

/* A shell command. Its output goes to /dev/null. */
struct usage measure_command(const char *format, ...) __attribute__((format(printf, 1, 2)));
void keep_fastest(struct usage *best, struct usage usage);

double cpu_seconds_now(void); /* of this process */
double file_bytes(const char *path);

void print_heading(const char *title, const char *peer);

/* The ratio is ours to the peer's. A peer of zero is none. */
void print_row(const char *work, const char *unit, double ours, double peer);

void bench_decoding(void);
void bench_serving(void);
void bench_idle(void);
void bench_card(void);
void bench_soak(void);

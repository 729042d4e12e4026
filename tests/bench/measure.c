#include "tests/bench/measure.h"

#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/bytes.h"
#include "util/clock.h"

struct dprint_error failure;

void give_up(void) {
    fprintf(stderr, "dprint-bench: %s\n", failure.message);
    exit(1);
}

double cpu_seconds_now(void) {
    return (double)clock_ns(CLOCK_PROCESS_CPUTIME_ID) / NS_PER_SECOND;
}

static double seconds_now(void) {
    return (double)monotonic_ns() / NS_PER_SECOND;
}

static double seconds_of(struct timeval time) {
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

struct usage measure_command(const char *format, ...) {
    struct bytes command = {0};
    struct rusage used = {0};
    int status = 0;
    va_list arguments;
    bytes_append_string(&command, "exec > /dev/null 2>&1; ");
    va_start(arguments, format);
    bytes_vprintf(&command, format, arguments);
    va_end(arguments);
    double start = seconds_now();
    char *const argv[] = {"sh", "-c", (char *)bytes_string(&command), NULL};
    pid_t process = 0;
    require((posix_spawnp(&process, argv[0], NULL, NULL, argv, environ) == 0 &&
             wait4(process, &status, 0, &used) == process && status == 0) ||
            dprint_fail(&failure, DPRINT_ERROR_SYSTEM, "this failed: %s", command.data));
    bytes_free(&command);
    return (struct usage){.seconds = seconds_now() - start,
                          .cpu_seconds = seconds_of(used.ru_utime) + seconds_of(used.ru_stime),
                          .peak_mib = (double)used.ru_maxrss / 1024};
}

void keep_fastest(struct usage *best, struct usage usage) {
    if (best->cpu_seconds == 0 || usage.cpu_seconds < best->cpu_seconds) {
        *best = usage;
    }
}

double file_bytes(const char *path) {
    struct stat status = {0};
    require(stat(path, &status) == 0 || fail_system(&failure, "%s", path));
    return (double)status.st_size;
}

void print_heading(const char *title, const char *peer) {
    printf("\n%-62s %10s %14s %7s\n", title, "tt-dprint", peer, *peer != 0 ? "ratio" : "");
}

static void print_figure(int width, double figure) {
    int decimals = figure >= 10 ? 1 : 2;
    if (figure >= 100 || figure == (int)figure) {
        decimals = 0;
    }
    printf(" %*.*f", width, decimals, figure);
}

void print_row(const char *work, const char *unit, double ours, double peer) {
    printf("  %-46s %-13s", work, unit);
    print_figure(10, ours);
    if (peer != 0) {
        print_figure(14, peer);
        printf(" %7.3f", ours / peer);
    }
    putchar('\n');
    fflush(stdout);
}

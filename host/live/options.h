/* The options of the commands that reach a device. */
#pragma once

#include "host/check/options.h"
#include "host/show/options.h"
#include "util/process.h"

#define WHEN_FULL_CHOICES "wait|drop|overwrite" /* DPRINT_WAIT and the others */
#define ON_HANG_CHOICES "report|stop"
enum { ON_HANG_REPORT, ON_HANG_STOP };

#define DEFAULT_EMULATOR "emu:wormhole"
#define DEFAULT_HANG_AFTER_NS (30 * NS_PER_SECOND)

struct live_options {
    const struct show_options *show;
    char *const *operands; /* null-terminated */

    const char *device; /* or null for the command's default */
    bool remote;
    struct given_number seed;

    const char *capture, *saved_l1; /* paths, or null */
    uint64_t timeout_ns;            /* or zero */

    uint64_t hang_after_ns; /* or zero for never */
    struct chosen on_hang;

    /* These are compiled into kernels. */
    bool asserts;
    struct check_options checks;
    struct given_number buffer_size;
    struct chosen when_full;
    uint32_t wait_limit_ms; /* or zero */
};

/* The compiler flags for --asserts, --check and --wait-limit, which every way to build a kernel shares. */
static inline void live_options_add_flags(const struct live_options *options, struct words *flags) {
    if (options->asserts) {
        words_add(flags, "-DDPRINT_ASSERTS_");
    }
    if (options->checks.is_on) {
        words_add(flags, "-DDPRINT_CHECKS_");
    }
    if (options->wait_limit_ms != 0) {
        words_add(flags, "-DDPRINT_WAIT_LIMIT_MS=%u", options->wait_limit_ms);
    }
}

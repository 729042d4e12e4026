#include "host/exec/build_flags.h"

#include "host/exec/build/patches.h"
#include "host/exec/build/plain_build.h"
#include "host/exec/taps.h"

/* As the overlay's header knows them. */
enum { PROGRAM_KERNELS = 1, SERVICE_KERNELS = 2 };

/*
 * The server mutes cores and RISCs at run time. But tt-metal's own kernels and Ethernet kernels have little time and
 * room, so they get no print code unless the variables name them.
 */
static uint32_t printing_kernels(const struct dprint_selection *selection, uint32_t core_type) {
    const struct core_list *cores = &selection->cores[core_type];
    if (cores->dispatchers && !cores->workers) {
        return SERVICE_KERNELS;
    }
    bool is_named = selection->names_cores && (cores->workers || cores->rectangles.count != 0);
    return BY_CORE_TYPE(core_type, true, is_named) ? PROGRAM_KERNELS : 0;
}

/* Which cores dispatch depends on the system and the script. The build tells the kernels apart, with no guess. */
static void add_selection(struct overlay *overlay, struct dprint_selection *selection) {
    uint32_t ethernet = printing_kernels(selection, DPRINT_ETHERNET);
    words_add(&overlay->flags, "-DDPRINT_TENSIX_KERNELS_=%u", printing_kernels(selection, DPRINT_TENSIX));
    words_add(&overlay->flags, "-DDPRINT_ETHERNET_KERNELS_=%u", ethernet);
    if (ethernet != 0) {
        plain_build_leave_ethernet_iram(overlay);
    }
    for (uint32_t type = 0; type < DPRINT_CORE_TYPE_COUNT; type++) {
        selection->cores[type].workers |= selection->cores[type].dispatchers;
    }
    selection->slow_dispatch = true; /* every core counts as a worker */
}

static void add_live_options(struct words *flags, const struct live_options *options) {
    if (options->when_full.given) {
        words_add(flags, "-DDPRINT_WHEN_FULL=%u", options->when_full.index);
    }
    if (options->hang_after_ns != 0) {
        words_add(flags, "-DDPRINT_HANGS_");
    }
    live_options_add_flags(options, flags);
}

/* A tap that sees nothing would look like a clean run. */
static bool allows_taps(const struct exec_options *options, uint32_t tensix_kernels, struct dprint_error *error) {
    return !taps_are_on(options) || tensix_kernels == PROGRAM_KERNELS ||
           dprint_fail(error, DPRINT_ERROR_USAGE,
                       "--tap looks at a program's kernels, and " VARIABLE_PREFIX "CORES names only dispatch cores");
}

static bool allows_checks(const struct overlay *overlay, uint32_t tensix_kernels, struct dprint_error *error) {
    if (overlay->tree->kind->number == OLD_TREE) {
        return dprint_fail(error, DPRINT_ERROR_USAGE, "--check needs a tt-metal of 2026, and the one in %s is older",
                           overlay->tree->root);
    }
    return tensix_kernels == PROGRAM_KERNELS ||
           dprint_fail(error, DPRINT_ERROR_USAGE,
                       "--check looks at a program's kernels, and " VARIABLE_PREFIX "CORES names only dispatch cores");
}

/* The option whose silence would prove nothing without the missing hooks, or null. */
static const char *find_blind_option(const struct misses *misses, const struct service *service,
                                     const struct exec_options *options) {
    const bool *is_missing = misses->is_missing;
    if (taps_are_on(options) && (is_missing[DPRINT_USE_PUSH] || is_missing[HOOK_PUSH_SITE])) {
        return "--tap";
    }
    if (service->options->checks.is_on && (is_missing[HOOK_CHECKS] || is_missing[HOOK_EARLY_CHECKS] ||
                                           is_missing[DPRINT_USE_PUSH] || is_missing[DPRINT_USE_POP])) {
        return "--check";
    }
    return service->options->asserts && is_missing[DPRINT_WAIT_ASSERT] ? "--asserts" : NULL;
}

static bool add_patches(struct overlay *overlay, const struct service *service, const struct exec_options *options,
                        struct bytes *warning, struct dprint_error *error) {
    SCOPED(misses) misses = {0};
    if (!patches_add(overlay, device_arch(service->device, 0)->name, service->options->checks.is_on, &misses, error)) {
        return false;
    }
    const char *option = find_blind_option(&misses, service, options);
    if (option != NULL) {
        return dprint_fail(error, DPRINT_ERROR_USAGE,
                           "%s does not work with the tt-metal in %s, whose headers lack the known form of %s", option,
                           overlay->tree->root, bytes_string(&misses.functions));
    }
    if (misses.functions.size != 0 && misses.has_headers) {
        bytes_printf(warning, "the tt-metal in %s lacks the known form of %s, so reports do not see those calls",
                     overlay->tree->root, bytes_string(&misses.functions));
    }
    return true;
}

bool exec_build_choose(struct overlay *overlay, const struct service *service, struct dprint_selection *selection,
                       const struct exec_options *options, struct bytes *warning, struct dprint_error *error) {
    struct words *flags = &overlay->flags;
    /* Only for the cache's key: one folder holds the firmware of one architecture. */
    words_add(flags, "-DDPRINT_BUILT_FOR_%s_", device_arch(service->device, 0)->name);
    const uint32_t tensix_kernels = printing_kernels(selection, DPRINT_TENSIX);
    add_selection(overlay, selection);
    plain_build_silence_llk(overlay);
    add_live_options(flags, service->options);
    taps_add_flags(options, flags);
    return taps_check(options, device_arch(service->device, 0), error) && allows_taps(options, tensix_kernels, error) &&
           (!service->options->checks.is_on || allows_checks(overlay, tensix_kernels, error)) &&
           add_patches(overlay, service, options, warning, error);
}

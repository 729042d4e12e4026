#include "host/cli/exec_build.h"

#include "host/cli/hang_watch.h"
#include "host/cli/kernel_flags.h"
#include "host/cli/taps.h"
#include "host/metal/patches.h"
#include "host/metal/plain_build.h"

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
    return core_type == DPRINT_TENSIX || is_named ? PROGRAM_KERNELS : 0;
}

/* Which cores dispatch depends on the system and the script. The build tells the kernels apart, so no guess is needed.
 */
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

static bool add_full_ring_policy(struct words *flags, const struct arguments *arguments, struct dprint_error *error) {
    uint32_t when_full = 0;
    if (!option_choice(arguments, OPTION_WHEN_FULL, &when_full, error)) {
        return false;
    }
    if (option_value(arguments, OPTION_WHEN_FULL) != NULL) {
        words_add(flags, "-DDPRINT_WHEN_FULL=%u", when_full);
    }
    return flags_add_wait_limit(flags, arguments, error);
}

/* A tap that sees nothing would look like a clean run. */
static bool check_taps(const struct overlay *overlay, const struct arguments *arguments, uint32_t tensix_kernels,
                       struct dprint_error *error) {
    const enum option_id option = option_value(arguments, OPTION_TAP) != NULL ? OPTION_TAP : OPTION_FIND;
    if (option_value(arguments, option) == NULL) {
        return true;
    }
    if (tensix_kernels != PROGRAM_KERNELS) {
        return dprint_fail(error, DPRINT_ERROR_USAGE,
                           "%s looks at a program's kernels, and " VARIABLE_PREFIX "CORES names only dispatch cores",
                           option_name(option));
    }
    struct bytes missing = {0};
    bool ok = patches_list_missing_hooks(overlay->tree, &missing, error);
    if (ok && missing.size != 0) {
        ok = dprint_fail(error, DPRINT_ERROR_USAGE,
                         "%s does not work with the tt-metal in %s, whose headers lack the known form of %s",
                         option_name(option), overlay->tree->root, bytes_string(&missing));
    }
    bytes_free(&missing);
    return ok;
}

bool exec_build_choose(struct overlay *overlay, const struct service *service, struct dprint_error *error) {
    struct words *flags = &overlay->flags;
    /* Only for the cache's key: one folder holds the firmware of one architecture. */
    words_add(flags, "-DDPRINT_BUILT_FOR_%s_", device_arch(service->device, 0)->name);
    const uint32_t tensix_kernels = printing_kernels(service->selection, DPRINT_TENSIX);
    add_selection(overlay, service->selection);
    plain_build_silence_llk(overlay);
    return add_full_ring_policy(flags, service->arguments, error) &&
           hang_watch_add_flags(flags, service->arguments, error) && taps_add_flags(service, flags, error) &&
           check_taps(overlay, service->arguments, tensix_kernels, error);
}

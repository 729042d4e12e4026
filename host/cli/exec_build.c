#include "host/cli/exec_build.h"

#include "host/cli/kernel_flags.h"
#include "host/metal/patches.h"

/* The server mutes Tensix RISCs at run time. Ethernet and dispatch kernels have little room, so they print on request.
 */
static void add_selection(struct words *flags, const struct service *service) {
    core_vector cores = {0};
    uint32_t masks[DPRINT_CORE_TYPE_COUNT] = {0};
    bool shows_dispatch = false;
    device_list_cores(service->device, DPRINT_TENSIX, &cores);
    device_list_cores(service->device, DPRINT_ETHERNET, &cores);
    VECTOR_FOR(core, &cores) {
        uint32_t shown = selection_riscs(service->selection, service->device, *core);
        masks[core->type] |= shown;
        shows_dispatch |= shown != 0 && service->selection->names_cores &&
                          selection_core_dispatches(service->selection, service->device, *core);
    }
    VECTOR_FREE(&cores);
    words_add(flags, "-DDPRINT_ETHERNET_PRINTS_=%d", masks[DPRINT_ETHERNET] != 0);
    if (shows_dispatch) {
        words_add(flags, "-DDPRINT_SERVICE_KERNELS_PRINT_");
    }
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

bool exec_build_choose(struct overlay *overlay, const struct service *service, struct dprint_error *error) {
    struct words *flags = &overlay->flags;
    words_add(flags, "-DDEBUG_PRINT_ENABLED");
    /* Only for the cache's key: one folder holds the firmware of one architecture. */
    words_add(flags, "-DDPRINT_BUILT_FOR_%s_", device_arch(service->device, 0)->name);
    add_selection(flags, service);
    if (!add_full_ring_policy(flags, service->arguments, error)) {
        return false;
    }
    return patches_apply(overlay, error);
}

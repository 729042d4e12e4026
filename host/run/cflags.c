#include "host/run/cflags.h"

#include <dprint/launch.h>

#include "host/launch/program.h"
#include "host/live/service.h"
#include "host/run/kernel_flags.h"

/* Kernels that are built apart cannot know each other's sizes, so each RISC has a fixed place. */
#define SLOT_BYTES 0x4000u

/* `named` is the operand, or null. */
static bool choose_risc(const char *named, const struct given_riscs *riscs, struct dprint_layout *layout,
                        struct dprint_error *error) {
    const struct arch *arch = arch_get(layout->arch);
    struct risc_list own = riscs->given ? riscs->list : (struct risc_list){.masks[DPRINT_TENSIX] = 1u << DPRINT_BRISC};
    if (named != NULL && !risc_list_parse(&own, "RISC", named, error)) {
        return false;
    }
    const struct risc_list sharing = riscs->given ? riscs->list : own;
    layout->core_type = 0;
    while (layout->core_type + 1 < DPRINT_CORE_TYPE_COUNT && own.masks[layout->core_type] == 0) {
        layout->core_type++;
    }
    uint32_t present = arch_risc_mask(arch, layout->core_type);
    uint32_t chosen = own.masks[layout->core_type] & present;
    if (chosen == 0 || (named != NULL && __builtin_popcount(chosen) != 1)) {
        return dprint_fail(error, DPRINT_ERROR_USAGE, "name exactly one RISC that a %s has", arch->name);
    }
    layout->risc = (uint32_t)__builtin_ctz(chosen);
    layout->risc_mask = (sharing.masks[layout->core_type] & present);
    return (layout->risc_mask & chosen) != 0 ||
           dprint_fail(error, DPRINT_ERROR_USAGE, "--riscs must include %s, the RISC to build for", named);
}

static bool find_arch(const struct live_options *live, uint32_t *arch, struct dprint_error *error) {
    SCOPED_BY(service_close) struct service service = {.options = live, .role = SERVICE_OBSERVES};
    if (!service_open_device(&service, DEFAULT_EMULATOR, error)) {
        return false;
    }
    *arch = dprint_device_chip(service.device, 0)->arch;
    return true;
}

bool cflags_list(const struct live_options *live, const struct run_options *options, struct words *flags,
                 struct dprint_error *error) {
    SCOPED(resources) resources = {0};
    struct dprint_layout layout = {0};
    if (!resources_find(&resources, error) || !find_arch(live, &layout.arch, error) ||
        !choose_risc(live->operands[0], &options->riscs, &layout, error) || !layout_choose(&layout, live, error)) {
        return false;
    }
    uint32_t first_slot = (layout.address + layout.bytes + SLOT_BYTES - 1) / SLOT_BYTES;
    flags_add_target(flags);
    flags_add_compile(flags, &resources, &layout);
    flags_add_link(flags, &resources, (first_slot + layout.risc) * SLOT_BYTES);
    live_options_add_flags(live, flags);
    return true;
}

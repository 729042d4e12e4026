#include <dprint/launch.h>

#include "host/cli/commands.h"
#include "host/cli/kernel_flags.h"
#include "host/cli/say.h"
#include "host/cli/service.h"
#include "host/launch/program.h"

/* Kernels that are built apart cannot know each other's sizes, so each RISC has a fixed place. */
#define SLOT_BYTES 0x4000u

static bool choose_risc(const struct arguments *arguments, struct dprint_layout *layout, struct dprint_error *error) {
    const struct arch *arch = arch_get(layout->arch);
    struct risc_list sharing = {{1u << DPRINT_BRISC, 0}};
    struct risc_list own = {0};
    if (arguments->operand_count != 0 && !risc_list_parse(&own, "RISC", arguments->operands[0], error)) {
        return false;
    }
    if (arguments->operand_count != 0) {
        sharing = own;
    }
    if (!option_riscs(arguments, OPTION_RISCS, &sharing, error)) {
        return false;
    }
    if (arguments->operand_count == 0) {
        own = sharing;
    }
    layout->core_type = 0;
    while (layout->core_type + 1 < DPRINT_CORE_TYPE_COUNT && own.masks[layout->core_type] == 0) {
        layout->core_type++;
    }
    uint32_t present = arch_risc_mask(arch, layout->core_type);
    uint32_t chosen = own.masks[layout->core_type] & present;
    if (chosen == 0 || (arguments->operand_count != 0 && __builtin_popcount(chosen) != 1)) {
        return dprint_fail(error, DPRINT_ERROR_USAGE, "name exactly one RISC that a %s has", arch->name);
    }
    layout->risc = (uint32_t)__builtin_ctz(chosen);
    layout->risc_mask = (sharing.masks[layout->core_type] & present);
    return (layout->risc_mask & chosen) != 0 ||
           dprint_fail(error, DPRINT_ERROR_USAGE, "--riscs must include %s, the RISC to build for",
                       arguments->operands[0]);
}

int command_cflags(const struct arguments *arguments) {
    struct service service = {.arguments = arguments};
    struct resources resources = {0};
    struct dprint_layout layout = {0};
    struct words flags = {0};
    struct bytes line = {0};
    struct dprint_error error;
    bool ok = resources_find(&resources, &error) && service_open_device(&service, DEFAULT_EMULATOR, &error);
    if (ok) {
        layout.arch = dprint_device_chip(service.device, 0)->arch;
        ok = choose_risc(arguments, &layout, &error) && layout_choose(&layout, arguments, &error);
    }
    if (ok) {
        uint32_t first_slot = (layout.address + layout.bytes + SLOT_BYTES - 1) / SLOT_BYTES;
        flags_add_target(&flags);
        flags_add_compile(&flags, &resources, &layout);
        flags_add_link(&flags, &resources, (first_slot + layout.risc) * SLOT_BYTES);
        ok = flags_add_wait_limit(&flags, arguments, &error);
    }
    if (ok) {
        words_append_quoted(&line, &flags);
        puts(bytes_string(&line));
    }
    bytes_free(&line);
    words_free(&flags);
    resources_free(&resources);
    service_close(&service);
    return ok ? STATUS_DONE : say_failure(&error);
}

#include "host/exec/taps.h"

#include "host/show/filter.h"
#include "host/tool/say.h"

void taps_add_flags(const struct exec_options *options, struct words *flags) {
    if (taps_are_on(options)) {
        words_add(flags, "-DDPRINT_TAPS_");
    }
}

bool taps_check(const struct exec_options *options, const struct arch *arch, struct dprint_error *error) {
    VECTOR_FOR(range, &options->tapped_buffers.list) {
        if (range->last >= arch->circular_buffers) {
            return dprint_fail(error, DPRINT_ERROR_USAGE,
                               "--tap names CB %u, and a %s has the circular buffers 0 to %u", range->last, arch->name,
                               arch->circular_buffers - 1);
        }
    }
    return true;
}

void taps_start(const struct service *service, const struct exec_options *options) {
    const struct given_numbers *tapped = &options->tapped_buffers;
    uint64_t buffers = 0;
    for (uint32_t id = 0; tapped->given && id < device_arch(service->device, 0)->circular_buffers; id++) {
        if (tapped->all || number_list_has(&tapped->list, id)) {
            buffers |= UINT64_C(1) << id;
        }
    }
    server_set_tap(service->server, buffers);
}

void taps_say_limits(const struct service *service, const struct exec_options *options) {
    const bool is_narrowed = !dprint_filter_is_empty(service->show.filter) || variables_narrow(service->selection);
    if (options->tapped_buffers.given && service->show.tiles == 0) {
        say(DPRINT_NOTE, "--tap saw no page pushed to those buffers%s",
            is_narrowed ? ", where the filters and the " VARIABLE_PREFIX "* variables let it look" : "");
    }
}

#include "host/cli/taps.h"

#include <dprint/wire/arguments.h>

#include "decoder/arch/lists.h"
#include "host/cli/filter.h"
#include "host/cli/say.h"
#include "util/scanner.h"

static bool parse_buffers(const char *text, const struct arch *arch, uint64_t *buffers, struct dprint_error *error) {
    number_list list = {0};
    bool ok = number_list_parse(&list, option_name(OPTION_TAP), text, error);
    VECTOR_FOR(range, &list) {
        if (ok && range->last >= arch->circular_buffers) {
            ok = dprint_fail(error, DPRINT_ERROR_USAGE, "%s names CB %u, and a %s has the circular buffers 0 to %u",
                             option_name(OPTION_TAP), range->last, arch->name, arch->circular_buffers - 1);
        }
    }
    for (uint32_t id = 0; ok && id < arch->circular_buffers; id++) {
        if (number_list_has(&list, id)) {
            *buffers |= UINT64_C(1) << id;
        }
    }
    VECTOR_FREE(&list);
    return ok;
}

static bool parse_finds(const char *text, uint32_t *finds, struct dprint_error *error) {
    struct scanner scanner;
    if (!scanner_open(&scanner, option_name(OPTION_FIND), text, "nan, inf or nan,inf", error)) {
        return false;
    }
    do {
        if (scanner_take(&scanner, "nan")) {
            *finds |= DPRINT_FOUND_NAN;
        } else if (scanner_take(&scanner, "infinity") || scanner_take(&scanner, "inf")) {
            *finds |= DPRINT_FOUND_INFINITY;
        } else {
            return scanner_refuse(&scanner, "nan or inf");
        }
        scanner_take_any(&scanner, ",;+|");
    } while (scanner_peek(&scanner) != 0);
    return true;
}

bool taps_are_on(const struct arguments *arguments) {
    return option_value(arguments, OPTION_TAP) != NULL || option_value(arguments, OPTION_FIND) != NULL;
}

bool taps_add_flags(const struct service *service, struct words *flags, struct dprint_error *error) {
    const char *tap = option_value(service->arguments, OPTION_TAP);
    const char *find = option_value(service->arguments, OPTION_FIND);
    uint64_t buffers = 0;
    uint32_t finds = 0;
    if ((tap != NULL && !parse_buffers(tap, device_arch(service->device, 0), &buffers, error)) ||
        (find != NULL && !parse_finds(find, &finds, error))) {
        return false;
    }
    if (taps_are_on(service->arguments)) {
        words_add(flags, "-DDPRINT_TAPS_");
        words_add(flags, "-DDPRINT_FINDS_=%u", finds);
    }
    return true;
}

bool taps_start(const struct service *service, struct dprint_error *error) {
    const char *tap = option_value(service->arguments, OPTION_TAP);
    uint64_t buffers = 0;
    if (tap != NULL && !parse_buffers(tap, device_arch(service->device, 0), &buffers, error)) {
        return false;
    }
    server_set_tap(service->server, buffers);
    return true;
}

void taps_say_limits(const struct service *service) {
    const bool is_narrowed = !dprint_filter_is_empty(service->show.filter) || variables_narrow(service->selection);
    if (option_value(service->arguments, OPTION_FIND) != NULL && is_narrowed) {
        say(DPRINT_NOTE, "--find has looked only where the filters and the " VARIABLE_PREFIX "* variables let it");
    }
    if (option_value(service->arguments, OPTION_TAP) != NULL && service->show.tiles == 0) {
        say(DPRINT_NOTE, "--tap saw no page pushed to those buffers%s",
            is_narrowed ? ", where the filters and the " VARIABLE_PREFIX "* variables let it look" : "");
    }
}

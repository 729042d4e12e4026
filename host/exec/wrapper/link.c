#include "host/exec/wrapper/link.h"

#include <dprint/wire/section.h>

#include "host/exec/build/cache_files.h"
#include "host/exec/wrapper/fit.h"
#include "host/exec/wrapper/stack.h"
#include "util/file.h"

static int report(const struct dprint_error *error, struct bytes *messages) {
    bytes_printf(messages, "tt-dprint: error: %s\n", error->message);
    return EXIT_FAILURE;
}

/* If nothing helps, tt-metal gets the plain build where there is one, and so refuses it in its usual words. */
static bool replace_by_smaller(struct fit_part *part, const char *output) {
    SCOPED(bytes) path = {0};
    struct dprint_error ignored;
    fit_part_vector parts = {.items = part, .count = 1};
    file_keep_as(output, fit_part_path(part, &path), &ignored); /* so that it is not built again */
    return fit_choose(&parts, UINT64_MAX) != FIT_UNKNOWN &&
           file_keep_as(fit_part_path(part, &path), output, &ignored) &&
           file_save(SMALLER_FOR_RISC, &(struct bytes){0}, &ignored);
}

/* The checks take a few registers, and so perhaps some stack. A kernel that overflows either way keeps them. */
static bool checks_overflow_stack(const struct fit_part *part, const struct call *call) {
    SCOPED(bytes) path = {0};
    const struct stack_need with = stack_need_of(call->output, kernel_firmware_path(call));
    if (with.deepest <= with.room || !kernel_build_without(&part->link, DPRINT_WITHOUT_CHECKS)) {
        return false;
    }
    const struct stack_need without =
        stack_need_of(kernel_path_without(&part->link, DPRINT_WITHOUT_CHECKS, &path), kernel_firmware_path(call));
    return without.deepest <= without.room;
}

int link_kernel(const struct call *call, struct bytes *messages) {
    SCOPED(fit_part) part = {0};
    SCOPED_MEMORY char *folder = getcwd(NULL, 0);
    struct dprint_error error;
    if (!kernel_save_link(call, &error)) {
        return report(&error, messages);
    }
    if (folder == NULL || !fit_part_open(&part, folder)) {
        fail_system(&error, "cannot read the folder of %s", call->output);
        return report(&error, messages);
    }
    int status = kernel_link(&part.link, call->output, messages);
    if (status == 0 && part.has_checks && checks_overflow_stack(&part, call)) {
        part.least = DPRINT_WITHOUT_CHECKS;
    }
    if ((part.least != 0 || image_is_too_large(status, bytes_string(messages), call->output)) &&
        replace_by_smaller(&part, call->output)) {
        status = 0;
        messages->size = 0;
    }
    if (status != 0) {
        return status;
    }
    stack_check(call->output, kernel_firmware_path(call));
    return kernel_publish(call->cache.data, call->output, &error) ? 0 : report(&error, messages);
}

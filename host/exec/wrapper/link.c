#include "host/exec/wrapper/link.h"

#include "host/exec/ask/ask.h"
#include "host/exec/build/cache_files.h"
#include "host/exec/wrapper/fit.h"
#include "util/file.h"
#include "util/subprocess.h"

static int report(const struct dprint_error *error, struct bytes *messages) {
    bytes_printf(messages, "tt-dprint: error: %s\n", error->message);
    return EXIT_FAILURE;
}

/* Most linker scripts leave the refusal to the loader, and state the limits for it. */
static bool is_refused_as_too_large(int status, const char *messages, const char *output) {
    struct image image;
    if (status != 0) {
        return strstr(messages, "overflow") != NULL || strstr(messages, "will not fit") != NULL;
    }
    return image_read(&image, output) && !image.fits_risc;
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
    if (is_refused_as_too_large(status, bytes_string(messages), call->output) &&
        replace_by_smaller(&part, call->output)) {
        status = 0;
        messages->size = 0;
    }
    return status != 0 || kernel_publish(call->cache.data, call->output, &error) ? status : report(&error, messages);
}

int link_firmware(struct call *call, struct bytes *messages) {
    SCOPED(bytes) path = {0};
    struct dprint_error error;
    const int status = subprocess_run(words_list(&call->command), messages);
    if (status != 0) {
        return status;
    }
    const char *name = basename(call->output);
    if (!file_make_directory(cache_files_firmware(call->cache.data, (const char *const *)environ, &path), &error)) {
        return report(&error, messages);
    }
    bytes_printf(&path, "/%.*s.elf", (int)strcspn(name, "."), name);
    if (!file_keep_as(call->output, bytes_string(&path), &error)) {
        return report(&error, messages);
    }
    control_ask(REQUEST_BUILD, NEWS_FIRMWARE, NULL, 0);
    return 0;
}

#include "host/exec/wrapper/firmware.h"

#include <stdio.h>

#include "host/exec/ask/ask.h"
#include "host/exec/build/cache_files.h"
#include "host/exec/wrapper/kernel.h"
#include "util/file.h"
#include "util/subprocess.h"

#define FULL_FLAG "-DDPRINT_FIRMWARE_IS_FULL_"

/* tt-metal's own objects stay as they are, so each link decides anew. */
static bool link_with_less(const struct call *call) {
    SCOPED(words) flags = {0};
    SCOPED(words) command = {0};
    SCOPED(bytes) messages = {0};
    char folder[] = DRAFT_FOLDER;
    if (mkdtemp(folder) == NULL) {
        return false;
    }
    words_add(&flags, FULL_FLAG);
    const bool ok = kernel_compile_again(&call->command, &flags, folder, &command) &&
                    subprocess_run(words_list(&command), &messages) == 0 &&
                    !image_is_too_large(0, bytes_string(&messages), call->output);
    file_remove_tree(folder);
    return ok;
}

static bool save_flags(bool is_full, struct dprint_error *error) {
    SCOPED(bytes) flags = {0};
    SCOPED(bytes) draft = {0};
    bytes_printf(&flags, "%s\n", is_full ? FULL_FLAG : "");
    /* Another process may be reading it. */
    return file_save(path_of(&draft, FIRMWARE_FLAGS ".%d", getpid()), &flags, error) &&
           (rename(draft.data, FIRMWARE_FLAGS) == 0 || fail_system(error, "cannot write " FIRMWARE_FLAGS));
}

static bool publish(const struct call *call, struct dprint_error *error) {
    SCOPED(bytes) path = {0};
    const char *name = basename(call->output);
    if (!file_make_directory(cache_files_firmware(call->cache.data, (const char *const *)environ, &path), error)) {
        return false;
    }
    bytes_printf(&path, "/%.*s.elf", (int)strcspn(name, "."), name);
    return file_keep_as(call->output, bytes_string(&path), error);
}

int firmware_link(struct call *call, struct bytes *messages) {
    struct dprint_error error;
    int status = subprocess_run(words_list(&call->command), messages);
    const bool is_full = image_is_too_large(status, bytes_string(messages), call->output);
    if (is_full && link_with_less(call)) {
        status = 0;
        messages->size = 0;
    } else if (is_full) {
        control_ask(REQUEST_BUILD, NEWS_FIRMWARE_TOO_LARGE, NULL, 0);
    }
    if (status != 0) {
        return status;
    }
    if (!save_flags(is_full, &error) || !publish(call, &error)) {
        bytes_printf(messages, "tt-dprint: error: %s\n", error.message);
        return EXIT_FAILURE;
    }
    control_ask(REQUEST_BUILD, NEWS_FIRMWARE, NULL, 0);
    return 0;
}

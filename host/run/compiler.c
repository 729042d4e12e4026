#include "host/run/compiler.h"

#include "host/exec/build/root.h"
#include "host/exec/build/tree.h"
#include "host/run/kernel_flags.h"
#include "util/file.h"
#include "util/scanner.h"

#define DEBIAN_COMPILER "riscv64-unknown-elf-gcc"
#define INSTALLED_SFPI "/opt/tenstorrent/sfpi"

static bool find_on_path(const char *const *environment, const char *name, struct bytes *compiler) {
    for (const char *folder = environment_get(environment, "PATH"); folder != NULL && *folder != 0;) {
        size_t length = strcspn(folder, ":");
        if (file_exists("%s", path_of(compiler, "%.*s/%s", (int)length, folder, name))) {
            return true;
        }
        folder += length + (folder[length] == ':');
    }
    return false;
}

/* SFPI has changed its compiler's name. */
static bool find_in_sfpi(const char *sfpi, struct bytes *compiler) {
    return file_exists("%s", path_of(compiler, "%s/compiler/bin/riscv-tt-elf-gcc", sfpi)) ||
           file_exists("%s", path_of(compiler, "%s/compiler/bin/riscv32-tt-elf-gcc", sfpi));
}

static bool find_in_tt_metal(const char *const *environment, const char *scratch, struct bytes *compiler) {
    char *const no_command[] = {NULL};
    SCOPED(bytes) root = {0};
    struct dprint_error ignored;
    bool found = root_find(no_command, environment, scratch, &root, &ignored);
    bytes_append_string(&root, "/" METAL_COMPILER_ROOT);
    found = found && find_in_sfpi(bytes_string(&root), compiler);
    return found;
}

bool compiler_find(const char *const *environment, const char *scratch, struct bytes *compiler,
                   struct dprint_error *error) {
    const char *named = environment_get(environment, "TT_DPRINT_CC");
    if (named != NULL) {
        path_of(compiler, "%s", named);
        return true;
    }
    if (find_on_path(environment, DEBIAN_COMPILER, compiler) || find_in_tt_metal(environment, scratch, compiler) ||
        find_in_sfpi(INSTALLED_SFPI, compiler)) {
        return true;
    }
    return dprint_fail(error, DPRINT_ERROR_USAGE, COMPILER_ADVICE);
}

void compiler_start_command(struct words *command, const char *compiler) {
    words_add(command, "%s", compiler);
    flags_add_target(command);
    /* SFPI insists on a processor. Wormhole's is plain RV32IM, which every chip runs. */
    if (strstr(basename(compiler), "-tt-elf-") != NULL) {
        words_add(command, "-mcpu=tt-wh");
    }
}

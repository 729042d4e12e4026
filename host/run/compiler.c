#include "host/run/compiler.h"

#include "host/exec/build/root.h"
#include "host/exec/build/tree.h"
#include "host/run/kernel_flags.h"
#include "util/file.h"
#include "util/scanner.h"

#define DEBIAN_COMPILER "riscv64-unknown-elf-gcc"

/* SFPI has changed its compiler's name. */
static bool find_in_sfpi(const char *sfpi, struct bytes *compiler) {
    return file_exists("%s", path_of(compiler, "%s/compiler/bin/riscv-tt-elf-gcc", sfpi)) ||
           file_exists("%s", path_of(compiler, "%s/compiler/bin/riscv32-tt-elf-gcc", sfpi));
}

static bool find_in_tt_metal(const char *const *environment, struct bytes *compiler) {
    char *const no_command[] = {NULL};
    SCOPED(bytes) root = {0};
    struct dprint_error ignored;
    bool found = root_find(no_command, environment, &root, &ignored);
    bytes_append_string(&root, "/" METAL_COMPILER_ROOT);
    found = found && find_in_sfpi(bytes_string(&root), compiler);
    return found;
}

bool compiler_find(const char *const *environment, struct bytes *compiler, struct dprint_error *error) {
    const char *named = environment_get(environment, "TT_DPRINT_CC");
    if (named != NULL) {
        path_of(compiler, "%s", named);
        return true;
    }
    if (process_find_program(DEBIAN_COMPILER, environment, compiler) || find_in_tt_metal(environment, compiler) ||
        find_in_sfpi(SYSTEM_COMPILER_ROOT, compiler)) {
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

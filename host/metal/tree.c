#include "host/metal/tree.h"

#include <stdlib.h>
#include <unistd.h>

#include "util/file.h"
#include "util/scanner.h"

#define MAX_HEADER_BYTES (4u << 20)
#define SYSTEM_COMPILER_ROOT "/opt/tenstorrent/sfpi"

/* The landmarks are what the overlay's headers rely on. */
static const struct tree_kind kinds[] = {
    {"mid-2026",
     2026,
     "TT_METAL_RUNTIME_ROOT",
     "riscv-tt-elf-g++",
     {"api/debug/dprint.h", "api/debug/device_print.h", "api/debug/dprint_tile.h", "api/debug/dprint_pages.h"},
     {{"hostdev/dev_msgs.h", "DevicePrintMemoryLayout dprint_buf"},
      {"api/debug/dprint.h", "OldStyleDevicePrint"},
      {"internal/debug/dprint_buffer.h", "get_device_print_buffer"}}},
    {"0.59",
     59,
     "TT_METAL_HOME",
     "riscv32-tt-elf-g++",
     {"debug/dprint.h", "debug/dprint_tile.h", "debug/dprint_pages.h"},
     {{"dev_msgs.h", "dprint_buf_msg_t dprint_buf"},
      {"dev_msgs.h", "l1_unreserved_start"},
      {"debug/dprint_tile.h", "chlkc_unpack_tile_dims.h"}}},
};

static bool has_landmarks(const char *root, const struct tree_kind *kind) {
    struct bytes path = {0};
    struct bytes contents = {0};
    struct dprint_error ignored;
    bool found = true;
    for (const struct landmark *landmark = kind->landmarks;
         found && landmark < kind->landmarks + COUNT_OF(kind->landmarks); landmark++) {
        path.size = contents.size = 0;
        bytes_printf(&path, "%s/" METAL_HEADERS "/%s", root, landmark->file);
        found = file_load(bytes_string(&path), MAX_HEADER_BYTES, &contents, &ignored) &&
                strstr(bytes_string(&contents), landmark->text) != NULL;
    }
    bytes_free(&path);
    bytes_free(&contents);
    return found;
}

static bool exists(const char *folder, const char *middle, const char *name) {
    struct bytes path = {0};
    bytes_printf(&path, "%s/%s/%s", folder, middle, name);
    bool found = access(bytes_string(&path), F_OK) == 0;
    bytes_free(&path);
    return found;
}

/* tt-metal looks in the same two places. */
static bool find_compiler(struct tree *tree, struct dprint_error *error) {
    struct bytes own = {0};
    bytes_printf(&own, "%s/" METAL_COMPILER_ROOT, tree->root);
    const char *root =
        exists(bytes_string(&own), "compiler/bin", tree->kind->compiler) ? own.data : SYSTEM_COMPILER_ROOT;
    bool ok =
        (exists(root, "compiler/bin", tree->kind->compiler) && (tree->compiler_root = realpath(root, NULL)) != NULL) ||
        dprint_fail(error, DPRINT_ERROR_USAGE, "tt-metal's compiler, %s, is in neither %s nor " SYSTEM_COMPILER_ROOT,
                    tree->kind->compiler, bytes_string(&own));
    bytes_free(&own);
    return ok;
}

bool tree_find(struct tree *tree, const char *const *environment, struct dprint_error *error) {
    const char *variable = kinds[environment_get(environment, kinds[0].root_variable) == NULL].root_variable;
    const char *named = environment_get(environment, variable);
    tree->root = realpath(named != NULL ? named : ".", NULL);
    if (tree->root == NULL || !exists(tree->root, METAL_HEADERS, ".")) {
        return named == NULL ? dprint_fail(error, DPRINT_ERROR_USAGE,
                                           "set TT_METAL_RUNTIME_ROOT or TT_METAL_HOME to tt-metal's folder, the one "
                                           "that holds " METAL_HEADERS)
                             : dprint_fail(error, DPRINT_ERROR_USAGE,
                                           "%s is '%s', which has no " METAL_HEADERS ". It must name tt-metal's folder",
                                           variable, named);
    }
    for (const struct tree_kind *kind = kinds; kind < kinds + COUNT_OF(kinds); kind++) {
        if (has_landmarks(tree->root, kind)) {
            tree->kind = kind;
            return find_compiler(tree, error);
        }
    }
    return dprint_fail(error, DPRINT_ERROR_USAGE,
                       "the tt-metal in %s has headers that tt-dprint %s does not know. It works with %s and with %s",
                       tree->root, dprint_version(), kinds[1].name, kinds[0].name);
}

void tree_free(struct tree *tree) {
    free(tree->root);
    free(tree->compiler_root);
}

#include "host/exec/build/tree.h"

#include <stdlib.h>

#include "util/file.h"

#define MAX_HEADER_BYTES (4u << 20)
#define LAYOUT_HEADERS \
    "tt_metal/{hostdevcommon/api/hostdevcommon,hw/inc,hw/inc/*,hw/inc/internal/*/*}/" \
    "{dev_msgs,core_config,dev_mem_map,eth_l1_address_map,*print_common,profiler_common}.h"

static const struct tree_kind kinds[] = {
    {
        .number = 2026,
        .root_variable = "TT_METAL_RUNTIME_ROOT",
        .compiler = "riscv-tt-elf-g++",
        .replaced = {"api/debug/dprint.h", "api/debug/device_print.h", "api/debug/dprint_tile.h",
                     "api/debug/dprint_pages.h"},
        .needs = {{"hostdev/dev_msgs.h", "dprint_buf"},
                  {"hostdev/dev_msgs.h", "l1_unreserved_start"},
                  {"hostdev/dev_msgs.h", "host_assigned_id"},
                  {"hostdev/dev_msgs.h", "launch_msg_rd_ptr"},
                  {"api/debug/waypoint.h", "WAYPOINT"},
                  {"api/debug/device_print.h", "DEVICE_PRINT"}},
    },
    {
        .number = 59,
        .root_variable = "TT_METAL_HOME",
        .compiler = "riscv32-tt-elf-g++",
        .replaced = {"debug/dprint.h", "debug/dprint_tile.h", "debug/dprint_pages.h"},
        .needs = {{"dev_msgs.h", "dprint_buf"},
                  {"dev_msgs.h", "l1_unreserved_start"},
                  {"dev_msgs.h", "host_assigned_id"},
                  {"dev_msgs.h", "launch_msg_rd_ptr"},
                  {"debug/waypoint.h", "WAYPOINT"},
                  {"debug/dprint_tile.h", "chlkc_unpack_tile_dims.h"}},
    },
};

bool tree_is_at(const char *folder) {
    return file_exists("%s/" METAL_HEADERS, folder);
}

bool tree_read(const struct tree *tree, const char *relative, struct bytes *text) {
    SCOPED(bytes) path = {0};
    struct dprint_error ignored;
    return file_load(path_of(&path, "%s/%s", tree->root, relative), MAX_HEADER_BYTES, text, &ignored);
}

void tree_find_files(const struct tree *tree, const char *files, glob_t *found) {
    SCOPED(bytes) pattern = {0};
    for (const char *at = tree->root; *at != 0; at++) {
        if (strchr("\\*?[]{},", *at) != NULL) {
            bytes_append_char(&pattern, '\\');
        }
        bytes_append_char(&pattern, *at);
    }
    bytes_printf(&pattern, "/%s", files);
    glob(bytes_string(&pattern), GLOB_BRACE, NULL, found);
}

void tree_append_layout(const struct tree *tree, struct bytes *text) {
    glob_t found = {0};
    struct dprint_error ignored;
    tree_find_files(tree, LAYOUT_HEADERS, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        file_load(found.gl_pathv[i], MAX_HEADER_BYTES, text, &ignored);
    }
    globfree(&found);
}

static bool check_needs(const struct tree *tree, struct dprint_error *error) {
    SCOPED(bytes) path = {0};
    SCOPED(bytes) text = {0};
    SCOPED(bytes) missing = {0};
    for (const struct tree_need *need = tree->kind->needs; need->file != NULL; need++) {
        text.size = 0;
        if (!tree_read(tree, path_of(&path, METAL_HEADERS "/%s", need->file), &text) ||
            strstr(bytes_string(&text), need->text) == NULL) {
            bytes_printf(&missing, "%s`%s` in %s", missing.size == 0 ? "" : ", ", need->text, need->file);
        }
    }
    bool ok = missing.size == 0;
    if (!ok) {
        dprint_fail(error, DPRINT_ERROR_USAGE, "tt-dprint %s cannot serve the tt-metal in %s, which lacks %s",
                    dprint_version(), tree->root, bytes_string(&missing));
    }
    return ok;
}

/* tt-metal looks in the same two places. */
static bool find_compiler(struct tree *tree, struct dprint_error *error) {
    SCOPED(bytes) own = {0};
    const char *places[] = {path_of(&own, "%s/" METAL_COMPILER_ROOT, tree->root), SYSTEM_COMPILER_ROOT};
    for (size_t i = 0; i < COUNT_OF(places) && tree->compiler_root == NULL; i++) {
        if (file_exists("%s/compiler/bin/%s", places[i], tree->kind->compiler)) {
            tree->compiler_root = realpath(places[i], NULL);
        }
    }
    if (tree->compiler_root == NULL) {
        dprint_fail(error, DPRINT_ERROR_USAGE, "tt-metal's compiler, %s, is in neither %s nor %s", tree->kind->compiler,
                    places[0], places[1]);
    }
    return tree->compiler_root != NULL;
}

bool tree_open(struct tree *tree, const char *root, struct dprint_error *error) {
    tree->root = realpath(root, NULL);
    if (tree->root == NULL) {
        return fail_system(error, "cannot find %s", root);
    }
    for (const struct tree_kind *kind = kinds; kind < kinds + COUNT_OF(kinds); kind++) {
        if (file_exists("%s/" METAL_HEADERS "/%s", tree->root, kind->replaced[0])) {
            tree->kind = kind;
            return check_needs(tree, error) && find_compiler(tree, error);
        }
    }
    return dprint_fail(error, DPRINT_ERROR_USAGE,
                       "tt-dprint %s cannot serve the tt-metal in %s, which has neither %s nor %s in " METAL_HEADERS,
                       dprint_version(), tree->root, kinds[0].replaced[0], kinds[1].replaced[0]);
}

void tree_free(struct tree *tree) {
    free(tree->root);
    free(tree->compiler_root);
}

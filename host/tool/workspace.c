#include "host/tool/workspace.h"

#include <stdio.h>
#include <stdlib.h>

#include "host/tool/stop.h"
#include "util/file.h"

static bool find_folder(const char *program, const char *relative, char **folder, struct dprint_error *error) {
    SCOPED(bytes) path = {0};
    bytes_printf(&path, "%.*s/%s", (int)(strrchr(program, '/') - program), program, relative);
    *folder = realpath(bytes_string(&path), NULL);
    return *folder != NULL || fail_system(error, "the install is incomplete: cannot find %s", bytes_string(&path));
}

bool resources_find(struct resources *resources, struct dprint_error *error) {
    SCOPED_MEMORY char *program = realpath("/proc/self/exe", NULL);
    if (program == NULL) {
        return fail_system(error, "cannot find the program's own file");
    }
    return find_folder(program, KERNEL_FROM_BIN, &resources->kernel, error) &&
           find_folder(program, LIBRARY_FROM_BIN, &resources->library, error);
}

void resources_free(struct resources *resources) {
    free(resources->kernel);
    free(resources->library);
}

bool scratch_create(struct bytes *path, struct dprint_error *error) {
    const char *parent = getenv("TMPDIR");
    stop_catch();
    bytes_printf(path, "%s/tt-dprint-XXXXXX", parent != NULL && *parent == '/' ? parent : P_tmpdir);
    if (!path->failed && mkdtemp(path->data) != NULL) {
        return true;
    }
    fail_system(error, "cannot create the temporary folder %s", bytes_string(path));
    path->size = 0;
    return false;
}

void scratch_remove(struct bytes *path) {
    if (path->size != 0) {
        file_remove_tree(bytes_string(path));
    }
    bytes_free(path);
}

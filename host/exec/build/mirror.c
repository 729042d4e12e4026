#include "host/exec/build/mirror.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/file.h"

bool mirror_folder(const char *real, const char *folder, struct dprint_error *error) {
    if (mkdir(folder, 0777) != 0 && errno != EEXIST) {
        return fail_system(error, "cannot create the folder %s", folder);
    }
    DIR *entries = opendir(real);
    if (entries == NULL) {
        return true;
    }
    SCOPED(bytes) target = {0};
    SCOPED(bytes) link = {0};
    bool ok = true;
    for (const struct dirent *entry = NULL; ok && (entry = readdir(entries)) != NULL;) {
        path_of(&target, "%s/%s", real, entry->d_name);
        path_of(&link, "%s/%s", folder, entry->d_name);
        if (symlink(bytes_string(&target), bytes_string(&link)) != 0 && errno != EEXIST) {
            ok = fail_system(error, "cannot create the link %s", bytes_string(&link));
        }
    }
    closedir(entries);
    return ok;
}

bool mirror_link(const char *target, const char *path, struct dprint_error *error) {
    unlink(path);
    return symlink(target, path) == 0 || fail_system(error, "cannot create the link %s", path);
}

bool mirror_open_path(const char *root, const char *relative, struct dprint_error *error) {
    SCOPED(bytes) path = {0};
    bool ok = true;
    for (const char *slash = strchr(relative, '/'); ok && slash != NULL; slash = strchr(slash + 1, '/')) {
        struct stat status;
        const char *folder = path_of(&path, "%s/%.*s", root, (int)(slash - relative), relative);
        if (lstat(folder, &status) != 0 || !S_ISDIR(status.st_mode)) {
            char *real = realpath(folder, NULL);
            unlink(folder);
            ok = mirror_folder(real != NULL ? real : "", folder, error);
            free(real);
        }
    }
    return ok;
}

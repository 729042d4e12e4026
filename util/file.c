#include "util/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static bool (*give_up_test)(void);

void file_set_give_up_test(bool (*should_give_up)(void)) {
    give_up_test = should_give_up;
}

static ssize_t write_some(int fd, const void *data, size_t size) {
    ssize_t written = write(fd, data, size);
    if (written < 0 && errno == EAGAIN) {
        return poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, -1) < 0 ? -1 : 0;
    }
    return written;
}

bool file_write_all(int fd, const void *data, size_t size, const char *name, struct dprint_error *error) {
    unsigned interruptions = 0;
    for (size_t done = 0; done < size;) {
        ssize_t written = write_some(fd, (const char *)data + done, size - done);
        if (written >= 0) {
            interruptions = 0;
            done += (size_t)written;
        } else if (errno != EINTR) {
            return fail_system(error, "cannot write %s", name);
        } else if (give_up_test != NULL && give_up_test() && ++interruptions == 2) {
            return dprint_fail(error, DPRINT_ERROR_SYSTEM,
                               "nothing is reading %s, so the rest of the output is not shown", name);
        }
    }
    return true;
}

void file_close_inherited(int first) {
    DIR *entries = opendir("/proc/self/fd");
    if (entries == NULL) {
        return;
    }
    for (const struct dirent *entry = NULL; (entry = readdir(entries)) != NULL;) {
        int fd = entry->d_name[0] == '.' ? -1 : (int)strtol(entry->d_name, NULL, 10);
        if (fd >= first && fcntl(fd, F_GETFD) == 0) {
            close(fd);
        }
    }
    closedir(entries);
}

static bool read_all(int fd, const char *path, size_t limit, struct bytes *contents, struct dprint_error *error) {
    const size_t step = 1 << 16;
    struct stat status;
    bool too_large = fstat(fd, &status) == 0 && (uint64_t)status.st_size > limit;
    while (!too_large) {
        char *end = bytes_reserve(contents, step);
        ssize_t got = end == NULL ? -1 : read(fd, end, step);
        if (got <= 0) {
            return got == 0 || fail_system(error, "cannot read %s", path);
        }
        contents->size += (size_t)got;
        too_large = contents->size > limit;
    }
    return dprint_fail(error, DPRINT_ERROR_USAGE, "%s is larger than the limit of %zu bytes", path, limit);
}

bool file_load(const char *path, size_t limit, struct bytes *contents, struct dprint_error *error) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool ok = fd >= 0 ? read_all(fd, path, limit, contents, error) : fail_system(error, "cannot open %s", path);
    if (fd >= 0) {
        close(fd);
    }
    if (!ok) {
        error->status = DPRINT_ERROR_USAGE;
    }
    return ok;
}

bool file_save(const char *path, const struct bytes *contents, struct dprint_error *error) {
    if (contents->failed) {
        return fail_memory(error);
    }
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (fd < 0) {
        return fail_system(error, "cannot create %s", path);
    }
    bool ok = file_write_all(fd, contents->data, contents->size, path, error);
    return (close(fd) == 0 || !ok || fail_system(error, "cannot write %s", path)) && ok;
}

const char *path_of(struct bytes *path, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    path->size = 0;
    bytes_vprintf(path, format, arguments);
    va_end(arguments);
    return bytes_string(path);
}

bool file_exists(const char *format, ...) {
    SCOPED(bytes) path = {0};
    va_list arguments;
    va_start(arguments, format);
    bytes_vprintf(&path, format, arguments);
    va_end(arguments);
    return access(bytes_string(&path), F_OK) == 0;
}

void file_visit_folder(const char *folder, void (*visit)(const char *path)) {
    DIR *entries = opendir(folder);
    if (entries == NULL) {
        return;
    }
    SCOPED(bytes) path = {0};
    for (const struct dirent *entry = NULL; (entry = readdir(entries)) != NULL;) {
        if (entry->d_name[0] != '.') {
            visit(path_of(&path, "%s/%s", folder, entry->d_name));
        }
    }
    closedir(entries);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

void file_remove_tree(const char *path) {
    const int open_folders = 16;
    nftw(path, remove_entry, open_folders, FTW_DEPTH | FTW_PHYS);
}

bool file_is_same(const char *path, const char *other_path) {
    struct stat one;
    struct stat other;
    return stat(path, &one) == 0 && stat(other_path, &other) == 0 && one.st_dev == other.st_dev &&
           one.st_ino == other.st_ino;
}

bool file_make_directory(const char *path, struct dprint_error *error) {
    SCOPED(bytes) part = {0};
    bool ok = true;
    for (const char *at = path; ok && *at != 0; at++) {
        bytes_append_char(&part, *at);
        if (at[1] == '/' || at[1] == 0) {
            ok = mkdir(bytes_string(&part), 0777) == 0 || errno == EEXIST ||
                 fail_system(error, "cannot create the folder %s", bytes_string(&part));
        }
    }
    return ok;
}

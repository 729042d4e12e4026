#include "util/processes.h"

#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/file.h"

#define MAX_FILE_BYTES (64u << 20)

static bool read_file(pid_t process, const char *name, struct bytes *text) {
    SCOPED(bytes) path = {0};
    struct dprint_error ignored;
    return file_load(path_of(&path, "/proc/%d/%s", process, name), MAX_FILE_BYTES, text, &ignored);
}

/* The line is "PID (NAME) STATE PARENT ...", and NAME may hold anything. */
pid_t processes_parent(pid_t process) {
    SCOPED(bytes) text = {0};
    const char *name_end = read_file(process, "stat", &text) ? strrchr(bytes_string(&text), ')') : NULL;
    if (name_end == NULL || strncmp(name_end, ") Z", strlen(") Z")) == 0) {
        return 0;
    }
    return (pid_t)strtol(name_end + strlen(") S"), NULL, 10);
}

void processes_list_descendants(pid_t ancestor, process_vector *processes) {
    struct child {
        pid_t process, parent;
    };
    SCOPED_MEMORY VECTOR(struct child) all = {0};
    DIR *entries = opendir("/proc");
    if (entries == NULL) {
        return;
    }
    for (const struct dirent *entry = NULL; (entry = readdir(entries)) != NULL;) {
        pid_t process = (pid_t)strtol(entry->d_name, NULL, 10);
        if (process > 0 && process != ancestor) {
            VECTOR_PUSH(&all, (struct child){process, processes_parent(process)});
        }
    }
    closedir(entries);
    size_t next = processes->count;
    for (pid_t parent = ancestor; parent != 0; parent = next < processes->count ? processes->items[next++] : 0) {
        VECTOR_FOR(child, &all) {
            if (child->parent == parent) {
                VECTOR_PUSH(processes, child->process);
            }
        }
    }
}

bool processes_find_library(pid_t process, const char *name, struct bytes *path) {
    SCOPED(bytes) maps = {0};
    bool found = false;
    char *lines = read_file(process, "maps", &maps) ? (char *)bytes_string(&maps) : NULL;
    for (const char *line = NULL; !found && (line = strsep(&lines, "\n")) != NULL;) {
        const char *file = strchr(line, '/');
        found = file != NULL && strncmp(basename(file), name, strlen(name)) == 0;
        if (found) {
            path_of(path, "%s", file);
        }
    }
    return found;
}

bool processes_has_open(pid_t process, int fd) {
    SCOPED(bytes) path = {0};
    struct stat wanted;
    DIR *entries = fstat(fd, &wanted) == 0 ? opendir(path_of(&path, "/proc/%d/fd", process)) : NULL;
    if (entries == NULL) {
        return false;
    }
    bool found = false;
    for (const struct dirent *entry = NULL; !found && (entry = readdir(entries)) != NULL;) {
        struct stat file;
        found = fstatat(dirfd(entries), entry->d_name, &file, 0) == 0 && file.st_dev == wanted.st_dev &&
                file.st_ino == wanted.st_ino;
    }
    closedir(entries);
    return found;
}

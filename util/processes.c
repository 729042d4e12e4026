#include "util/processes.h"

#include <dirent.h>
#include <limits.h>
#include <unistd.h>

#include "util/file.h"

#define MAX_FILE_BYTES (64u << 20)
#define MAX_ANCESTORS 64u

static bool read_file(pid_t process, const char *name, struct bytes *text) {
    struct bytes path = {0};
    struct dprint_error ignored;
    text->size = 0;
    bool ok = file_load(path_of(&path, "/proc/%d/%s", process, name), MAX_FILE_BYTES, text, &ignored);
    bytes_free(&path);
    return ok;
}

/* Zero for a process that has ended. The line is "PID (NAME) STATE PARENT ...", and NAME may hold anything. */
static pid_t parent_of(pid_t process, struct bytes *text) {
    const char *name_end = read_file(process, "stat", text) ? strrchr(bytes_string(text), ')') : NULL;
    if (name_end == NULL || strncmp(name_end, ") Z", strlen(") Z")) == 0) {
        return 0;
    }
    return (pid_t)strtol(name_end + strlen(") S"), NULL, 10);
}

static bool descends_from(pid_t process, pid_t ancestor, struct bytes *text) {
    for (uint32_t step = 0; step < MAX_ANCESTORS && process > 1; step++) {
        if (process == ancestor) {
            return true;
        }
        process = parent_of(process, text);
    }
    return false;
}

static bool has_mark(pid_t process, const char *mark, struct bytes *text) {
    return read_file(process, "environ", text) && memmem(text->data, text->size, mark, strlen(mark) + 1) != NULL;
}

void processes_list(pid_t command, const char *mark, process_vector *processes) {
    DIR *entries = opendir("/proc");
    if (entries == NULL) {
        return;
    }
    struct bytes text = {0};
    for (const struct dirent *entry = NULL; (entry = readdir(entries)) != NULL;) {
        pid_t process = (pid_t)strtol(entry->d_name, NULL, 10);
        if (process > 0 &&
            ((command != 0 && descends_from(process, command, &text)) || has_mark(process, mark, &text))) {
            VECTOR_PUSH(processes, process);
        }
    }
    closedir(entries);
    bytes_free(&text);
}

bool processes_find_library(pid_t process, const char *name, struct bytes *path) {
    struct bytes maps = {0};
    bool found = false;
    char *lines = read_file(process, "maps", &maps) ? (char *)bytes_string(&maps) : NULL;
    for (const char *line = NULL; !found && (line = strsep(&lines, "\n")) != NULL;) {
        const char *file = strchr(line, '/');
        found = file != NULL && strncmp(basename(file), name, strlen(name)) == 0;
        if (found) {
            path_of(path, "%s", file);
        }
    }
    bytes_free(&maps);
    return found;
}

static bool is_deleted(const char *target, const char *name) {
    return strncmp(target, name, strlen(name)) == 0 && strcmp(target + strlen(name), " (deleted)") == 0;
}

bool processes_find_open_file(pid_t process, const char *name, struct bytes *path) {
    DIR *entries = opendir(path_of(path, "/proc/%d/fd", process));
    if (entries == NULL) {
        return false;
    }
    bool found = false;
    for (const struct dirent *entry = NULL; !found && (entry = readdir(entries)) != NULL;) {
        char target[PATH_MAX] = "";
        found = readlinkat(dirfd(entries), entry->d_name, target, sizeof target - 1) > 0 &&
                (strcmp(basename(target), name) == 0 || is_deleted(basename(target), name));
        path_of(path, "/proc/%d/fd/%s", process, entry->d_name);
    }
    closedir(entries);
    return found;
}

bool processes_has_variable(pid_t process, const char *start) {
    struct bytes text = {0};
    bool found = false;
    read_file(process, "environ", &text);
    for (struct cursor left = cursor_over(text.data, text.size); !found && cursor_left(&left) != 0;) {
        found = strncmp(cursor_take_field(&left), start, strlen(start)) == 0;
    }
    bytes_free(&text);
    return found;
}

uint64_t processes_pending_signals(pid_t process) {
    const char *label = "\nShdPnd:";
    struct bytes text = {0};
    const char *line = read_file(process, "status", &text) ? strstr(bytes_string(&text), label) : NULL;
    uint64_t pending = line != NULL ? strtoull(line + strlen(label), NULL, 16) : 0;
    bytes_free(&text);
    return pending;
}

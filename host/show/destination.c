#include "host/show/destination.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/server/selection.h"
#include "host/tool/say.h"
#include "util/file.h"

/* Two processes' outputs may share a file, so each writes at its end. */
static bool open_file(struct destination *destination, int flags, struct dprint_error *error) {
    destination->fd = open(bytes_string(&destination->path), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | flags, 0666);
    return destination->fd >= 0 || fail_system(error, "cannot write %s", bytes_string(&destination->path));
}

static void begin_path(struct bytes *path, const struct destination_request *request, const char *rest) {
    if (request->current_folder != NULL && *rest != '/') {
        bytes_printf(path, "%s/", request->current_folder);
    }
}

static bool check_and_empty(struct destination *destination, const char *const *captures, struct dprint_error *error) {
    struct stat file;
    if (fstat(destination->fd, &file) != 0 || !S_ISREG(file.st_mode)) {
        return true;
    }
    for (const char *const *capture = captures; *capture != NULL; capture++) {
        if (file_is_same(destination->path.size != 0 ? destination->path.data : "/dev/stdout", *capture)) {
            return dprint_fail(error, DPRINT_ERROR_USAGE, "the text would go into the capture %s. Give it another file",
                               *capture);
        }
    }
    return destination->path.size == 0 || destination->appends || ftruncate(destination->fd, 0) == 0 ||
           fail_system(error, "cannot write %s", destination->path.data);
}

static bool open_folder(struct destination *destination, const struct destination_request *request,
                        struct dprint_error *error) {
    const char *const *environment = request->environment;
    const char *named = environment_get(environment, "TT_METAL_LOGS_PATH");
    const char *root = named != NULL ? named : ".";
    begin_path(&destination->folder, request, root);
    bytes_printf(&destination->folder, "%s/generated/dprint", root);
    const char *folder = bytes_string(&destination->folder);
    if (environment_get(environment, FILE_VARIABLE) != NULL) {
        say(DPRINT_WARNING, FILE_PER_RISC_VARIABLE " overrides " FILE_VARIABLE);
    }
    return file_make_directory(folder, error) &&
           (access(folder, W_OK | X_OK) == 0 || fail_system(error, "cannot write in %s", folder));
}

static bool read_switches(struct destination *destination, const char *const *environment, struct dprint_error *error) {
    const char *per_risc = environment_get(environment, FILE_PER_RISC_VARIABLE);
    const char *prefixed = environment_get(environment, PREFIX_VARIABLE);
    destination->prefixed = true;
    return (per_risc == NULL || parse_switch(FILE_PER_RISC_VARIABLE, per_risc, &destination->per_risc, error)) &&
           (prefixed == NULL || parse_switch(PREFIX_VARIABLE, prefixed, &destination->prefixed, error));
}

bool destination_check(struct dprint_error *error) {
    return read_switches(&(struct destination){0}, own_environment(), error);
}

static bool open_named_file(struct destination *destination, const struct destination_request *request,
                            struct dprint_error *error) {
    const char *file = environment_get(request->environment, FILE_VARIABLE);
    if (file == NULL) {
        return true;
    }
    begin_path(&destination->path, request, file);
    return rank_expand_path(request->rank, FILE_VARIABLE, file, &destination->path, error) &&
           (open_file(destination, 0, error) || fail_within(error, FILE_VARIABLE));
}

bool destination_open(struct destination *destination, const struct destination_request *request,
                      struct dprint_error *error) {
    destination->fd = STDOUT_FILENO;
    destination->by_rank = request->by_rank;
    destination->appends = request->appends;
    if (!read_switches(destination, request->environment, error)) {
        return false;
    }
    bool ok = destination->per_risc ? open_folder(destination, request, error)
                                    : open_named_file(destination, request, error) &&
                                          check_and_empty(destination, request->captures, error);
    if (!ok) {
        error->status = DPRINT_ERROR_USAGE;
    }
    destination->is_terminal = !destination->per_risc && isatty(destination->fd);
    return ok;
}

void append_risc_file_name(struct bytes *path, const struct dprint_source *source) {
    struct dprint_core core = source->core;
    bytes_printf(path, "device-%u_%s-core-%u-%u_%s", core.chip, core_type_get(core.type)->file_name, core.x, core.y,
                 source->risc_long_name);
}

static void close_file(struct destination *destination) {
    if (destination->path.size != 0 && destination->fd > STDERR_FILENO) {
        close(destination->fd);
    }
    destination->path.size = 0;
    destination->source = NULL;
}

/* One file is open at a time, because a Galaxy has more RISCs than a process has descriptors. */
static bool turn_to(struct destination *destination, const struct dprint_source *source, struct dprint_error *error) {
    bool *started = VECTOR_SLOT(&destination->started, source->index);
    struct bytes *path = &destination->path;
    if (started == NULL) {
        return fail_memory(error);
    }
    close_file(destination);
    destination->fd = -1;
    bytes_append(path, destination->folder.data, destination->folder.size);
    if (destination->by_rank) {
        bytes_printf(path, "/rank-%u", source->rank);
        if (!*started && !file_make_directory(bytes_string(path), error)) {
            return false;
        }
    }
    bytes_append_char(path, '/');
    append_risc_file_name(path, source);
    bytes_append_string(path, destination->suffix);
    if (!open_file(destination, *started || destination->appends ? 0 : O_TRUNC, error)) {
        return false;
    }
    *started = true;
    destination->source = source;
    return true;
}

static bool write_bytes(struct destination *destination, const struct dprint_source *source, const char *bytes,
                        size_t size, struct dprint_error *error) {
    if (source != NULL && source != destination->source && !turn_to(destination, source, error)) {
        return false;
    }
    if (source == NULL && destination->per_risc) {
        return file_write_all(STDOUT_FILENO, bytes, size, "standard output", error);
    }
    return file_write_all(destination->fd, bytes, size,
                          destination->path.size != 0 ? destination->path.data : "standard output", error);
}

bool destination_has_our_files(const char *const *environment) {
    return environment_agrees(environment, FILE_VARIABLE) && environment_agrees(environment, FILE_PER_RISC_VARIABLE);
}

bool destination_has_our_prefix(const char *const *environment) {
    return environment_agrees(environment, PREFIX_VARIABLE);
}

bool destination_write(struct destination *destination, const struct dprint_source *source, const char *bytes,
                       size_t size, struct dprint_error *error) {
    if (destination->failed) {
        return dprint_fail(error, DPRINT_ERROR_SYSTEM, "the output has failed");
    }
    destination->failed = !write_bytes(destination, source, bytes, size, error);
    return !destination->failed;
}

void destination_close(struct destination *destination) {
    close_file(destination);
    bytes_free(&destination->path);
    bytes_free(&destination->folder);
    VECTOR_FREE(&destination->started);
}

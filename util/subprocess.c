#include "util/subprocess.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "util/file.h"

enum { STATUS_NOT_STARTED = 127 };

static int spawn(struct subprocess *subprocess, char *const *argv, const char *const *environment) {
    SCOPED_BY(posix_spawn_file_actions_destroy) posix_spawn_file_actions_t actions = {0};
    SCOPED_BY(posix_spawnattr_destroy) posix_spawnattr_t attributes = {0};
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, subprocess->output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, subprocess->output, STDERR_FILENO);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, subprocess->has_own_group ? POSIX_SPAWN_SETPGROUP : 0);
    return posix_spawnp(&subprocess->id, argv[0], &actions, &attributes, argv, (char *const *)environment);
}

bool subprocess_start(struct subprocess *subprocess, char *const *argv, const char *const *environment,
                      struct dprint_error *error) {
    if (argv == NULL) {
        return fail_memory(error);
    }
    subprocess->output = memfd_create("output", MFD_CLOEXEC);
    int cause = subprocess->output < 0 ? errno : spawn(subprocess, argv, environment);
    if (cause != 0) {
        close_pointed_to(&subprocess->output);
        subprocess->id = 0;
        errno = cause;
        return fail_system(error, "cannot run %s", argv[0]);
    }
    return true;
}

bool subprocess_has_ended(const struct subprocess *subprocess) {
    siginfo_t found = {0};
    return waitid(P_PID, (id_t)subprocess->id, &found, WEXITED | WNOHANG | WNOWAIT) != 0 || found.si_pid != 0;
}

int subprocess_finish(struct subprocess *subprocess, struct bytes *output) {
    SCOPED_FD int written = subprocess->output;
    int status = process_wait(subprocess->id);
    off_t size = lseek(written, 0, SEEK_END);
    subprocess->id = 0;
    output->size = 0;
    if (size > 0 && bytes_reserve(output, (size_t)size) != NULL &&
        pread(written, output->data, (size_t)size, 0) == size) {
        output->size = (size_t)size;
    }
    return status;
}

void subprocess_kill(struct subprocess *subprocess) {
    SCOPED(bytes) ignored = {0};
    if (subprocess->id != 0) {
        /* Unlike SIGKILL, it lets a compiler remove its temporary files. */
        kill(subprocess->has_own_group ? -subprocess->id : subprocess->id, SIGTERM);
        subprocess_finish(subprocess, &ignored);
    }
}

int subprocess_run(char *const *argv, struct bytes *output) {
    struct subprocess subprocess = {0};
    struct dprint_error error;
    if (!subprocess_start(&subprocess, argv, (const char *const *)environ, &error)) {
        path_of(output, "%s\n", error.message);
        return STATUS_NOT_STARTED;
    }
    return subprocess_finish(&subprocess, output);
}

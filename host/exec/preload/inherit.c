/*
 * Keeps this library in the processes that the command starts. A script that sets LD_PRELOAD for an allocator, say,
 * would otherwise drop it, and tt-metal would start its own print server. These calls may come after vfork(), so they
 * use only the stack.
 */
#include <dlfcn.h>
#include <spawn.h>
#include <string.h>
#include <unistd.h>

#include "host/exec/ask/ask.h"

#define EXPORT __attribute__((visibility("default")))
#define PRELOAD_VARIABLE "LD_PRELOAD"

typedef int exec_function(const char *program, char *const *argv, char *const *environment);
typedef __typeof__(posix_spawn) spawn_function;

static exec_function *real_execve, *real_execvpe;
static spawn_function *real_spawn, *real_spawnp;
static const char *own_path;

__attribute__((constructor)) static void find_functions(void) {
    Dl_info own;
    *(void **)&real_execve = dlsym(RTLD_NEXT, "execve");
    *(void **)&real_execvpe = dlsym(RTLD_NEXT, "execvpe");
    *(void **)&real_spawn = dlsym(RTLD_NEXT, "posix_spawn");
    *(void **)&real_spawnp = dlsym(RTLD_NEXT, "posix_spawnp");
    own_path = dladdr((const void *)&own_path, &own) != 0 ? own.dli_fname : "";
}

/* The arguments of one of the calls below. It has `exec` or `spawn`. */
struct start {
    exec_function **exec;
    spawn_function **spawn;
    const char *program;
    char *const *argv;
    pid_t *process;
    const posix_spawn_file_actions_t *actions;
    const posix_spawnattr_t *attributes;
};

static int start_with(struct start start, char *const *environment) {
    return start.exec != NULL
               ? (*start.exec)(start.program, start.argv, environment)
               : (*start.spawn)(start.process, start.program, start.actions, start.attributes, start.argv, environment);
}

/* An environment without the server's variable has left `exec` behind, as with `env -i`, and stays as it is. */
static int start_with_library(struct start start, char *const *environment) {
    if (own_path == NULL) {
        find_functions(); /* another library's constructor has come before ours */
    }
    const char *others = find_variable(environment, PRELOAD_VARIABLE);
    if (find_variable(environment, CONTROL_VARIABLE) == NULL || (others != NULL && strstr(others, own_path) != NULL)) {
        return start_with(start, environment);
    }
    others = others != NULL ? others : "";
    char entry[sizeof PRELOAD_VARIABLE "=:" + strlen(others) + strlen(own_path)];
    stpcpy(stpcpy(stpcpy(stpcpy(entry, PRELOAD_VARIABLE "="), others), *others != 0 ? ":" : ""), own_path);
    size_t count = 0;
    while (environment[count] != NULL) {
        count++;
    }
    char *entries[count + 2];
    char **next = entries;
    for (char *const *old = environment; *old != NULL; old++) {
        if (strncmp(*old, entry, strlen(PRELOAD_VARIABLE "=")) != 0) {
            *next++ = *old;
        }
    }
    next[0] = entry;
    next[1] = NULL;
    return start_with(start, entries);
}

EXPORT int execve(const char *path, char *const argv[], char *const envp[]) {
    return start_with_library((struct start){.exec = &real_execve, .program = path, .argv = argv}, envp);
}

EXPORT int execv(const char *path, char *const argv[]) {
    return start_with_library((struct start){.exec = &real_execve, .program = path, .argv = argv}, environ);
}

EXPORT int execvp(const char *file, char *const argv[]) {
    return start_with_library((struct start){.exec = &real_execvpe, .program = file, .argv = argv}, environ);
}

EXPORT int posix_spawn(pid_t *pid, const char *path, const posix_spawn_file_actions_t *file_actions,
                       const posix_spawnattr_t *attrp, char *const argv[], char *const envp[]) {
    return start_with_library((struct start){NULL, &real_spawn, path, argv, pid, file_actions, attrp}, envp);
}

EXPORT int posix_spawnp(pid_t *pid, const char *file, const posix_spawn_file_actions_t *file_actions,
                        const posix_spawnattr_t *attrp, char *const argv[], char *const envp[]) {
    return start_with_library((struct start){NULL, &real_spawnp, file, argv, pid, file_actions, attrp}, envp);
}

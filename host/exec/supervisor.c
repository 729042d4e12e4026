#include "host/exec/supervisor.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "host/exec/keeper/keeper.h"
#include "util/clock.h"
#include "util/file.h"
#include "util/process.h"

/* A command that ends within this time of a signal is taken to have ended because of it. */
#define SIGNAL_EFFECT_NS (5 * NS_PER_SECOND)

static void tell_keeper(const struct supervisor *supervisor, struct keeper_message message) {
    send(supervisor->socket, &message, sizeof message, MSG_NOSIGNAL | MSG_DONTWAIT);
}

static void pass_signal_on(void *context, int number, pid_t sender) {
    struct supervisor *supervisor = context;
    supervisor->interrupted |= number == SIGINT;
    supervisor->signal_ns = monotonic_ns();
    tell_keeper(supervisor, (struct keeper_message){.kind = KEEPER_SIGNAL, .value = number, .sender = sender});
}

void supervisor_end(struct supervisor *supervisor) {
    if (supervisor->ending_ns == 0) {
        supervisor->ending_ns = monotonic_ns();
        tell_keeper(supervisor, (struct keeper_message){.kind = KEEPER_END_ALL});
    }
}

static void note_end(struct supervisor *supervisor, int wait_status) {
    supervisor->has_ended = true;
    supervisor->ended_ns = monotonic_ns();
    supervisor->status = process_shell_status(wait_status);
    supervisor->fatal_signal = WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : 0;
}

void supervisor_step(struct supervisor *supervisor) {
    struct keeper_message message;
    ssize_t size = supervisor->any_left ? recv(supervisor->socket, &message, sizeof message, MSG_DONTWAIT) : 0;
    if (size > 0) {
        note_end(supervisor, message.value);
        supervisor->any_left = message.others_live;
    } else if (size == 0) {
        /* A keeper that is killed takes the command with it. */
        if (!supervisor->has_ended) {
            note_end(supervisor, W_EXITCODE(0, SIGKILL));
        }
        supervisor->any_left = false;
    }
}

/* A signal that the command survives, such as Ctrl-C at a Python prompt, is no reason to give up on a slow reader. */
static bool should_give_up(void *context) {
    struct supervisor *supervisor = context;
    if (stop_timed_out()) {
        supervisor_end(supervisor);
    }
    supervisor_step(supervisor);
    const uint64_t signal_ns = supervisor->signal_ns;
    bool was_stopped = signal_ns != 0 && signal_ns + SIGNAL_EFFECT_NS > supervisor->ended_ns &&
                       (supervisor->status != 0 || signal_ns > supervisor->ended_ns);
    return supervisor->has_ended && (supervisor->ending_ns != 0 || was_stopped);
}

static bool spawn_keeper(struct supervisor *supervisor, const struct command_start *start, int socket,
                         struct dprint_error *error) {
    SCOPED(bytes) path = {0};
    SCOPED(words) words = {0};
    words_add(&words, KEEPER_NAME);
    words_add(&words, "%d", socket);
    for (char *const *word = start->argv; *word != NULL; word++) {
        words_add(&words, "%s", *word);
    }
    char **argv = words_list(&words);
    if (argv == NULL || start->environment == NULL) {
        return fail_memory(error);
    }
    if (access(path_of(&path, "%s/" KEEPER_NAME, start->private_folder), X_OK) != 0) {
        return fail_system(error, "the install is incomplete: cannot run %s", bytes_string(&path));
    }
    /* posix_spawn() would leave two of glibc's own signals ignored. */
    supervisor->keeper = fork();
    if (supervisor->keeper == 0) {
        fcntl(socket, F_SETFD, 0);
        execve(bytes_string(&path), argv, start->environment);
        _exit(EXIT_FAILURE);
    }
    return supervisor->keeper > 0 || fail_system(error, "cannot start a process");
}

static bool await_start(struct supervisor *supervisor, const struct keeper_setup *setup, const char *program,
                        struct dprint_error *error) {
    struct keeper_message started = {.value = ECHILD};
    if (send(supervisor->socket, setup, sizeof *setup, MSG_NOSIGNAL) > 0) {
        TEMP_FAILURE_RETRY(recv(supervisor->socket, &started, sizeof started, 0));
    }
    if (started.value == 0) {
        return true;
    }
    process_wait(supervisor->keeper);
    errno = started.value;
    return fail_system(error, "cannot run %s", program);
}

bool supervisor_start(struct supervisor *supervisor, const struct command_start *start, struct dprint_error *error) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) {
        return fail_system(error, "cannot create a socket");
    }
    *supervisor = (struct supervisor){
        .socket = ends[0], .listener = {pass_signal_on, should_give_up, supervisor}, .any_left = true};
    struct keeper_setup setup = {.ignored = stop_ignored_at_start()};
    snprintf(setup.library, sizeof setup.library, "%s/libdprint-preload.so", start->private_folder);
    snprintf(setup.scratch, sizeof setup.scratch, "%s", start->scratch);

    /* Signals wait until there is a command to take them. The keeper inherits this mask. */
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &setup.blocked);
    bool ok = spawn_keeper(supervisor, start, ends[1], error);
    close(ends[1]);
    ok = ok && await_start(supervisor, &setup, start->argv[0], error);
    if (!ok) {
        close(supervisor->socket);
    } else {
        stop_set_listener(&supervisor->listener);
        if (stop_signal() != 0 && stop_signal() != SIGALRM) {
            pass_signal_on(supervisor, stop_signal(), -1);
        }
    }
    sigprocmask(SIG_SETMASK, &setup.blocked, NULL);
    return ok;
}

void supervisor_close(struct supervisor *supervisor) {
    stop_set_listener(NULL);
    if (!supervisor->any_left) {
        process_wait(supervisor->keeper);
    }
    close(supervisor->socket);
}

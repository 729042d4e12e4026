#include "host/exec/keeper/keeper.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "util/clock.h"
#include "util/file.h"
#include "util/processes.h"

#define GRACE_NS (5 * NS_PER_SECOND) /* between SIGTERM and SIGKILL */
#define MATCH_NS (NS_PER_SECOND / 2) /* within which the server tells of a signal that both of us have got */
#define BUSY_POLL_MS 20

struct keeper {
    struct keeper_setup setup;
    int server, signals;
    pid_t server_process;
    pid_t command;      /* zero once it has ended */
    uint64_t ending_ns; /* when KEEPER_END_ALL came, or zero */
    struct own_signal {
        pid_t sender;
        uint64_t time_ns; /* zero if there is none */
    } own_signals[NSIG];
};

static void tell_server(const struct keeper *keeper, struct keeper_message message) {
    send(keeper->server, &message, sizeof message, MSG_NOSIGNAL);
}

/* LD_PRELOAD cannot hold a space or a colon. The keeper outlives every process that needs the other name. */
static void preload(const char *library) {
    SCOPED(bytes) value = {0};
    const char *others = getenv("LD_PRELOAD");
    if (others != NULL && *others != 0) {
        bytes_printf(&value, "%s:", others);
    }
    if (strpbrk(library, " :") == NULL) {
        bytes_append_string(&value, library);
    } else {
        bytes_printf(&value, "/proc/%d/fd/%d", getpid(), open(library, O_RDONLY | O_CLOEXEC));
    }
    setenv("LD_PRELOAD", bytes_string(&value), 1);
}

/* Returns only on failure. */
static void become_command(const struct keeper_setup *setup, char **argv, pid_t parent) {
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent) {
        return;
    }
    for (int number = 1; number < NSIG; number++) {
        if (sigismember(&setup->ignored, number) == 1) {
            signal(number, SIG_IGN);
        }
    }
    sigprocmask(SIG_SETMASK, &setup->blocked, NULL);
    execvp(argv[0], argv);
}

/* Returns zero, or an errno. */
static int start_command(struct keeper *keeper, char **argv) {
    int report[2];
    int cause = 0;
    const pid_t parent = getpid();
    if (keeper->signals < 0 || prctl(PR_SET_CHILD_SUBREAPER, 1) != 0 || pipe2(report, O_CLOEXEC) != 0) {
        return errno;
    }
    preload(keeper->setup.library);
    /* The command has none of the signals that have come so far. */
    for (struct signalfd_siginfo early; read(keeper->signals, &early, sizeof early) > 0;) {
    }
    keeper->command = fork();
    if (keeper->command == 0) {
        become_command(&keeper->setup, argv, parent);
        cause = errno;
        _exit(write(report[1], &cause, sizeof cause) < 0);
    }
    if (keeper->command < 0) {
        return errno;
    }
    close(report[1]);
    SCOPED_FD int reader = report[0];
    return read(reader, &cause, sizeof cause) > 0 ? cause : 0;
}

static void signal_all(int number) {
    SCOPED_MEMORY process_vector processes = {0};
    processes_list_descendants(getpid(), &processes);
    VECTOR_FOR(process, &processes) {
        kill(*process, number);
    }
}

/* Returns whether any process is left. */
static bool reap(struct keeper *keeper) {
    struct keeper_message ended = {.kind = KEEPER_ENDED};
    bool command_has_ended = false;
    int status = 0;
    pid_t process = 0;
    while ((process = waitpid(-1, &status, WNOHANG)) > 0) {
        if (process == keeper->command) {
            command_has_ended = true;
            keeper->command = 0;
            ended.value = status;
        }
    }
    ended.others_live = process == 0;
    if (command_has_ended) {
        tell_server(keeper, ended);
    }
    return ended.others_live;
}

static void take_own_signals(struct keeper *keeper) {
    for (struct signalfd_siginfo info; read(keeper->signals, &info, sizeof info) > 0;) {
        bool is_sent = info.ssi_code == SI_USER || info.ssi_code == SI_KERNEL;
        if (is_sent && info.ssi_signo < NSIG) {
            keeper->own_signals[info.ssi_signo] = (struct own_signal){(pid_t)info.ssi_pid, monotonic_ns()};
        }
    }
}

/*
 * A signal does not say whether it went to the server alone or to its whole group, in which case the command has it
 * already. But then the keeper has it too, and from the same sender.
 */
static void pass_signal_on(struct keeper *keeper, int number, pid_t sender) {
    take_own_signals(keeper);
    struct own_signal *own = &keeper->own_signals[number];
    bool went_to_group = own->time_ns != 0 && own->sender == sender;
    if (keeper->command != 0 && (!went_to_group || getpgid(keeper->command) != getpgrp())) {
        kill(keeper->command, number);
    }
    own->time_ns = 0;
}

/* A signal for the command's parent alone, as from `kill $PPID`, is meant for `exec`. Returns whether any is left. */
static bool pass_own_signals_up(struct keeper *keeper) {
    static const int requests[] = {SIGINT, SIGTERM, SIGQUIT, SIGUSR1, SIGUSR2};
    bool any_left = false;
    for (size_t i = 0; keeper->command != 0 && getppid() == keeper->server_process && i < COUNT_OF(requests); i++) {
        struct own_signal *own = &keeper->own_signals[requests[i]];
        if (own->time_ns != 0 && monotonic_ns() - own->time_ns > MATCH_NS) {
            own->time_ns = 0;
            kill(keeper->server_process, requests[i]);
        }
        any_left |= own->time_ns != 0;
    }
    return any_left;
}

/* Returns false if the server has gone. */
static bool take_messages(struct keeper *keeper) {
    struct keeper_message message;
    ssize_t size = 0;
    while ((size = recv(keeper->server, &message, sizeof message, MSG_DONTWAIT)) > 0) {
        if (message.kind == KEEPER_SIGNAL) {
            pass_signal_on(keeper, message.value, message.sender);
        } else if (keeper->ending_ns == 0) {
            keeper->ending_ns = monotonic_ns();
            signal_all(SIGTERM);
        }
    }
    return size < 0 && errno == EAGAIN;
}

/* Nobody would serve the command any more, so all of it goes. A daemon that has outlived the command stays. */
static void lose_server(struct keeper *keeper) {
    close(keeper->server);
    keeper->server = -1;
    if (keeper->command != 0) {
        keeper->ending_ns = monotonic_ns() - GRACE_NS;
    }
}

static void keep(struct keeper *keeper) {
    while (reap(keeper)) {
        uint64_t ending_for_ns = keeper->ending_ns == 0 ? 0 : monotonic_ns() - keeper->ending_ns;
        if (ending_for_ns > 2 * GRACE_NS) {
            return; /* a process that is stuck in a driver survives SIGKILL */
        }
        if (ending_for_ns >= GRACE_NS) {
            signal_all(SIGKILL);
        }
        bool is_busy = pass_own_signals_up(keeper) || keeper->ending_ns != 0;
        struct pollfd sources[] = {{keeper->server, POLLIN, 0}, {keeper->signals, POLLIN, 0}};
        poll(sources, COUNT_OF(sources), is_busy ? BUSY_POLL_MS : -1);
        take_own_signals(keeper);
        if (keeper->server >= 0 && !take_messages(keeper)) {
            lose_server(keeper);
        }
    }
}

/* The server has started it with every signal blocked. */
int main(int argc, char **argv) {
    static struct keeper keeper;
    sigset_t all;
    sigfillset(&all);
    keeper.server_process = getppid();
    keeper.server = argc > 2 ? (int)strtol(argv[1], NULL, 10) : -1;
    if (recv(keeper.server, &keeper.setup, sizeof keeper.setup, 0) != sizeof keeper.setup) {
        return EXIT_FAILURE;
    }
    fcntl(keeper.server, F_SETFD, FD_CLOEXEC);
    keeper.signals = signalfd(-1, &all, SFD_NONBLOCK | SFD_CLOEXEC);
    int cause = start_command(&keeper, argv + 2);
    tell_server(&keeper, (struct keeper_message){.kind = KEEPER_STARTED, .value = cause});
    if (cause != 0) {
        return EXIT_FAILURE;
    }
    file_close_inherited(STDIN_FILENO);
    keep(&keeper);
    if (keeper.server < 0) {
        file_remove_tree(keeper.setup.scratch);
    }
    return EXIT_SUCCESS;
}

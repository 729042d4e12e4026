#include "host/exec/supervisor.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <unistd.h>

#include "host/tool/stop.h"
#include "util/clock.h"
#include "util/process.h"

#define GRACE_NS (5 * NS_PER_SECOND)
#define CHECK_PERIOD_NS (20 * NS_PER_MS)

/*
 * A signal does not say whether it was sent to us or to our whole group, in which case the command has it already. So
 * the group has a witness: an idle process that blocks all signals, and keeps those that reach it pending.
 */
static struct witness start_witness(void) {
    struct witness witness = {0};
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        return witness;
    }
    sigset_t all;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_t actions;
    sigfillset(&all);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    if (posix_spawn(&witness.process, "/bin/cat", &actions, &attributes, (char *[]){"cat", NULL}, (char *[]){NULL}) ==
        0) {
        witness.input = ends[1];
    } else {
        close(ends[1]);
    }
    close(ends[0]);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return witness;
}

static void stop_witness(struct witness witness) {
    if (witness.process > 0) {
        close(witness.input);
        kill(witness.process, SIGKILL);
        process_wait(witness.process);
    }
}

/* Linux signals a group's newest members first, so the witness has a signal before we do. */
static void pass_signals_on(struct supervisor *supervisor) {
    for (int number = 0; (number = stop_take_signal()) != 0;) {
        /* A pending signal cannot be taken from a witness, so a new one takes over. */
        if (processes_pending_signals(supervisor->witness.process) != 0) {
            struct witness spent = supervisor->witness;
            supervisor->witness = start_witness();
            supervisor->group_signals |= processes_pending_signals(spent.process);
            stop_witness(spent);
        }
        uint64_t bit = 1ull << (number - 1);
        bool to_group = (supervisor->group_signals & bit) != 0;
        if (supervisor->command != 0 && (!to_group || getpgid(supervisor->command) != getpgrp())) {
            kill(supervisor->command, number);
        }
        supervisor->group_signals &= ~bit;
        supervisor->interrupted |= number == SIGINT;
        supervisor->signal_ns = monotonic_ns();
    }
}

/* Returns whether there were any. */
static bool signal_all(const struct supervisor *supervisor, int number) {
    process_vector processes = {0};
    processes_list(supervisor->command, supervisor->mark, &processes);
    VECTOR_FOR(process, &processes) {
        kill(*process, number);
    }
    bool any = processes.count != 0;
    VECTOR_FREE(&processes);
    return any;
}

void supervisor_end(struct supervisor *supervisor) {
    if (supervisor->ending_ns == 0) {
        supervisor->ending_ns = monotonic_ns();
        signal_all(supervisor, SIGTERM);
    }
}

bool supervisor_step(struct supervisor *supervisor) {
    uint64_t now = monotonic_ns();
    pass_signals_on(supervisor);
    if (supervisor->command != 0 && process_has_ended(supervisor->command, &supervisor->status)) {
        supervisor->command = 0;
        supervisor->ended_ns = now;
    }
    if (supervisor->ending_ns == 0) {
        return supervisor->command != 0;
    }
    if (now - supervisor->checked_ns < CHECK_PERIOD_NS) {
        return true;
    }
    supervisor->checked_ns = now;
    uint64_t waited_ns = now - supervisor->ending_ns;
    bool any_left = signal_all(supervisor, waited_ns > GRACE_NS ? SIGKILL : 0);
    /* A process that is stuck in a driver survives SIGKILL. */
    return supervisor->command != 0 || (any_left && waited_ns < 2 * GRACE_NS);
}

/* A signal that the command has survived, such as Ctrl-C at a Python prompt, is no reason to give up on a slow reader.
 */
static bool should_give_up(void *context) {
    struct supervisor *supervisor = context;
    if (stop_timed_out()) {
        supervisor_end(supervisor);
    }
    supervisor_step(supervisor);
    if (supervisor->command != 0) {
        return false;
    }
    return supervisor->ending_ns != 0 ||
           (supervisor->signal_ns != 0 && supervisor->signal_ns + GRACE_NS > supervisor->ended_ns &&
            (supervisor->status != 0 || supervisor->signal_ns > supervisor->ended_ns));
}

bool supervisor_start(struct supervisor *supervisor, char *const *argv, char *const *environment, const char *mark,
                      struct dprint_error *error) {
    *supervisor = (struct supervisor){.mark = mark, .witness = start_witness()};
    supervisor->command = process_start(argv, environment, NULL, error);
    if (supervisor->command < 0) {
        stop_witness(supervisor->witness);
        return false;
    }
    stop_set_judge(should_give_up, supervisor);
    return true;
}

void supervisor_close(struct supervisor *supervisor) {
    stop_set_judge(NULL, NULL);
    stop_witness(supervisor->witness);
}

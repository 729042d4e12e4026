#include "host/tool/stop.h"

#include <errno.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <unistd.h>

#include "util/clock.h"
#include "util/file.h"

static const int requests[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2};

static sigset_t ignored_at_start;
static volatile sig_atomic_t first_signal;
static int last_signal; /* to die of */
static uint64_t deadline_ns = UINT64_MAX;
static bool armed;
static const struct stop_listener *volatile listener;

__attribute__((constructor)) static void note_ignored_signals(void) {
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN) {
            sigaddset(&ignored_at_start, number);
        }
    }
}

sigset_t stop_ignored_at_start(void) {
    return ignored_at_start;
}

/* The ticks only wake blocked calls. The clock tells whether the time is up, so a signal cannot move the deadline. */
static void start_ticks(uint64_t delay_ns) {
    struct timespec delay = timespec_of(delay_ns + NS_PER_US);
    struct itimerval timer = {.it_value = {delay.tv_sec, delay.tv_nsec / (long)NS_PER_US}, .it_interval.tv_sec = 1};
    setitimer(ITIMER_REAL, &timer, NULL);
}

static void on_tick(int number) {
    if (first_signal == 0) {
        first_signal = number;
    }
}

static void on_request(int number, siginfo_t *info, void *context) {
    const int cause = errno;
    (void)context;
    if (first_signal == 0) {
        first_signal = number;
        start_ticks(NS_PER_SECOND);
    }
    if (listener != NULL) {
        listener->on_signal(listener->context, number, info->si_pid);
    }
    errno = cause;
}

/* Unlike SIG_IGN, a handler is not inherited by the programs that we start. */
static void on_closed_pipe(int number) {
    (void)number;
}

static bool should_give_up(void) {
    return listener != NULL ? listener->should_give_up(listener->context) : first_signal != 0;
}

void stop_catch(void) {
    for (size_t i = 0; i < COUNT_OF(requests); i++) {
        /* Under nohup a hang-up is no request. */
        if (requests[i] != SIGHUP || sigismember(&ignored_at_start, SIGHUP) == 0) {
            sigaction(requests[i], &(struct sigaction){.sa_sigaction = on_request, .sa_flags = SA_SIGINFO}, NULL);
        }
    }
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_tick}, NULL);
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = on_closed_pipe}, NULL);
    file_set_give_up_test(should_give_up);
}

void stop_arm(uint64_t timeout_ns) {
    stop_catch();
    armed = true;
    if (timeout_ns != 0) {
        deadline_ns = monotonic_ns() + timeout_ns;
        start_ticks(timeout_ns);
    }
}

void stop_rearm_after_fork(void) {
    const uint64_t now_ns = monotonic_ns();
    first_signal = last_signal = 0;
    if (deadline_ns != UINT64_MAX) {
        start_ticks(deadline_ns > now_ns ? deadline_ns - now_ns : 0);
    }
}

int stop_signal(void) {
    return first_signal;
}

bool stop_timed_out(void) {
    return monotonic_ns() >= deadline_ns;
}

const char *stop_reason(void) {
    switch (first_signal) {
    case 0:
        return "stopped early";
    case SIGALRM:
        return "timed out";
    case SIGINT:
        return "interrupted";
    default:
        return "terminated";
    }
}

void stop_set_listener(const struct stop_listener *new_listener) {
    listener = new_listener;
}

void stop_end_by(int signal_number) {
    last_signal = signal_number;
}

void stop_raise_unanswered(void) {
    const int number = armed ? last_signal : first_signal;
    if (number == 0) {
        return;
    }
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    prctl(PR_SET_DUMPABLE, 0); /* our core file would replace the command's */
    signal(number, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
}

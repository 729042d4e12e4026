#include "host/tool/stop.h"

#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

#include "util/clock.h"
#include "util/error.h"

static const int requests[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2};

static volatile sig_atomic_t first_signal, arrived[NSIG];
static uint64_t deadline_ns = UINT64_MAX;
static bool armed;
static bool (*current_judge)(void *context);
static void *judge_context;

static void on_request(int number) {
    if (first_signal == 0) {
        first_signal = number;
    }
    arrived[number] = true;
    alarm(1);
}

/* The alarm only wakes blocked calls. The clock tells whether the time is up, so a signal cannot move the deadline. */
static void on_alarm(int number) {
    if (first_signal == 0) {
        first_signal = number;
    }
    alarm(1);
}

/* Unlike SIG_IGN, a handler is not inherited by the programs that we start. */
static void on_closed_pipe(int number) {
    (void)number;
}

void stop_catch(void) {
    for (size_t i = 0; i < COUNT_OF(requests); i++) {
        struct sigaction before;
        sigaction(requests[i], NULL, &before);
        /* Under nohup a hang-up is no request. */
        if (requests[i] != SIGHUP || before.sa_handler != SIG_IGN) {
            sigaction(requests[i], &(struct sigaction){.sa_handler = on_request}, NULL);
        }
    }
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm}, NULL);
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = on_closed_pipe}, NULL);
}

void stop_arm(uint64_t timeout_ns) {
    stop_catch();
    armed = true;
    if (timeout_ns != 0) {
        struct timespec time = timespec_of(timeout_ns + NS_PER_US - 1);
        deadline_ns = monotonic_ns() + timeout_ns;
        setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {time.tv_sec, time.tv_nsec / (long)NS_PER_US}}, NULL);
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

int stop_take_signal(void) {
    for (size_t i = 0; i < COUNT_OF(requests); i++) {
        if (arrived[requests[i]]) {
            arrived[requests[i]] = false;
            return requests[i];
        }
    }
    return 0;
}

bool stop_should_give_up(void) {
    return current_judge != NULL ? current_judge(judge_context) : first_signal != 0;
}

void stop_set_judge(bool (*judge)(void *context), void *context) {
    current_judge = judge;
    judge_context = context;
}

void stop_raise_unanswered(void) {
    if (!armed && first_signal != 0) {
        signal(first_signal, SIG_DFL);
        raise(first_signal);
    }
}

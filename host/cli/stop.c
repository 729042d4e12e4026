#include "host/cli/stop.h"

#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

#include "util/clock.h"
#include "util/error.h"

static volatile sig_atomic_t first_signal, sent_signal;

static void on_signal(int number, siginfo_t *info, void *context) {
    (void)context;
    if (number == SIGPIPE) {
        return;
    }
    first_signal = first_signal != 0 ? first_signal : number;
    if (number != SIGALRM && info->si_code != SI_KERNEL) {
        sent_signal = number;
    }
    alarm(1);
}

void stop_arm(uint64_t timeout_ns) {
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGALRM, SIGPIPE};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        struct sigaction before;
        sigaction(numbers[i], NULL, &before);
        /* Under nohup a hang-up is no request. */
        if (numbers[i] != SIGHUP || before.sa_handler != SIG_IGN) {
            sigaction(numbers[i], &(struct sigaction){.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO}, NULL);
        }
    }
    struct timespec time = timespec_of(timeout_ns + NS_PER_US - 1);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {time.tv_sec, time.tv_nsec / (long)NS_PER_US}}, NULL);
}

int stop_signal(void) {
    return first_signal;
}

const char *stop_occasion(void) {
    return first_signal == SIGALRM  ? "timed out"
           : first_signal == SIGINT ? "interrupted"
           : first_signal != 0      ? "terminated"
                                    : "stopped early";
}

int stop_take_sent_signal(void) {
    int number = sent_signal;
    sent_signal = 0;
    return number;
}

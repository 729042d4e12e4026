/*
 * Lets a second thread report a hang. Some ttnn calls keep the interpreter's lock while they wait for the chip, and
 * after a hang they wait for ever, so no other thread would ever run again. If the lock does not come free, a signal
 * makes the stuck thread give it up and sleep for good.
 */
#include "python/native/native.h"

#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#define PATIENCE_SECONDS 2

/*
 * These calls are not safe in a handler in general. They are here: this thread has not been in the interpreter for
 * seconds, or it would have handed the lock over, and it never returns to the code that it was in.
 */
static void give_up_lock(int signal_number) {
    (void)signal_number;
    PyGILState_Ensure();
    PyEval_SaveThread();
    for (;;) {
        pause();
    }
}

static bool arm_timer(timer_t *timer, pid_t thread) {
    struct sigaction action = {.sa_handler = give_up_lock};
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGRTMIN};
    event._sigev_un._tid = thread; /* glibc has no other name for it */
    sigaction(SIGRTMIN, &action, NULL);
    if (timer_create(CLOCK_MONOTONIC, &event, timer) != 0) {
        return false;
    }
    timer_settime(*timer, 0, &(struct itimerspec){.it_value.tv_sec = PATIENCE_SECONDS}, NULL);
    return true;
}

PyObject *module_await_readable(PyObject *module, PyObject *arguments) {
    struct pollfd socket = {.events = POLLIN};
    int thread = 0;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "ii", &socket.fd, &thread)) {
        return NULL;
    }
    PyThreadState *state = PyEval_SaveThread();
    char first = 0;
    bool has_data = TEMP_FAILURE_RETRY(poll(&socket, 1, -1)) == 1 && recv(socket.fd, &first, 1, MSG_PEEK) == 1;
    timer_t timer = NULL;
    bool armed = has_data && arm_timer(&timer, thread);
    PyEval_RestoreThread(state);
    if (armed) {
        timer_delete(timer);
    }
    return PyBool_FromLong(has_data);
}

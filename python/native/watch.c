/*
 * Lets a second thread report a hang. Some ttnn calls keep the interpreter's lock while they wait for the chip, and
 * after a hang they wait for ever, so no other thread would ever run again. If the lock does not come free, a signal
 * makes the thread that has it give it up and sleep for good.
 */
#include "python/native/native.h"

#include <dirent.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#define PATIENCE_SECONDS 2

/* Every Python since 3.4 exports it, but the headers of the stable ABI leave it out. It only reads. */
PyAPI_FUNC(int) PyGILState_Check(void); /* NOLINT(readability-identifier-naming): Python chooses the name */

/*
 * The handler never takes the lock, and leaves a thread alone that lacks it. One that has it has been outside the
 * interpreter for seconds, or it would have handed the lock over, so it is in the middle of nothing that this touches.
 */
static void give_up_lock(int signal_number) {
    (void)signal_number;
    if (PyGILState_GetThisThreadState() == NULL || !PyGILState_Check()) {
        return;
    }
    PyEval_SaveThread();
    for (;;) {
        pause();
    }
}

struct waiter {
    pid_t thread;
    sem_t has_lock;
};

static void signal_other_threads(pid_t spared) {
    DIR *threads = opendir("/proc/self/task");
    if (threads == NULL) {
        return;
    }
    sigaction(SIGRTMIN, &(struct sigaction){.sa_handler = give_up_lock, .sa_flags = SA_RESTART}, NULL);
    for (const struct dirent *entry = NULL; (entry = readdir(threads)) != NULL;) {
        pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);
        if (thread != 0 && thread != spared) {
            tgkill(getpid(), thread, SIGRTMIN);
        }
    }
    closedir(threads);
}

/* Another stuck thread may get the lock first, so this goes on until the waiter has it. */
static void *free_lock_for(void *context) {
    struct waiter *waiter = context;
    for (;;) {
        struct timespec end;
        clock_gettime(CLOCK_MONOTONIC, &end);
        end.tv_sec += PATIENCE_SECONDS;
        if (TEMP_FAILURE_RETRY(sem_clockwait(&waiter->has_lock, CLOCK_MONOTONIC, &end)) == 0) {
            return NULL;
        }
        signal_other_threads(waiter->thread);
    }
}

static void take_lock_from_anyone(PyThreadState *state) {
    struct waiter waiter = {.thread = gettid()};
    pthread_t helper;
    sem_init(&waiter.has_lock, 0, 0);
    const bool has_helper = pthread_create(&helper, NULL, free_lock_for, &waiter) == 0;
    PyEval_RestoreThread(state);
    if (has_helper) {
        sem_post(&waiter.has_lock);
        pthread_join(helper, NULL);
    }
    sem_destroy(&waiter.has_lock);
}

PyObject *module_await_readable(PyObject *module, PyObject *arguments) {
    struct pollfd socket = {.events = POLLIN};
    (void)module;
    if (!PyArg_ParseTuple(arguments, "i", &socket.fd)) {
        return NULL;
    }
    PyThreadState *state = PyEval_SaveThread();
    char first = 0;
    bool has_data = TEMP_FAILURE_RETRY(poll(&socket, 1, -1)) == 1 && recv(socket.fd, &first, 1, MSG_PEEK) == 1;
    if (has_data) {
        take_lock_from_anyone(state);
    } else {
        PyEval_RestoreThread(state);
    }
    return PyBool_FromLong(has_data);
}

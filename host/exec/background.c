#include "host/exec/background.h"

#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>

#include "util/file.h"
#include "util/processes.h"

/* The reader of a pipe waits until every writer has closed it, and a daemon may have. */
static bool would_delay_reader(int stream, const process_vector *processes) {
    struct stat file;
    if (fstat(stream, &file) != 0 || !(S_ISFIFO(file.st_mode) || S_ISSOCK(file.st_mode))) {
        return false;
    }
    VECTOR_FOR(process, processes) {
        if (processes_has_open(*process, stream)) {
            return false;
        }
    }
    return true;
}

static void let_go_of_streams(pid_t keeper) {
    SCOPED_MEMORY process_vector processes = {0};
    processes_list_descendants(keeper, &processes);
    file_close_inherited(STDERR_FILENO + 1);
    SCOPED_FD int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        if (stream == STDIN_FILENO || would_delay_reader(stream, &processes)) {
            dup2(nothing, stream);
        }
    }
}

/* If there can be no copy, this process stays. */
void background_enter(const struct supervisor *supervisor, int status) {
    fflush(NULL);
    pid_t copy = fork();
    if (copy > 0) {
        stop_raise_unanswered();
        _exit(status);
    }
    if (copy == 0) {
        setsid();
        stop_rearm_after_fork();
        let_go_of_streams(supervisor->keeper);
    }
}

bool background_await_caller(struct supervisor *supervisor, int listener) {
    struct pollfd sources[] = {{listener, POLLIN, 0}, {supervisor->socket, POLLIN, 0}};
    while (supervisor->any_left && (stop_signal() == 0 || stop_timed_out())) {
        if (stop_timed_out()) {
            supervisor_end(supervisor);
        } else if (sources[0].revents != 0) {
            return true;
        }
        sources[0].fd = supervisor->ending_ns == 0 ? listener : -1;
        poll(sources, COUNT_OF(sources), -1);
        supervisor_step(supervisor);
    }
    return false;
}

/* The course of `exec`: it prepares, starts the command, serves it, and stays for any daemon that it leaves. */
#include "host/exec/exec.h"

#include <errno.h>

#include "host/exec/background.h"
#include "host/exec/checks.h"
#include "host/exec/environment.h"
#include "host/exec/serve.h"
#include "host/tool/say.h"

enum { STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127 };

static bool open_device(struct exec *exec, struct dprint_error *error) {
    if (exec->simulator.library != NULL) {
        exec->service.device = simulator_start(&exec->simulator, exec->tensors.events, error);
        return exec->service.device != NULL;
    }
    return cards_open(&exec->cards, error) ||
           (exec->live.device == NULL &&
            fail_within(error, "TT_METAL_SIMULATOR is not set, so the command needs a card"));
}

static bool read_options(struct exec *exec, struct dprint_error *error) {
    return service_open(&exec->service, &exec->live, SERVICE_OBSERVES, error) &&
           hang_watch_open(&exec->hangs, &exec->live, error);
}

static bool open_service(struct exec *exec, struct dprint_error *error) {
    return open_device(exec, error) && builds_choose(&exec->builds, exec->service.selection, error) != NULL &&
           service_start(&exec->service, error);
}

static void close_service(struct exec *exec) {
    hang_watch_close(&exec->hangs);
    cards_free(&exec->cards);
    service_close(&exec->service);
    build_news_free(&exec->news);
}

static bool prepare(struct exec *exec, struct dprint_error *error) {
    return exec_environment_check(own_environment(), error) && read_options(exec, error) &&
           scratch_create(&exec->scratch, error) && builds_open(&exec->builds, exec->live.operands, error) &&
           simulator_prepare(&exec->simulator, exec->live.device, exec->builds.resources.library, exec->scratch.data,
                             &exec->environment, error) &&
           tensors_open(&exec->tensors, error) && open_service(exec, error) &&
           control_open(&exec->control, exec->scratch.data, &exec->environment, error) &&
           exec_checks_open(exec, error) &&
           tensors_listen(&exec->tensors, exec->control.folder.data, exec->builds.resources.kernel, error);
}

static bool start_command(struct exec *exec, struct dprint_error *error) {
    cache_add_variables(exec->builds.caches.items[0], &exec->builds.tree, &exec->environment);
    words_add(&exec->environment, "TT_DPRINT_SERVER=%d", getpid());
    exec_environment_complete(&exec->environment, own_environment());
    const struct command_start start = {
        .argv = exec->live.operands,
        .environment = words_list(&exec->environment),
        .private_folder = exec->builds.resources.library,
        .scratch = exec->scratch.data,
    };
    return supervisor_start(&exec->supervisor, &start, error);
}

/*
 * What is left may never use a chip, as an ssh connection or a compiler's cache. So the run is over: its capture is
 * whole, and its cards are free. A process that comes to use tt-metal after all gets a new server.
 */
static void stay_for_daemons(struct exec *exec, int status) {
    const char *capture = exec->live.capture;
    struct dprint_error error;
    close_service(exec);
    if (!exec->in_background) {
        background_enter(&exec->supervisor, status);
        exec->in_background = true;
    }
    exec->live.capture = NULL;
    exec->live.timeout_ns = 0; /* the deadline stays */
    while (background_await_caller(&exec->supervisor, exec->control.listener)) {
        exec->service.appends = true;
        if (!read_options(exec, &error) || !open_service(exec, &error)) {
            fail_within(&error, "a process that the command has left cannot be served");
            say_failure(&error);
            return;
        }
        if (capture != NULL) {
            say(DPRINT_NOTE, "what the command has left running is served, but %s is closed and will not have it",
                capture);
        }
        serve_command(exec);
        close_service(exec);
    }
}

static int run_command(struct exec *exec) {
    struct dprint_error error;
    if (!start_command(exec, &error)) {
        say_failure(&error);
        service_finish(&exec->service);
        return error.system_error == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
    }
    const int status = serve_command(exec);
    if (exec->supervisor.any_left) {
        stay_for_daemons(exec, status);
    }
    supervisor_close(&exec->supervisor);
    return status;
}

int exec_serve_command(const struct live_options *live, const struct exec_options *options) {
    struct exec exec = {
        .options = options,
        .live = *live,
        .builds = {.options = options, .service = &exec.service},
        .control = {.service = &exec.service},
        .tensors = {.options = options, .processes = &exec.processes},
        .cards = {.service = &exec.service},
        .processes = {.service = &exec.service, .cards = &exec.cards, .builds = &exec.builds, .control = &exec.control},
    };
    struct dprint_error error;
    const int status = prepare(&exec, &error) ? run_command(&exec) : say_failure(&error);
    control_close(&exec.control);
    tensors_close(&exec.tensors);
    close_service(&exec);
    simulator_close(&exec.simulator);
    scratch_remove(&exec.scratch);
    builds_close(&exec.builds);
    words_free(&exec.environment);
    return status;
}

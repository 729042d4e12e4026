#include "host/exec/serve.h"

#include <errno.h>

#include "host/exec/background.h"
#include "host/exec/build/root.h"
#include "host/exec/checks.h"
#include "host/exec/command_waits.h"
#include "host/exec/mesh.h"
#include "host/exec/op_window.h"
#include "host/exec/taps.h"
#include "host/show/filter.h"
#include "host/tool/say.h"
#include "util/clock.h"
#include "util/file.h"
#include "util/processes.h"

/* A process that still uses tt-metal so long after the command's end is no straggler, but a daemon. */
#define STRAGGLER_NS (2 * NS_PER_SECOND)

/* ---- The server's hooks. ---- */

/* An Ethernet core has its mailbox at one of two places, and the other may be a kernel's data. */
static enum presence presence(void *context, struct dprint_core core) {
    (void)context;
    return BY_CORE_TYPE(core.type, BLOCK_RESERVED, BLOCK_POSSIBLE);
}

static void find_kernel(void *context, uint32_t id) {
    struct exec *exec = context;
    SCOPED(bytes) path = {0};
    struct dprint_error error;
    if (!dprint_server_add_elf(exec->service.server, builds_kernel_path(&exec->builds, id, &path), &error)) {
        fail_within(&error, "the prints of a kernel cannot be shown");
        server_notice(exec->service.server, DPRINT_WARNING, error.message);
    }
}

static void name_op(void *context, uint32_t process, uint32_t op) {
    process_table_name_op(&((struct exec *)context)->processes, process, op);
    op_window_meet(&((struct exec *)context)->processes, process, op);
}

/* ---- Requests of the command's processes. ---- */

/* Without the preloaded library, the variables would start tt-metal's own server, which writes over our blocks. */
static bool check_print_server(const struct metal_process *process, const char *const *environment,
                               struct dprint_error *error) {
    SCOPED(bytes) library = {0};
    const bool names_cores = environment_get(environment, VARIABLE_PREFIX "CORES") != NULL ||
                             environment_get(environment, VARIABLE_PREFIX "ETH_CORES") != NULL;
    return process->has_asked || !names_cores || !processes_find_library(process->pid, METAL_LIBRARY, &library) ||
           dprint_fail(error, DPRINT_ERROR_USAGE,
                       "process %d has lost tt-dprint's entry in LD_PRELOAD, so " VARIABLE_PREFIX
                       "CORES or _ETH_CORES starts tt-metal's own print server. Keep that entry, or unset them",
                       process->pid);
}

/* The process waits before it loads its firmware. */
static void open_chips(struct exec *exec, struct metal_process *process, const struct process_request *request) {
    struct dprint_error error;
    const bool is_first = exec->processes.opened_count == 0;
    /* A script may have started another Python than the one that we asked. */
    if (process->number == 0 && (!root_check_process(process->pid, exec->builds.tree.root, own_environment(), &error) ||
                                 !check_print_server(process, request->environment, &error))) {
        service_fail(&exec->service, &error);
        supervisor_end(&exec->supervisor);
        kill(process->pid, SIGTERM); /* before it has our reply */
    }
    if (!process_table_give_chips(&exec->processes, process, true) && is_first) {
        server_notice(exec->service.server, DPRINT_WARNING,
                      "the command has none of the server's cards open, so no print can be shown. Does --device name "
                      "the card that it uses?");
    }
    mesh_select_chips(&exec->processes, process);
    const struct cache *cache = process->cache != NULL ? process->cache : exec->builds.caches.items[0];
    build_news_take_firmware(&exec->news, exec->service.server, cache, request->environment);
    tensors_follow(&exec->tensors, process);
    exec->has_opened_chips = true;
}

static void take_request(void *context, const struct process_request *request, struct bytes *reply) {
    struct exec *exec = context;
    struct metal_process *process = process_table_find(&exec->processes, request);
    SCOPED(bytes) log = {0};
    if (process == NULL) {
        return;
    }
    if (request->kind == REQUEST_VARIABLES && process->cache != NULL) {
        builds_append_replacements(&exec->builds, process->cache, reply);
    } else if (request->kind == REQUEST_EXIT) {
        cards_release(&exec->cards, process->pid);
    } else if (request->kind == REQUEST_OPENING) {
        const bool is_first = process->number == 0;
        server_flush(exec->service.server); /* the ids of ops start anew */
        cards_release_lost(&exec->cards, process->pid);
        open_chips(exec, process, request);
        cards_set_loading(&exec->cards, process->pid, is_first);
        op_names_follow(&process->names, path_of(&log, "/proc/%d/fd/%s", process->pid, request->text + 1));
    } else if (request->kind == REQUEST_KERNELS) {
        process_table_give_chips(&exec->processes, process, false);
        cards_set_loading(&exec->cards, process->pid, false);
    } else if (request->kind == REQUEST_BUILD && strcmp(request->text, NEWS_FIRMWARE) == 0) {
        open_chips(exec, process, request);
    } else if (request->kind == REQUEST_BUILD) {
        build_news_take(&exec->news, exec->service.server, request->text);
    }
    op_window_step(&exec->processes);
}

/* ---- The rounds. ---- */

static void watch_for_hangs(struct exec *exec) {
    struct supervisor *supervisor = &exec->supervisor;
    if (exec->hang_ends_command || supervisor->ending_ns != 0) {
        return; /* what a dying command leaves on the chip would only mislead */
    }
    if (stop_timed_out()) {
        hang_watch_report_signal(&exec->hangs, SIGALRM);
    } else if (supervisor->interrupted) {
        supervisor->interrupted = false;
        control_release_output(&exec->control); /* the user wants the report now */
        if (hang_watch_report_signal(&exec->hangs, SIGINT)) {
            say(DPRINT_NOTE,
                "ttnn does not answer Ctrl-C while it waits for the chip. If the command goes on, Ctrl-\\ ends it");
        }
    } else {
        exec->hang_ends_command = hang_watch_step(&exec->hangs);
    }
}

/* As with `| head`, where tt-metal's own server would have ended the command too. A capture is worth completing. */
static bool nobody_listens(const struct exec *exec) {
    return exec->service.failure.system_error == EPIPE && exec->live.capture == NULL && !exec->in_background;
}

/* Serving goes on whatever fails, so that no kernel waits. */
static void serve_one_round(struct exec *exec) {
    const bool is_late = !exec->timed_out && stop_timed_out();
    watch_for_hangs(exec);
    if (is_late) {
        exec->timed_out = true;
        server_notice(exec->service.server, DPRINT_RUN_FAILED, "timed out: the command is being terminated");
    }
    if (exec->timed_out || watchdog_sees_fault(&exec->hangs.watchdog)) {
        /* A watcher such as pytest ends its run then, and must leave no stuck child behind. */
        exec->hang_ends_command |= control_tell_watchers(&exec->control) && !exec->timed_out;
    }
    if (((exec->timed_out || exec->hang_ends_command) && !control_is_reporting(&exec->control)) ||
        nobody_listens(exec)) {
        supervisor_end(&exec->supervisor);
    }
    cards_step(&exec->cards);
    op_window_step(&exec->processes);
    service_step(&exec->service);
    control_step(&exec->control);
    tensors_step(&exec->tensors);
    supervisor_step(&exec->supervisor);
}

static bool has_work(const struct exec *exec) {
    const struct supervisor *supervisor = &exec->supervisor;
    if (!supervisor->has_ended || !supervisor->any_left || supervisor->ending_ns != 0) {
        return supervisor->any_left;
    }
    if (exec->in_background && stop_signal() != 0 && !stop_timed_out()) {
        return false;
    }
    return process_table_find_living(&exec->processes) != 0 ||
           (exec->in_background && exec->control.clients.count != 0);
}

/* The command's status, or ours if we have found a failure. A shell stops its loop only if we die as the command did.
 */
static int choose_status(const struct exec *exec, int own_status) {
    const struct supervisor *supervisor = &exec->supervisor;
    if (supervisor->status == 0 || exec->hang_ends_command || own_status == STATUS_USAGE) {
        return own_status;
    }
    if (supervisor->ending_ns == 0 && !exec->in_background) {
        stop_end_by(supervisor->fatal_signal);
    }
    return supervisor->status;
}

static void return_if_daemon_runs(struct exec *exec) {
    const struct supervisor *supervisor = &exec->supervisor;
    if (exec->in_background || !supervisor->has_ended || supervisor->ending_ns != 0 ||
        monotonic_ns() - supervisor->ended_ns < STRAGGLER_NS) {
        return;
    }
    control_release_output(&exec->control);
    say(DPRINT_NOTE, "the command has left process %d, which uses tt-metal. It is served in the background%s",
        process_table_find_living(&exec->processes),
        exec->live.capture != NULL ? ", and the capture is complete when it has ended" : "");
    background_enter(supervisor, choose_status(exec, service_status(&exec->service)));
    exec->in_background = true;
}

/* ---- The end. ---- */

/* Reports the work that the command has left. Returns whether a hang or an assertion has failed the run. */
static bool report_unfinished(struct exec *exec) {
    struct watchdog *watchdog = &exec->hangs.watchdog;
    if (!exec->hang_ends_command && exec->supervisor.ending_ns == 0) {
        watchdog_report(watchdog, exec->supervisor.interrupted ? HANG_INTERRUPT : HANG_EXIT);
    }
    return exec->hang_ends_command || watchdog->has_reported_failure;
}

static void report_before_release(void *context, struct chip_range chips) {
    struct exec *exec = context;
    watchdog_begin_leaving(&exec->hangs.watchdog, chips);
    report_unfinished(exec);
    watchdog_end_leaving(&exec->hangs.watchdog);
}

/* These filters act on the device, so a mistyped one leaves no print to count. */
static void say_if_filters_kept_nothing(const struct exec *exec) {
    bool filters = false;
    VECTOR_FOR(term, &exec->live.show->filters) {
        filters |= filter_term_acts_on_device(term);
    }
    const bool seeks_prints = !taps_are_on(exec->options) && !tensors_are_on(exec->options) && !exec->live.checks.is_on;
    if (filters && seeks_prints && exec->service.show.prints == 0) {
        say(DPRINT_NOTE, "nothing was printed in the ops and kernels that --op and --kernel choose");
    }
}

static int finish(struct exec *exec) {
    struct service *service = &exec->service;
    const struct supervisor *supervisor = &exec->supervisor;
    control_end(&exec->control);
    service->has_stuck_kernel = report_unfinished(exec);
    if (!exec->has_opened_chips && supervisor->status == 0 && !supervisor->any_left && !exec->timed_out &&
        !exec->in_background) {
        say(DPRINT_WARNING, "the command built no kernel. Does it use the tt-metal in %s?", exec->builds.tree.root);
    }
    tensors_end(&exec->tensors);
    VECTOR_FOR(process, &exec->processes.processes) {
        metal_process_name_unseen_ops(*process, service);
    }
    service->command_status = &supervisor->status;
    service_finish_server(service);
    process_table_clear(&exec->processes);
    const int own_status = service_finish_output(service);
    taps_say_limits(service, exec->options);
    say_if_filters_kept_nothing(exec);
    return choose_status(exec, own_status);
}

int serve_command(struct exec *exec) {
    exec->service.wake_fds[0] = exec->tensors.events;
    exec->service.wake_fds[1] = exec->control.listener;
    exec->control.on_request = take_request;
    exec->control.context = exec;
    exec->cards.report_unfinished = report_before_release;
    exec->cards.context = exec;
    server_set_hooks(exec->service.server,
                     &(struct server_hooks){
                         .presence = presence, .on_unknown_kernel = find_kernel, .name_op = name_op, .context = exec});
    if (exec->builds.warning.size != 0) {
        server_notice(exec->service.server, DPRINT_WARNING, bytes_string(&exec->builds.warning));
    }
    exec_checks_start(exec);
    taps_start(&exec->service, exec->options);
    hang_watch_start(&exec->hangs, &exec->service);
    exec->hangs.watchdog.command = command_waits_of(&exec->processes);
    exec->hangs.watchdog.reader.mesh = mesh_source_of(&exec->processes);
    for (serve_one_round(exec); has_work(exec); serve_one_round(exec)) {
        return_if_daemon_runs(exec);
    }
    return finish(exec);
}

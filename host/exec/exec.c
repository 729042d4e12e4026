#include "host/exec/exec.h"

#include <errno.h>

#include "host/exec/build/cache.h"
#include "host/exec/build/inbox.h"
#include "host/exec/build/root.h"
#include "host/exec/build_flags.h"
#include "host/exec/control.h"
#include "host/exec/environment.h"
#include "host/exec/op_names.h"
#include "host/exec/simulator.h"
#include "host/exec/supervisor.h"
#include "host/exec/taps.h"
#include "host/live/hang_watch.h"
#include "host/live/service.h"
#include "host/show/filter.h"
#include "host/tool/say.h"
#include "host/tool/stop.h"
#include "host/tool/workspace.h"
#include "util/file.h"
#include <signal.h>

enum { STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127 };

struct exec {
    const struct exec_options *options;
    struct service service;
    struct tree tree;
    struct resources resources;
    struct bytes scratch;
    struct cache cache;
    struct inbox inbox;
    struct op_names op_names;
    struct control control;
    struct supervisor supervisor;
    struct hang_watch hangs;
    bool hang_ends_command;   /* a hang or a failed assertion: the command is to be ended, and the status is 1 */
    struct words environment; /* the command's */
};

static bool mention_simulator(const char *device, struct dprint_error *error) {
    if (device == NULL) {
        fail_within(error, "TT_METAL_SIMULATOR is not set, so the command needs a card");
    }
    return false;
}

static bool open_device(struct exec *exec, struct dprint_error *error) {
    const char *device = exec->service.options->device;
    const char *library = exec_simulator_library(device, own_environment());
    if (library == NULL) {
        return service_open_device(&exec->service, "pcie", error) || mention_simulator(device, error);
    }
    exec->service.device =
        exec_simulator_open(library, &exec->resources, exec->scratch.data, &exec->environment, error);
    return exec->service.device != NULL;
}

static bool find_tree(struct exec *exec, struct dprint_error *error) {
    struct bytes root = {0};
    bool ok = root_find(exec->service.options->operands, own_environment(), exec->scratch.data, &root, error) &&
              tree_open(&exec->tree, bytes_string(&root), error);
    bytes_free(&root);
    return ok;
}

static bool open_cache(struct exec *exec, struct dprint_error *error) {
    struct overlay overlay = {.tree = &exec->tree};
    bool ok = overlay_add_ours(&overlay, exec->resources.kernel, error) &&
              exec_build_choose(&overlay, &exec->service, exec->options, error) &&
              cache_open(&exec->cache, &overlay, own_environment(), error);
    overlay_free(&overlay);
    return ok;
}

static bool prepare(struct exec *exec, const struct live_options *live, struct dprint_error *error) {
    return exec_environment_check(own_environment(), error) &&
           service_open(&exec->service, live, SERVICE_OBSERVES, error) && hang_watch_open(&exec->hangs, live, error) &&
           resources_find(&exec->resources, error) && scratch_create(&exec->scratch, error) && find_tree(exec, error) &&
           open_device(exec, error) && open_cache(exec, error) &&
           inbox_create(&exec->inbox, exec->scratch.data, &exec->environment, error) &&
           service_start(&exec->service, error) &&
           control_open(&exec->control, &exec->service, exec->scratch.data, &exec->environment, error);
}

/* An Ethernet core has its mailbox at one of two places, and the other may be a kernel's data. */
static enum presence presence(void *context, struct dprint_core core) {
    (void)context;
    return core.type == DPRINT_TENSIX ? BLOCK_RESERVED : BLOCK_POSSIBLE;
}

static void find_kernel(void *context, uint32_t id) {
    struct exec *exec = context;
    struct bytes path = {0};
    struct dprint_error error;
    if (!dprint_server_add_elf(exec->service.server, cache_kernel_path(&exec->cache, id, &path), &error)) {
        fail_within(&error, "the prints of a kernel cannot be shown");
        server_notice(exec->service.server, DPRINT_WARNING, error.message);
    }
    bytes_free(&path);
}

static void name_op(void *context, uint32_t op) {
    struct exec *exec = context;
    server_name_op(exec->service.server, op, op_names_find(&exec->op_names, op));
    control_label_op(&exec->control, op, op_names_plain_id(&exec->op_names, op));
}

/* A script may have started another Python than the one that we asked, or have changed the environment. */
static void check_processes(struct exec *exec, const process_vector *processes) {
    struct dprint_error error;
    VECTOR_FOR(process, processes) {
        if (!root_check_process(*process, exec->tree.root, own_environment(), &error) ||
            !exec_environment_check_process(*process, &error)) {
            service_fail(&exec->service, &error);
            supervisor_end(&exec->supervisor);
            return;
        }
    }
}

/* A card that the command has not opened may be running someone else's job. */
static void choose_chips(struct exec *exec, const process_vector *processes) {
    const struct dprint_device *device = exec->service.device;
    bool any_used = false;
    for (uint32_t chip = 0; chip < dprint_device_chip_count(device); chip++) {
        bool used = false;
        VECTOR_FOR(process, processes) {
            used |= device_is_open_in(device, chip, *process);
        }
        server_set_chip_used(exec->service.server, chip, used);
        any_used |= used;
    }
    if (!any_used && !exec->inbox.used) {
        server_notice(exec->service.server, DPRINT_WARNING,
                      "the command has none of the server's cards open, so no print can be shown. Do --device and "
                      "TT_VISIBLE_DEVICES name the cards that it uses?");
    }
}

/* A process of the command has opened its chips, and waits before it loads their firmware. */
static void on_opening_chips(void *context) {
    struct exec *exec = context;
    process_vector processes = {0};
    processes_list(exec->supervisor.command, exec->supervisor.mark, &processes);
    check_processes(exec, &processes);
    /* Op ids start anew in each process, so what an earlier one printed must get its names first. */
    server_flush(exec->service.server);
    op_names_follow(&exec->op_names, &processes);
    choose_chips(exec, &processes);
    VECTOR_FREE(&processes);
}

/* All that is done between two polls of the chips. */
static void serve_one_round(struct exec *exec) {
    inbox_collect(&exec->inbox, exec->service.server, on_opening_chips, exec);
    service_step(&exec->service);
    control_step(&exec->control);
    op_names_step(&exec->op_names);
}

/* As with `| head`, where tt-metal's own server would have ended the command too. A capture is worth completing. */
static bool nobody_listens(const struct service *service) {
    return service->failure.system_error == EPIPE && service->options->capture == NULL;
}

/* These filters act on the device, so a mistyped one leaves no print to count. */
static void say_if_filters_kept_nothing(const struct exec *exec) {
    bool filters = false;
    VECTOR_FOR(term, &exec->service.options->show->filters) {
        filters |= filter_term_acts_on_device(term);
    }
    if (filters && exec->service.show.prints == 0 && !taps_are_on(exec->options)) {
        say(DPRINT_NOTE, "nothing was printed in the ops and kernels that --op and --kernel choose");
    }
}

static void watch_for_hangs(struct exec *exec) {
    struct supervisor *supervisor = &exec->supervisor;
    if (exec->hang_ends_command || supervisor->ending_ns != 0) {
        return; /* what a dying command leaves on the chip would only mislead */
    }
    if (stop_timed_out()) {
        hang_watch_report_signal(&exec->hangs, SIGALRM);
    } else if (supervisor->interrupted) {
        supervisor->interrupted = false;
        if (hang_watch_report_signal(&exec->hangs, SIGINT)) {
            say(DPRINT_NOTE,
                "ttnn does not answer Ctrl-C while it waits for the chip. If the command goes on, Ctrl-\\ ends it");
        }
    } else {
        exec->hang_ends_command = hang_watch_step(&exec->hangs);
    }
}

/* Reports the work that the command has left. Returns whether a hang or an assertion has failed the run. */
static bool report_unfinished(struct exec *exec) {
    struct watchdog *watchdog = &exec->hangs.watchdog;
    if (!exec->hang_ends_command && exec->supervisor.ending_ns == 0) {
        watchdog_report(watchdog, exec->supervisor.interrupted ? HANG_INTERRUPT : HANG_EXIT);
    }
    return exec->hang_ends_command || watchdog->has_reported_failure;
}

/* Serving goes on whatever fails, so that no kernel waits. */
static int serve(struct exec *exec) {
    struct service *service = &exec->service;
    struct supervisor *supervisor = &exec->supervisor;
    bool timed_out = false;
    server_set_hooks(service->server,
                     &(struct server_hooks){
                         .presence = presence, .on_unknown_kernel = find_kernel, .on_op = name_op, .context = exec});
    taps_start(service, exec->options);
    hang_watch_start(&exec->hangs, service);
    while (supervisor_step(supervisor)) {
        bool is_late = !timed_out && stop_timed_out();
        if (supervisor->interrupted) {
            control_release_output(&exec->control); /* the user wants the report now */
        }
        watch_for_hangs(exec);
        if (is_late) {
            timed_out = true;
            server_notice(service->server, DPRINT_RUN_FAILED, "timed out: the command is being terminated");
        }
        if (timed_out || exec->hangs.has_verdict) {
            control_tell_watchers(&exec->control);
        }
        if (((timed_out || exec->hang_ends_command) && !control_is_reporting(&exec->control)) ||
            nobody_listens(service)) {
            supervisor_end(supervisor);
        }
        serve_one_round(exec);
    }
    control_end(&exec->control);
    service->has_stuck_kernel = report_unfinished(exec);
    if (!exec->inbox.used && supervisor->status == 0 && !timed_out) {
        say(DPRINT_WARNING, "the command built no kernel. Does it use the tt-metal in %s?", exec->tree.root);
    }
    service->command_status = &supervisor->status;
    int own_status = service_finish(service);
    taps_say_limits(service, exec->options);
    say_if_filters_kept_nothing(exec);
    bool is_ours = supervisor->status == 0 || exec->hang_ends_command || own_status == STATUS_USAGE;
    return is_ours ? own_status : supervisor->status;
}

static int run_command(struct exec *exec) {
    struct dprint_error error;
    cache_add_variables(&exec->cache, &exec->tree, &exec->environment);
    exec_environment_complete(&exec->environment, own_environment());
    if (!supervisor_start(&exec->supervisor, exec->service.options->operands, words_list(&exec->environment),
                          bytes_string(&exec->inbox.variable), &error)) {
        say_failure(&error);
        service_finish(&exec->service);
        return error.system_error == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
    }
    int status = serve(exec);
    supervisor_close(&exec->supervisor);
    return status;
}

int exec_serve_command(const struct live_options *live, const struct exec_options *options) {
    struct exec exec = {.options = options};
    struct dprint_error error;
    int status = prepare(&exec, live, &error) ? run_command(&exec) : say_failure(&error);
    control_close(&exec.control);
    hang_watch_close(&exec.hangs);
    service_close(&exec.service);
    scratch_remove(&exec.scratch);
    op_names_free(&exec.op_names);
    inbox_free(&exec.inbox);
    cache_close(&exec.cache);
    resources_free(&exec.resources);
    tree_free(&exec.tree);
    words_free(&exec.environment);
    return status;
}

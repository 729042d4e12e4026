#include <errno.h>

#include "host/cli/commands.h"
#include "host/cli/control.h"
#include "host/cli/exec_build.h"
#include "host/cli/exec_simulator.h"
#include "host/cli/say.h"
#include "host/cli/service.h"
#include "host/cli/stop.h"
#include "host/cli/supervisor.h"
#include "host/cli/workspace.h"
#include "host/metal/cache.h"
#include "host/metal/inbox.h"
#include "host/metal/root.h"
#include "util/file.h"

#define JIT_SERVER_VARIABLE "TT_METAL_JIT_SERVER_ENABLE"
#define NOC_RECORDING_VARIABLE "TT_METAL_RECORD_NOC_TRANSFER_DATA"
#define DEBUG_INFO_VARIABLE "TT_METAL_RISCV_DEBUG_INFO"

enum { STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127 };

struct exec {
    struct service service;
    struct tree tree;
    struct resources resources;
    struct bytes scratch;
    struct cache cache;
    struct inbox inbox;
    struct control control;
    struct supervisor supervisor;
    struct words environment; /* the command's */
};

static bool check_environment(const char *const *environment, struct dprint_error *error) {
    if (environment_get(environment, INBOX_VARIABLE) != NULL) {
        return dprint_fail(error, DPRINT_ERROR_USAGE,
                           "this already runs under `tt-dprint exec`. Leave one of them out");
    }
    if (environment_get(environment, NOC_RECORDING_VARIABLE) != NULL) {
        return dprint_fail(error, DPRINT_ERROR_USAGE,
                           NOC_RECORDING_VARIABLE " makes tt-metal write where the print block is. Unset it");
    }
    return true;
}

static bool open_device(struct exec *exec, struct dprint_error *error) {
    const struct arguments *arguments = exec->service.arguments;
    const char *library = exec_simulator_library(option_value(arguments, OPTION_DEVICE), arguments->environment);
    if (library == NULL) {
        return service_open_device(&exec->service, "pcie", error);
    }
    exec->service.device =
        exec_simulator_open(library, &exec->resources, exec->scratch.data, &exec->environment, error);
    return exec->service.device != NULL;
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

/* Without its print variables, tt-metal starts no server of its own. A compile server lacks our overlay. */
static bool is_withheld(const char *entry) {
    return starts_with(entry, VARIABLE_PREFIX) || starts_with(entry, JIT_SERVER_VARIABLE "=");
}

static void complete_environment(struct exec *exec) {
    const char *const *inherited = exec->service.arguments->environment;
    const char *jit_server = environment_get(inherited, JIT_SERVER_VARIABLE);
    struct words *environment = &exec->environment;
    cache_add_variables(&exec->cache, &exec->tree, environment);
    words_add(environment, "TT_METAL_DISABLE_PRECOMPILED_FW=1");
    if (environment_get(inherited, DEBUG_INFO_VARIABLE) == NULL) {
        words_add(environment, DEBUG_INFO_VARIABLE "=1");
    }
    if (jit_server != NULL && strcmp(jit_server, "0") != 0) {
        say(DPRINT_NOTE,
            JIT_SERVER_VARIABLE " is left out: kernels that print through tt-dprint are built on this host");
    }
    struct bytes name = {0};
    for (const char *const *entry = inherited; *entry != NULL; entry++) {
        path_of(&name, "%.*s", (int)strcspn(*entry, "="), *entry);
        if (!is_withheld(*entry) &&
            environment_get((const char *const *)words_list(environment), bytes_string(&name)) == NULL) {
            words_add(environment, "%s", *entry);
        }
    }
    bytes_free(&name);
}

static bool find_tree(struct exec *exec, struct dprint_error *error) {
    const struct arguments *arguments = exec->service.arguments;
    struct bytes root = {0};
    bool ok = root_find(arguments->operands, arguments->environment, exec->scratch.data, &root, error) &&
              tree_open(&exec->tree, bytes_string(&root), error);
    bytes_free(&root);
    return ok;
}

static bool open_cache(struct exec *exec, struct dprint_error *error) {
    struct overlay overlay = {.tree = &exec->tree};
    bool ok = overlay_add_ours(&overlay, exec->resources.kernel, error) &&
              exec_build_choose(&overlay, &exec->service, error) &&
              cache_open(&exec->cache, &overlay, exec->service.arguments->environment, error);
    overlay_free(&overlay);
    return ok;
}

static bool prepare(struct exec *exec, const struct arguments *arguments, struct dprint_error *error) {
    return check_environment(arguments->environment, error) && service_open(&exec->service, arguments, error) &&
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

/* A script may have started another Python than the one that we asked. Its library must not get this tree's firmware.
 */
static void check_process(struct exec *exec, pid_t process) {
    struct dprint_error error;
    if (exec->supervisor.ending_ns == 0 &&
        !root_check_process(process, exec->tree.root, exec->service.arguments->environment, &error)) {
        service_fail(&exec->service, &error);
        supervisor_end(&exec->supervisor);
    }
}

/* The process waits meanwhile. */
static void on_opening_chips(void *context) {
    struct exec *exec = context;
    process_vector processes = {0};
    processes_list(exec->supervisor.command, exec->supervisor.mark, &processes);
    VECTOR_FOR(process, &processes) {
        check_process(exec, *process);
    }
    VECTOR_FREE(&processes);
}

/* All that is done between two polls of the chips. */
static void serve_one_round(struct exec *exec) {
    inbox_collect(&exec->inbox, exec->service.server, on_opening_chips, exec);
    service_step(&exec->service);
    control_step(&exec->control);
}

/* As with `| head`, where tt-metal's own server would have ended the command too. A capture is worth completing. */
static bool nobody_listens(const struct service *service) {
    return service->failure.system_error == EPIPE && option_value(service->arguments, OPTION_CAPTURE) == NULL;
}

/* Serving goes on whatever fails, so that no kernel waits. */
static int serve(struct exec *exec) {
    struct service *service = &exec->service;
    struct supervisor *supervisor = &exec->supervisor;
    bool timed_out = false;
    server_set_hooks(service->server,
                     &(struct server_hooks){.presence = presence, .on_unknown_kernel = find_kernel, .context = exec});
    while (supervisor_step(supervisor)) {
        if (!timed_out && stop_timed_out()) {
            timed_out = true;
            server_notice(service->server, DPRINT_RUN_FAILED, "timed out: the command is being terminated");
        }
        if ((timed_out && !control_is_reporting(&exec->control)) || nobody_listens(service)) {
            supervisor_end(supervisor);
        }
        serve_one_round(exec);
    }
    control_end(&exec->control);
    if (!exec->inbox.used && supervisor->status == 0 && !timed_out) {
        say(DPRINT_WARNING, "the command built no kernel. Does it use the tt-metal in %s?", exec->tree.root);
    }
    int own_status = service_finish(service);
    return supervisor->status == 0 || own_status == STATUS_USAGE ? own_status : supervisor->status;
}

static int run_command(struct exec *exec) {
    struct dprint_error error;
    complete_environment(exec);
    if (!supervisor_start(&exec->supervisor, exec->service.arguments->operands, words_list(&exec->environment),
                          bytes_string(&exec->inbox.variable), &error)) {
        say_failure(&error);
        service_finish(&exec->service);
        return error.system_error == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
    }
    int status = serve(exec);
    supervisor_close(&exec->supervisor);
    return status;
}

int command_exec(const struct arguments *arguments) {
    struct exec exec = {0};
    struct dprint_error error;
    int status = prepare(&exec, arguments, &error) ? run_command(&exec) : say_failure(&error);
    control_close(&exec.control);
    service_close(&exec.service);
    scratch_remove(&exec.scratch);
    inbox_free(&exec.inbox);
    cache_close(&exec.cache);
    resources_free(&exec.resources);
    tree_free(&exec.tree);
    words_free(&exec.environment);
    return status;
}

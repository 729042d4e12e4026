#include <errno.h>
#include <signal.h>
#include <strings.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "host/chips/sim_wire.h"
#include "host/chips/ttsim.h"
#include "host/cli/commands.h"
#include "host/cli/elf_search.h"
#include "host/cli/exec_build.h"
#include "host/cli/say.h"
#include "host/cli/service.h"
#include "host/cli/stop.h"
#include "host/cli/workspace.h"
#include "host/metal/cache.h"
#include "host/metal/inbox.h"
#include "host/metal/mirror.h"
#include "host/metal/root.h"
#include "util/clock.h"
#include "util/file.h"

#define SIMULATOR_VARIABLE "TT_METAL_SIMULATOR"
#define NOC_RECORDING_VARIABLE "TT_METAL_RECORD_NOC_TRANSFER_DATA"
#define DEBUG_INFO_VARIABLE "TT_METAL_RISCV_DEBUG_INFO"
#define GRACE_NS (5 * NS_PER_SECOND) /* between SIGTERM and SIGKILL, after a timeout */

enum { STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127 };

struct exec {
    struct service service;
    struct tree tree;
    struct resources resources;
    struct bytes scratch;
    struct cache cache;
    struct inbox inbox;
    struct elf_search kernels;
    struct words environment; /* the command's */
};

/* tt-metal reads files beside the simulator, so the proxy gets a folder with links to those. */
static bool place_proxy(const char *scratch, const char *library, const char *proxy, struct bytes *path,
                        struct dprint_error *error) {
    struct bytes folder = {0};
    const char *name = basename(library);
    char *real = realpath(path_of(&folder, "%.*s.", (int)(name - library), library), NULL);
    bool ok = mirror_folder(real != NULL ? real : "", path_of(&folder, "%s/simulator", scratch), error) &&
              mirror_link(proxy, path_of(path, "%s/%s", folder.data, name), error);
    free(real);
    bytes_free(&folder);
    return ok;
}

static bool open_simulator(struct exec *exec, const char *library, struct dprint_error *error) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    struct dprint_device_options options = {.size = sizeof options};
    struct bytes proxy = {0};
    struct bytes link = {0};
    int listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    bytes_printf(&proxy, "%s/libttsim.so", exec->resources.library);
    bool ok =
        ((size_t)snprintf(address.sun_path, sizeof address.sun_path, "%s/socket", exec->scratch.data) <
             sizeof address.sun_path ||
         dprint_fail(error, DPRINT_ERROR_USAGE, "TMPDIR is too long for the path of a socket")) &&
        ((bind(listener, (const struct sockaddr *)&address, sizeof address) == 0 && listen(listener, SOMAXCONN) == 0) ||
         fail_system(error, "cannot listen on %s", address.sun_path)) &&
        (exec->service.device = ttsim_open(library, listener, &options, error)) != NULL &&
        place_proxy(exec->scratch.data, library, bytes_string(&proxy), &link, error);
    words_add(&exec->environment, SIMULATOR_VARIABLE "=%s", bytes_string(&link));
    words_add(&exec->environment, SIM_SOCKET_VARIABLE "=%s", address.sun_path);
    close(listener);
    bytes_free(&proxy);
    bytes_free(&link);
    return ok;
}

static bool open_device(struct exec *exec, struct dprint_error *error) {
    const struct arguments *arguments = exec->service.arguments;
    const char *named = option_value(arguments, OPTION_DEVICE);
    const char *library = named == NULL ? environment_get(arguments->environment, SIMULATOR_VARIABLE)
                          : strncasecmp(named, "ttsim:", strlen("ttsim:")) == 0 ? named + strlen("ttsim:")
                                                                                : NULL;
    if (environment_get(arguments->environment, NOC_RECORDING_VARIABLE) != NULL) {
        return dprint_fail(error, DPRINT_ERROR_USAGE,
                           NOC_RECORDING_VARIABLE " makes tt-metal write where the print block is. Unset it");
    }
    return library != NULL ? open_simulator(exec, library, error) : service_open_device(&exec->service, "pcie", error);
}

/* Without its print variables, tt-metal starts no server of its own. */
static void complete_environment(struct exec *exec) {
    const char *const *inherited = exec->service.arguments->environment;
    struct words *environment = &exec->environment;
    cache_add_variables(&exec->cache, &exec->tree, environment);
    words_add(environment, "TT_METAL_DISABLE_PRECOMPILED_FW=1");
    if (environment_get(inherited, DEBUG_INFO_VARIABLE) == NULL) {
        words_add(environment, DEBUG_INFO_VARIABLE "=1");
    }
    for (const char *const *entry = inherited; *entry != NULL; entry++) {
        char name[256];
        snprintf(name, sizeof name, "%.*s", (int)strcspn(*entry, "="), *entry);
        if (strncmp(name, VARIABLE_PREFIX, strlen(VARIABLE_PREFIX)) != 0 &&
            environment_get((const char *const *)words_list(environment), name) == NULL) {
            words_add(environment, "%s", *entry);
        }
    }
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
    return service_open(&exec->service, arguments, error) && resources_find(&exec->resources, error) &&
           scratch_create(&exec->scratch, error) && find_tree(exec, error) && open_device(exec, error) &&
           open_cache(exec, error) && inbox_create(&exec->inbox, exec->scratch.data, &exec->environment, error) &&
           service_start(&exec->service, error);
}

/* An Ethernet core has its mailbox at one of two places, and the other may be a kernel's data. */
static enum presence presence(void *context, struct dprint_core core) {
    (void)context;
    return core.type == DPRINT_TENSIX ? BLOCK_RESERVED : BLOCK_POSSIBLE;
}

static void find_kernels(void *context) {
    struct exec *exec = context;
    struct bytes folder = {0};
    struct dprint_error ignored;
    exec->kernels.paths = (char *[]){(char *)path_of(&folder, "%s/by-id", exec->cache.folder.data), NULL};
    exec->kernels.server = exec->service.server;
    elf_search_run(&exec->kernels, &ignored);
    bytes_free(&folder);
}

/* All that is done between two polls of the chips. */
static void serve_one_round(struct exec *exec) {
    inbox_collect(&exec->inbox, exec->service.server);
    service_step(&exec->service);
}

/* The terminal's signals reach the command by themselves. Serving goes on whatever fails, so that no kernel waits. */
static int serve(struct exec *exec, pid_t command) {
    uint64_t timed_out_ns = 0;
    int status = 0;
    server_set_hooks(exec->service.server,
                     &(struct server_hooks){.presence = presence, .on_unknown_site = find_kernels, .context = exec});
    while (!process_has_ended(command, &status)) {
        int sent = stop_take_sent_signal();
        if (stop_signal() == SIGALRM && timed_out_ns == 0) {
            server_notice(exec->service.server, DPRINT_RUN_FAILED, "timed out: the command is being terminated");
            timed_out_ns = monotonic_ns();
            sent = SIGTERM;
        }
        kill(command, timed_out_ns != 0 && monotonic_ns() - timed_out_ns > GRACE_NS ? SIGKILL : sent);
        serve_one_round(exec);
    }
    if (!exec->inbox.used && status == 0) {
        say(DPRINT_WARNING, "the command built no kernel. Does it use the tt-metal in %s?", exec->tree.root);
    }
    service_finish(&exec->service);
    return status;
}

int command_exec(const struct arguments *arguments) {
    struct exec exec = {0};
    struct dprint_error error;
    int status = STATUS_DONE;
    if (prepare(&exec, arguments, &error)) {
        complete_environment(&exec);
        pid_t command = process_start(arguments->operands, words_list(&exec.environment), NULL, &error);
        if (command < 0) {
            say_failure(&error);
            service_finish(&exec.service);
        }
        status = command >= 0                   ? serve(&exec, command)
                 : error.system_error == ENOENT ? STATUS_NOT_FOUND
                                                : STATUS_CANNOT_RUN;
    } else {
        status = say_failure(&error);
    }
    service_close(&exec.service);
    scratch_remove(&exec.scratch);
    elf_search_free(&exec.kernels);
    inbox_free(&exec.inbox);
    cache_close(&exec.cache);
    resources_free(&exec.resources);
    tree_free(&exec.tree);
    words_free(&exec.environment);
    return status;
}

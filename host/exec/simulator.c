#include "host/exec/simulator.h"

#include <libgen.h>
#include <strings.h>
#include <sys/socket.h>
#include <unistd.h>

#include "host/chips/sim_wire.h"
#include "host/chips/ttsim.h"
#include "host/exec/ask/folder_socket.h"
#include "host/exec/build/mirror.h"
#include "util/file.h"
#include "util/scanner.h"

#define SIMULATOR_VARIABLE "TT_METAL_SIMULATOR"
#define DEVICE_PREFIX "ttsim:"

static const char *choose_library(const char *device_name, const char *const *environment) {
    if (device_name == NULL) {
        return environment_get(environment, SIMULATOR_VARIABLE);
    }
    return strncasecmp(device_name, DEVICE_PREFIX, strlen(DEVICE_PREFIX)) == 0 ? device_name + strlen(DEVICE_PREFIX)
                                                                               : NULL;
}

/* tt-metal reads files beside the simulator, so the proxy gets a folder with links to those. */
static bool place_proxy(const char *library, const char *proxy_folder, const char *scratch, struct words *environment,
                        struct dprint_error *error) {
    SCOPED_MEMORY char *copy = strdup(library);
    SCOPED_MEMORY char *real_folder = copy == NULL ? NULL : realpath(dirname(copy), NULL);
    SCOPED(bytes) folder = {0};
    SCOPED(bytes) proxy = {0};
    SCOPED(bytes) link = {0};
    const char *slash = strrchr(library, '/');
    path_of(&link, "%s/%s", path_of(&folder, "%s/simulator", scratch), slash != NULL ? slash + 1 : library);
    words_add(environment, SIMULATOR_VARIABLE "=%s", bytes_string(&link));
    return mirror_folder(real_folder != NULL ? real_folder : "", bytes_string(&folder), error) &&
           mirror_link(path_of(&proxy, "%s/libttsim.so", proxy_folder), bytes_string(&link), error);
}

bool simulator_prepare(struct shared_simulator *simulator, const char *device_name, const char *proxy_folder,
                       const char *scratch, struct words *environment, struct dprint_error *error) {
    const char *library = choose_library(device_name, own_environment());
    if (library == NULL) {
        return true;
    }
    simulator->listener = folder_socket_listen(scratch, SOCK_SEQPACKET);
    if (simulator->listener < 0) {
        return fail_system(error, "cannot listen on a socket in %s", scratch);
    }
    simulator->library = library;
    words_add(environment, SIM_FOLDER_VARIABLE "=%s", scratch);
    return place_proxy(library, proxy_folder, scratch, environment, error);
}

struct dprint_device *simulator_start(const struct shared_simulator *simulator, int wake_fd,
                                      struct dprint_error *error) {
    const struct dprint_device_options options = {.size = sizeof options};
    return ttsim_open(simulator->library, (struct sim_sharing){simulator->listener, wake_fd}, &options, error);
}

void simulator_close(struct shared_simulator *simulator) {
    if (simulator->library != NULL) {
        close(simulator->listener);
    }
}

#include "host/exec/simulator.h"

#include <stdio.h>
#include <strings.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "host/chips/sim_wire.h"
#include "host/chips/ttsim.h"
#include "host/exec/build/mirror.h"
#include "util/file.h"
#include "util/scanner.h"

#define SIMULATOR_VARIABLE "TT_METAL_SIMULATOR"
#define DEVICE_PREFIX "ttsim:"

const char *exec_simulator_library(const char *device_name, const char *const *environment) {
    if (device_name == NULL) {
        return environment_get(environment, SIMULATOR_VARIABLE);
    }
    return strncasecmp(device_name, DEVICE_PREFIX, strlen(DEVICE_PREFIX)) == 0 ? device_name + strlen(DEVICE_PREFIX)
                                                                               : NULL;
}

/* tt-metal reads files beside the simulator, so the proxy gets a folder with links to those. */
static bool place_proxy(const char *library, const struct resources *resources, const char *scratch,
                        struct words *environment, struct dprint_error *error) {
    struct bytes folder = {0};
    struct bytes proxy = {0};
    struct bytes link = {0};
    const char *name = basename(library);
    char *real = realpath(path_of(&folder, "%.*s.", (int)(name - library), library), NULL);
    words_add(environment, SIMULATOR_VARIABLE "=%s", path_of(&link, "%s/simulator/%s", scratch, name));
    bool ok = mirror_folder(real != NULL ? real : "", path_of(&folder, "%s/simulator", scratch), error) &&
              mirror_link(path_of(&proxy, "%s/libttsim.so", resources->library), bytes_string(&link), error);
    free(real);
    bytes_free(&folder);
    bytes_free(&proxy);
    bytes_free(&link);
    return ok;
}

static bool listen_in(int listener, const char *scratch, struct words *environment, struct dprint_error *error) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if ((size_t)snprintf(address.sun_path, sizeof address.sun_path, "%s/socket", scratch) >= sizeof address.sun_path) {
        return dprint_fail(error, DPRINT_ERROR_USAGE, "TMPDIR is too long for the path of a socket");
    }
    if (bind(listener, (const struct sockaddr *)&address, sizeof address) != 0 || listen(listener, SOMAXCONN) != 0) {
        return fail_system(error, "cannot listen on %s", address.sun_path);
    }
    words_add(environment, SIM_SOCKET_VARIABLE "=%s", address.sun_path);
    return true;
}

struct dprint_device *exec_simulator_open(const char *library, const struct resources *resources, const char *scratch,
                                          struct words *environment, struct dprint_error *error) {
    struct dprint_device *device = NULL;
    int listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    if (listener < 0) {
        fail_system(error, "cannot create a socket");
        return NULL;
    }
    if (listen_in(listener, scratch, environment, error) &&
        place_proxy(library, resources, scratch, environment, error)) {
        struct dprint_device_options options = {.size = sizeof options};
        device = ttsim_open(library, listener, &options, error);
    }
    close(listener);
    return device;
}

/* Under `exec`, tt-metal and the server share one simulator: the command loads a proxy in place of libttsim.so. */
#pragma once

#include "host/device/device.h"
#include "util/process.h"

/* It starts zeroed. */
struct shared_simulator {
    const char *library; /* null if the run is not on ttsim */
    int listener;
};

/* If --device or TT_METAL_SIMULATOR names a simulator, this adds the variables that lead the command to the proxy. */
bool simulator_prepare(struct shared_simulator *simulator, const char *device_name, const char *proxy_folder,
                       const char *scratch, struct words *environment, struct dprint_error *error);

/* `wake_fd` is as in struct service. Returns null on failure. Once that device is closed, it may be called again. */
struct dprint_device *simulator_start(const struct shared_simulator *simulator, int wake_fd,
                                      struct dprint_error *error);

void simulator_close(struct shared_simulator *simulator);

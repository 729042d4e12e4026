/* Runs tests/metal/host.cpp, a real tt-metal 0.59 program, under `exec`. */
#pragma once

#include <unistd.h>

#include "tests/support/shell.h"

#define METAL_BUILD BUILD_FOLDER "/tests/metal"
#define KERNELS SOURCE_FOLDER "/tests/metal/kernels"
#define ALL_FIVE_RISCS \
    "--cb 0:Float16_b:2 --cb 16:Float16_b:2 BR=" KERNELS "/reader.cpp NC=" KERNELS "/writer.cpp TR0=" KERNELS \
    "/compute.cpp"

static inline void require_metal(void) {
    if (access(METAL_BUILD "/install/ready", F_OK) != 0) {
        skip_without("conda-forge's tt-metalium, which ./check installs where it finds micromamba");
    }
}

/* The command up to the host program's own arguments. */
static inline const char *metal_command(const char *chip, const char *exec_options) {
    return text_of("env TT_METAL_HOME=" METAL_BUILD "/install/libexec/tt-metalium tt-dprint exec %s -- " SOURCE_FOLDER
                   "/tests/metal/launch.sh " METAL_BUILD "/install/%s " METAL_BUILD "/metal-host",
                   exec_options, chip);
}

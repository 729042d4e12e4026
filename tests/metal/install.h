/* A make-believe tt-metal, for what `exec` does around its command. Its compiler is Debian's. */
#pragma once

#include "tests/support/shell.h"

#define EXEC_ON_EMULATOR "tt-dprint exec --device emu:wormhole "
#define EXEC "TT_METAL_RUNTIME_ROOT=metal exec " EXEC_ON_EMULATOR
#define COMPILER "$TT_METAL_RUNTIME_ROOT/runtime/sfpi/compiler/bin/riscv-tt-elf-g++"

static inline void make_install_at(const char *root) {
    sh_ok("mkdir -p '%s' && cd '%s' && mkdir -p runtime/sfpi/compiler/bin tt_metal/hw/inc/{api/debug,hostdev} && "
          "ln -s $(which riscv64-unknown-elf-gcc) runtime/sfpi/compiler/bin/riscv-tt-elf-g++ && cd tt_metal/hw/inc && "
          "echo dprint_buf l1_unreserved_start host_assigned_id launch_msg_rd_ptr > hostdev/dev_msgs.h && "
          "echo DEVICE_PRINT | tee api/debug/dprint.h > api/debug/device_print.h && "
          "echo WAYPOINT > api/debug/waypoint.h",
          root, root);
}

static inline void make_install(void) {
    make_install_at("metal");
}

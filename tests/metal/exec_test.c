/* What `exec` does around its command, with a make-believe install. */
#include <signal.h>

#include "tests/support/shell.h"

#define EXEC "TT_METAL_RUNTIME_ROOT=metal exec tt-dprint exec --device emu:wormhole "

static void make_install(void) {
    sh_ok("mkdir -p tmp metal/runtime/sfpi/compiler/bin metal/tt_metal/hw/inc/{api/debug,hostdev} && cd metal && "
          "ln -s $(which riscv64-unknown-elf-gcc) runtime/sfpi/compiler/bin/riscv-tt-elf-g++ && cd tt_metal/hw/inc && "
          "echo dprint_buf l1_unreserved_start host_assigned_id launch_msg_rd_ptr > hostdev/dev_msgs.h && "
          "echo DEVICE_PRINT | tee api/debug/dprint.h > api/debug/device_print.h && "
          "echo WAYPOINT > api/debug/waypoint.h");
}

TestSuite(exec, .init = make_install);

Test(exec, the_command_sees_our_header_in_a_copy_and_none_of_the_print_variables) {
    put_file("look.sh", "cd $TT_METAL_RUNTIME_ROOT/tt_metal/hw/inc/api/debug; cat dprint.h waypoint.h; env | grep -c "
                        "TT_METAL_DPRINT; echo $TT_METAL_DISABLE_PRECOMPILED_FW\n");
    expect_result(sh("TMPDIR=$PWD/tmp TT_METAL_CACHE=shared TT_METAL_DPRINT_CORES=0,0 " EXEC "sh look.sh"), 0,
                  "#include <dprint/tt_metal.hpp>\nWAYPOINT\n0\n1\n", "the command built no kernel");
    expect_output(sh("ls tmp; cat metal/tt_metal/hw/inc/api/debug/dprint.h"), "DEVICE_PRINT\n");
}

Test(exec, what_the_command_links_reaches_the_server) {
    put_kernel("k.c", "", "DPRINT(\"a site {}\\n\", 1);");
    put_file("build.sh",
             "$TT_METAL_RUNTIME_ROOT/runtime/sfpi/compiler/bin/riscv-tt-elf-g++ $(tt-dprint cflags) k.c -o k.elf\n");
    struct result result = sh(EXEC "--capture c.dplog -- sh build.sh");
    cr_expect(result.status == 0 && *result.err == 0, "%s", result.err);
    sh_ok("zstd -dc c.dplog | grep -a 'a site {}'");
}

Test(exec, the_status_is_the_commands) {
    cr_expect_eq(sh(EXEC "sh -c 'exit 7'").status, 7);
    cr_expect_eq(sh(EXEC "sh -c 'kill -9 $$'").status, 128 + SIGKILL);
    expect_failure(sh(EXEC "-- ./no-such-command"), 127, "cannot run ./no-such-command");
    expect_failure(sh(EXEC "--timeout 50ms -- tail -f /dev/null"), 128 + SIGTERM,
                   "timed out: the command is being terminated");
}

Test(exec, a_signal_is_passed_on) {
    put_file("wait.py", "import signal, sys\nsignal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])\nprint('ready', "
                        "flush=True)\nsys.exit(40 + signal.sigwait([signal.SIGINT]))\n");
    struct child child = child_start(EXEC PYTHON " wait.py");
    child_await(&child, "ready\n");
    cr_expect_eq(child_finish(&child, SIGINT).status, 40 + SIGINT);
}

Test(exec, any_other_tree_is_refused) {
    expect_failure(sh("tt-dprint exec true"), 2, "Set TT_METAL_RUNTIME_ROOT to");
    expect_failure(sh("TT_METAL_HOME=tmp tt-dprint exec true"), 2,
                   "TT_METAL_HOME is 'tmp', which has no tt_metal/hw/inc");
    expect_failure(sh("TT_METAL_RECORD_NOC_TRANSFER_DATA=1 " EXEC "true"), 2, "write where the print block is");
    expect_failure(sh("echo other > metal/tt_metal/hw/inc/hostdev/dev_msgs.h; " EXEC "true"), 2,
                   "lacks `dprint_buf` in hostdev/dev_msgs.h");
}

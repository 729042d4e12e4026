/* What `exec` gives its command: the right tree, an overlay of it, and an environment. */
#include "tests/metal/install.h"

#define SHOW_ROOT "import os; print(open(os.environ['TT_METAL_RUNTIME_ROOT'] + '/name').read(), end='')\n"

static void prepare(void) {
    make_install();
    allow_message("the command built no kernel");
}

TestSuite(exec, .init = prepare);

/* A virtual environment that has a wheel. Each tree holds a file with its name. */
static void make_environment(const char *name) {
    sh_ok(PYTHON " -m venv --without-pip '%s'", name);
    const char *root = text_of("%s/ttnn", sh_ok("printf %%s '%s'/lib/python*/site-packages", name));
    make_install_at(root);
    sh_ok("touch '%s/__init__.py'; echo '%s' > '%s/name'; echo metal > metal/name", root, name, root);
    put_file("show.py", SHOW_ROOT);
}

Test(exec, the_command_sees_our_header_in_a_copy) {
    put_file("look.sh", "cd $TT_METAL_RUNTIME_ROOT/tt_metal/hw/inc/api/debug; grep -c dprint/tt_metal.hpp dprint.h\n"
                        "cat waypoint.h; echo $TT_METAL_DISABLE_PRECOMPILED_FW\n");
    expect_result(sh("mkdir tmp; TMPDIR=$PWD/tmp " EXEC "sh look.sh"), 0, "1\nWAYPOINT\n1\n",
                  "the command built no kernel");
    expect_output(sh("ls tmp; cat metal/tt_metal/hw/inc/api/debug/dprint.h"), "DEVICE_PRINT\n");
}

Test(exec, a_filter_that_lets_nothing_through_says_so) {
    expect_has(sh(EXEC "--kernel raeder true").err, "nothing was printed in the ops and kernels that --op and");
    expect_lacks(sh(EXEC "true").err, "nothing was printed");
}

Test(exec, kernels_are_not_sent_to_a_compile_server) {
    expect_result(sh("TT_METAL_JIT_SERVER_ENABLE=1 " EXEC "-- sh -c 'echo ${TT_METAL_JIT_SERVER_ENABLE-unset}'"), 0,
                  "unset\n", "TT_METAL_JIT_SERVER_ENABLE is left out");
}

Test(exec, the_root_is_that_of_the_commands_python) {
    make_environment("one");
    make_environment("my env");
    sh_ok("(echo \"#!$PWD/one/bin/python\"; cat show.py) > pytest && chmod +x pytest");
    put_file("pip-form", text_of("#!/bin/sh\n'''exec' \"my env/bin/python\" \"$0\" \"$@\"\n' '''\n" SHOW_ROOT));
    expect_output(sh("TT_METAL_HOME=metal " EXEC_ON_EMULATOR "one/bin/python show.py"), "one\n");
    expect_output(sh("cd metal; " EXEC_ON_EMULATOR "-- ../one/bin/python ../show.py"), "one\n");
    expect_output(sh("PATH=\"my env/bin:$PATH\" " EXEC_ON_EMULATOR "-- timeout 60 ./pytest"), "one\n");
    expect_output(sh("chmod +x pip-form; PATH=one/bin:$PATH " EXEC_ON_EMULATOR "./pip-form"), "my env\n");
    expect_output(sh("PATH=one/bin:$PATH " EXEC_ON_EMULATOR "-- sh -c 'python -m show'"), "one\n");
    expect_output(sh(EXEC "one/bin/python show.py"), "metal\n");
    expect_output(sh("PYTHONPATH=$(echo 'my env'/lib/*/site-packages) " EXEC_ON_EMULATOR "one/bin/python show.py"),
                  "my env\n");
}

Test(exec, a_source_tree_is_found_from_its_package_or_as_the_current_folder) {
    put_file("show.py", SHOW_ROOT);
    sh_ok("mkdir -p metal/ttnn/ttnn && touch metal/ttnn/ttnn/__init__.py && echo source > metal/name");
    expect_output(sh("PYTHONPATH=metal/ttnn " EXEC_ON_EMULATOR PYTHON " show.py"), "source\n");
    expect_output(sh("cd metal; " EXEC_ON_EMULATOR PYTHON " ../show.py"), "source\n");
}

Test(exec, a_command_that_loads_another_tree_is_stopped_before_it_builds) {
    make_install_at("other");
    put_file("load.py", "import mmap, os\nlibrary = open('other/libtt_metal.so', 'rb')\n"
                        "mapped = mmap.mmap(library.fileno(), 0, prot=mmap.PROT_READ)\n"
                        "os.system('" COMPILER " --version > /dev/null')\nprint('went on')\n");
    struct result result =
        sh("echo code > other/libtt_metal.so; TT_METAL_HOME=metal " EXEC_ON_EMULATOR PYTHON " load.py");
    expect_result(result, 2, "", "/other, but was given the kernels and firmware of ");
    expect_output(sh(EXEC PYTHON " load.py"), "went on\n");
}

Test(exec, what_cannot_be_served_is_refused_with_the_cause) {
    expect_failure(sh("tt-dprint exec " PYTHON), 2, "Set TT_METAL_RUNTIME_ROOT to");
    expect_failure(sh("TT_METAL_HOME=. tt-dprint exec " PYTHON), 2,
                   "TT_METAL_HOME is '.', which has no tt_metal/hw/inc");
    expect_failure(sh("TT_METAL_RECORD_NOC_TRANSFER_DATA=1 " EXEC "true"), 2, "write where the print block is");
    expect_failure(sh(EXEC "-- tt-dprint exec true"), 2, "already runs under");
    expect_failure(sh(EXEC "--capture -- true"), 2, "--capture needs a value");
    expect_failure(sh(EXEC "--tap 0 true"), 2, "lack the known form of `cb_wait_front`");
    expect_failure(sh("TT_METAL_DPRINT_CORES=dispatch " EXEC "--tap 0 true"), 2, "names only dispatch cores");
    expect_failure(sh("rm metal/runtime/sfpi/compiler/bin/*; " EXEC "true"), 2, "riscv-tt-elf-g++, is in neither");
    expect_failure(sh("echo dprint_buf host_assigned_id > metal/tt_metal/hw/inc/hostdev/dev_msgs.h; " EXEC "true"), 2,
                   "lacks `l1_unreserved_start` in hostdev/dev_msgs.h, `launch_msg_rd_ptr` in hostdev/dev_msgs.h");
}

/* What the command leaves running. Each daemon waits for the pipe `go`, which the test opens once `exec` has returned.
 */
#include <signal.h>

#include "tests/metal/process_support.h"

#define IN_SUBSHELL "(TMPDIR=$PWD/tmp " EXEC

static void prepare(void) {
    make_install_with_library();
    sh_ok("mkdir tmp && mkfifo go done");
}

TestSuite(daemon, .init = prepare);

/* The server in the background holds the pipe that sh() reads, so sh() returns only when all is over. */
Test(daemon, exec_returns_with_a_whole_capture_and_the_daemon_is_still_served) {
    put_file("daemon.py", "import metal, os\nif os.fork(): os._exit(3)\nos.setsid()\nopen('go').read()\n"
                          "os.environ['TT_METAL_DPRINT_FILE'] = 'own.txt'\nmetal.open_chips()\n"
                          "print(os.path.exists('own.txt'))\n");
    expect_result(
        sh(IN_SUBSHELL "--capture c.dplog " PYTHON " daemon.py); echo $?; tt-dprint decode c.dplog && : > go"), 0,
        "3\nTrue\n", "c.dplog is closed and will not have it");
    expect_output(sh("ls tmp"), "");
}

Test(daemon, one_that_has_the_chips_keeps_its_server_and_its_capture) {
    put_file("daemon.py", "import metal, os\nread, write = os.pipe()\nif os.fork(): os.read(read, 1); os._exit(0)\n"
                          "metal.open_chips()\nos.write(write, b'.')\nopen('go').read()\nprint('lived on')\n");
    expect_result(sh(IN_SUBSHELL "--capture c.dplog " PYTHON " daemon.py); echo $?; : > go"), 0, "0\nlived on\n",
                  "It is served in the background, and the capture is complete when it has ended");
    expect_output(sh("tt-dprint decode c.dplog; ls tmp"), "");
}

Test(daemon, a_reader_of_the_output_does_not_wait_for_one_that_has_closed_it) {
    put_file("start.sh", "exec > /dev/null 2>&1 3>&-\n(cat go; echo lived on > done) &\n");
    expect_output(sh(IN_SUBSHELL "sh start.sh) 2>&1 3>&1 | cat; : > go; cat done"), "lived on\n");
}

Test(daemon, the_timeout_ends_it) {
    allow_message("timed out"); /* on a slow machine, before the command has ended */
    expect_output(sh("(" EXEC "--timeout 1 -- sh -c 'env -i setsid sleep 1000 &') | cat; echo over"), "over\n");
}

Test(daemon, killing_exec_ends_every_process_of_the_command) {
    struct child child = child_start(EXEC "-- sh -c '(setsid sleep 1000 &); echo ready; sleep 1000; :'");
    child_await(&child, "ready\n");
    expect_result(child_finish(&child, SIGKILL), 128 + SIGKILL, "ready\n", "");
}

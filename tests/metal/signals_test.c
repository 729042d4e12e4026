/* Signals, time-outs, exit statuses and standard streams. */
#include <signal.h>

#include "tests/metal/process_support.h"

/* Reports each signal by its number, and ends at SIGUSR2 with status 0. */
#define REPORTER \
    "import signal\n" \
    "caught = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT, signal.SIGUSR1, signal.SIGUSR2]\n" \
    "signal.pthread_sigmask(signal.SIG_BLOCK, caught)\n" \
    "print('ready', flush=True)\n" \
    "while (number := signal.sigwait(caught)) != signal.SIGUSR2: print(int(number), flush=True)\n"

#define FLOOD "for (int i = 0; i < 30000; i++) { DPRINT(\"line {}\\n\", i); }"

static void prepare(void) {
    make_install_with_library();
    put_file("reporter.py", REPORTER);
    sh_ok("mkdir 'my tmp' && mkfifo fifo");
}

TestSuite(signals, .init = prepare);

Test(signals, the_status_is_the_commands) {
    cr_expect_eq(sh(EXEC "sh -c 'exit 7'").status, 7);
    cr_expect_eq(sh("trap '' CHLD; " EXEC "sh -c 'exit 7'").status, 7);
    cr_expect_eq(sh(EXEC "sh -c 'kill -9 $$'").status, 128 + SIGKILL);
    expect_failure(sh(EXEC "-- ./no-such-command"), 127, "cannot run ./no-such-command");
    expect_failure(sh(EXEC "--timeout 50ms -- tail -f /dev/null"), 128 + SIGTERM, "timed out");
}

Test(signals, exec_dies_of_the_commands_signal_so_that_ctrl_c_stops_a_loop) {
    struct child child =
        child_start("export TT_METAL_RUNTIME_ROOT=metal; exec setsid bash -c 'for i in 1 2; do " EXEC_ON_EMULATOR
                    "-- sh -c \"echo round $i; exec cat fifo\"; done'");
    child_await(&child, "round 1\n");
    kill(-child.process, SIGINT);
    expect_result(child_finish(&child, 0), 128 + SIGINT, "round 1\n", "");
}

Test(signals, the_command_ignores_and_blocks_what_it_would_without_us) {
    const char *start = "TT_METAL_RUNTIME_ROOT=metal env --ignore-signal=INT,TERM,PIPE,CHLD,ALRM --block-signal=USR1 ";
    const char *look = "grep -E '^Sig(Ign|Blk)' /proc/self/status";
    expect_output(sh("%s" EXEC_ON_EMULATOR "-- %s", start, look), sh_ok("%s%s", start, look));
    expect_output(sh(EXEC "-- %s", look), sh_ok("%s", look));
}

Test(signals, a_signal_to_the_commands_parent_reaches_exec) {
    expect_failure(sh(EXEC "-- sh -c 'kill $PPID; exec tail -f /dev/null'"), 128 + SIGTERM, "");
}

/* Holds the output back as pytest does, and makes the server put a warning into it. Then it signals the server. */
#define HOLDER \
    "import metal, os, signal, socket\n" \
    "server = socket.socket(socket.AF_UNIX); server.connect(os.environ['TT_DPRINT_CONTROL'] + '/socket')\n" \
    "server.send(b'H'); server.recv(8)\n" \
    "os.environ['TT_METAL_DPRINT_CORES'] = 'nonsense'; metal.open_chips()\n" \
    "os.kill(os.getpgrp(), signal.SIGTERM); signal.pause()\n"

/* Runs `exec` as the leader of a group, with one stream on a full pipe that nobody reads. */
static struct result run_blocked(const char *stream, const char *arguments) {
    put_file("blocker.py",
             "import fcntl, os, subprocess, sys\nread, write = os.pipe()\n"
             "os.write(write, bytes(fcntl.fcntl(write, fcntl.F_GETPIPE_SZ)))\n"
             "print(subprocess.call(sys.argv[2:], start_new_session=True, timeout=60, **{sys.argv[1]: write}))\n");
    return sh("TT_METAL_RUNTIME_ROOT=metal " PYTHON " blocker.py %s " EXEC_ON_EMULATOR "%s", stream, arguments);
}

Test(signals, a_blocked_stream_does_not_outlast_a_signal_or_the_timeout) {
    put_file("holder.py", HOLDER);
    allow_message("chooses cores are ignored");
    allow_message("timed out");
    expect_result(run_blocked("stdout", PYTHON " holder.py"), 0, "-15\n", "nothing is reading standard output");
    expect_result(run_blocked("stdout", "--format trace --timeout 50ms cat fifo"), 0, "143\n",
                  "nothing is reading standard output");
    expect_output(run_blocked("stderr", "--timeout 50ms cat fifo"), "143\n");
}

Test(signals, a_time_out_or_lost_output_is_never_a_success) {
    /* The command ignores SIGTERM from its start, and ends well when it has read of the time-out. */
    expect_output(sh("mkfifo errors; (" EXEC
                     "--timeout 1 -- env --ignore-signal=TERM grep -q 'timed out' errors 2<> errors); echo $?"),
                  "1\n");
    expect_failure(sh(EXEC "--format trace true > /dev/full"), 1, "cannot write standard output");
}

Test(signals, each_signal_reaches_the_command_once) {
    struct child child = child_start("TT_METAL_RUNTIME_ROOT=metal exec setsid " EXEC_ON_EMULATOR PYTHON " reporter.py");
    const char *expected = "ready\n";
    const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1};
    child_await(&child, expected);
    for (size_t i = 0; i < 2 * COUNT_OF(numbers); i++) {
        int number = numbers[i % COUNT_OF(numbers)];
        kill(i % 2 == 0 ? child.process : -child.process, number);
        expected = text_of("%s%d\n", expected, number);
        child_await(&child, expected);
    }
    expect_output(child_finish(&child, SIGUSR2), expected);
}

Test(signals, a_hang_up_of_the_terminal_ends_the_command) {
    put_file("terminal.py", "import os, pty, sys\nprocess, terminal = pty.fork()\n"
                            "if process == 0: os.execvp(sys.argv[1], sys.argv[1:])\n"
                            "os.read(terminal, 1); os.close(terminal)\n"
                            "print(os.waitstatus_to_exitcode(os.waitpid(process, 0)[1]))\n");
    expect_output(sh("TT_METAL_RUNTIME_ROOT=metal " PYTHON " terminal.py " EXEC_ON_EMULATOR
                     "-- sh -c 'echo; exec tail -f /dev/null > /dev/null'"),
                  "-1\n");
}

Test(signals, a_signal_that_the_command_survives_leaves_the_timeout_running) {
    expect_failure(sh(EXEC "--timeout 1 -- sh -c 'trap \"\" INT; kill -INT $PPID; exec tail -f /dev/null'"),
                   128 + SIGTERM, "timed out");
}

/* They hold the pipe that sh() reads, so it returns only when all have ended. */
Test(signals, a_time_out_ends_every_process_of_the_command) {
    put_file("many.sh", "(setsid sleep 1000 &)\n(env -i sleep 1000 &)\nenv -i sleep 1000 &\nsleep 1000\n");
    expect_failure(sh(EXEC "--timeout 1 -- sh many.sh"), 128 + SIGTERM, "timed out");
}

Test(signals, a_non_blocking_output_loses_nothing) {
    put_kernel("k.c", "", FLOOD);
    put_file("slow.py", "import fcntl, os, select, subprocess, sys\nread, write = os.pipe()\n"
                        "os.set_blocking(write, False); fcntl.fcntl(write, fcntl.F_SETPIPE_SZ, 4096)\n"
                        "child = subprocess.Popen(sys.argv[1:], stdout=write); os.close(write)\n"
                        "print(sum(byte == b'\\n' for byte in iter(lambda: os.read(read, 1), b'')), child.wait())\n");
    expect_output(sh(PYTHON " slow.py tt-dprint run k.c"), "30000 0\n");
}

Test(signals, a_closed_output_does_not_end_up_in_the_capture) {
    put_kernel("k.c", "", "DPRINT(\"text\\n\");");
    expect_failure(sh("tt-dprint run --capture c.dplog k.c >&-"), 1, "cannot write standard output");
    expect_output(sh("tt-dprint decode c.dplog"), "0:0-0:BR: text\n");
}

Test(signals, a_temporary_folder_may_have_a_long_path_and_one_that_fails_is_named) {
    const char *folder = text_of("$PWD/%0120d", 0);
    expect_output(sh("mkdir %s; TMPDIR=%s " EXEC "-- " PYTHON " -c 'import metal; metal.open_chips()'", folder, folder),
                  "");
    expect_failure(sh("TMPDIR=/dev/full " EXEC "true"), 1, "cannot create the temporary folder /dev/full/");
}

Test(signals, no_temporary_folder_is_left) {
    put_kernel("k.c", "", FLOOD);
    sh_ok("mkdir bin; printf '#!/bin/sh\\nkill -TERM $PPID\\n' > bin/riscv64-unknown-elf-gcc; chmod +x bin/*");
    expect_failure(sh("TMPDIR=\"$PWD/my tmp\" PATH=bin:$PATH tt-dprint run k.c"), 128 + SIGTERM, "terminated");
    put_file("closed.py", "import os, subprocess, sys\nread, write = os.pipe()\nos.close(read)\n"
                          "print(subprocess.call(sys.argv[1:], stdout=write))\n");
    expect_output(sh("TMPDIR=\"$PWD/my tmp\" TT_METAL_RUNTIME_ROOT=metal " PYTHON " closed.py " EXEC_ON_EMULATOR
                     "--format trace true"),
                  "-13\n");
    expect_output(sh("ls 'my tmp'"), "");
}

/* Which cards `exec` holds, and when. A script stands in for tt-metal, and the driver's model for the cards. */
#include <stdlib.h>

#include "tests/metal/install.h"

/*
 * As `sh metal.sh TEXT COMMAND 5< node-0`: it builds its firmware, starts k.c on each chip, waits until the text has
 * been shown, and runs the command.
 */
static void make_metal(void) {
    make_install();
    put_kernel("k.c", "", "DPRINT(\"on {}\\n\", get_chip_id());");
    put_file("metal.sh", COMPILER " $(tt-dprint cflags) k.c -o $$.elf && cp $$.elf next && mv next launch\n"
                                  "sh await.sh grep -q \"$1\" out && eval \"$2\"\n");
    put_file("await.sh", "until \"$@\"; do sleep 0.05; done\n");
    sh_ok("touch node-0 node-1 node-2 node-3");
    setenv("TT_METAL_RUNTIME_ROOT", "metal", 1);
}

TestSuite(cards, .init = make_metal);

/* The output is sorted, and has each line once. */
static struct result exec_on(const char *system, const char *options, const char *script) {
    put_file("command.sh", script);
    return sh("TEST_MODEL='%s' tt-dprint exec --timeout 100 %s -- sh command.sh >> out; status=$?; sort -u out; "
              "exit $status",
              system, options);
}

Test(cards, one_that_the_command_has_not_opened_is_neither_claimed_nor_read) {
    sh_ok("riscv64-unknown-elf-gcc $(tt-dprint cflags) k.c -o job.elf");
    expect_result(exec_on("n150 job.elf", "", "echo begun; sh metal.sh begun 'flock -n lock-0-63 echo free'"), 0,
                  "begun\nfree\n", "the command has none of the server's cards open");
}

/* Node 3 comes first on PCI. The model's chips 0 to 3 have 5, 4, 7 and 6 behind them. */
Test(cards, chips_have_the_numbers_of_the_process_that_has_them_and_remote_ones_are_served) {
    expect_output(exec_on("t3000", "",
                          "sh metal.sh ^1: 'flock -n lock-3-63 true && ! flock -n lock-2-63 true' 5< node-2 6< node-0"),
                  "0:0-0:BR: on 1\n1:0-0:BR: on 3\n2:0-0:BR: on 4\n3:0-0:BR: on 6\n");
}

Test(cards, they_are_let_go_when_their_process_is_killed_and_opened_again_after_a_reset) {
    expect_output(exec_on("n150", "",
                          "{ sh metal.sh 'on 0' 'kill -9 $$' 5< node-0; } 2> /dev/null\n"
                          "sh await.sh flock -n lock-0-63 true; echo reset >> node-0\n"
                          "sed -i 's/on {}/again on {}/' k.c; sh metal.sh again 5< node-0"),
                  "0:0-0:BR: again on 0\n0:0-0:BR: on 0\n");
}

Test(cards, a_process_that_closes_its_card_gives_it_up) {
    expect_output(
        exec_on("n150", "",
                "exec 5< node-0; set -- 'on 0'; . ./metal.sh; exec 5<&-; sh await.sh flock -n lock-0-63 true"),
        "0:0-0:BR: on 0\n");
}

Test(cards, two_processes_with_a_chip_0_each_are_told_apart) {
    expect_result(exec_on("t3000", "",
                          "sh metal.sh 'on 4' 5< node-3 & sh await.sh grep -q 'on 5' out\n"
                          "sh metal.sh 'on 4' 5< node-2; wait"),
                  0, "0:0-0:BR: on 0\n1:0-0:BR: on 5\n2:0-0:BR: on 1\n3:0-0:BR: on 4\n",
                  "is shown as chip 2, since another process has a chip 0 too");
}

Test(cards, one_that_has_another_server_cannot_be_used_and_the_command_goes_on) {
    expect_result(exec_on("n150", "", "echo begun; flock lock-0-63 sh metal.sh begun 'echo went on' 5< node-0"), 1,
                  "begun\nwent on\n", "chip 0 cannot be used: it already has a print server");
}

/* The files are those that tt-metal starts each time that it opens its chips. */
Test(cards, one_that_is_reset_under_a_living_process_is_opened_again_when_that_process_does) {
    put_file("job.py", "import ctypes, os\n"
                       "def run(text):\n"
                       "    for log in b'inspector/mesh_workloads_log.yaml', b'watcher/kernel_names.txt':\n"
                       "        ctypes.CDLL(None).fopen(b'generated/' + log, b'w')\n"
                       "    os.system(f'sh metal.sh {text}')\n"
                       "run('on')\n"
                       "os.system('echo reset >> node-0; sed -i \"s/on {}/again {}/\" k.c')\n"
                       "run('again')\n");
    expect_result(exec_on("n150", "", "mkdir -p generated/inspector generated/watcher; " PYTHON " job.py 5< node-0"), 1,
                  "0:0-0:BR: again 0\n0:0-0:BR: on 0\n", "chip 0 is lost, with any prints still on it: the board at");
}

Test(cards, a_hang_on_a_remote_chip_is_reported) {
    put_kernel("k.c", "", "DPRINT(\"up\\n\"); while (get_chip_id() == 1) {}");
    const struct result result =
        exec_on("n300", "--hang-after 0.5 --on-hang stop", "sh metal.sh ^1: 'exec sleep 100' 5< node-0");
    expect_result(result, 1, "0:0-0:BR: up\n1:0-0:BR: up\n", "hang: nothing has moved");
    expect_has(result.err, " on chip 1\n");
}

/* Each of the other jobs is shorter than the limit, and they never stop coming. */
Test(cards, a_hang_is_reported_while_other_processes_come_and_go) {
    put_kernel("k.c", "", "DPRINT(\"up\\n\"); while (get_chip_id() == 0) {}");
    put_file("brief.sh", COMPILER " $(tt-dprint cflags) k.c -o brief.elf; true\n");
    const struct result result = exec_on("t3000", "--hang-after 2 --on-hang stop",
                                         "sh metal.sh ^0: 'exec sleep 100' 5< node-3 & sh await.sh grep -q ^0: out\n"
                                         "while true; do sh brief.sh 5< node-2; done");
    allow_message("is shown as chip 2");
    expect_failure(result, 1, "hang: nothing has moved");
    expect_lacks(result.err, "timed out");
}

/* Another process has the queue for nine tenths of the time, as tt-metal has when it polls the chip. */
Test(cards, a_hang_on_a_remote_chip_is_reported_beside_a_busy_queue) {
    put_kernel("k.c", "", "DPRINT(\"up\\n\"); while (get_chip_id() == 1) {}");
    const struct result result = exec_on("n300", "--hang-after 2 --on-hang stop",
                                         "sh metal.sh ^1: 'while true; do flock lock-0-18 sleep 0.05; done' 5< node-0");
    expect_failure(result, 1, "hang: nothing has moved");
    expect_has(result.err, " on chip 1\n");
}

Test(cards, a_failed_assertion_on_a_remote_chip_ends_the_command) {
    put_kernel("k.c", "", "DPRINT_ASSERT(get_chip_id() != 1, \"it is remote\");");
    const struct result result = exec_on("n300", "", "sh metal.sh never 5< node-0");
    expect_failure(result, 1, "1:0-0:BR: halted by a failed assertion");
    expect_has(result.out, "it is remote");
}

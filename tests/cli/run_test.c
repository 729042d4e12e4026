/* The command line around a run: operands, variables, output files and how it ends. */
#include <signal.h>

#include "tests/support/rig.h"

#define HELLO "DPRINT(\"hi {}\\n\", DPRINT_RISC);"
#define ENDLESS "for (uint32_t i = 0;; i++) { DPRINT(\"line {}\\n\", i); }"

Test(run, kernels_go_where_they_are_placed_as_sources_or_elf_files) {
    const char *elf = build_kernel("k.c", "--riscs all TR2", HELLO);
    put_kernel("other.cpp", "", "DPRINT(\"other {}\\n\", VALUE);");
    expect_output(sh("tt-dprint run -DVALUE=5 --riscs nc k.c 'TR0,TR1=other.cpp' %s | sort", elf),
                  "0:0-0:NC: hi 1\n0:0-0:TR0: other 5\n0:0-0:TR1: other 5\n0:0-0:TR2: hi 4\n");
    expect_failure(sh("tt-dprint run BR=%s", elf), 2, "it was built for TR2");
    expect_failure(sh("tt-dprint run --when-full drop %s", elf), 2, "--when-full is compiled into a kernel");
    expect_failure(sh("head -c 300 %s > cut.elf; tt-dprint run cut.elf", elf), 2,
                   "cut.elf: it is a damaged or incomplete ELF file");
}

Test(run, bad_usage_gives_status_2_and_the_way_out) {
    static const char *const cases[][2] = {
        {"", "usage: tt-dprint COMMAND"},
        {"rnu", "there is no command `rnu`"},
        {"--find nan", "a command comes first, as in `tt-dprint exec --find ...`"},
        {"run", "too few operands"},
        {"run --sed 1 k.c", "has no option --sed"},
        {"run --time-out 1 k.c", "has no option --time-out"},
        {"run --buffer-si 100 k.c", "Did you mean --buffer-size?"},
        {"run k.c --seed", "--seed needs a value: N"},
        {"run --follow k.c", "`run` has no option --follow"},
        {"run missing.c", "cannot read missing.c: No such file"},
        {"run XX=k.c", "XX=k.c is no RISC=KERNEL"},
        {"run k.c k.c", "BR already has a kernel"},
        {"run notes.txt", "is neither a .c or .cpp file nor an ELF file"},
        {"run --on 8,0 k.c", "--on names (8,0), but chip 0 has 8 x 10 Tensix cores"},
        {"run --riscs ER1 k.c", "a wormhole has no such RISC"},
        {"run --device emu:quasar k.c", "Valid forms: wormhole|blackhole"},
        {"run --device ttsim:missing.so k.c", "cannot load the simulator missing.so"},
        {"run --device ttsim:notes.txt k.c", "cannot load the simulator notes.txt: "},
        {"run --riscs all --buffer-size 400 k.c", "5 printing RISCs need at least 480 bytes"},
        {"run --buffer-size 40000 k.c", "--buffer-size 40000 is too large: the most is 32768 bytes"},
        {"run --wait-limit 100 k.c", "from 0.001 to 20 seconds"},
        {"run --timeout soon k.c", "--timeout='soon'"},
        {"run --grep '(' k.c", "is no extended regular expression"},
        {"run --capture no/folder.dplog k.c", "cannot create the capture no/folder.dplog"},
        {"attach .", "holds no kernel that prints"},
        {"cflags --riscs NC BR", "--riscs must include BR"},
    };
    put_kernel("k.c", "", HELLO);
    put_file("notes.txt", "text");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        expect_result(sh("tt-dprint %s", cases[i][0]), 2, "", cases[i][1]);
    }
    expect_failure(sh("TT_DPRINT_CC=no-such-gcc tt-dprint run k.c"), 2, "needs Debian's gcc-riscv64-unknown-elf");
}

/* The compiler's own message comes first, and ours adds the cure. */
static void expect_cure(struct result result, const char *complaint, const char *cure) {
    expect_failure(result, 2, complaint);
    expect_has(result.err, cure);
}

Test(run, a_first_kernels_mistakes_get_their_cure) {
    expect_cure(sh("echo 'int main() {}' > k.c; tt-dprint run k.c"), "undefined reference to `kernel_main'",
                "k.c does not link for BR. A kernel starts at `void kernel_main(void)`");
    expect_cure(sh("echo 'void kernel_main() { DPRINT(\"x\"); }' > k.c; tt-dprint run k.c"),
                "undefined reference to `DPRINT'", "needs #include <dprint/kernel.h>");
    expect_cure(run_cpp("", "noc_async_read_barrier();"), "'noc_async_read_barrier' was not declared",
                "runs under `tt-dprint exec`");
}

/* The stand-in for the compiler has a child, as GCC has, which holds a lock for as long as it lives. */
Test(run, a_signal_ends_the_compilers_at_once) {
    put_kernel("k.cpp", "", HELLO);
    put_file("compiler",
             "#!/bin/sh\necho called >> calls\nflock lock sh -c 'echo compiling >&3; exec tail -f /dev/null'\n");
    struct child child = child_start("chmod +x compiler; TT_DPRINT_CC=./compiler exec tt-dprint run k.cpp 3>&1");
    child_await(&child, "compiling\n");
    expect_failure(child_finish(&child, SIGINT), 128 + SIGINT, "interrupted while building");
    expect_output(sh("flock lock cat calls"), "called\n");
}

Test(run, a_source_as_windows_saves_it_prints_the_same) {
    put_kernel("k.c", "", HELLO);
    expect_output(sh("(printf '\\357\\273\\277'; sed 's/$/\\r/' k.c) > 'My Kernel.C'; tt-dprint run 'My Kernel.C'"),
                  "0:0-0:BR: hi 0\n");
}

Test(run, the_variables_choose_who_is_shown_and_how) {
    put_kernel("k.c", "", HELLO);
    const char *command = "tt-dprint run --device emu:n300 --on '(0,0)-(1,1)' --riscs BR,NC k.c";
    expect_output(
        sh("TT_METAL_DPRINT_CORES='1, 0' TT_METAL_DPRINT_CHIPS=1 TT_METAL_DPRINT_RISCVS=ncrisc %s --prefix legacy",
           command),
        "1:(x=1,y=0):NC: hi 1\n");
    expect_output(
        sh("TT_METAL_DPRINT_PREPEND_DEVICE_CORE_RISC=0 TT_METAL_DPRINT_ONE_FILE_PER_RISC=0 %s | sort -u", command),
        "hi 0\nhi 1\n");
    expect_result(sh("TT_METAL_DPRINT_CORES=5,5 %s", command), 0, "", "select none of the RISCs that run");
    expect_failure(sh("TT_METAL_DPRINT_CORE=0,0 %s", command), 0,
                   "warning: TT_METAL_DPRINT_CORE is not a known variable");
    expect_result(sh("TT_METAL_DPRINT_ONE_FILE_PER_RISC=maybe %s", command), 2, "", "Valid forms: 0|1|off|on");
    expect_has(sh_ok("TT_METAL_DPRINT_CORES='(1,0)-(2,0)' TT_METAL_DPRINT_RISCVS=TR* tt-dprint info"),
               "2 cores; RISCs TR0 TR1 TR2\n  y=0  . # # . . . . .\n");
}

Test(run, output_goes_to_tt_metals_files) {
    put_kernel("k.c", "", HELLO);
    expect_output(sh("echo old > out.txt; TT_METAL_DPRINT_FILE=out.txt tt-dprint run k.c; cat out.txt"),
                  "0:0-0:BR: hi 0\n");
    expect_output(sh("TT_METAL_LOGS_PATH=logs TT_METAL_DPRINT_ONE_FILE_PER_RISC=1 tt-dprint run --on 1,2 TR0=k.c "
                     "ER=k.c; cd logs/generated/dprint; grep '' *"),
                  "device-0_ethernet-core-0-0_ERISC.txt:hi 0\ndevice-0_worker-core-1-2_TRISC0.txt:hi 2\n");
    expect_output(sh("ulimit -n 32; TT_METAL_DPRINT_ONE_FILE_PER_RISC=1 tt-dprint run --on all --riscs all k.c; cat "
                     "generated/dprint/* | wc -l"),
                  "400\n");
    expect_failure(sh("TT_METAL_DPRINT_FILE=no/out.txt tt-dprint run k.c"), 2,
                   "TT_METAL_DPRINT_FILE: cannot write no/out.txt");
}

Test(run, bad_input_costs_no_existing_file) {
    put_kernel("k.c", "", HELLO);
    sh_ok("tt-dprint run --capture c.dplog k.c && cp c.dplog copy && echo text > out.txt && echo broken > broken.c");
    expect_cure(sh("TT_METAL_DPRINT_FILE=out.txt tt-dprint run --capture c.dplog broken.c"), "broken.c:1:1: error",
                "does not compile");
    expect_failure(sh("TT_METAL_DPRINT_FILE=./c.dplog tt-dprint decode c.dplog"), 2,
                   "the text would go into the capture");
    expect_failure(sh("tt-dprint run --capture k.c k.c"), 2, "k.c is also an operand");
    expect_output(sh("cmp c.dplog copy && cat out.txt && grep -c DPRINT k.c"), "text\n1\n");
}

Test(run, a_signal_drains_closes_the_capture_and_reports_the_last_print) {
    put_kernel("k.c", "",
               "DPRINT(\"step {}\\n\", 1);\nDPRINT(\"stuck in {}\", 2);\nfor (volatile int i = 0; i == 0;) {}");
    for (const int *number = (const int[]){SIGINT, SIGTERM, 0}; *number != 0; number++) {
        struct child child = child_start("exec tt-dprint run --capture c.dplog k.c");
        child_await(&child, "stuck in 2\n");
        const char *report = "its kernel has not returned; its last print was at k.c:11: stuck in 2";
        expect_result(child_finish(&child, *number), 1, "0:0-0:BR: step 1\n0:0-0:BR: stuck in 2\n", report);
        expect_result(sh("tt-dprint decode c.dplog"), 0, "0:0-0:BR: step 1\n0:0-0:BR: stuck in 2\n", report);
    }
}

Test(run, a_timeout_ends_a_hang_even_if_nothing_reads_the_output) {
    put_kernel("k.c", "", "for (;;) {}");
    struct result result = sh("tt-dprint run --timeout 50ms k.c");
    expect_failure(result, 1, "tt-dprint: timed out: ");
    expect_has(result.err, "  Core 0,0:\n    BR   k.c  is running, in no known wait: its kernel has not returned\n");
    put_kernel("k.c", "", ENDLESS);
    put_file("full_pipe.py", "import os, subprocess, sys\n_, end = os.pipe()\nos.write(end, "
                             "bytes(65536))\nsys.exit(subprocess.run(sys.argv[1:], stdout=end).returncode)\n");
    expect_failure(sh(PYTHON " full_pipe.py tt-dprint run --timeout 0.2 --capture c.dplog k.c"), 1,
                   "nothing is reading standard output");
    allow_message("timed out: ");
    sh_ok("tt-dprint decode c.dplog");
}

Test(run, a_closed_pipe_and_a_full_disk_end_as_usual) {
    put_kernel("k.c", "", ENDLESS);
    struct result closed = sh("tt-dprint run --capture c.dplog k.c | head -1");
    expect_result(closed, 128 + SIGPIPE, "0:0-0:BR: line 0\n", "");
    cr_expect_str_empty(closed.err);
    sh_ok("tt-dprint decode c.dplog");
    expect_failure(sh("tt-dprint run k.c > /dev/full"), 1, "cannot write standard output: No space left on device");
    expect_failure(sh("tt-dprint decode c.dplog > /dev/full"), 1, "No space left on device");
    expect_failure(
        sh("trap '' XFSZ; ulimit -f 4; tt-dprint run --stats --capture c.dplog %s", build_kernel("k.c", "", ENDLESS)),
        1, "cannot write c.dplog: File too large");
}

Test(run, the_end_says_what_was_lost_and_who_waited) {
    put_kernel("k.c", "", "for (int i = 0; i < 500; i++) { DPRINT(\"{}\\n\", i); }");
    struct result dropping = sh("tt-dprint run --buffer-size 96 --when-full drop k.c");
    size_t lost = 500 - (count_of(dropping.out, "\n") - count_of(dropping.out, " prints lost]\n"));
    expect_failure(dropping, 0, text_of("warning: %zu prints lost: 0:0-0:BR %zu\n", lost, lost));
    expect_lacks(dropping.err, "waited");
    expect_failure(sh("tt-dprint run --buffer-size 96 k.c"), 0, "1 RISC waited for room to print: 0:0-0:BR ");
}

Test(run, a_terminal_gets_colour_and_no_control_bytes_of_a_kernel) {
    put_kernel("k.c", "", "DPRINT(\"{}{}\\n\", \"\\033[2J\", (char)7); DPRINT(\"open\");");
    put_file("terminal.py", "import pty, sys\npty.spawn(sys.argv[1:])\n");
    const char *colored = sh_ok(PYTHON " terminal.py tt-dprint run k.c");
    expect_has(colored, "\033[36m0:0-0:BR:\033[0m \\x1b[2J\\x07\r\n");
    expect_lacks(sh_ok("NO_COLOR=1 " PYTHON " terminal.py tt-dprint run k.c"), "\033");
    expect_output(sh("tt-dprint run k.c"), "0:0-0:BR: \033[2J\a\n0:0-0:BR: open\n");
}

Test(run, dump_reads_a_saved_image) {
    const char *elf = build_kernel("k.c", "--buffer-size 96 --when-full overwrite",
                                   "for (int i = 0; i < 9; i++) { DPRINT(\"{}\\n\", i); }");
    const char *newest = "0:2-3:BR: [4 prints lost]\n0:2-3:BR: 4\n0:2-3:BR: 5\n0:2-3:BR: 6\n0:2-3:BR: 7\n0:2-3:BR: 8\n";
    const char *lost = "4 prints lost: 0:2-3:BR 4";
    expect_result(sh("tt-dprint run --on 2,3 --save-l1 l1.bin %s", elf), 0, newest, lost);
    expect_result(sh("TT_METAL_DPRINT_CORES=2,3 tt-dprint dump --image l1.bin %s", elf), 0, newest, lost);
    expect_failure(sh("head -c 1000 l1.bin > cut.bin; tt-dprint dump --image cut.bin %s", elf), 1,
                   "the image ends at 0x3e8");
    expect_result(sh("head -c 9000 /dev/zero > zeros.bin; tt-dprint dump --image zeros.bin %s", elf), 0, "",
                  "no selected core has a ring of these kernels");
}

Test(run, the_device_lock_is_waited_for_named_and_released) {
    put_kernel("k.c", "", "DPRINT(\"up\\n\"); for (;;) {}");
    put_kernel("short.c", "", HELLO);
    struct child holder = child_start("TT_DEVICE_LOCK_PATH=lock exec tt-dprint run k.c");
    child_await(&holder, "up\n");
    expect_failure(sh("TT_DEVICE_LOCK_PATH=lock TT_DEVICE_LOCK_TIMEOUT=0 tt-dprint run short.c"), 1,
                   text_of("PID %d still holds the device lock lock", holder.process));
    expect_output(sh("TT_DEVICE_LOCK_PATH=lock TEST_MODEL=n150 tt-dprint info --device pcie > /dev/null; cat lock"),
                  text_of("%d\n", holder.process));
    struct child waiter = child_start("TT_DEVICE_LOCK_PATH=lock exec tt-dprint run short.c 2>&1");
    child_await(&waiter, "waiting up to 60 s\n");
    child_finish(&holder, SIGKILL);
    struct result result = child_finish(&waiter, 0);
    expect_output(result, text_of("tt-dprint: PID %d holds the device lock lock; waiting up to 60 s\n0:0-0:BR: hi 0\n",
                                  holder.process));
    sh_ok("flock -n lock true");
}

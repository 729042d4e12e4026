/* What was written against a release, or by it, still works. */
#include <stdlib.h>

#include "tests/support/rig.h"

#define FIRST "$SOURCE/tests/compatibility/1"

Test(compatibility, every_capture_decodes_to_its_text) {
    expect_output(sh("for capture in $SOURCE/tests/compatibility/*/*.dplog; do "
                     "tt-dprint decode --time --location $capture 2> /dev/null | diff -a - ${capture%%dplog}txt; done"),
                  "");
}

Test(compatibility, every_member_of_the_json_is_still_there) {
    put_file("contains.py", "import json, sys\nold = [json.loads(line) for line in open(sys.argv[1])]\n"
                            "new = [r for r in map(json.loads, sys.stdin) if r['type'] in {o['type'] for o in old}]\n"
                            "assert len(old) == len(new) != 0\n"
                            "for o, n in zip(old, new): assert all(n[k] == o[k] for k in o if (o['type'], k) != "
                            "('notice', 'text')), (o, n)\n");
    sh_ok("for capture in $SOURCE/tests/compatibility/*/*.dplog; do "
          "{ tt-dprint decode --format json $capture || true; } | " PYTHON
          " contains.py ${capture%%dplog}jsonl || exit; done");
}

#define SAME_AS_RUN_TXT " | sort -s -k1,1 | sed 's/[0-9]* cycles/N cycles/' | diff - " FIRST "/run.txt"
#define SAME_AS_HOST_TXT " " FIRST "/kernels.dplog | diff - " FIRST "/host.txt"
#define COUNTED_PRINTS 500 /* by the ELF files that were built from count.c */

Test(compatibility, the_first_releases_kernel_sources) {
    expect_output(sh("cd " FIRST " && tt-dprint run --args 7 $(cat run.args)" SAME_AS_RUN_TXT), "");
}

Test(compatibility, the_first_releases_elf_files_are_served_and_captured) {
    expect_output(sh("tt-dprint run --args 7 --capture c.dplog $(sed 's/BR=.*//' " FIRST "/run.args) " FIRST
                     "/elf/kernel-*.elf | tee live.txt" SAME_AS_RUN_TXT),
                  "");
    expect_output(sh("tt-dprint decode c.dplog | diff - live.txt"), "");
}

/* Checks that each number of count.c is shown in order, or is counted as lost in its place. Returns the lost ones. */
static unsigned long check_counting(const char *text) {
    unsigned long next = 0;
    unsigned long lost = 0;
    for (const char *line = text; *line != 0; line = strchr(line, '\n') + 1) {
        if (*line == '[') {
            unsigned long gap = strtoul(line + 1, NULL, 10);
            next += gap;
            lost += gap;
            continue;
        }
        const char *expected = text_of("%lu%s\n", next, next % 10 == 9 ? " is a print that is sent in fragments" : "");
        cr_assert(strncmp(line, expected, strlen(expected)) == 0, "expected %s at: %.100s", expected, line);
        next++;
    }
    cr_expect_eq(next, COUNTED_PRINTS);
    return lost;
}

/* Runs the ELF files, and returns the text of one RISC. The capture must decode to the live text. */
static const char *serve(const char *arguments, const char *risc) {
    sh_ok("tt-dprint run --capture c.dplog %s > live.txt && tt-dprint decode c.dplog | diff - live.txt", arguments);
    return sh_ok("tt-dprint decode --prefix none --risc %s c.dplog", risc);
}

Test(compatibility, the_first_releases_waiting_rings_lose_nothing) {
    cr_expect_eq(check_counting(serve(FIRST "/elf/wait.elf", "BR")), 0);
    cr_expect_eq(check_counting(serve(FIRST "/elf/ethernet.elf", "ER")), 0);
    cr_expect_eq(check_counting(serve("--device emu:blackhole " FIRST "/elf/blackhole-*.elf", "BR")), 0);
    cr_expect_eq(check_counting(sh_ok("tt-dprint decode --prefix none --risc TR2 c.dplog")), 0);
}

Test(compatibility, the_first_releases_lossy_rings_count_every_loss) {
    cr_expect_gt(check_counting(serve(FIRST "/elf/overwrite.elf", "BR")), 0);

    /* No server runs until the kernel has returned, so the ring must drop. */
    struct rig rig = {.corner_only = true};
    rig_open(&rig, "wormhole");
    rig_launch(&rig, FIRST_CORE, SOURCE_FOLDER "/tests/compatibility/1/elf/drop.elf");
    rig_run(&rig, UNTIL_DONE);
    rig_serve(&rig, SOURCE_FOLDER "/tests/compatibility/1/elf/drop.elf");
    put_file("late.txt", rig_finish(&rig));
    cr_expect_gt(check_counting(sh_ok("sed 's/^0:0-0:BR: //' late.txt")), 0);
    rig_close(&rig);

    check_counting(serve(FIRST "/elf/drop.elf", "BR"));
}

Test(compatibility, the_first_releases_riscs_can_be_muted) {
    const char *shown = sh_ok("TT_METAL_DPRINT_RISCVS=TR2 tt-dprint run --prefix none --device emu:blackhole " FIRST
                              "/elf/blackhole-*");
    cr_expect_eq(check_counting(shown), 0);
}

Test(compatibility, the_first_releases_l1_image) {
    struct result dump = sh("zcat " FIRST "/hang.l1.gz > l1 && tt-dprint dump --image l1 --location " FIRST
                            "/elf/hang.elf | diff - " FIRST "/hang.txt");
    expect_result(dump, 0, "", "0:0-0:BR: its kernel has not returned");
}

static void check_host_program(const char *program, const char *elf) {
    expect_output(sh("LD_LIBRARY_PATH=$BUILD %s %s" SAME_AS_HOST_TXT, program, elf), "");
}

Test(compatibility, the_first_releases_host_source_builds_with_todays_headers) {
    sh_ok("cc -std=c11 -Wall -Wextra -Werror -I$SOURCE/include " FIRST "/host.c -L$BUILD -ldprint -o host");
    check_host_program("./host", build_kernel("k.c", "", "DPRINT(\"served {}\\n\", 1);"));
}

Test(compatibility, the_first_releases_host_program_runs_with_todays_library) {
    const char *todays_elf = build_kernel("k.c", "", "DPRINT(\"served {}\\n\", 1);");
    sh_ok("cc -std=c11 -I" FIRST "/include " FIRST "/host.c -L$BUILD -ldprint -o host");
    check_host_program("./host", FIRST "/elf/hello.elf");
    check_host_program("./host", todays_elf);
#ifdef __x86_64__
    check_host_program(FIRST "/host.x86_64", FIRST "/elf/hello.elf");
    check_host_program(FIRST "/host.x86_64", todays_elf);
#endif
}

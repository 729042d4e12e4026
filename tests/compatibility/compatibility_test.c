/* What was written against a release, or by it, still works. */
#include <stdlib.h>

#include "tests/support/rig.h"

#define FIRST SOURCE_FOLDER "/tests/compatibility/1"
#define SECOND SOURCE_FOLDER "/tests/compatibility/2"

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
#define COUNTED_PRINTS 500 /* by the ELF files that were built from count.c */

struct release {
    const char *folder;
    const char *host_arguments; /* what its host program takes after the ELF file */
    const char *hang_message;   /* what `dump` says of its L1 image */
};

static const struct release releases[] = {
    {FIRST, "kernels.dplog", "0:0-0:BR: its kernel has not returned"},
    {SECOND, "", "its kernel has not returned"},
};

static void for_each_release(void (*check)(const struct release *)) {
    for (size_t i = 0; i < COUNT_OF(releases); i++) {
        check(&releases[i]);
    }
}

Test(compatibility, released_kernel_sources) {
    expect_output(sh("cd " FIRST " && tt-dprint run --args 7 $(cat run.args)" SAME_AS_RUN_TXT), "");
    expect_output(sh("tt-dprint run --prefix none " SECOND "/kernels/repeats.c"),
                  "once 0\nevery 0\nevery 2\nevery 4\n");
}

static void check_elf_files(const struct release *release) {
    expect_output(sh("tt-dprint run --args 7 --capture c.dplog $(sed 's/BR=.*//' " FIRST "/run.args) "
                     "%s/elf/kernel-*.elf | tee live.txt" SAME_AS_RUN_TXT,
                     release->folder),
                  "");
    expect_output(sh("tt-dprint decode c.dplog | diff - live.txt"), "");
}

Test(compatibility, released_elf_files_are_served_and_captured) {
    for_each_release(check_elf_files);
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

static void check_waiting_rings(const struct release *release) {
    cr_expect_eq(check_counting(serve(text_of("%s/elf/wait.elf", release->folder), "BR")), 0);
    cr_expect_eq(check_counting(serve(text_of("%s/elf/ethernet.elf", release->folder), "ER")), 0);
    cr_expect_eq(check_counting(serve(text_of("--device emu:blackhole %s/elf/blackhole-*.elf", release->folder), "BR")),
                 0);
    cr_expect_eq(check_counting(sh_ok("tt-dprint decode --prefix none --risc TR2 c.dplog")), 0);
}

Test(compatibility, released_waiting_rings_lose_nothing) {
    for_each_release(check_waiting_rings);
}

static void check_lossy_rings(const struct release *release) {
    cr_expect_gt(check_counting(serve(text_of("%s/elf/overwrite.elf", release->folder), "BR")), 0);

    /* No server runs until the kernel has returned, so the ring must drop. */
    const char *dropping = text_of("%s/elf/drop.elf", release->folder);
    struct rig rig = {.corner_only = true};
    rig_open(&rig, "wormhole");
    rig_launch(&rig, FIRST_CORE, dropping);
    rig_run(&rig, UNTIL_DONE);
    rig_serve(&rig, dropping);
    put_file("late.txt", rig_finish(&rig));
    cr_expect_gt(check_counting(sh_ok("sed 's/^0:0-0:BR: //' late.txt")), 0);
    rig_close(&rig);

    check_counting(serve(dropping, "BR"));
}

Test(compatibility, released_lossy_rings_count_every_loss) {
    for_each_release(check_lossy_rings);
}

static void check_muting(const struct release *release) {
    const char *shown =
        sh_ok("TT_METAL_DPRINT_RISCVS=TR2 tt-dprint run --prefix none --device emu:blackhole %s/elf/blackhole-*",
              release->folder);
    cr_expect_eq(check_counting(shown), 0);
}

Test(compatibility, released_riscs_can_be_muted) {
    for_each_release(check_muting);
}

static void check_l1_image(const struct release *release) {
    struct result dump = sh("folder=%s && zcat $folder/hang.l1.gz > l1 && "
                            "tt-dprint dump --image l1 --location $folder/elf/hang.elf | diff - $folder/hang.txt",
                            release->folder);
    expect_result(dump, 0, "", release->hang_message);
}

Test(compatibility, released_l1_images) {
    for_each_release(check_l1_image);
}

/* It runs in the release's folder, where its captures are. */
static void check_host_program(const struct release *release, const char *program, const char *elf) {
    expect_output(sh("program=$(realpath %s) elf=$(realpath %s) && cd %s && "
                     "LD_LIBRARY_PATH=$BUILD $program $elf %s | diff - host.txt",
                     program, elf, release->folder, release->host_arguments),
                  "");
}

static void check_host_source(const struct release *release) {
    sh_ok("cc -std=c11 -Wall -Wextra -Werror -I$SOURCE/include %s/host.c -L$BUILD -ldprint -o host", release->folder);
    check_host_program(release, "host", build_kernel("k.c", "", "DPRINT(\"served {}\\n\", 1);"));
}

Test(compatibility, released_host_sources_build_with_todays_headers) {
    for_each_release(check_host_source);
}

static void check_host_binary(const struct release *release) {
    const char *elf_files[] = {text_of("%s/elf/hello.elf", release->folder),
                               build_kernel("k.c", "", "DPRINT(\"served {}\\n\", 1);")};
    sh_ok("cc -std=c11 -I%s/include %s/host.c -L$BUILD -ldprint -o host", release->folder, release->folder);
    for (size_t i = 0; i < COUNT_OF(elf_files); i++) {
        check_host_program(release, "host", elf_files[i]);
#ifdef __x86_64__
        check_host_program(release, text_of("%s/host.x86_64", release->folder), elf_files[i]);
#endif
    }
}

Test(compatibility, released_host_programs_run_with_todays_library) {
    for_each_release(check_host_binary);
}

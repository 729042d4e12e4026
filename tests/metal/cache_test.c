/* The kernel cache and the compiler wrapper, which a script calls as tt-metal would. */
#include <signal.h>

#include "tests/metal/install.h"

#define FOLDERS "ls cache/tt-dprint-cache | wc -l"

static void start(void) {
    make_install();
    allow_message("the command built no kernel"); /* most commands here only look at the overlay */
}

TestSuite(cache, .init = start);

static const char *version_line(const char *variables, const char *options) {
    return sh_ok("%s " EXEC "%s -- sh -c '" COMPILER " --version | head -1'", variables, options);
}

Test(cache, the_key_changes_with_what_changes_the_binaries) {
    const char *first = version_line("", "");
    expect_has(first, " (tt-dprint ");
    cr_expect_str_eq(version_line("", "--format json --timeout 100"), first);
    cr_expect_str_neq(version_line("", "--wait-limit 1"), first);
    cr_expect_str_neq(version_line("TT_METAL_DEVICE_PROFILER=1", ""), first);
    cr_expect_str_neq(version_line("", "--device emu:blackhole"), first);
    /* A script's own cache may still hold kernels whose ids have just lost their files. */
    sh_ok("rm -r cache");
    cr_expect_str_neq(version_line("", ""), first);
}

Test(cache, a_tree_whose_mailbox_has_changed_gets_a_new_folder) {
    sh_ok(EXEC "true");
    sh_ok("echo a_new_member >> metal/tt_metal/hw/inc/hostdev/dev_msgs.h; " EXEC "true");
    expect_output(sh(FOLDERS), "2\n");
}

Test(cache, an_edit_to_a_header_that_is_patched_reaches_the_kernels) {
    const char *header = "tt_metal/hw/inc/dataflow_api.h";
    sh_ok("echo 'void cb_push_back(int operand, int pages) {}' > metal/%s; " EXEC "true", header);
    sh_ok("echo edited >> metal/%s", header);
    const char *seen = sh_ok(EXEC "-- sh -c 'cat $TT_METAL_RUNTIME_ROOT/%s'", header);
    allow_message("lacks the known form of");
    expect_has(seen, "DPRINT_HOOK_PUSH_(operand, pages)");
    expect_has(seen, "edited");
}

Test(cache, firmware_reaches_the_server_on_a_warm_run_too) {
    put_kernel("k.c", "", "DPRINT(\"a site {}\\n\", 1);");
    put_file("build.sh", COMPILER " $(tt-dprint cflags) k.c -o k.elf\n");
    struct result cold = sh(EXEC "--capture cold.dplog -- sh build.sh");
    struct result warm = sh("rm k.elf; " EXEC "--capture warm.dplog -- sh -c '" COMPILER " --version > /dev/null'");
    cr_expect(cold.status == 0 && *cold.err == 0 && warm.status == 0 && *warm.err == 0, "%s%s", cold.err, warm.err);
    sh_ok("zstd -dc cold.dplog | grep -a 'a site {}' && zstd -dc warm.dplog | grep -a 'a site {}'");
}

Test(cache, only_a_kernels_link_gets_an_id) {
    put_file("pch.h", "int declared;\n");
    put_file("k.c", "void _start(void) {}\n");
    put_file("build.sh",
             "set -e; " COMPILER " --version > /dev/null; " COMPILER " -x c++-header pch.h -o pch.h.gch\n" COMPILER
             " -c -MMD k.c -o k.o; riscv64-unknown-elf-gcc -nostdlib k.o -e 0 -s -o firmware\n" COMPILER
             " -nostdlib -Wl,--just-symbols=firmware k.o -o k.elf\n");
    struct result result = sh(EXEC "sh build.sh");
    cr_expect(result.status == 0 && *result.err == 0, "%s", result.err);
    expect_output(sh("cd cache/*/*/by-id; ls | wc -l; for file in *; do riscv64-unknown-elf-nm $file | "
                     "grep -c \"${file%%.elf} A dprint_kernel_id\"; done; find . -samefile $OLDPWD/k.elf | wc -l"),
                  "1\n1\n1\n");
}

Test(cache, a_header_that_ours_include_is_a_dependency_and_ours_are_not) {
    put_file("k.c", "#include <dprint/wire/language.h>\n");
    sh_ok("mkdir -p 'my root/tt-dprint'; echo '#include_next <stdint.h>' > 'my root/tt-dprint/stdint.h'");
    sh_ok(EXEC "-- sh -c '" COMPILER " -ffreestanding -I\"./my root/tt-dprint\" -c -MMD -MF k.dep k.c -o k.o'");
    expect_output(sh("grep -cF 'my\\ root/tt-dprint/stdint.h' k.dep; grep -c language.h k.dep; true"), "1\n0\n");
}

Test(cache, a_file_that_the_tree_gains_is_seen_without_a_new_cache) {
    sh_ok(EXEC "true");
    sh_ok("echo new > metal/tt_metal/hw/inc/api/new.h");
    expect_output(sh(EXEC "-- sh -c 'cat $TT_METAL_RUNTIME_ROOT/tt_metal/hw/inc/api/new.h'"), "new\n");
    expect_output(sh(FOLDERS), "1\n");
}

Test(cache, runs_that_start_at_once_share_one_folder) {
    expect_output(sh("for i in 1 2 3 4; do (" EXEC "-- sh -c '" COMPILER " --version | head -1') & done | sort | "
                     "uniq -c | awk '{print $1}'; " FOLDERS),
                  "4\n1\n");
}

Test(cache, a_folder_is_removed_when_it_is_old_and_not_in_use) {
    sh_ok(EXEC "--wait-limit 1 true");
    struct child running = child_start(EXEC "--wait-limit 2 -- sh -c 'echo ready; exec tail -f /dev/null'");
    child_await(&running, "ready\n");
    sh_ok("cd cache/*; mkdir half.written; touch -d '15 days ago' */instance half.written");
    sh_ok(EXEC "true");
    expect_output(sh(FOLDERS "; grep -ho 'LIMIT_MS=[0-9]*' cache/*/*/flags; cat metal/tt_metal/hw/inc/*/*/waypoint.h"),
                  "2\nLIMIT_MS=2000\nWAYPOINT\n");
    child_finish(&running, SIGTERM);
}

Test(cache, a_place_that_cannot_be_written_is_named) {
    expect_failure(sh("touch file; TT_METAL_CACHE=file " EXEC "true"), 2, "which TT_METAL_CACHE can move");
}

#define COMPILE_WITH_OUR_HEADER \
    "-- sh -c 'echo \"#include <dprint/arch.h>\" > k.c; " COMPILER " -ffreestanding -c k.c -o k.o && echo compiled'"

Test(cache, one_that_was_moved_or_is_mounted_elsewhere_works) {
    sh_ok("TT_METAL_CACHE=first " EXEC "true");
    expect_output(sh("mv first second; TT_METAL_CACHE=second " EXEC COMPILE_WITH_OUR_HEADER), "compiled\n");
    expect_output(sh("mv second first; TT_METAL_CACHE=first " EXEC COMPILE_WITH_OUR_HEADER), "compiled\n");
    expect_output(sh("ls first/tt-dprint-cache | wc -l"), "2\n");
}

Test(cache, one_that_an_archive_has_changed_is_made_anew) {
    static const char *const changes[] = {
        "cp -rL cache copy && rm -r cache && mv copy cache",
        "find cache -type l -delete",
        "find cache -type d -empty -delete",
        "rm cache/*/*/root/tt-dprint/include/dprint/arch.h",
        "rm cache/*/*/instance",
    };
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        const char *before = version_line("", "");
        expect_output(sh("%s; " EXEC COMPILE_WITH_OUR_HEADER, changes[i]), "compiled\n");
        cr_expect_str_neq(version_line("", ""), before, "%s", changes[i]);
    }
}

Test(cache, one_that_is_restored_whole_is_used) {
    const char *before = version_line("", "");
    sh_ok("tar cf archive cache && rm -r cache && tar xf archive && touch -d '30 days ago' cache/*/*/instance");
    cr_expect_str_eq(version_line("", ""), before);
}

/* A link to / stands for a folder of another user's, unless we are root and can make one. */
Test(cache, another_users_folder_is_left_alone) {
    sh_ok("mkdir cache; cd cache; if [ $(id -u) = 0 ]; then install -d -o 1 tt-dprint-cache; else ln -s / "
          "tt-dprint-cache; fi");
    expect_output(sh(EXEC COMPILE_WITH_OUR_HEADER), "compiled\n");
    expect_output(sh("ls cache/*/*/flags | cut -d/ -f2"), text_of("tt-dprint-cache-%u\n", geteuid()));
}

Test(cache, dump_opens_only_the_kernel_that_it_finds_on_the_chip) {
    put_kernel("k.c", "", "DPRINT(\"from the cache\\n\");");
    put_kernel("firmware.c", "", "");
    sh_ok("mkdir -p c/{by-id,built,firmware} && touch c/instance && echo junk | tee c/by-id/1.elf > c/built/k.elf && "
          "CC=\"riscv64-unknown-elf-gcc $(tt-dprint cflags --when-full overwrite)\" && "
          "$CC firmware.c -o c/firmware/f.elf && $CC '-DDPRINT_OP_ID_()=1' '-DDPRINT_KERNEL_ID_()=0x12345678' k.c -o "
          "c/by-id/12345678.elf && "
          "tt-dprint run --save-l1 l1 c/by-id/12345678.elf");
    struct result result = sh("tt-dprint dump --image l1 c");
    expect_output(result, "0:0-0:BR: from the cache\n");
    expect_lacks(result.err, "warning");
    sh_ok("mkdir -p all/idle/by-id && mv c all && touch -d tomorrow all/idle/instance");
    expect_output(sh("tt-dprint dump --image l1 all"), "0:0-0:BR: from the cache\n");
}

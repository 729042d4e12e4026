/* What the compiler must refuse, and how it may be run. */
#include <unistd.h>

#include "tests/support/rig.h"

Test(compile, cpp_refuses_each_wrong_format_in_tt_metals_words) {
    static const char *const cases[][2] = {
        {"\"{\", 1", "Invalid format string: unescaped '{'"},
        {"\"{} {0}\", 1", "Cannot mix indexed"},
        {"\"{1}\", 1", "Placeholder index exceeds"},
        {"\"{0}\", 1, 2", "All arguments must be referenced"},
        {"\"{} {}\", 1", "Number of {} placeholders must match"},
        {"\"{:.2f}\", 1", "invalid format specifier"},
        {"\"{:x}\", 1.0f", "invalid format specifier"},
        {"\"{:2000}\", 1", "above 1000"},
        {"\"{}\", SliceRange{}", "No serialization defined"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct result result = run_cpp("", text_of("DPRINT(%s);", cases[i][0]));
        expect_result(result, 2, "", cases[i][1]);
        expect_has(result.err, "k.cpp:10");
        expect_has(result.err, "k.cpp does not compile for BR");
    }
}

Test(compile, c_refuses_them_too) {
    allow_message("k.c does not compile for BR");
    expect_failure(run_c("", CODE({ DPRINT("{\n", 1); })), 2, "Invalid format string");
    expect_failure(run_c("", CODE({ DPRINT("{:.2f}\n", 1); })), 2, "invalid format specifier");
    expect_failure(run_c("", CODE({ DPRINT("{} {}\n", 1); })), 2, "Number of {} placeholders must match");
    expect_failure(run_c("", CODE({
                             struct {
                                 int a;
                             } s = {0};
                             DPRINT("{}\n", s);
                         })),
                   2, "k.c:10");
}

Test(compile, the_host_reports_what_c_lets_through) {
    struct result result = run_c("", CODE({
                                     DPRINT("{:2000}\n", 1);
                                     DPRINT("after\n");
                                 }));
    expect_failure(result, 1, "k.c:10: this print cannot be shown: invalid format specifier");
    expect_has(result.out, "after\n");
}

Test(compile, one_error_for_five_riscs_is_shown_once) {
    struct result result = run_c("--riscs all", "undeclared = 1;");
    expect_failure(result, 2, "k.c does not compile for BR");
    cr_expect_eq(count_of(result.err, "undeclared (first use"), 1);
}

#define STRICT "-Wall -Wextra -Wconversion -Werror"

Test(compile, every_optimisation_and_lto_give_the_same_text_without_a_warning) {
    static const char *const options[] = {"-O0", "-Os", "-O3 -flto -ffast-math"};
    put_kernel("k.c", "void other(int value);", "DPRINT(\"{} {}\\n\", 1, \"c\"); other(2);");
    put_file("other.cpp", "#include <dprint/kernel.h>\nextern \"C\" void other(int value) { DPRINT << \"label \" << "
                          "value << ENDL(); DPRINT(\"{}\\n\", 0.5); }\n");
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        expect_output(sh("riscv64-unknown-elf-gcc $(tt-dprint cflags) %s " STRICT
                         " k.c other.cpp -o k.elf && tt-dprint run --prefix none k.elf",
                         options[i]),
                      "1 c\nlabel 2\n0.5\n");
    }
}

Test(compile, switched_off_it_leaves_no_code_and_no_warning) {
    const char *body = CODE({
        uint32_t only_printed = 7;
        DPRINT_SPAN("span");
        DPRINT("{}\n", only_printed);
        DPRINT_ASSERT(only_printed == 8, "no");
        DPRINT_TILE(0, 0);
    });
    for (const char *const *name = (const char *const[]){"k.c", "k.cpp", NULL}; *name != NULL; name++) {
        const char *with = build_kernel(*name, " -- -DDPRINT_OFF " STRICT, body);
        const char *without = build_kernel(*name, " -- -DDPRINT_OFF", "");
        sh_ok("for f in %s %s; do riscv64-unknown-elf-objcopy -O binary $f $f.bin; done; cmp %s.bin %s.bin", with,
              without, with, without);
    }
}

Test(compile, no_format_or_label_is_loaded) {
    const char *elf = build_kernel("k.cpp", "", CODE({
                                       DPRINT("needle {} {}\n", 1, CTSTR("needle"));
                                       DPRINT << "needle" << ENDL();
                                   }));
    expect_output(
        sh("grep -qa needle %s && riscv64-unknown-elf-objcopy -O binary %s k.bin && ! grep -qa needle k.bin", elf, elf),
        "");
}

Test(compile, wormhole_code_has_no_fence_and_blackhole_code_has) {
    const char *body = "DPRINT(\"{}\\n\", 1);";
    expect_lacks(sh_ok("riscv64-unknown-elf-objdump -d %s", build_kernel("k.c", "", body)), "fence");
    expect_has(sh_ok("riscv64-unknown-elf-objdump -d %s", build_kernel("k.c", "--device emu:blackhole", body)),
               "fence");
}

Test(compile, a_file_without_the_section_draws_a_warning) {
    const char *elf = build_kernel("k.c", "", "DPRINT(\"lost\\n\");");
    struct result result = sh("riscv64-unknown-elf-objcopy -R .dprint %s bare.elf && tt-dprint run BR=bare.elf", elf);
    expect_result(result, 0, "", "bare.elf has no .dprint section");
}

Test(compile, without_any_compiler_run_says_what_to_install) {
    put_kernel("k.c", "", "");
    if (access("/opt/tenstorrent/sfpi", F_OK) != 0) {
        expect_failure(sh("PATH=/nowhere $(command -v tt-dprint) run k.c"), 2, "apt install gcc-riscv64-unknown-elf");
    }
    expect_failure(sh("TT_DPRINT_CC=/nowhere/gcc tt-dprint run k.c"), 2, "SFPI");
}

/*
 * What the compiler wrapper gives up when a kernel or a program is too large. A script calls it as tt-metal would. The
 * kernels are only padding, so each feature has an exact size.
 */
#include "tests/metal/install.h"

#define FIT BUILD_FOLDER "/bin/" LIBRARY_FROM_BIN "/compiler --dprint-fit "

static const char source[] = "#define PART(bit, bytes) (DPRINT_WITHOUT_ & bit ? 0 : bytes)\n"
                             "#ifndef DPRINT_WITHOUT_\n#define DPRINT_WITHOUT_ 0\n#endif\n"
                             "const char code[PLAIN + PART(1, TAPS) + PART(2, PRINTS) + PART(4, MARKS)] = {1};\n";

/* build.sh FOLDER PLAIN TAPS PRINTS MARKS, as in kernels/reader/1/ncrisc. tt-metal gives each file a random name. */
static const char script[] =
    "set -e; top=$PWD; mkdir -p $1; cd $1\n" COMPILER
    " -DKERNEL_BUILD -DPLAIN=$2 -DTAPS=$3 -DPRINTS=$4 -DMARKS=$5 -MMD -c -o $PWD/k.$$.o $top/k.c -MF k.d\n" COMPILER
    " -nostdlib -Wl,--just-symbols=$top/firmware -T$top/k.ld $PWD/k.$$.o -o $PWD/k.$$.elf\n"
    "mv k.$$.elf ${1##*/}.elf; rm k.$$.o\n";

/* The three ways in which a linker script gives a RISC 1,024 bytes. */
#define CODE_AT_0X100 "PHDRS { text PT_LOAD; } SECTIONS { .text 0x100 : { *(.rodata) } :text "
#define LIMIT_FOR_LOADER CODE_AT_0X100 ".segments 0 (INFO) : { LONG(0x100) LONG(0x100) LONG(1024) } }"
#define LIMIT_FOR_OLD_LOADER CODE_AT_0X100 ".phdrs 0 (INFO) : { LONG(1024) } }"
#define LIMIT_FOR_LINKER "MEMORY { code : ORIGIN = 0x100, LENGTH = 1024 } SECTIONS { .text : { *(.rodata) } > code }"

static void start(void) {
    make_install();
    put_file("k.c", source);
    put_file("build.sh", script);
    put_file("k.ld", LIMIT_FOR_LOADER);
    sh_ok("riscv64-unknown-elf-gcc -nostdlib -e 0 -s -x c /dev/null -o firmware");
    allow_message("the command built no kernel"); /* it has linked no firmware */
}

TestSuite(fit, .init = start);

static void build(const char *folder, const char *sizes) {
    sh_ok(EXEC "sh build.sh kernels/%s %s", folder, sizes);
}

/* A line for each file. */
static const char *symbol_of(const char *files, const char *symbol) {
    return sh_ok("for file in %s; do riscv64-unknown-elf-nm $file | sed -n 's/^0*\\(..*\\) A %s$/\\1/p'; done", files,
                 symbol);
}

static const char *masks_of(const char *files) {
    return symbol_of(files, "dprint_without");
}

Test(fit, a_kernel_gives_up_no_more_than_its_risc_needs) {
    static const char *const cases[][2] = {
        /* plain, taps, prints, marks */
        {"724 100 100 100", "0\n"}, {"725 100 100 100", "4\n"}, {"800 200 100 100", "1\n"},  {"900 200 100 100", "5\n"},
        {"900 0 200 100", "2\n"},   {"1000 0 0 100", "4\n"},    {"1024 100 100 100", "7\n"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        build("k/1/ncrisc", cases[i][0]);
        cr_expect_str_eq(masks_of("kernels/k/1/ncrisc/ncrisc.elf"), cases[i][1], "%s", cases[i][0]);
    }
}

Test(fit, each_form_of_the_limit_is_obeyed) {
    static const char *const scripts[] = {LIMIT_FOR_OLD_LOADER, LIMIT_FOR_LINKER};
    for (size_t i = 0; i < COUNT_OF(scripts); i++) {
        put_file("k.ld", scripts[i]);
        build("whole/1/brisc", "1000 0 0 24");
        build("smaller/1/brisc", "1000 0 0 25");
        cr_expect_str_eq(masks_of("kernels/{whole,smaller}/1/brisc/brisc.elf"), "0\n4\n");
    }
}

Test(fit, the_linkers_refusal_of_a_plain_kernel_is_passed_on) {
    put_file("k.ld", LIMIT_FOR_LINKER);
    expect_failure(sh(EXEC "sh build.sh kernels/k/1/brisc 1025 0 0 8"), 1, "will not fit in region");
}

Test(fit, a_program_keeps_prints_first_and_then_taps_and_marks) {
    static const char *const cases[][2] = {
        {"16", "0\n4\n0\n"},  {"100", "4\n4\n0\n"}, {"200", "0\n0\n1\n"},
        {"400", "0\n4\n1\n"}, {"450", "2\n0\n1\n"}, {"9999", "7\n7\n7\n"},
    };
    build("reader/1/ncrisc", "512 0 160 32");
    build("writer/1/brisc", "512 0 0 96");
    build("compute/1/trisc0", "512 320 0 0");
    const char *files = "$PWD/kernels/{reader/1/ncrisc/ncrisc,writer/1/brisc/brisc,compute/1/trisc0/trisc0}.elf";
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cr_expect_str_eq(masks_of(text_of("$(" FIT "%s %s)", cases[i][0], files)), cases[i][1], "%s", cases[i][0]);
    }
    /* Other programs still get the whole kernels. */
    cr_expect_str_eq(masks_of(files), "0\n0\n0\n");
}

Test(fit, of_two_kernels_for_one_risc_only_the_larger_counts) {
    build("sender/1/ncrisc", "800 0 0 64");
    build("receiver/1/ncrisc", "400 0 0 64");
    cr_expect_str_eq(masks_of("$(" FIT "16 $PWD/kernels/{sender,receiver}/1/ncrisc/ncrisc.elf)"), "4\n0\n");
}

Test(fit, a_smaller_build_has_an_id_of_its_own_and_goes_with_its_source) {
    build("k/1/brisc", "512 0 0 64");
    sh_ok(FIT "16 $PWD/kernels/k/1/brisc/brisc.elf > chosen");
    const char *id = symbol_of("$(cat chosen)", "dprint_kernel_id");
    cr_expect_str_neq(id, symbol_of("kernels/k/1/brisc/brisc.elf", "dprint_kernel_id"));
    sh_ok("cmp $(cat chosen) cache/*/*/by-id/%.8s.elf", id);
    build("k/1/brisc", "512 0 0 64"); /* as another process may, at the same time */
    sh_ok("test -e $(cat chosen)");
    build("k/1/brisc", "256 0 0 64");
    sh_ok("test ! -e $(cat chosen)");
}

Test(fit, there_is_no_answer_if_a_kernel_cannot_be_built_again) {
    build("k/1/brisc", "512 0 0 64");
    expect_result(sh("rm k.c; " FIT "16 $PWD/kernels/k/1/brisc/brisc.elf"), 1, "", "");
}

static const char *id_after_build(const char *variables, const char *options) {
    sh_ok("%s " EXEC "%s sh build.sh kernels/k/1/brisc 64 0 0 0", variables, options);
    return symbol_of("kernels/k/1/brisc/brisc.elf", "dprint_kernel_id");
}

Test(fit, an_id_depends_only_on_the_source_and_the_options) {
    const char *first = id_after_build("", "");
    cr_expect_eq(strlen(first), sizeof "12345678");
    build("other/1/ncrisc", "1000 0 0 100");
    cr_expect_str_eq(id_after_build("", ""), first);
    cr_expect_str_eq(id_after_build("TT_METAL_CACHE=elsewhere", ""), first);
    cr_expect_str_neq(id_after_build("", "--wait-limit 1"), first);
    sh_ok("echo >> k.c");
    const char *edited = id_after_build("", "");
    cr_expect_str_neq(edited, first);
    sh_ok("echo 'int moved = 1;' | riscv64-unknown-elf-gcc -nostdlib -e 0 -s -x c - -o firmware");
    cr_expect_str_neq(id_after_build("", ""), edited);
}

Test(fit, a_kernel_does_not_take_the_id_of_another) {
    build("other/1/ncrisc", "128 0 0 0");
    const char *wanted = id_after_build("", "");
    sh_ok("ln -f kernels/other/1/ncrisc/ncrisc.elf cache/*/*/by-id/%.8s.elf", wanted);
    cr_expect_str_neq(id_after_build("", ""), wanted);
    sh_ok("cmp kernels/other/1/ncrisc/ncrisc.elf cache/*/*/by-id/%.8s.elf", wanted);
}

/* firmware.sh BYTES FEWER: firmware of this size, which is smaller by FEWER when it knows that it is full. */
static const char firmware_script[] =
    "set -e; top=$PWD; mkdir -p built/firmware/trisc0; cd built/firmware/trisc0\n"
    "printf '#ifdef DPRINT_FIRMWARE_IS_FULL_\\nconst char code[%s] = {1};\\n#else\\nconst char code[%s] = {1};\\n"
    "#endif\\n' \"$1 - $2\" $1 > f.c\n" COMPILER " -c -o $PWD/f.$$.o f.c\n" COMPILER
    " -nostdlib -T$top/k.ld $PWD/f.$$.o -o $PWD/trisc0.elf\n";

static const char *size_of(const char *file) {
    return sh_ok("riscv64-unknown-elf-size %s | awk 'NR == 2 {print $1}'", file);
}

Test(fit, firmware_that_is_too_large_leaves_the_work_to_its_kernels) {
    static const char *const scripts[] = {LIMIT_FOR_LOADER, LIMIT_FOR_LINKER};
    put_file("firmware.sh", firmware_script);
    sh_ok(
        "printf '#ifdef DPRINT_FIRMWARE_IS_FULL_\\n#undef PLAIN\\n#define PLAIN 128\\n#endif\\n' | cat - k.c > new && "
        "mv new k.c");
    for (size_t i = 0; i < COUNT_OF(scripts); i++) {
        put_file("k.ld", scripts[i]);
        sh_ok(EXEC "sh -c 'sh firmware.sh 1032 32 && sh build.sh built/kernels/k/1/trisc0 64 0 0 0'");
        cr_expect_str_eq(size_of("built/firmware/trisc0/trisc0.elf"), "1000\n");
        cr_expect_str_eq(size_of("built/kernels/k/1/trisc0/trisc0.elf"), "128\n");
        expect_has(sh_ok("cat built/kernels/k/1/trisc0/k.d"), "firmware/trisc0/dprint-flags");

        sh_ok(EXEC "sh -c 'sh firmware.sh 1024 32 && sh build.sh built/kernels/k/1/trisc0 64 0 0 0'");
        cr_expect_str_eq(size_of("built/firmware/trisc0/trisc0.elf"), "1024\n");
        cr_expect_str_eq(size_of("built/kernels/k/1/trisc0/trisc0.elf"), "64\n");
    }
}

Test(fit, we_own_up_to_firmware_that_does_not_fit_even_with_less) {
    put_file("firmware.sh", firmware_script);
    put_file("k.ld", LIMIT_FOR_LINKER);
    struct result result = sh(EXEC "sh firmware.sh 1064 32");
    expect_failure(result, 1, "firmware is too large for its RISC, and tt-dprint may be the cause");
    expect_has(result.err, "will not fit in region");
}

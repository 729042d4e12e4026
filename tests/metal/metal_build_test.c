/* tt-metal's own build, with its compiler and flags, through our overlay. There is no chip, so nothing runs. */
#include "tests/metal/metal.h"

TestSuite(metal_build, .init = require_metal);

static void build_for(const char *chip, const char *options) {
    struct result result = sh("%s " ALL_FIVE_RISCS, metal_command(chip, text_of("--device emu:%s %s", chip, options)));
    expect_result(result, 0, "", "");
    cr_expect_str_empty(result.err);
    /* Each of the five kernels can be found by its id, and has its sites. */
    expect_output(
        sh("cd cache/tt-dprint-cache/*/by-id && ls | wc -l && for text in stream 'in {}' math packed writer.cpp; "
           "do grep -aq \"$text\" * || exit; done"),
        "5\n");
}

Test(metal_build, wormhole) {
    build_for("wormhole", "");
}

Test(metal_build, blackhole) {
    build_for("blackhole", "--when-full drop");
}

Test(metal_build, with_the_watcher_and_one_risc_selected) {
    expect_output(sh("TT_METAL_WATCHER=1000 TT_METAL_DPRINT_CORES=0,0 TT_METAL_DPRINT_RISCVS=TR0 %s " ALL_FIVE_RISCS
                     " > /dev/null",
                     metal_command("wormhole", "--device emu:wormhole")),
                  "");
}

#define CODE_OF(bytes) "asm volatile(\".rept " #bytes " / 4\\nnop\\n.endr\");"
#define DEBUG_CODE_OF(bytes) "void kernel_main() {\n#ifdef DEBUG_PRINT_ENABLED\n" CODE_OF(bytes) "\n#endif\n}\n"

/* Debug code counts as a kernel's prints. The reader is too large for its RISC, and the writer for its program. */
Test(metal_build, kernels_that_tt_metal_refuses_are_built_with_less) {
    put_file("reader.cpp", DEBUG_CODE_OF(20000));
    put_file("writer.cpp", DEBUG_CODE_OF(40000));
    put_file("compute.cpp",
             "#include \"compute_kernel_api/common.h\"\nnamespace NAMESPACE { void MAIN { " CODE_OF(12000) " } }\n");
    struct result result = sh("%s NC=$PWD/reader.cpp BR=$PWD/writer.cpp TR0=$PWD/compute.cpp",
                              metal_command("wormhole", "--device emu:wormhole"));
    expect_failure(result, 0, " runs on NC without prints, because with them it is too large for tt-metal. Its prints");
    expect_has(result.err, " runs on BR without prints, because");
    expect_has(result.err, "warning: the kernel writer/");
    expect_lacks(result.err, "the kernel compute/");
}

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

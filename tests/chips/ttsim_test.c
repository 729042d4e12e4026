/* What only Tenstorrent's simulator shows. Other suites run on it too: see tests/CMakeLists.txt. */
#include <stdlib.h>

#include "tests/metal/install.h"

static void require_ttsim(void) {
    if (getenv("TTSIM_DIR") == NULL) {
        skip_without("TTSIM_DIR, a folder with libttsim_<variant>.so");
    }
}

TestSuite(ttsim, .init = require_ttsim);

Test(ttsim, a_fatal_error_is_ours_and_follows_the_last_print) {
    put_kernel("k.c", "", "DPRINT(\"last words\"); __builtin_trap();");
    expect_result(sh("tt-dprint run --device ttsim:$TTSIM_DIR/libttsim_wh.so k.c"), 1, "0:0-0:BR: last words\n",
                  "error: the simulator has stopped: ");
}

Test(ttsim, every_risc_of_two_chips_shows_all_its_prints) {
    allow_message("RISCs waited for room to print");
    put_kernel("k.c", "", "for (int i = 0; i < 30; i++) { DPRINT(\"{}\\n\", i); }");
    expect_output(sh("tt-dprint run --device ttsim:$TTSIM_DIR/libttsim_wh_x2.so --on '(0,8)-(7,9)' --riscs all "
                     "--buffer-size 1020 k.c | sort -u | wc -l"),
                  "4800\n");
    expect_output(sh("tt-dprint run --device ttsim:$TTSIM_DIR/libttsim_bh.so --on all --riscs all --buffer-size 1020 "
                     "k.c | sort -u | wc -l"),
                  "21000\n");
}

Test(ttsim, a_print_takes_as_many_cycles_as_the_emulator_counts) {
    put_kernel("k.c", "", "for (int i = 0; i < 3; i++) { DPRINT_SPAN(\"print\"); DPRINT(\"{} {}\\n\", i, -i); }");
    cr_expect_str_eq(sh_ok("tt-dprint run --device ttsim:$TTSIM_DIR/libttsim_wh.so k.c"), sh_ok("tt-dprint run k.c"));
}

/* UMD does this when the cluster's descriptor is named by a variable, and does not lie beside the library. */
Test(ttsim, a_copy_of_the_simulator_for_each_chip_is_refused_with_the_way_that_works) {
    make_install();
    put_file("load.py", "import ctypes, os, shutil\n"
                        "for chip in range(2):\n"
                        "    copy = shutil.copy(os.environ['TT_METAL_SIMULATOR'], f'./chip{chip}.so')\n"
                        "    ctypes.CDLL(copy).libttsim_init()\n"
                        "    print('chip', chip, flush=True)\n");
    expect_result(sh("cp $TTSIM_DIR/libttsim_bh_x2.so libttsim.so && TT_METAL_SIMULATOR=$PWD/libttsim.so "
                     "TT_METAL_RUNTIME_ROOT=metal tt-dprint exec -- " PYTHON " load.py"),
                  1, "chip 0\n", "Put the cluster's descriptor beside libttsim.so");
}

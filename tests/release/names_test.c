/* Kernels that use each name of the manual build and print as they did. */
#include "tests/support/shell.h"

#define KERNELS SOURCE_FOLDER "/tests/release/kernels"

Test(names, prints_tiles_and_buffers) {
    expect_output(sh("cd " KERNELS " && tt-dprint run --args 7 --on 1,2 --cb 0:Float16_b:1:2x16@0x100000 "
                     "--cb 1:Float32:2@0x110000 BR=names.c NC=names.cpp | "
                     "sort -s -k1,1 | sed 's/[0-9]* cycles/N cycles/' | diff - names.txt"),
                  "");
}

Test(names, prints_that_repeat) {
    expect_output(sh("tt-dprint run --prefix none " KERNELS "/repeats.c"), "once 0\nevery 0\nevery 2\nevery 4\n");
}

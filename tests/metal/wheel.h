/*
 * A tt-metal in the folder `root`, made of the headers of Tenstorrent's ttnn wheel, which CI can download. The wheel
 * holds no compiler, but that of 0.59 takes its sources, as long as they use no SFPU.
 */
#pragma once

#include <stdlib.h>

#include "tests/metal/metal.h"

#define BUILD_SCRIPT SOURCE_FOLDER "/tests/metal/wheel_build.sh"
#define OLD_ROOT METAL_BUILD "/install/libexec/tt-metalium"

static inline void prepare_wheel(void) {
    require_metal();
    if (getenv("TTNN_WHEEL") == NULL) {
        skip_without("TTNN_WHEEL, a folder with the unpacked ttnn wheel, which ./check downloads");
    }
    allow_message("the command built no kernel"); /* of a command that links none */
    sh_ok("mkdir -p root/runtime/sfpi/compiler/bin && ln -s \"$TTNN_WHEEL\"/ttnn/{tt_metal,ttnn} root && "
          "ln -s " OLD_ROOT "/runtime/sfpi/include root/runtime/sfpi && "
          "ln -s " OLD_ROOT "/runtime/sfpi/compiler/bin/riscv32-tt-elf-g++ "
          "root/runtime/sfpi/compiler/bin/riscv-tt-elf-g++ && touch defines_generated.h");
    /* tt-metal writes such files for each kernel. */
    sh_ok("(echo '#pragma once'; for table in {un,}pack_{{src,dst}_format,tile_{num_faces,face_r_dim,r_dim,c_dim,size},"
          "partial_face,narrow_tile,num_faces_{r,c}_dim}; do echo \"constexpr unsigned char $table[64] = {};\"; done; "
          "printf '%%s\\n' 'constexpr bool DST_ACCUM_MODE = false;' '#define DST_SYNC_MODE DstSync::SyncHalf') "
          "> chlkc_descriptors.h && echo '#include \"kernel_includes.hpp\"' | tee chlkc_{unpack,math,pack}.cpp");
}

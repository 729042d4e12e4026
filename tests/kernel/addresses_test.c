/* The valid range, at both ends, on each architecture. The sizes here are Tenstorrent's, and not from our table. */
#include <stdlib.h>

#include "tests/support/shell.h"

static void check_edges(const char *flags, unsigned l1_end) {
    put_kernel("k.c", "", CODE({
                   const uint32_t first = dprint_valid_range_().start;
                   const uint32_t last = get_arg_val(0) - 2048;
                   DPRINT("{}\n", first);
                   DPRINT_TILE_AT(first - 4, DPRINT_Float16_b, 32, 32);
                   DPRINT_TILE_AT(first, DPRINT_Float16_b, 32, 32);
                   DPRINT_TILE_AT(last, DPRINT_Float16_b, 32, 32);
                   DPRINT_TILE_AT(last + 4, DPRINT_Float16_b, 32, 32);
               }));
    const char *out =
        sh_ok("tt-dprint run --prefix none --tiles stats --when-full wait --args %u %s k.c", l1_end, flags);
    unsigned first = (unsigned)strtoul(out, NULL, 10);
    const char *refusal =
        "BAD TILE POINTER: address 0x%x: its 2048 bytes are not all inside the valid range; valid range [0x%x, 0x%x)\n";
    cr_expect_leq(first, 0x18000);
    cr_expect_eq(count_of(out, "BAD TILE POINTER"), 2, "%s", out);
    expect_has(out, text_of(refusal, first - 4, first, l1_end));
    expect_has(out, text_of("32x32 at 0x%x\nmin 0", first));
    expect_has(out, text_of("32x32 at 0x%x\nmin 0", l1_end - 2048));
    expect_has(out, text_of(refusal, l1_end - 2044, first, l1_end));
}

static void check_buffer_edges(const char *device, unsigned l1_end) {
    put_kernel("k.c", "", "DPRINT_TILE(0, 0);");
    expect_has(sh_ok("tt-dprint run --device %s --cb 0:Float16_b:1@%u k.c", device, l1_end - 2048),
               text_of("at 0x%x\n", l1_end - 2048));
    expect_failure(sh("tt-dprint run --device %s --cb 0:Float16_b:1@%u k.c", device, l1_end - 2032), 2,
                   text_of(", 0x%x)", l1_end));
}

Test(addresses, grayskull) {
    check_edges("--device emu:grayskull", 0x100000);
    check_buffer_edges("emu:grayskull", 0x100000);
}

Test(addresses, wormhole) {
    check_edges("--device emu:wormhole", 0x16E000);
    check_edges("--device emu:wormhole --riscs ER", 0x40000 - 32);
    check_buffer_edges("emu:wormhole", 0x16E000);
}

Test(addresses, blackhole) {
    check_edges("--device emu:blackhole", 0x180000);
    check_edges("--device emu:blackhole --riscs ER1", 0x80000);
    check_buffer_edges("emu:blackhole", 0x180000);
}

Test(addresses, five_kernels_leave_room_from_0x18000) {
    put_kernel("k.cpp", "", "DPRINT_TILE(0, 0); DPRINT << TSLICE(0, 0, SliceRange::hw041(), true) << ENDL();");
    sh_ok("tt-dprint run --device emu:blackhole --riscs all --cb 0:Float32:1@0x18000 k.cpp");
}

/* A RISC that stops after it has stored a tile, and before its write word moves. */
#include "tests/support/shell.h"

/* After `start`, the kernel prints, takes its last store back, and halts. Element i of its buffer is i. */
static struct result stop_unpublished(const char *options, const char *start, const char *prints) {
    allow_message("fault: ebreak");
    put_kernel("k.c", "#include \"" SOURCE_FOLDER "/tests/kernel/ring_places.h\"",
               text_of("for (uint16_t i = 0; i < 32; i++) { ((volatile uint16_t *)get_write_ptr(0))[i] = i; } "
                       "cb_push_back(0, 2); DPRINT(\"\"); %s; uint32_t before = DPRINT_WRITE_WORD_; %s; "
                       "DPRINT_WRITE_WORD_ = before; __builtin_trap();",
                       start, prints));
    return run_file("k.c", options);
}

Test(ring_end, a_tile_that_is_written_but_not_yet_published_is_shown) {
    struct result result = stop_unpublished("--cb 0:UInt16:2:1x16@0x110000", "", "DPRINT_TILE(0, 0)");
    expect_has(result.out, "UInt16 1x16 at 0x110000\n0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15\n");
    expect_lacks(result.err, "written over");
}

Test(ring_end, such_a_tile_may_fill_its_ring) {
    struct result result = stop_unpublished("--cb 0:UInt16:2:1x32@0x110000 --buffer-size 156",
                                            "ring_go_to(ring_words() - 1)", "DPRINT_TILE(0, 0)");
    expect_has(result.out, " 30 31\n");
    expect_lacks(result.err, "written over");
}

Test(ring_end, two_tiles_after_the_write_position_are_damage) {
    struct result result =
        stop_unpublished("--cb 0:UInt16:2:1x16@0x110000", "", "DPRINT_TILE(0, 0); DPRINT_TILE(0, 0)");
    expect_has(result.err, "its ring goes on after its write position");
}

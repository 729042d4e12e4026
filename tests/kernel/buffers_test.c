/* Circular buffers under `run`. */
#include "tests/support/shell.h"

Test(buffers, pages_pass_from_a_reader_through_compute_to_a_writer) {
    put_kernel("k.cpp", "", CODE({
                   for (uint32_t i = 0; i < 50; i++) {
                       if (DPRINT_RISC == DPRINT_BRISC || DPRINT_RISC == DPRINT_TRISC2) {
                           const uint32_t cb = DPRINT_RISC == DPRINT_BRISC ? 0 : 16;
                           cb_reserve_back(cb, 1);
                           *(volatile uint32_t *)get_write_ptr(cb) = i + cb;
                           cb_push_back(cb, 1);
                       } else if (DPRINT_RISC != DPRINT_TRISC1) {
                           const uint32_t cb = DPRINT_RISC == DPRINT_TRISC0 ? 0 : 16;
                           cb_wait_front(cb, 1);
                           DPRINT_ASSERT(*(volatile uint32_t *)get_read_ptr(cb) == i + cb, "page {}", i);
                           cb_pop_front(cb, 1);
                       }
                   }
                   DPRINT_UNPACK("{} {}\n", get_local_cb_interface(0).fifo_page_size, get_tile_size(0));
               }));
    expect_output(run_file("k.cpp", "--riscs all --cb 0:Float16_b:3 --cb 16:Bfp8_b:2"), "128 2048\n");
}

Test(buffers, the_state_is_in_bytes_on_every_risc) {
    const char *body = CODE({
        cb_reserve_back(0, 1);
        cb_push_back(0, 1);
        DPRINT_CB(0);
    });
    const char *state = "CB 0: Float16_b 32x32, base 0x110000, limit 0x111000, page size 2048, read 0x110000 (page 0), "
                        "write 0x110800 (page 1), 1 filled, 1 free\n";
    expect_output(run_c("--cb 0:Float16_b:2@0x110000", body), state);
    expect_output(run_c("--cb 0:Float16_b:2@0x110000 --riscs TR2", body), state);
}

Test(buffers, a_stray_pointer_and_too_many_pages_are_flagged) {
    struct result result = run_c("--cb 0:Float16_b:2", CODE({
                                     cb_interface[0].fifo_rd_ptr += 16;
                                     cb_push_back(0, 3);
                                     DPRINT_CB(0);
                                     DPRINT_CB(3);
                                     DPRINT_CB(200);
                                 }));
    expect_has(result.out, "(OFF A PAGE BOUNDARY: page 0 + 16 bytes)");
    expect_has(
        result.out,
        "(OUT OF RANGE), 3 filled, -1 free (MORE PUSHED THAN FITS)\nCB 3: the circular buffer is not configured");
    expect_has(result.out, "CB 200: this architecture has no circular buffer");
}

Test(buffers, a_missing_buffer_or_argument_names_the_flag) {
    expect_failure(run_c("", "cb_wait_front(4, 1);"), 1, "it used CB 4, which no --cb configures");
    expect_failure(run_c("--args 1", "get_arg_val(1);"), 1, "run-time argument 1, which --args does not give");
}

Test(buffers, a_spec_may_be_typed_loosely) {
    expect_has(run_c("--cb ' 3 : BFLOAT16 : 2 : 16 X 32 @ 0X20000 '", "DPRINT_CB(3);").out,
               "CB 3: Float16_b 16x32, base 0x20000, limit 0x20800");
}

Test(buffers, a_wrong_spec_is_refused_with_its_cause) {
    static const char *const cases[][2] = {
        {"0:Float17:1", "expected a data format at position 3"},
        {"64:Float32:1", "expected a number up to"},
        {"0:Float32:0", "at least one page"},
        {"0:Float32:1:3x32", "a tile of 1, 2, 4, 8, 16 or 32 rows"},
        {"0:Float32:1@0x20008", "not a multiple of 16"},
        {"0:Float32:400", "CB 0 does not fit"},
        {"0:Float32:1@0x400", "CB 0 does not fit"},
        {"0:Float32:2@0x20000 --cb 1:Float32:1@0x21000", "overlaps CB 1"},
        {"0:Float32:1 --cb 0:Float32:1", "names CB 0 twice"},
        {"0:Float32:1=missing.npy", "cannot open missing.npy"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        expect_result(run_c(text_of("--cb %s", cases[i][0]), ""), 2, "", cases[i][1]);
    }
}

/* Tiles, slices and pages, from a kernel to text. */
#include "tests/support/shell.h"

/* Stored element i of each page is 1024 * page + i. */
#define FILLED(...) \
    "for (uint32_t i = 0; i < 2048; i++) { ((volatile uint16_t *)get_write_ptr(0))[i] = (uint16_t)i; } " \
    "cb_push_back(0, 2);" CODE(__VA_ARGS__)
#define TWO_PAGES "--cb 0:UInt16:2@0x110000"

Test(tiles, a_whole_tile_passes_a_block_of_204_bytes) {
    struct result result = run_c(TWO_PAGES " --buffer-size 204", FILLED(DPRINT_TILE(0, 1);));
    struct bytes expected = {0};
    bytes_append_string(&expected, "CB 0 tile 1: UInt16 32x32 at 0x110800\n");
    for (unsigned i = 0; i < 1024; i++) {
        bytes_printf(&expected, "%u%c", 1024 + i / 512 * 512 + i % 32 / 16 * 256 + i / 32 % 16 * 16 + i % 16,
                     i % 32 == 31 ? '\n' : ' ');
    }
    expect_output(result, bytes_string(&expected));
    bytes_free(&expected);
}

Test(tiles, a_spec_applies_to_each_element) {
    expect_output(run_cpp(TWO_PAGES, FILLED(DPRINT("{:#05x}", TSLICE(0, 0, SliceRange::hw0_32_16(), TSLICE_INPUT_CB,
                                                                     TSLICE_RD_PTR));)),
                  "0x000 0x100\n0x200 0x300\n");
}

Test(tiles, face_order_is_shown_when_asked_for) {
    expect_output(run_cpp(TWO_PAGES, FILLED(DPRINT("{}", TileSlice<128>(0, 0, SliceRange::hw0_32_16(), TSLICE_INPUT_CB,
                                                                        TSLICE_RD_PTR, true, false));)),
                  "0 16\n512 528\n");
}

Test(tiles, an_index_wraps_with_the_fifo) {
    expect_output(run_c(TWO_PAGES, FILLED(cb_pop_front(0, 1);
                                          DPRINT("{}{}", dprint_tile_slice(0, 0, dprint_range(0, 1, 1, 0, 2, 1)),
                                                 dprint_tile_slice(0, 1, dprint_range(0, 1, 1, 0, 2, 1)));)),
                  "1024 1025\n0 1\n");
}

Test(tiles, a_producer_sees_the_page_that_it_is_filling) {
    expect_has(run_c(TWO_PAGES, "cb_push_back(0, 1); cb_reserve_back(0, 1); DPRINT_TILE(0, 0);").out, "at 0x110800\n");
}

Test(tiles, a_tile_may_carry_its_page) {
    const char *body = "DPRINT_TILE(0, 1, 70);";
    expect_has(run_c(TWO_PAGES, body).out, "CB 0 tile 1 (page 70): UInt16 32x32 at 0x110800\n0 0");
    expect_has(run_cpp(TWO_PAGES, body).out, "CB 0 tile 1 (page 70): UInt16 32x32 at 0x110800\n0 0");
}

Test(tiles, pages_are_row_major) {
    expect_output(run_c(TWO_PAGES, FILLED(DPRINT_PAGES(get_read_ptr(0) + 2, DPRINT_UInt16, 3, 2);)),
                  "0: 1 2 3 \n1: 4 5 6 \n");
}

Test(tiles, special_values_come_out_right) {
    expect_output(run_c("--cb 0:Float16_b:1", CODE({
                            const uint16_t bits[] = {0x7FC0, 0x7F80, 0xFF80, 0x8000, 0x0001};
                            memcpy((void *)get_write_ptr(0), bits, sizeof bits);
                            DPRINT("{}", dprint_tile_slice(0, 0, dprint_range(0, 1, 1, 0, 5, 1)));
                        })),
                  "nan inf -inf -0 9.1835e-41\n");
}

Test(tiles, a_refusal_names_the_cause_and_the_next_print_appears) {
    struct result result = run_c(TWO_PAGES, CODE({
                                     DPRINT_TILE(0, 2);
                                     cb_interface[0].fifo_rd_ptr += 4096;
                                     DPRINT_TILE(0, 0);
                                     DPRINT_TILE_AT(0x110000, 13, 32, 32);
                                     DPRINT_TILE_AT(0x110002, DPRINT_UInt8, 32, 32);
                                     DPRINT_PAGES(0x110000, DPRINT_Float32, 65536, 65536);
                                     DPRINT("next\n");
                                 }));
    expect_has(result.out, "CBIndex::c_0: BAD TILE POINTER: tile index 2, address 0x111000: the buffer has no page "
                           "with that index; buffer [0x110000, 0x111000); valid range [0x");
    expect_has(result.out, "tile index 0, address 0x111000: its 2048 bytes are not all inside the buffer");
    expect_has(result.out, "Unsupported data format (13)\n");
    expect_has(result.out, "not a multiple of 4");
    expect_has(result.out, "65536 pages of 65536 elements are not all inside the valid range");
    expect_has(result.out, ")\nnext\n");
}

Test(tiles, the_math_risc_explains_itself) {
    expect_has(run_cpp(TWO_PAGES " --riscs TR1", "DPRINT(\"{}\", TSLICE(0, 0, SliceRange::hw041()));").out,
               "MATH core does not support TileSlice printing");
}

Test(tiles, stats_and_the_heatmap_give_the_figures) {
    const char *figures = "min 0, max 1023, mean 511.5, 0 NaN, 0 inf\n";
    expect_output(run_c(TWO_PAGES " --tiles stats", FILLED(DPRINT_TILE(0, 0);)),
                  text_of("CB 0 tile 0: UInt16 32x32 at 0x110000\n%s", figures));
    struct result colored = run_file("k.c", TWO_PAGES " --tiles heatmap --color always");
    expect_has(colored.out, figures);
    cr_expect_geq(count_of(colored.out, "\033[48;2;"), 1024);
    expect_lacks(run_file("k.c", TWO_PAGES " --tiles heatmap").out, "\033");
}

Test(tiles, tt_metals_helpers_have_its_texts) {
    put_kernel("k.cpp", "#include \"api/debug/dump.h\"", FILLED({
                   tt::data_movement::common::print_u8_pages(get_read_ptr(0), 2, 1, 10);
                   print_cb_details(0);
                   debug_dump_cb(0, 1);
                   debug_dump_l1(0x110004, 1);
                   debug_dump_l1(0x7FFFFFF0, 1);
               }));
    struct result result = run_file("k.cpp", TWO_PAGES);
    expect_has(result.out, "10: 0x0A 0x00 \ncb_id 0: { size: 4096, limit: 1118208, page_size: 2048, num_pages: 2, "
                           "rd_ptr: 1114112, wr_ptr: 1114112, wr_tile_ptr: 0 }\n"
                           "CB0 sz=4096 rd=1114112 wr=1114112 ack=0 rcv=2\n  [0] 0x00010000\nL1[0x110004] 1 words:\n  "
                           "[0x110004] 0x00030002\n");
    expect_has(result.out, "are not aligned words of L1");
}

/* A block of 204 bytes never has room for a tile in one fragment. */
Test(tiles, a_tile_in_one_fragment_is_that_of_the_general_path) {
    const char *body = FILLED(for (int i = 0; i < 6; i++) {
        DPRINT_TILE(0, i % 2);
        DPRINT_TILE(0, 1, i);
        cb_pop_front(0, 1);
    });
    struct result general = run_c(TWO_PAGES " --buffer-size 204", body);
    cr_expect_eq(count_of(general.out, "UInt16 32x32"), 12);
    expect_output(run_c(TWO_PAGES " --buffer-size 8000", body), general.out);
    expect_output(run_cpp(TWO_PAGES " --buffer-size 32000", body), general.out);
}

/* The ring holds little more than one such tile, so its end cuts each word of the print once. */
static void expect_the_same_at_each_place(const char *buffer, unsigned block_bytes, const char *print) {
    const char *fill =
        "for (uint32_t i = 0; i < 1024; i++) { ((volatile uint32_t *)get_write_ptr(0))[i] = 0x7C7D7E7F + i; } "
        "cb_push_back(0, 2);";
    const char *general = run_cpp(text_of("--cb %s --buffer-size 204", buffer), text_of("%s %s;", fill, print)).out;
    cr_assert_gt(count_of(general, "\n"), 16);
    put_kernel("k.cpp", "#include \"" SOURCE_FOLDER "/tests/kernel/ring_places.h\"",
               text_of("%s DPRINT(\"\"); for (uint32_t i = 0; i < ring_words(); i++) { ring_go_to(i); %s; } "
                       "DPRINT(\"{} places\\n\", ring_words());",
                       fill, print));
    struct result result = run_file("k.cpp", text_of("--cb %s --buffer-size %u", buffer, block_bytes));
    const size_t count = count_of(result.out, general);
    const char *last_line = text_of("%zu places\n", count);
    expect_result(result, 0, NULL, "");
    cr_assert_eq(strlen(result.out), count * strlen(general) + strlen(last_line));
    cr_expect_str_eq(result.out + count * strlen(general), last_line);
}

Test(tiles, a_tile_is_the_same_at_each_place_of_its_ring) {
    expect_the_same_at_each_place("0:UInt16:2:16x32@0x110000", 1164, "DPRINT_TILE(0, 1)");
    expect_the_same_at_each_place("0:Bfp8_b:2@0x110000", 1220, "DPRINT_TILE(0, 1, 7)");
}

Test(tiles, a_flight_recorder_keeps_its_last_tiles_whole) {
    const char *body = FILLED(for (int i = 0; i < 40; i++) { DPRINT_TILE(0, 1); });
    const char *tile = run_c(TWO_PAGES, FILLED(DPRINT_TILE(0, 1);)).out;
    struct result result = run_c(TWO_PAGES " --buffer-size 7000 --when-full overwrite", body);
    cr_expect_eq(count_of(result.out, tile), 3);
    expect_has(result.err, "37 prints lost");
}

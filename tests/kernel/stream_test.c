/* DPRINT << x, beyond what tests/cases covers. */
#include "tests/support/shell.h"

Test(stream, both_styles_share_a_line) {
    expect_output(run_cpp("", CODE({
                              DPRINT << "old " << 1;
                              DPRINT(" new {}", 2);
                              DPRINT << ENDL();
                          })),
                  "old 1 new 2\n");
}

Test(stream, takes_bool_double_pointers_and_size_t) {
    expect_output(
        run_cpp("",
                CODE({ DPRINT << true << " " << 0.1 + 0.2 << " " << (void *)0x1234 << " " << sizeof(int) << ENDL(); })),
        "1 0.3 0x1234 4\n");
}

Test(stream, a_base_sticks_in_streams_and_never_in_formats) {
    expect_output(run_cpp("", CODE({
                              DPRINT << HEX() << 255 << ENDL();
                              DPRINT("{}\n", 255);
                              DPRINT << SETW(4) << 255 << 255 << ENDL();
                          })),
                  "ff\n255\n  ffff\n");
}

Test(stream, a_risc_form_takes_a_statement_or_a_format) {
    expect_output(run_cpp("--riscs TR*", CODE({
                              DPRINT_MATH(DPRINT << "statement" << ENDL());
                              DPRINT_MATH({
                                  for (int i = 0; i < 2; i++) {
                                      DPRINT << i;
                                  }
                              });
                              DPRINT_MATH(" format\n");
                          })),
                  "statement\n01 format\n");
}

Test(stream, a_character_array_shows_what_it_holds_at_run_time) {
    expect_output(run_cpp("--args 66", CODE({
                              char name[] = "a?c";
                              name[1] = char(get_arg_val<uint32_t>(0));
                              DPRINT << name << ENDL();
                          })),
                  "aBc\n");
}

Test(stream, wait_holds_text_until_another_risc_raises) {
    expect_output(run_cpp("--riscs BR,NC", CODE({
                              DPRINT_DATA0(DPRINT << WAIT(5) << "second" << ENDL());
                              for (volatile int i = 0; DPRINT_RISC == DPRINT_NCRISC && i < 5000; i = i + 1) {
                              }
                              DPRINT_DATA1(DPRINT << "first" << ENDL() << RAISE(5));
                          })),
                  "first\nsecond\n");
}

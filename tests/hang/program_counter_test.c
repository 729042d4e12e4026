/* A RISC in no known wait gets its line from its program counter. Only the emulator has that here. */
#include "tests/support/shell.h"

TestSuite(program_counter, .init = enter_test_folder);

static void check_lines(const char *chip) {
    put_file("spin.c", "#include <dprint/kernel.h>\n"
                       "void kernel_main(void) {\n"
                       "    volatile uint32_t *flag = (volatile uint32_t *)0x20000;\n"
                       "    if (get_arg_val(0) == 0) {\n"
                       "        while (flag[0] == 0) {}\n"
                       "    }\n"
                       "    while (flag[1] != 7) {}\n"
                       "}\n");
    struct result result = sh("tt-dprint run --device emu:%s --riscs all --args 0 --args NC=1 --args TR1=1 "
                              "--hang-after 0.05 --on-hang stop spin.c",
                              chip);
    expect_failure(result, 1, "tt-dprint: hang: ");
    expect_has(result.err, "BR   spin.c:5 ");
    expect_has(result.err, "NC   spin.c:7 ");
    expect_has(result.err, "TR0  spin.c:5 ");
    expect_has(result.err, "TR1  spin.c:7 ");
    expect_has(result.err, "TR2  spin.c:5 ");
}

Test(program_counter, wormhole_shows_it_on_its_debug_bus) {
    check_lines("wormhole");
}

Test(program_counter, blackhole_has_a_register_for_each_risc) {
    check_lines("blackhole");
}

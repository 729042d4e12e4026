#include "tests/support/cases.h"

Test(cases, those_that_tt_metal_gets_right_give_its_text) {
    check_cases("same/*", run_command());
    check_cases("same/*blackhole", "tt-dprint run --device emu:blackhole");
}

Test(cases, those_that_it_gets_wrong_come_out_right) {
    allow_message("got no RAISE(77)");
    check_cases("differs/*", run_command());
}

Test(cases, a_signal_that_never_comes_is_named) {
    expect_failure(sh("tt-dprint run $SOURCE/tests/cases/differs/wait_never_raised/brisc.cpp"), 0,
                   "got no RAISE(77); its held text follows");
}

/* The TT_METAL_DPRINT_* variables, as people type them. */
#include "host/server/selection.h"
#include "tests/support/shell.h"

/* The selected cores as "chip:x,y=mask", or the message. */
static const char *selected(const char *system, const char *first, const char *second) {
    struct dprint_error error;
    struct bytes text = {0};
    core_vector cores = {0};
    struct dprint_device *device = dprint_device_open(system, NULL, &error);
    struct dprint_selection *selection =
        dprint_selection_create((const char *[]){text_of(VARIABLE_PREFIX "%s", first),
                                                 second != NULL ? text_of(VARIABLE_PREFIX "%s", second) : NULL, NULL},
                                &error);
    if (selection == NULL || !selection_check(selection, device, &text, &error)) {
        bytes_printf(&text, "status %d: %s", error.status, error.message);
    } else if (text.size == 0) {
        device_list_cores(device, DPRINT_TENSIX, &cores);
        device_list_cores(device, DPRINT_ETHERNET, &cores);
    }
    VECTOR_FOR(core, &cores) {
        uint32_t mask = selection_riscs(selection, device, *core);
        if (mask != 0) {
            bytes_printf(&text, "%s%u:%u,%u=%x ", core->type == DPRINT_TENSIX ? "" : "e", core->chip, core->x, core->y,
                         mask);
        }
    }
    const char *kept = text_of("%s", bytes_string(&text));
    bytes_free(&text);
    VECTOR_FREE(&cores);
    dprint_selection_destroy(selection);
    dprint_device_close(device);
    return kept;
}

Test(selection, every_spelling_of_two_cores_means_the_same) {
    static const char *const spellings[] = {
        "(1,2),(2,2)",       "(1,2)-(2,2)",     "(2,2)-(1,2)",      " ( 1 , 2 ) - ( 2 , 2 ) ",
        "1,2-2,2",           "1,2;2,2",         "1,2 2,2",          "(1,2), (2,2),",
        "(1,2);(2,2)-(2,2)", "\"(1,2),(2,2)\"", "[(1, 2), (2, 2)]", "(x=1,y=2),(X=2,Y=2)",
        "1,2,2,2\r\n"};
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        cr_expect_str_eq(selected("emu:wormhole", text_of("CORES=%s", spellings[i]), NULL), "0:1,2=1f 0:2,2=1f ", "%s",
                         spellings[i]);
    }
}

Test(selection, all_worker_and_dispatch_expand_for_each_chip) {
    cr_expect_eq(count_of(selected("emu:n300", "CORES=ALL", NULL), "=1f"), 128);
    cr_expect_eq(count_of(selected("emu:n150", "CORES=Worker", NULL), "=1f"), 64);
    cr_expect_eq(count_of(selected("emu:n150", "CORES=dispatch", NULL), ",8=1f"), 8);
    cr_expect_eq(count_of(selected("emu:p150", "CORES=dispatch", NULL), ":11,"), 10);
    cr_expect_eq(count_of(selected("emu:p300", "ETH_CORES=all", NULL), "=3 "), 24);
    cr_expect_str_empty(selected("emu:n150", "CORES=N/A", NULL));
    cr_expect_eq(count_of(selected("emu:wormhole", "CORES=", NULL), "="), 96);
}

Test(selection, riscs_by_any_name) {
    static const char *const cases[][2] = {{"BR", "1"},   {"BR+TR0", "5"},         {"brisc, ncrisc", "3"},
                                           {"TR*", "1c"}, {"TRISC0;trisc2", "14"}, {"BRNC", "3"},
                                           {"tr", "1c"},  {"all", "1f"},           {"Math", "8"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cr_expect_str_eq(selected("emu:wormhole", "CORES=0,0", text_of("RISCVS=%s", cases[i][0])),
                         text_of("0:0,0=%s ", cases[i][1]), "%s", cases[i][0]);
    }
    cr_expect_str_eq(selected("emu:wormhole", "ETH_CORES=0,3", "RISCVS=ER"), "e0:0,3=1 ");
    cr_expect_str_eq(selected("emu:blackhole", "ETH_CORES=0,3", "RISCVS=ER1"), "e0:0,3=2 ");
}

Test(selection, chips_by_number_place_or_node) {
    cr_expect_str_eq(selected("emu:t3000", "CORES=0,0", "CHIPS=6-7; 0"), "0:0,0=1f 6:0,0=1f 7:0,0=1f ");
    cr_expect_str_eq(selected("emu:t3000", "CORES=0,0", "MESH_COORDS=(1,2)"), "6:0,0=1f ");
    cr_expect_str_eq(selected("emu:t3000", "CORES=0,0", "NODES= \"(M0, D5)\""), "5:0,0=1f ");
}

Test(selection, a_value_is_taken_whole_or_refused_with_its_position) {
    static const char *const cases[][2] = {
        {"CORES=0,0,1", "CORES='0,0,1': expected ',' at position 6, where the value ends. Valid forms: x,y"},
        {"CORES=0", "expected ','"},
        {"CORES=(0,0", "expected ')'"},
        {"CORES=everything", "expected a number at position 1"},
        {"CORES=-1,0", "position 1"},
        {"CORES=0,99999999999", "a number up to"},
        {"RISCVS=TR3", "RISCVS='TR3': expected the name of a RISC at position 1"},
        {"CHIPS=0x", "position 2"},
        {"MESH_COORDS=(5,0)", "names (5,0), where there is no chip"},
        {"DRAM_CORES=all", "serves only Tensix and Ethernet cores"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        expect_has(selected("emu:wormhole", cases[i][0], NULL), "status 1: " VARIABLE_PREFIX);
        expect_has(selected("emu:wormhole", cases[i][0], NULL), cases[i][1]);
    }
    expect_has(selected("emu:wormhole", "CHIPS=0", "NODES=all"), "mutually exclusive");
    expect_has(selected("emu:wormhole", text_of("CORES=%70000s", "0,0"), NULL), "longer than the limit");
}

Test(selection, what_is_missing_or_unknown_draws_a_warning) {
    expect_has(selected("emu:n300", "CORES=(0,0),(7,9)", NULL), "names (7,9), but chip 0 has 8 x 8 Tensix cores");
    expect_has(selected("emu:n300", "CHIPS=2", NULL), "names chip 2, but the device has 2 chips");
    expect_has(selected("emu:n300", "CORE=0,0", NULL), VARIABLE_PREFIX "CORE is not a known variable");
}

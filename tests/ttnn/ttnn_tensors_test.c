/* --find and --tensors on the real wheel. tests/tensor has the finer rules, on a make-believe one. */
#include <stdlib.h>

#include "tests/ttnn/ttnn.h"

TestSuite(ttnn_tensors, .init = require_ttnn);

#define FIND "--find nan,inf --quiet"
#define CASES TTNN_TESTS "/tensor_cases.py "

/* The line of the errors that has this text. */
static const char *line_with(struct result result, const char *text) {
    const char *start = strstr(result.err, text);
    cr_assert_not_null(start, "'%s' is not in:\n%s", text, result.err);
    while (start != result.err && start[-1] != '\n') {
        start--;
    }
    return text_of("%.*s", (int)strcspn(start, "\n"), start);
}

/* ttsim writes to standard error too. */
static void expect_messages(struct result result, size_t count) {
    cr_expect_eq(count_of(result.err, "tt-dprint: "), count, "%s", result.err);
}

static void check_storage(const char *chip) {
    use_chip(chip);
    expect_messages(run_ttnn("", "--tensors values --quiet --capture c.dplog", TTNN_TESTS "/tensor_storage.py"), 0);
    expect_output(sh("PYTHONPATH=$BUILD/python \"$TTNN_PYTHON\" " TTNN_TESTS "/tensor_storage.py check c.dplog"),
                  "72 tensors are as ttnn reads them\n");
}

Test(ttnn_tensors, every_type_layout_and_sharding_is_read_as_ttnn_reads_it_on_wormhole) {
    check_storage("wh");
}

Test(ttnn_tensors, every_type_layout_and_sharding_is_read_as_ttnn_reads_it_on_blackhole) {
    check_storage("bh");
}

static void check_healthy(const char *chip) {
    use_chip(chip);
    struct result result = run_ttnn("", FIND, CASES "chip padding mask least_number stale_memory lifetimes threads");
    expect_failure(result, 0, "");
    expect_messages(result, 0);
    expect_has(result.out, "padding: sum 32, not finite at []\nmask: sum 2046, not finite at [[0, 0, 0, 1]]\n");
    expect_has(result.out, "least_number: sum 0, not finite at [[3, 3]]\n");
    expect_has(result.out, "threads: sum 98304, not finite at []\n");
}

Test(ttnn_tensors, padding_masks_and_stale_memory_are_no_find_on_wormhole) {
    check_healthy("wh");
}

Test(ttnn_tensors, padding_masks_and_stale_memory_are_no_find_on_blackhole) {
    check_healthy("bh");
}

/* A read at the wrong time would hang, or end the script. */
static void check_obstacles(const char *chip) {
    use_chip(chip);
    struct result result = run_ttnn("", FIND " --hang-after 10 --on-hang stop",
                                    CASES "queues queues released_by_other_queue graph sub_devices trace");
    expect_failure(result, 0, "warning: the results of ops 4-5 were not read: an op may have been waiting for work");
    expect_has(result.err, "warning: the results of op 6 were not read: ttnn was capturing a graph\n");
    expect_has(result.err, "warning: the results of ops 7-8 were not read: the chip was split into sub-devices");
    expect_has(result.err, "warning: the results of ops 12-14 were not read: they went into a trace\n");
    expect_messages(result, 4);
    expect_has(result.out, "queues: sum 6144, not finite at []\nreleased_by_other_queue: sum 2048, ");
    expect_has(result.out, "sub_devices: sum 2048, not finite at []\ntrace: sum 2304, not finite at []\n");
}

Test(ttnn_tensors, queues_sub_devices_and_traces_run_on_wormhole) {
    check_obstacles("wh");
}

Test(ttnn_tensors, queues_sub_devices_and_traces_run_on_blackhole) {
    check_obstacles("bh");
}

static void check_faults(const char *chip) {
    static const struct {
        const char *claim, *place;
    } finds[] = {
        {"overflow) made infinity; its inputs were clean", "error: op 3 (BinaryNgDeviceOperation, ttnn.add at "},
        {"overflow) made", "[1, 32] has 1 infinity at [0, 5], where the inputs were 3.00406e+38 and 3.00406e+38"},
        {"zero) made infinity", "[2, 45, 64] has 1 infinity at [1, 40, 50], where the input was 0"},
        {"overflow_beside_mask) made infinity", "has 1 new infinity at [7, 7], where the inputs were -3.00406e+38"},
        {"at [4, 9], where the inputs were 3.00406e+38", "in_place) made infinity"},
        {"at [5, 9], where the inputs were 3.00406e+38", "ttnn.add_ at "},
        {"the script supplied NaN to ttnn.to_device", "has 1 NaN at [2, 3]"},
        {"something has written infinity over input 0", "stray_write)"},
        {"unreturned_result) made NaN", "its result 1 of shape [32, 32] has 1 NaN at [0, 0]"},
        {"faulty_trace) holds infinity. It was read late", "has 1 infinity at [6, 5]"},
        {"masks_cancel) made infinity", "at [8, 2], where the inputs were -inf and -inf"},
    };
    use_chip(chip);
    struct result result = run_ttnn("", FIND " --capture c.dplog",
                                    CASES "chip overflow zero overflow_beside_mask in_place supplied_nan stray_write "
                                          "unreturned_result faulty_trace masks_cancel");
    expect_failure(result, 1, "4 calls only passed such values on, from op 4 (");
    for (size_t i = 0; i < COUNT_OF(finds); i++) {
        expect_has(line_with(result, finds[i].claim), finds[i].place);
    }
    cr_expect_eq(count_of(result.err, "error: "), COUNT_OF(finds) - 1, "%s", result.err);
    allow_message("they went into a trace");
    struct result offline = sh("tt-dprint decode --quiet c.dplog");
    expect_has(result.err, offline.err);
    expect_messages(offline, count_of(result.err, "tt-dprint: "));
}

Test(ttnn_tensors, each_fault_is_named_with_its_element_on_wormhole) {
    check_faults("wh");
}

Test(ttnn_tensors, each_fault_is_named_with_its_element_on_blackhole) {
    check_faults("bh");
}

static void check_models(const char *cases, const char *overflowing_call, const char *column) {
    struct result result = run_ttnn("", FIND, text_of(TTNN_TESTS "/planted_models.py %s stem nan_in_filter", cases));
    expect_failure(result, 1, "calls only passed such values on");
    expect_messages(result, 3);
    const char *overflow = line_with(result, " made infinity; its inputs were clean");
    expect_has(overflow, overflowing_call);
    expect_has(overflow, text_of(", %s]. The ", column));
    expect_has(line_with(result, "the script supplied NaN as input 1 of ttnn.conv2d"), "has 1 NaN at [9, 1, 2, 3]");
}

Test(ttnn_tensors, only_the_planted_faults_of_real_models_are_found_on_wormhole) {
    check_models("encoder large_weights", "(MatmulDeviceOperation, ttnn.linear at ", "700");
}

/* ttsim 1.10 lacks an instruction of a Blackhole's layer norm. */
Test(ttnn_tensors, only_the_planted_faults_of_real_models_are_found_on_blackhole) {
    use_chip("bh");
    check_models("attention large_filter", "ttnn.conv2d at ", "37");
}

Test(ttnn_tensors, one_process_does_not_hide_what_the_next_makes) {
    put_file("both.py", "import subprocess, sys\n"
                        "for case in ('mask', 'zero'): subprocess.run([sys.executable, *sys.argv[1:], case])\n");
    struct result result = run_ttnn("", FIND, "both.py " CASES "chip");
    expect_failure(result, 1, "error: op 1 of process 2 (UnaryDeviceOperation, ttnn.reciprocal at ");
    expect_messages(result, 1);
}

Test(ttnn_tensors, a_find_fails_the_test_that_made_it) {
    put_file("test_model.py", "import pytest, tensor_cases as cases\n"
                              "cases.device = cases.open_device('chip')\n"
                              "@pytest.mark.parametrize('case', ['padding', 'zero', 'mask'])\n"
                              "def test_case(case):\n"
                              "    cases.case = case\n"
                              "    getattr(cases, case)()\n");
    struct result result = run_ttnn("", FIND, "-m pytest test_model.py");
    expect_failure(result, 1, "made infinity");
    expect_has(result.out, " 1 failed, 2 passed");
    expect_has(result.out, "FAILED test_model.py::test_case[zero] - op 3 (");
    expect_has(result.out, "has 1 infinity at [1, 40, 50], where the input was 0");
}

Test(ttnn_tensors, a_hang_report_has_its_calls_inputs) {
    struct result result = run_ttnn("", "--hang-after 1 --on-hang stop", CASES "chip hang");
    expect_failure(result, 1, "ttnn.generic_op at ");
    expect_has(result.err, "[2, 45, 64] bfloat16 tile DRAM");
    expect_has(result.err, "[1, 32] bfloat16 tile DRAM");
}

static void use_two_blackholes(const char *simulator) {
    use_chip("bh");
    sh_ok("ln -sf \"%s\" bh/libttsim.so && cp " TTNN_TESTS "/two_blackholes.yaml bh/cluster_descriptor.yaml",
          simulator);
}

Test(ttnn_tensors, a_mask_on_one_chip_does_not_hide_what_another_makes) {
    use_two_blackholes("$TTSIM_DIR/libttsim_bh_x2.so");
    struct result result =
        run_ttnn("", "--find nan,inf --tensors stats", CASES "mesh mask_on_one_chip mask_beside_fault");
    expect_failure(result, 1, "mask_beside_fault) made infinity; its inputs were clean. On chip 1, ");
    expect_messages(result, 1);
    expect_has(result.out, "chip 0: op 1 (");
    expect_has(result.out, "mask_on_one_chip): [1, 1, 32, 32] bfloat16 tile DRAM: min 2, max 2, mean 2, 0 NaN, 0 inf");
}

Test(ttnn_tensors, a_collective_only_passes_on_what_another_chip_held) {
    if (getenv("TTSIM_FABRIC") == NULL) {
        skip_without("TTSIM_FABRIC, a ttsim of two Blackholes that leaves the go signal of Ethernet cores to tt-metal");
    }
    use_two_blackholes("$TTSIM_FABRIC");
    struct result result = run_ttnn("", FIND, CASES "fabric gathered_mask gathered_fault");
    expect_failure(result, 1, "gathered_fault) made infinity; its inputs were clean. On chip 1, ");
    expect_has(line_with(result, "only passed such values on"), "tt-dprint: op 4 (AllGather");
    expect_messages(result, 2);
}

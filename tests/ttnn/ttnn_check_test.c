/* --check with the real ttnn: planted faults are named at their lines, and healthy kernels are quiet. */
#include <stdlib.h>

#include "decoder/elf/kernel_file.h"
#include "decoder/elf/stack_depth.h"
#include "tests/ttnn/ttnn.h"

#define CASES TTNN_TESTS "/checks/"
#define PLANT CASES "plant.py "
#define ADD "ttnn/cpp/ttnn/operations/eltwise/binary_ng/device/"

#define JUDGE_STACK_BYTES 448 /* as in dprint/checks/report.h */

TestSuite(ttnn_check, .init = require_ttnn);

struct planted {
    const char *name; /* also in a comment at its line */
    const char *risc, *file, *text;
};

static int line_of(const char *file, const char *comment) {
    return atoi(sh_ok("grep -nE '(//|#) (.*, )?%s(,|$)' " CASES "%s", comment, file));
}

static void expect_finding(const char *messages, struct planted planted) {
    const char *place = text_of(": %s at %s:%d ", planted.risc, planted.file, line_of(planted.file, planted.name));
    bool is_found = false;
    for (const char *at = messages; !is_found && (at = strstr(at, place)) != NULL; at++) {
        const char *text = strstr(at, planted.text);
        is_found = text != NULL && text < strchrnul(at, '\n');
    }
    cr_expect(is_found, "no line has '%s' and '%s':\n%s", place, planted.text, messages);
    allow_message(place);
}

static void check_healthy_idioms(const char *chip) {
    use_chip(chip);
    const struct result result =
        run_ttnn("", "--check", PLANT "healthy read_ahead read_with_state polled own_scratch multicasts");
    expect_failure(result, 0, "");
    cr_expect_eq(count_of(result.out, " right\n"), 6, "%s", result.out);
}

Test(ttnn_check, healthy_idioms_are_quiet_on_wormhole) {
    check_healthy_idioms("wh");
}

Test(ttnn_check, healthy_idioms_are_quiet_on_blackhole) {
    check_healthy_idioms("bh");
}

static void check_faults(const char *chip) {
    const struct planted faults[] = {
        {"unreserved_push", "NC", "reader.cpp", "pushes 1 page of CB 0 that it has not reserved."},
        {"unwaited_pop", "BR", "writer.cpp",
         "pops 1 page of CB 16 that it has not waited for. The buffer holds 0 of 2."},
        {"split_block", "NC", "reader.cpp", "pushes 2 pages of CB 1 from page 3 of 4."},
        {"missing_buffer", "NC", "reader.cpp", "pushes 1 page of CB 7, which this core does not have."},
        {"early_push", "NC", "reader.cpp",
         text_of("pushes 1 page of CB 0 that the read at line %d may still be filling. No read barrier lies between "
                 "them. Also on 1 more core. It happens 4 times in all. [early-push]\n",
                 line_of("reader.cpp", "the_early_read"))},
        {"early_push_in_helper", "NC", "reader.cpp",
         text_of("(called from reader.cpp:%d) pushes", line_of("reader.cpp", "the_helpers_caller"))},
        {"wrong_id", "NC", "reader.cpp", "pushes 1 page of CB 0 that the read at line"},
        {"early_pop", "BR", "writer.cpp", "pops 1 page of CB 16 that the write at line"},
        {"early_return", "BR", "writer.cpp", "starts a write that may outlast the kernel."},
        {"popped_and_returned", "BR", "writer.cpp", "starts a write that may outlast the kernel."},
        {"overrun", "NC", "reader.cpp",
         "reads 2080 bytes into CB 1 at offset 6144, and the buffer has 8192. The last 32 reach into CB 16."},
        {"multicast_count", "BR", "writer.cpp", "multicasts with a count of "},
        {"stray_write", "BR", "writer.cpp", "writes over the byte at 0x"},
        {"packer_unreserved", "TR2", "compute.cpp", "pushes 1 page of CB 16 that it has not reserved."},
        {"unpacker_unwaited", "TR0", "compute.cpp", "pops 1 page of CB 0 that it has not waited for."},
    };
    const char *names = "";
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        names = text_of("%s %s", names, faults[i].name);
    }
    use_chip(chip);
    const struct result result = run_ttnn("", "--check --capture c.dplog", text_of(PLANT "%s", names));
    cr_expect_eq(result.status, 1);
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        expect_finding(result.err, faults[i]);
    }
    cr_expect_eq(count_of(result.err, "tt-dprint: "), COUNT_OF(faults), "%s", result.err);
    expect_has(result.err, ", from plant.py:");
    expect_has(result.err, text_of("(ttnn.neg at plant.py:%d). [stray-write]", line_of("plant.py", "the_bystander")));
    put_file("errors", result.err);
    expect_errors(sh("tt-dprint decode c.dplog"), sh_ok("grep '^tt-dprint: ' errors")); /* ttsim has a line too */
}

Test(ttnn_check, each_fault_is_named_at_its_line_on_wormhole) {
    check_faults("wh");
}

Test(ttnn_check, each_fault_is_named_at_its_line_on_blackhole) {
    check_faults("bh");
}

Test(ttnn_check, a_finding_outlives_a_call_that_stops_the_simulator_or_destroys_the_block) {
    const struct planted faults[] = {
        {"misaligned", "NC", "reader.cpp", "reads 32 bytes from 0x"},
        {"zero_length", "NC", "reader.cpp", "reads 0 bytes."},
        {"missing_core", "NC", "reader.cpp", "reads from the NoC coordinates 40,41, where this chip has no core."},
        {"into_firmware", "NC", "reader.cpp", "reads 2048 bytes into 0x400. Below 0x"},
        {"missing_pointer", "NC", "reader.cpp", "reads 2048 bytes into 0x0, the pointer of CB 9, which this core does"},
        {"signal_beyond_l1", "NC", "reader.cpp", "[bad-address]"},
    };
    allow_message(""); /* whatever follows from the wreck */
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        const struct result result =
            run_ttnn("", "--check --hang-after 2 --on-hang stop --timeout 120", text_of(PLANT "%s", faults[i].name));
        cr_expect_neq(result.status, 0);
        expect_finding(result.err, faults[i]);
    }
}

/* Returns how many judges the kernel has. */
static size_t check_stacks_of_judges(const char *path) {
    SCOPED_BY(kernel_file_close) struct kernel_file file = {0};
    struct dprint_error error;
    cr_assert(kernel_file_open(&file, path, &error), "%s", error.message);
    const char *symbols =
        sh("riscv64-unknown-elf-nm %s | grep -E ' t .*(judge_|make_core_map_|send_extremes_)'", path).out;
    for (const char *line = symbols; *line != 0; line = strchr(line, '\n') + 1) {
        const uint64_t deepest = stack_use_of(file.elf, (uint32_t)strtoul(line, NULL, 16)).deepest;
        cr_expect_leq(deepest, JUDGE_STACK_BYTES, "%s: %.80s", path, line);
    }
    return count_of(symbols, "\n");
}

Test(ttnn_check, a_judge_stays_within_its_own_stack) {
    expect_failure(run_ttnn("", "--check", PLANT "healthy"), 0, "");
    const char *const kernels[] = {"reader/*/ncrisc/ncrisc", "compute/*/trisc0/trisc0", "compute/*/trisc2/trisc2"};
    for (size_t i = 0; i < COUNT_OF(kernels); i++) {
        const char *newest = sh_ok("ls -t $(grep -l dprint_judge_ $(find \"$TT_METAL_CACHE\" -path '*/%s.elf')) | "
                                   "head -1 | tr -d '\\n'",
                                   kernels[i]);
        cr_expect_geq(check_stacks_of_judges(newest), 2);
    }
}

Test(ttnn_check, op_and_kernel_limit_the_findings) {
    const char *script = PLANT "early_pop early_push overrun";
    const struct result of_kernel = run_ttnn("", "--check --kernel writer", script);
    expect_failure(of_kernel, 1, "[early-pop]");
    cr_expect_eq(count_of(of_kernel.err, "error: "), 1, "%s", of_kernel.err);
    const struct result of_op = run_ttnn("", "--check --op 4", script);
    expect_failure(of_op, 1, "[early-push]");
    cr_expect_eq(count_of(of_op.err, "error: "), 1, "%s", of_op.err);
}

Test(ttnn_check, a_finding_fails_its_test_under_pytest) {
    const struct result result = run_ttnn("", "--check", "-m pytest -q -p no:cacheprovider " CASES "pytest_cases.py");
    expect_failure(result, 1, "[early-push]");
    expect_has(result.out, ".F.F");
    expect_has(result.out, "may still be filling");
}

Test(ttnn_check, a_fixture_may_leave_an_op_that_waits_for_its_test) {
    const struct result result =
        run_ttnn("", "--check --on-hang stop", "-m pytest -q -p no:cacheprovider " CASES "pytest_waiter.py");
    expect_output(result, NULL);
    expect_has(result.out, "1 passed");
}

Test(ttnn_check, a_replay_that_overwrites_a_later_tensor_is_found_only_if_that_is_read) {
    put_file("script.py", "import sys, ttnn\nfrom programs import *\n"
                          "device = ttnn.open_device(device_id=0, trace_region_size=1 << 20)\n"
                          "a = full(device, 1.0)\nttnn.neg(ttnn.neg(a))\n"
                          "trace = ttnn.begin_trace_capture(device, cq_id=0)\n"
                          "result = ttnn.neg(ttnn.neg(a))\n"
                          "ttnn.end_trace_capture(device, trace, cq_id=0)\n"
                          "later = full(device, 7.0)\n"
                          "ttnn.execute_trace(device, trace, cq_id=0, blocking=False)\n"
                          "ttnn.neg(globals()[sys.argv[1]])\n"
                          "ttnn.synchronize_device(device)\nttnn.close_device(device)\n");
    expect_failure(run_ttnn("", "--check", "script.py result"), 0, "");
    const struct result result = run_ttnn("", "--check", "script.py later");
    expect_failure(result, 1, "op 3 (ttnn.neg at script.py:7), core 0,0: BR at ");
    expect_has(result.err, "which was made after the capture, and which op 5 then reads.");
}

Test(ttnn_check, each_way_to_read_an_overwritten_tensor_is_found) {
    const char *const reads[] = {"cpu", "to_list", "to_numpy"};
    for (size_t i = 0; i < COUNT_OF(reads); i++) {
        expect_failure(run_ttnn("", "--check", text_of(CASES "memory_cases.py read_by %s", reads[i])), 1,
                       "[trace-overwrite]");
    }
}

Test(ttnn_check, a_second_trace_writes_its_result_anew_when_it_is_replayed) {
    expect_output(run_ttnn("", "--check", CASES "memory_cases.py two_traces 01"), "2.0\n");
    expect_failure(run_ttnn("", "--check", CASES "memory_cases.py two_traces 10"), 1, "[trace-overwrite]");
}

Test(ttnn_check, a_capture_reads_nothing) {
    expect_output(run_ttnn("", "--check", CASES "memory_cases.py captured_read"), "");
}

Test(ttnn_check, the_tensors_of_a_closed_device_are_not_hit) {
    expect_output(run_ttnn("", "--check", CASES "memory_cases.py reopened"), "");
}

/* Returns the line of the copy that the expression has changed. */
static int plant_in_copy(const char *kernel, const char *expression) {
    const char *real = text_of("\"$(\"$TTNN_PYTHON\" " TTNN_TESTS "/root.py)/" ADD "%s\"", kernel);
    sh_ok("folder=copy/$(dirname " ADD "%s) && mkdir -p $folder && "
          "find \"$(dirname %s)\" -name '*.hpp' -exec cp -f -t $folder {} +",
          kernel, real);
    sh_ok("sed '%s' %s > copy/" ADD "%s", expression, real, kernel);
    return atoi(sh("diff %s copy/" ADD "%s", real, kernel).out);
}

Test(ttnn_check, one_fault_of_each_kind_is_found_in_copies_of_the_kernels_of_an_add) {
    const int overrun = plant_in_copy("kernels_ng/dataflow/reader_interleaved_no_bcast.cpp",
                                      "s/src, dfb_src, src_tile_bytes,/src, dfb_src, src_tile_bytes + 2080,/; "
                                      "s/noc.async_read_barrier();//");
    const int stray = plant_in_copy("kernels_ng/dataflow/writer_interleaved_no_bcast.cpp",
                                    "s/page_id = dst_tile_offset/& + 12/; s/dfb_dst.pop_front(onetile);/& &/");
    /* Only a write across the stack's end is seen. This one comes last, so that the kernel still returns. */
    const int array = plant_in_copy("kernels/compute/eltwise_binary_no_bcast.cpp",
                                    "$s/^}/volatile uint32_t table[240]; for (auto \\&word : table) word = 1; }/");
    const char *script = put_script("a, result, bystander = (full(device, 1.0) for _ in range(3))\n"
                                    "ttnn.add(a, a, output_tensor=result)\nttnn.synchronize_device(device)");
    allow_message(""); /* whatever follows from the overflow */
    const struct result result = run_ttnn("TT_METAL_KERNEL_PATH=$PWD/copy", "--check --on-hang stop", script);
    cr_expect_eq(result.status, 1);
    expect_has(result.err,
               text_of("NC at reader_interleaved_no_bcast.cpp:%d reads 4128 bytes into CB 0 ", overrun - 1));
    expect_has(result.err, text_of("pushes 1 page of CB 1 that the read at line %d may still", overrun + 5));
    expect_has(result.err, "pops 1 page of CB 2 that it has not waited for");
    expect_has(result.err, text_of("BR at writer_interleaved_no_bcast.cpp:%d writes over the byte at 0x", stray - 1));
    expect_has(result.err, "It hits the tensor [32, 32] bfloat16 tile DRAM from ttnn.full at ");
    expect_has(result.err, text_of("`table` at eltwise_binary_no_bcast.cpp:%d takes 960 of them", array));
}

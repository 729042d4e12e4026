/* --find, from a script to its messages. */
#include "tests/tensor/script.h"

TestSuite(find, .init = prepare_scripts);

#define FIND "--find nan,inf"

static void expect_quiet(struct result result) {
    expect_output(result, "");
    expect_errors(result, "");
}

Test(find, padding_masks_fill_values_and_unwritten_memory_are_no_find) {
    expect_quiet(run_model(FIND, "masked = ttnn.add(ttnn.reciprocal(put(2)), put(0, (0, 1), -inf))\n"
                                 "ttnn.softmax(masked), ttnn.transpose(masked), ttnn.neg(masked)\n"
                                 "ttnn.add(put(shape=(2, 3, 40)), put(0, (0, 9), -inf, (1, 40)))\n"
                                 "ttnn.transpose(ttnn.where(put(1, (1, 1), 0), put(), -inf))\n"
                                 "ttnn.add(ttnn.Tensor([[[-inf]]], mesh), put())\n"
                                 "ttnn.add(put(), put(), output_tensor=ttnn.empty((3, 40), mesh))\n"
                                 "cache = ttnn.empty((3, 40), mesh)\n"
                                 "ttnn.update_cache(cache, put())\n"
                                 "ttnn.transpose(cache)"));
}

Test(find, a_mask_of_a_types_least_number_may_overflow) {
    expect_quiet(run_model(FIND, "for least in (np.finfo('f4').min, -float.fromhex('0x1.fep127')):\n"
                                 "    mask = put(0, (0, 1), least)\n"
                                 "    ttnn.softmax(ttnn.add(put(), ttnn.add(mask, mask)))"));
}

Test(find, rows_that_a_call_does_not_write_fail_nothing) {
    struct result result = run_model(FIND, "ttnn.neg(ttnn.all_to_all(put()))");
    expect_output(result, "");
    expect_errors(result,
                  "tt-dprint: op 1 (AllToAll, ttnn.all_to_all at model.py:10) gave NaN or infinity. Such a call "
                  "leaves parts of its result unwritten, so that need not be a fault\n");
}

Test(find, the_first_call_is_named_with_its_place_and_inputs_and_the_rest_share_a_line) {
    const char *const said =
        "tt-dprint: error: op 2 (BinaryNg, ttnn.add at model.py:10) made infinity; its inputs were clean. On chip 0, "
        "its result of shape [2, 45, 40] has 1 infinity at [1, 40, 35], where the inputs were 3e+38 and 2e+38. The "
        "line was reached from model.py:11\n"
        "tt-dprint: 2 calls only passed such values on, from op 3 (Transpose, ttnn.transpose at model.py:12) to op 4 "
        "(Unary, ttnn.neg at model.py:13)\n";
    struct result live =
        run_model(FIND " --capture c.dplog", "def layer(x): return ttnn.add(x, put(1, (0, 35), 2e38, (1, 40)))\n"
                                             "x = layer(ttnn.neg(put(1, (1, 40, 35), -BIG, (2, 45, 40))))\n"
                                             "y = ttnn.transpose(x)\n"
                                             "ttnn.neg(y)");
    expect_failure(live, 1, "");
    expect_errors(live, said);
    expect_has(live.out, "chip 0: op 2 (BinaryNg, ttnn.add at model.py:10): [2, 45, 40] float32 tile DRAM: min 0, ");
    struct result offline = sh("tt-dprint decode c.dplog");
    cr_expect_str_eq(offline.out, live.out);
    expect_errors(offline, said);
    expect_has(sh("tt-dprint info c.dplog").out, "op 2 (BinaryNg, ttnn.add at model.py:10) made infinity");
}

Test(find, a_mask_hides_no_fault) {
    const char *said = run_model(FIND, "ttnn.add(put(1, (2, 2), -BIG), put(-BIG, (0, 1), -inf))\n"
                                       "ttnn.softmax(put(0, 1, -inf))\n"
                                       "ttnn.add(put(0, (0, 1), inf), put(0, (0, 1), -inf))\n"
                                       "ttnn.matmul(put(BIG, (0, 0), -inf), put(shape=(40, 2)))\n"
                                       "x = put(1, (1, 7), BIG)\n"
                                       "ttnn.add(x, x, output_tensor=x)")
                           .err;
    expect_has(said,
               "model.py:10) made infinity. On chip 0, its result of shape [3, 40] has 1 new infinity at [2, 2],");
    expect_has(said,
               "op 3 (Softmax, ttnn.softmax at model.py:11) made infinity; its inputs held only infinities, as a "
               "mask does. On chip 0, its result of shape [3, 40] has 40 infinities, the first at [1, 0]. The call "
               "launched ops 2-3,");
    expect_has(said, "model.py:12) made NaN. On chip 0, its result of shape [3, 40] has 1 NaN at [0, 1], where the "
                     "inputs were inf and -inf\n");
    expect_has(said, "op 5 (Matmul, ttnn.matmul at model.py:13) made ");
    expect_has(said, "has 1 infinity at [1, 7], where the inputs were 3e+38 and 3e+38\n");
}

#define PACKED \
    "def packed(name, op): return ttnn.define(name, ['BinaryNg'], lambda a, b: np.where(np.isnan(op(a, b)), -inf, " \
    "op(a, b)))\n" \
    "add, subtract, divide = packed('add_', np.add), packed('subtract', np.subtract), packed('divide', np.divide)\n" \
    "low, high = put(1, (0, 1), -inf), put(1, (0, 1), inf)\n"

Test(find, a_nan_from_two_masks_is_found_where_it_is_stored_as_an_infinity) {
    expect_quiet(
        run_model(FIND, PACKED "add(low, low), subtract(low, high), subtract(low, put()), divide(low, put())"));
    struct result result = run_model(FIND, PACKED "x = subtract(low, low)\n"
                                                  "add(low, high), divide(low, high)\n"
                                                  "subtract(x, x)");
    expect_failure(result, 1, "ttnn.subtract at model.py:15) only passed such values on");
    expect_has(result.err, "model.py:13) made infinity. On chip 0, its result of shape [3, 40] has 1 infinity at "
                           "[0, 1], where the inputs were -inf and -inf\n");
    cr_expect_eq(count_of(result.err, "model.py:14) made infinity"), 2, "%s", result.err);
}

Test(find, a_nan_of_the_scripts_own_is_a_find) {
    const char *said = run_model(FIND, "class Tensor: array, device = np.full((1, 2), nan), 'cpu'\n"
                                       "ttnn.neg(ttnn.from_torch(Tensor(), mesh))\n"
                                       "ttnn.add(put(), ttnn.Tensor([[[nan]]], mesh))\n"
                                       "ttnn.where(put(1, (1, 1), 0), put(), nan)")
                           .err;
    expect_has(said, "error: the script supplied NaN to ttnn.from_torch at model.py:11. On chip 0, the tensor of shape "
                     "[1, 2] has 2 NaN, the first at [0, 0]\n");
    expect_has(said, "error: the script supplied NaN as input 1 of ttnn.add at model.py:12. ");
    expect_has(said, "error: the script supplied NaN to op 3 (Ternary, ttnn.where at model.py:13). ");
    expect_has(said, "2 calls only passed such values on");
}

Test(find, a_call_is_not_blamed_for_its_weights_on_the_host) {
    expect_quiet(run_model(FIND, "ttnn.add(put(), ttnn.Tensor([[[-inf]]], None))"));
    struct result result = run_model(FIND, "ttnn.matmul(put(), ttnn.Tensor(np.full((1, 40, 2), nan), None))");
    expect_failure(result, 1, "error: the script supplied NaN as input 1 of ttnn.matmul at model.py:10. ");
    expect_has(result.err, "op 1 (Matmul, ttnn.matmul at model.py:10) only passed such values on");
}

Test(find, the_script_is_not_blamed_for_what_an_op_returned) {
    struct result result = run_model(FIND, "ttnn.neg(ttnn.add(put(inf), put(-inf)).reshape((4, 30)))\n"
                                           "ttnn.launch('Unseen')\n"
                                           "ttnn.neg(ttnn.Tensor([[[nan]]], mesh))");
    expect_failure(result, 1, "error: op 1 (BinaryNg, ttnn.add at model.py:10) made NaN.");
    expect_has(result.err, "3 calls only passed such values on, from op 2 (Reshape, ttnn.Tensor.reshape at ");
    expect_has(result.err, "the results of op 4 were not read");
    expect_has(result.err, "error: input 0 of ttnn.neg at model.py:12 holds NaN, from the script or from an op whose "
                           "result was not read.");
    cr_expect_eq(count_of(result.err, "supplied"), 0, "%s", result.err);
}

Test(find, a_call_is_not_blamed_for_what_was_written_over_its_input_or_never_written) {
    const char *said = run_model(FIND, "x = put()\n"
                                       "x.data[0, 2, 3] = inf\n"
                                       "ttnn.transpose(x)\n"
                                       "ttnn.transpose(ttnn.empty((3, 40), mesh))\n"
                                       "ttnn.update_cache(put(), put(BIG))")
                           .err;
    expect_has(said,
               "error: something has written infinity over input 0 of op 1 (Transpose, ttnn.transpose at "
               "model.py:12), after that tensor was made. On chip 0, the tensor of shape [3, 40] has 1 infinity at "
               "[2, 3]\n");
    expect_has(said, "model.py:13) made NaN; an input held such values where nothing had written it.");
    expect_has(said, "op 3 (UpdateCache, ttnn.update_cache at model.py:14) made infinity");
    expect_has(said, "op 1 (Transpose, ttnn.transpose at model.py:12) only passed such values on");
}

Test(find, a_call_that_writes_an_argument_without_returning_it_is_the_maker) {
    struct result result =
        run_model(FIND, "def spoil(tensors, **_):\n"
                        "    ttnn.launch('Own')\n"
                        "    for each in tensors[1:]: each.data[...] = put(1, (0, 1), inf).data\n"
                        "    return tensors[-1]\n"
                        "ttnn.FastOperation('generic_op', spoil)([put(), put(), put()])\n"
                        "ttnn.FastOperation('batch_norm', spoil)([put(), put(), put()], training=True)\n"
                        "room = [ttnn.empty((3, 40), mesh) for _ in range(2)]\n"
                        "ttnn.FastOperation('generic_op', spoil)([put(), *room])");
    expect_failure(result, 1, "the same calls had such values in 3 more tensors");
    cr_expect_eq(count_of(result.err, ") made infinity; its inputs were clean."), 3, "%s", result.err);
    cr_expect_eq(count_of(result.err, "tt-dprint: "), 4, "%s", result.err);
}

Test(find, what_an_output_tensor_held_hides_no_fault) {
    expect_failure(run_model(FIND, "room = ttnn.empty((3, 2), mesh)\n"
                                   "ttnn.matmul(put(0), put(inf, shape=(40, 2)), output_tensor=room)"),
                   1, "op 1 (Matmul, ttnn.matmul at model.py:11) made NaN");
}

Test(find, a_fault_that_stays_in_an_output_tensor_is_not_taken_for_unwritten_memory) {
    struct result result = run_model(FIND, "room = put()\n"
                                           "own = ttnn.define('own_cache', ['Own'], lambda x: x * nan)\n"
                                           "for _ in range(2): ttnn.softmax(own(put(), output_tensor=room))");
    expect_failure(result, 1, "ttnn.own_cache at model.py:12) made NaN");
    expect_has(result.err, "2 calls only passed such values on, from op 3 (Softmax");
    cr_expect_eq(count_of(result.err, "error: "), 1, "%s", result.err);
}

Test(find, attention_must_keep_the_unwritten_rest_of_a_cache_out) {
    expect_failure(run_model(FIND, "cache = ttnn.empty((3, 40), mesh)\n"
                                   "ttnn.update_cache(cache, put())\n"
                                   "ttnn.softmax(ttnn.transpose(cache))"),
                   1,
                   "ttnn.softmax at model.py:12) made infinity; an input held such values where nothing had written");
}

Test(find, only_the_values_that_are_asked_for_fail_the_run) {
    const char *model = "x = ttnn.reciprocal(put(1, (0, 1), 0))\n";
    expect_result(run_model("--find nan", model), 0, "", "model.py:10) gave infinity. On these chips a NaN often");
    expect_failure(run_model("--find nan", text_of("%sttnn.add(x, ttnn.neg(x))", model)), 1,
                   "error: op 3 (BinaryNg, ttnn.add at model.py:11) made NaN.");
    expect_quiet(run_model("--find inf", "ttnn.neg(put(nan))"));
    expect_result(run_model(FIND " --op 2", model), 0, "",
                  "model.py:10) made a sought value. The filters leave that out");
}

Test(find, a_loop_gives_one_message) {
    struct result result = run_model(FIND, "for _ in range(50): ttnn.reciprocal(put(0))");
    cr_expect_eq(count_of(result.err, " made infinity"), 1, "%s", result.err);
    expect_failure(result, 1, "49 calls had such values anew too, from op 2 (");
}

Test(find, what_one_process_rank_or_chip_was_given_does_not_hide_what_another_made) {
    put_model("mask.py", 1, "ttnn.transpose(put(-inf))");
    put_model("fault.py", 1, "ttnn.matmul(put(-BIG), put(shape=(40, 2)))");
    expect_failure(
        sh(EXEC FIND " -- sh -c '" PYTHON " mask.py; " PYTHON " fault.py'"), 1,
        "error: op 1 of process 2 (Matmul, ttnn.matmul at fault.py:10) made infinity; its inputs were clean");

    sh_ok(EXEC FIND " --capture rank0 -- " PYTHON " mask.py");
    allow_message("made infinity");
    sh("OMPI_COMM_WORLD_RANK=1 OMPI_COMM_WORLD_SIZE=2 " EXEC FIND " --capture rank%%r -- " PYTHON " fault.py");
    expect_has(sh("tt-dprint decode rank0 rank1").err, "made infinity; its inputs were clean. On chip 0 of rank 1,");

    put_model("mesh.py", 3, "ttnn.matmul(each(inf, BIG, BIG), ttnn.transpose(each(1, 1, 1)))");
    struct result mesh = sh(EXEC FIND " -- " PYTHON " mesh.py");
    expect_failure(mesh, 1,
                   "op 2 (Matmul, ttnn.matmul at mesh.py:10) made infinity; its inputs were clean. On chip 1,");
    expect_has(mesh.err, "the same calls had such values in 1 more tensor,");
}

Test(find, a_collective_only_passes_on_what_another_chip_held) {
    put_model("mask.py", 2, "ttnn.all_gather(each(1, -inf))");
    expect_quiet(sh(EXEC FIND " -- " PYTHON " mask.py"));
    put_model("fault.py", 2, "ttnn.all_gather(ttnn.reciprocal(each(1, 0)))");
    struct result result = sh(EXEC FIND " -- " PYTHON " fault.py");
    cr_expect_eq(count_of(result.err, "made infinity; its inputs were clean. On chip 1,"), 1, "%s", result.err);
    expect_failure(result, 1, "op 2 (AllGather, ttnn.all_gather at fault.py:10) only passed such values on\n");
}

#define TRACE \
    "x, mask = put(), put(0, (0, 0), -inf)\n" \
    "trace = ttnn.begin_trace_capture(mesh)\n" \
    "y = ttnn.neg(ttnn.reciprocal(x))\n" \
    "ttnn.end_trace_capture(mesh, trace)\n"

Test(find, a_traces_result_is_judged_when_the_script_next_uses_it) {
    const char *const unread = "tt-dprint: warning: the results of ops 1-2 were not read: they went into a trace\n";
    struct result healthy = run_model(FIND, TRACE "ttnn.add(mask, mask, output_tensor=x)\n"
                                                  "ttnn.execute_trace(mesh, trace)\n"
                                                  "y.data[...] = inf; y.cpu()");
    expect_output(healthy, "");
    expect_errors(healthy, unread);
    struct result faulty = run_model(FIND, TRACE "ttnn.execute_trace(mesh, trace); y.cpu()\n"
                                                 "ttnn.neg(put(1, (2, 5), 0), output_tensor=x)\n"
                                                 "ttnn.execute_trace(mesh, trace); y.cpu()");
    expect_failure(faulty, 1, unread);
    expect_has(faulty.err,
               "error: the result of op 2 (Unary, ttnn.neg at model.py:12) holds infinity. It was read late, "
               "and the ops before it not at all, so any of them may have made that. On chip 0, the tensor "
               "of shape [3, 40] has 1 infinity at [2, 5]\n");
}

Test(find, an_infinity_after_inputs_that_were_not_read_fails_nothing) {
    struct result result = run_model(FIND, "mesh.load_sub_device_manager(mesh.create_sub_device_manager([1, 2], 0))\n"
                                           "ttnn.neg(ttnn.Tensor([[[inf]]], mesh)).cpu()");
    expect_failure(result, 0, "model.py:11) gave infinity. Not all inputs were read, and a mask may account for it\n");
    expect_has(result.err, "warning: the results of op 1 were not read");
}

Test(find, a_command_whose_tensors_are_out_of_reach_is_not_taken_for_a_clean_one) {
    put_model("model.py", 1, "ttnn.neg(ttnn.neg(put(nan)))");
    struct result result =
        sh(EXEC FIND " -- " PYTHON " -E -c \"import sys; sys.path.append('$PYTHONPATH'); import model\"");
    expect_failure(result, 0, "warning: the results of ops 1-2 were not read: no ttnn call of Python's was seen");
    expect_has(result.err, "warning: no tensor was read, so nothing is known of their values.");
}

Test(find, a_capture_of_the_scan_on_the_device_still_tells_of_its_pages) {
    struct result result = sh("tt-dprint decode $SOURCE/tests/compatibility/2/find.dplog");
    expect_has(result.out, "CB 2 tile #1: Float16_b 1x16 at 0x80020: 1 NaN at [0, 5]\n");
    expect_has(result.err, " held NaN in a page, which may be padding or scratch. First on 0:0-0:TR2");
}

Test(find, a_tapped_page_outside_its_buffer_fails_the_run) {
    put_kernel("k.cpp", "#include <dprint/kernel/tap.hpp>\nstatic dprint_::tap_counts counts;",
               "dprint_::tap_pages(dprint_::register_push_site(DPRINT_CALLERS_SITE_, dprint_::count_to<4>{}), 0, "
               "get_arg_val<uint32_t>(0), 0, counts);");
    expect_failure(sh("tt-dprint run --cb 0:Float32:2:1x16 --args 2 k.cpp"), 0, "");
    struct result result = sh("tt-dprint run --cb 0:Float32:2:1x16 --args 4 k.cpp");
    expect_failure(result, 1, "pushed at k.cpp:10: CB 0 tile #2 starts at 0x");
    cr_expect_eq(count_of(result.err, "error: the program pushed a page that is not inside CB 0."), 1);
}

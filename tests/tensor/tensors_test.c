/* --tensors, and the Python that `exec` loads into its command. */
#include "tests/tensor/script.h"

TestSuite(tensors, .init = prepare_scripts);

static const char *ask_capture(const char *code) {
    put_file("ask.py",
             text_of("import numpy as np, tt_dprint\n"
                     "def read(**filters): return list(tt_dprint.read('c.dplog', type='tensor', **filters))\n%s",
                     code));
    return sh_ok("PYTHONPATH=$BUILD/python " PYTHON " ask.py");
}

Test(tensors, each_result_is_a_line_live_and_offline) {
    struct result live = run_model("--tensors stats --capture c.dplog", "from tt_dprint import mark\n"
                                                                        "mark('layer 3')\n"
                                                                        "ttnn.neg(put(2, (0, 1), -inf))\n"
                                                                        "print('after', flush=True)");
    expect_output(live,
                  "chip 0: ttnn.from_torch at model.py:7 (layer 3): [3, 40] float32 tile DRAM: min 2, max 2, mean "
                  "2, 0 NaN, 1 inf (1 negative), checksum bf641e70aba28f3b\n"
                  "chip 0: op 1 (Unary, ttnn.neg at model.py:12, layer 3): [3, 40] float32 tile DRAM: min -2, max "
                  "-2, mean -2, 0 NaN, 1 inf, checksum 1c3f7a6f8bf05813\n"
                  "after\n");
    expect_output(sh("tt-dprint decode c.dplog; echo after"), live.out);
    expect_output(sh("tt-dprint decode --grep 'min -2' c.dplog | cut -d'(' -f1"), "chip 0: op 1 \n");
    expect_output(sh("tt-dprint decode --chip 1 c.dplog"), "");
}

Test(tensors, json_has_the_call_its_inputs_and_the_figures) {
    struct result result = run_model("--tensors stats --format json --op 1", "def layer(x): return ttnn.softmax(x)\n"
                                                                             "layer(put())");
    cr_expect_eq(count_of(result.out, "\n"), 1, "%s", result.out);
    expect_has(result.out,
               "\"type\":\"tensor\",\"process\":1,\"op\":2,\"op_name\":\"Softmax\",\"op_call\":\"ttnn.softmax "
               "at model.py:10\",\"op_callers\":[\"model.py:11\"],");
    expect_has(result.out,
               "\"tensor\":2,\"role\":\"result\",\"index\":0,\"call_number\":2,\"op_count\":2,\"op_names\":["
               "\"FillPad\",\"Softmax\"],\"inputs\":[1],\"shape\":[3,40],\"dtype\":\"float32\",");
    expect_has(result.out, "\"std\":0.0,\"nan_count\":0,\"inf_count\":0,");
}

Test(tensors, python_gets_the_positions_of_a_find_as_indices) {
    expect_output(run_model("--find inf --capture c.dplog", "put(1, (1, 44, 3), nan, (2, 45, 40))"), "");
    cr_expect_str_eq(ask_capture("print([(each.first_nan, each.first_inf) for each in read()])"),
                     "[((1, 44, 3), None)]\n");
}

#define LARGE \
    "x = ttnn.from_torch(np.random.default_rng(1).random((2, 500, 700)), mesh)\nttnn.transpose(x)\nttnn.neg(x)"

Test(tensors, python_gets_the_values_of_the_chosen_ops_as_an_array) {
    expect_output(run_model("--tensors values --op 1 --quiet --capture c.dplog", LARGE), "");
    cr_expect_str_eq(
        ask_capture("print([each.values is not None for each in read()])\n"
                    "(found,) = read(op=1)\n"
                    "made = np.random.default_rng(1).random((2, 500, 700)).astype('f4').swapaxes(1, 2)\n"
                    "print(np.array_equal(found.values, made), found.values.dtype, found.shape, found.chip)"),
        "[False, True, False]\nTrue float32 (2, 700, 500) 0\n");
}

Test(tensors, stats_keeps_no_values_and_has_the_same_checksums) {
    const char *with_values = run_model("--tensors values", LARGE).out;
    expect_output(run_model("--tensors stats --capture c.dplog", LARGE), with_values);
    expect_output(sh("test $(stat -c %%s c.dplog) -lt 2000"), "");
    cr_expect_str_eq(ask_capture("print(len({each.checksum for each in read()}))"), "3\n");
}

Test(tensors, nothing_is_read_while_a_read_could_wait_for_ever) {
    struct result result =
        run_model("--tensors stats", "x = put()\n"
                                     "ttnn.send_async(x); ttnn.neg(x); ttnn.synchronize_device(mesh)\n"
                                     "ttnn.neg(x)\n"
                                     "mesh.load_sub_device_manager(mesh.create_sub_device_manager([1, 2], 0))\n"
                                     "mesh.is_blocked = True; ttnn.neg(ttnn.neg(x)); mesh.is_blocked = False\n"
                                     "mesh.load_sub_device_manager(mesh.create_sub_device_manager([1], 0))\n"
                                     "ttnn.neg(x); ttnn.launch('Unseen'); ttnn.deallocate(ttnn.neg(x, queue_id=1))\n"
                                     "assert ttnn.reads[-1] == 1");
    expect_failure(result, 0, "");
    expect_errors(result,
                  "tt-dprint: the results of op 7 were not read: no ttnn call of Python's was seen to launch them\n"
                  "tt-dprint: the results of ops 4-5 were not read: the chip was split into sub-devices, where a "
                  "read can wait for ever\n"
                  "tt-dprint: the results of ops 1-2 were not read: an op may have been waiting for work that the "
                  "script had yet to start\n");
    for (const char *op = "368"; *op != 0; op++) {
        expect_has(result.out, text_of("chip 0: op %c (Unary", *op));
    }
}

Test(tensors, the_scripts_own_op_is_not_read_if_the_host_has_a_way_to_keep_it_waiting) {
    const char *const launch = "ttnn.generic_op(put()); ttnn.synchronize_device(mesh); ttnn.neg(put())";
    expect_errors(run_model("--tensors stats", launch), "");
    const char *const ways[] = {"ttnn.get_global_semaphore_address(0)", "ttnn.open_device(num_command_queues=2)"};
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        struct result result = run_model("--tensors stats", text_of("%s\n%s", ways[i], launch));
        expect_failure(result, 0, "the results of op 1 were not read: an op may have been waiting");
        expect_has(result.out, "op 2 (Unary");
    }
}

Test(tensors, what_is_kept_about_freed_tensors_does_not_pile_up) {
    expect_output(run_model("--tensors stats --quiet", "import gc\n"
                                                       "def count_objects_after(calls, x=put()):\n"
                                                       "    for _ in range(calls): x = ttnn.neg(x)\n"
                                                       "    return gc.collect(), len(gc.get_objects())\n"
                                                       "first = count_objects_after(20)[1]\n"
                                                       "print(count_objects_after(200)[1] - first < 100)"),
                  "True\n");
}

Test(tensors, a_tensor_that_cannot_be_read_does_not_stop_the_script) {
    struct result result = run_model("--tensors stats --quiet", "x = put()\n"
                                                                "ttnn.Tensor.tile.tile_shape = [32, 48]\n"
                                                                "ttnn.neg(ttnn.neg(x))\n"
                                                                "print('went on')");
    expect_output(result, "went on\n");
    expect_errors(result,
                  "tt-dprint: warning: cannot read a tensor of ttnn.neg at model.py:12: ValueError: the tensor is "
                  "not made of whole tiles of 32x48\n"
                  "tt-dprint: the results of ops 1-2 were not read: their call failed, or reading them did\n");
}

Test(tensors, a_signal_handlers_exception_and_a_hang_reach_the_script_during_a_read) {
    struct result result =
        run_model("--tensors stats --quiet",
                  "import functools, signal\n"
                  "def on_alarm(*_): raise TimeoutError('alarm')\n"
                  "signal.signal(signal.SIGALRM, on_alarm)\n"
                  "x, hang = put(), RuntimeError('TIMEOUT: device timeout')\n"
                  "for mesh.wait in lambda: signal.raise_signal(signal.SIGALRM), functools.partial(ttnn.throw, hang):\n"
                  "    try: ttnn.neg(x)\n"
                  "    except Exception as error: print(error)");
    expect_output(result, "alarm\nTIMEOUT: device timeout\n");
    expect_errors(result, "tt-dprint: the results of ops 1-2 were not read: their call failed, or reading them did\n");
}

Test(tensors, an_op_is_given_to_no_call_while_two_threads_are_in_one) {
    struct result result =
        run_model("--tensors stats", "import threading\n"
                                     "x, both = put(), threading.Barrier(2)\n"
                                     "slow = ttnn.define('slow', ['Slow'], lambda array: (both.wait(), array)[1])\n"
                                     "other = threading.Thread(target=slow, args=(x,))\n"
                                     "other.start(); slow(x); other.join(); ttnn.neg(x)");
    cr_expect_eq(count_of(result.out, "chip 0: ttnn.slow"), 2, "%s", result.out);
    expect_has(result.out, "chip 0: op 3 (Unary, ttnn.neg at model.py:14)");
    expect_errors(result, "");
}

Test(tensors, without_the_options_nothing_is_read_and_nothing_is_kept_alive) {
    expect_output(run_model("", "import weakref\n"
                                "ttnn.neg(put())\n"
                                "watch = weakref.ref(mesh); del mesh\n"
                                "print(ttnn.reads, watch())"),
                  "[] None\n");
}

Test(tensors, python_starts_as_it_would_without_us) {
    const char *show = PYTHON " -c \"import os, sys; print(sys.path, os.environ.get('PYTHONPATH'), "
                              "getattr(sys.modules.get('sitecustomize'), '__file__', None))\"";
    sh_ok("mkdir own && echo 'print(1)' > own/sitecustomize.py");
    for (const char *const *path = (const char *[]){"-u PYTHONPATH", "PYTHONPATH=", "PYTHONPATH=own", NULL};
         *path != NULL; path++) {
        expect_output(sh(EXEC "-- env %s %s", *path, show), sh_ok("env %s %s", *path, show));
    }
    expect_output(sh(EXEC "-- env PYTHONPATH=own " PYTHON " -c 'from tt_dprint import mark; mark(1)'"), "1\n");
}

Test(tensors, a_request_that_makes_no_sense_gets_an_error) {
    struct result result =
        run_model("--tensors stats --quiet", "from tt_dprint_inside import channel\n"
                                             "def ask(request, **changes):\n"
                                             "    contents = channel.read_from_device(put(), None)\n"
                                             "    contents.facts.update(changes)\n"
                                             "    try: channel.ask(request, [contents])\n"
                                             "    except ValueError as error: print(error)\n"
                                             "ask({}, shards=[[0, 4]]); ask({}, size=1); ask({}, dtype='bfloat9'); "
                                             "ask({}, shape=[3, 65]); ask({'ops': [2, 1]})");
    expect_output(result, "a request's `contents` is malformed: a shard lies outside its file, or on no chip\n"
                          "the tensor has 1 bytes, where its shape and type call for 8192\n"
                          "the tensor's type is not known\n"
                          "the tensor's shape does not fit into its padded shape\n"
                          "a request's `ops` is malformed: it is no range\n");
}

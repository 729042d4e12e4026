/* `diff` of recorded tensors: between two runs, and against an array. */
#include "decoder/diff/align.h"
#include "tests/tensor/script.h"

TestSuite(diff_calls, .init = prepare_scripts);

#define HELPERS \
    "import sys; from tt_dprint import mark; fault = sys.argv[1]\n" \
    "numbers = np.random.default_rng(0)\n" \
    "def load(*shape): return ttnn.from_torch(numbers.normal(size=shape), mesh)\n" \
    "def spoil(at, by): return ttnn.define('neg', ['Unary'], lambda x: -x + np.where(at(x), by, 0))\n" \
    "def place(x): return np.arange(x.size).reshape(x.shape)\n" \
    "reshard = ttnn.define('to_memory_config', ['Reshard'], np.copy)\n"

/* The body begins in line 16. Each word of `faults` gives a capture of that name, with the word in `fault`. */
static void record_on(uint32_t chips, const char *options, const char *faults, const char *body) {
    put_model("model.py", chips, text_of(HELPERS "%s", body));
    sh_ok("for fault in %s; do (" EXEC "--quiet %s --capture $fault -- " PYTHON " model.py $fault) || exit; done",
          faults, options);
}

static void record(const char *faults, const char *body) {
    record_on(1, "--tensors values", faults, body);
}

static const char *differences(const char *arguments) {
    const struct result result = sh("tt-dprint diff %s", arguments);
    cr_expect_eq(result.status, 1, "%s", result.out);
    return result.out;
}

static const char *ask_python(const char *code) {
    put_file("ask.py", text_of("import numpy as np, tt_dprint\n%s", code));
    return sh_ok("PYTHONPATH=$BUILD/python " PYTHON " ask.py");
}

#define LAYERS \
    "x = load(8, 40)\n" \
    "for layer in range(4):\n" \
    "    mark(f'layer {layer}')\n" \
    "    if fault == 'resharded': x = reshard(x)\n" \
    "    w = numbers.normal(size=(40, 40)) / 6\n" \
    "    if fault == 'coarse' and layer == 2: w = np.round(w * 8) / 8\n" \
    "    x = ttnn.matmul(x, ttnn.from_torch(w, mesh))\n" \
    "    x = (spoil(lambda x: place(x) == 85, 2) if fault == 'wrong' and layer == 1 else ttnn.neg)(x)\n"

Test(diff_calls, the_first_call_that_departs_is_named_with_its_element) {
    record("good wrong resharded", LAYERS);
    expect_output(sh("tt-dprint diff good resharded"), "No tensor differs: 13 compared.\nThe captures agree.\n");
    const char *text = differences("resharded wrong");
    expect_has(text, "*       6/4  0.99");
    expect_has(text, "  2  [8, 40]              ttnn.neg at model.py:23 (layer 1)\n        8/5  0.99");
    expect_has(text, "first differ in op 4 (Unary, ttnn.neg at model.py:23, layer 1), whose inputs agree:\n");
    expect_has(text, "  1 of 320 elements differs, in [2, 5]\n  The worst is at [2, 5]: A ");
    expect_has(text, "5 of 13 tensors differ.");
    expect_has(sh_ok("tt-dprint diff --pcc 0.9 good wrong"), "All 13 tensors pass, and 8 of them are equal.\n");
    expect_has(sh_ok("tt-dprint diff --op 1-3 good wrong"), "No tensor differs: 3 compared.\n");
    expect_has(
        differences("--op ttnn.matmul good wrong"),
        "Of the chosen calls, the runs first differ in op 5 (Matmul, ttnn.matmul at model.py:22, layer 2), but an "
        "input of it differs already:\n");
    expect_failure(sh("tt-dprint diff good - < wrong"), 2, "- must be read again");
}

Test(diff_calls, a_weight_is_blamed_and_not_the_call_that_uses_it) {
    record("good coarse", LAYERS);
    const char *text = differences("good coarse");
    expect_has(text, "first differ in ttnn.from_torch at model.py:22 (layer 2), which comes from the script:\n");
    expect_has(text, "  It is first used as input 1 of op 5 (Matmul, ttnn.matmul at model.py:22, layer 2)\n");
    cr_expect_eq(count_of(text, "\n*"), 1, "%s", text);
}

Test(diff_calls, checksums_alone_name_the_run_of_five_that_differs) {
    record_on(1, "--tensors stats", "good flaky",
              "x = load(8, 40)\n"
              "for run in range(5):\n"
              "    y = (spoil(lambda x: place(x) == 0, 1) if fault == 'flaky' and run == 3 else ttnn.neg)(x)\n"
              "    ttnn.add(y, x)\n");
    const char *text = differences("--pcc 0.5 good flaky");
    expect_has(text, "*         7         -              -  [8, 40]");
    expect_has(text, "first differ in op 7 (Unary, ttnn.neg at model.py:18), whose inputs agree:\n");
    expect_has(text, "only the checksum, so no tolerance applies.");
}

/* Lines alone would pair k with q, and v with k. */
Test(diff_calls, a_call_that_only_gives_its_inputs_values_is_answered_by_that_input) {
    record("good wrong", LAYERS "reshard(x)\n");
    expect_has(differences("--op ttnn.to_memory_config good wrong"), "ttnn.neg at model.py:23 (layer 3)");
    expect_failure(sh("tt-dprint diff --op ttnn.nag good wrong"), 1, "good has no op that matches 'ttnn.nag'");
}

Test(diff_calls, an_edit_that_moves_every_line_pairs_no_call_with_its_neighbour) {
    const char *calls = "q = ttnn.matmul(x, load(40, 40))\nk = ttnn.matmul(x, load(40, 40))\n"
                        "v = ttnn.matmul(x, load(40, 40))\nttnn.add(ttnn.add(q, k), v)\n";
    record("before", text_of("x = ttnn.neg(load(8, 40))\n%s", calls));
    record("after", text_of("x = spoil(np.isfinite, 1e-3)(load(8, 40))\nx = reshard(x)\n%s", calls));
    expect_has(sh_ok("tt-dprint diff --pcc 0.999 before after"), "All 10 tensors pass, and 4 of them are equal.\n");
}

Test(diff_calls, weights_may_be_loaded_in_another_order) {
    record("early late", "weights = [numbers.normal(size=(40, 40)) + (fault == 'late') * 1e-4 for _ in range(5)]\n"
                         "x = load(8, 40)\n"
                         "early = [ttnn.from_torch(w, mesh) for w in weights[::-1]] if fault == 'early' else None\n"
                         "for w in weights: x = ttnn.matmul(x, early.pop() if early else ttnn.from_torch(w, mesh))\n");
    expect_has(sh_ok("tt-dprint diff --pcc 0.999 early late"), "All 11 tensors pass, and 1 of them are equal.\n");
    expect_has(sh_ok("tt-dprint diff --pcc 0.999 late early"), "All 11 tensors pass");
}

Test(diff_calls, calls_that_only_one_run_has_are_told_apart) {
    record("good cast replaced swapped short",
           "x, y = ttnn.neg(load(8, 40)), ttnn.neg(load(8, 40))\n"
           "if fault == 'cast': x = ttnn.define('typecast', ['Typecast'], np.round)(x)\n"
           "z = ttnn.define('subtract', ['Binary'], np.subtract)(*((y, x) if fault == 'swapped' else (x, y)))\n"
           "if fault != 'short': (ttnn.reciprocal if fault == 'replaced' else ttnn.neg)(z)\n");
    expect_has(differences("good cast"),
               "in op 3 (Typecast, ttnn.typecast at model.py:17), where run A has another call");
    expect_has(differences("good replaced"),
               "in op 4 (Unary, ttnn.reciprocal at model.py:19), where run A has another");
    expect_has(differences("good swapped"), "  Its input 0 in B is from op 2 (Unary, ttnn.neg at model.py:16)\n");
    expect_has(differences("good short"), "Run A has 1 result that run B lacks, the [8, 40] of op 4 (Unary, ");
}

Test(diff_calls, a_call_is_not_blamed_for_what_was_not_read_or_not_written) {
    allow_message("were not read");
    record("good traced", "x = load(8, 40)\n"
                          "trace = ttnn.begin_trace_capture(mesh)\n"
                          "y = ttnn.neg(spoil(np.isfinite, fault == 'traced')(x))\n"
                          "ttnn.end_trace_capture(mesh, trace)\n"
                          "ttnn.execute_trace(mesh, trace)\n"
                          "ttnn.neg(y)\n");
    const char *text = differences("good traced");
    expect_has(text, "op 2 (Unary, ttnn.neg at model.py:18), but not all that led to it was read");
    expect_has(text, "In both runs, the results of ops 1-2 were not read: they went into a trace.\n");
    record("one two", "x = ttnn.empty([8, 40], mesh); x.data[...] = len(fault) + ord(fault[0])\nttnn.neg(x)");
    expect_has(differences("one two"), "which was given memory that nothing had written:\n");
}

Test(diff_calls, only_a_call_that_is_compared_excuses_parts_that_may_be_unwritten) {
    const char *sent = "send = ttnn.define('point_to_point', ['Send'], lambda x: x + (place(x) == int(fault)))\n"
                       "x = reshard(send(load(2, 40)))\n";
    record("1 2", text_of("%sx.cpu()", sent));
    expect_has(differences("1 2"), "This call leaves parts of its result unwritten");
    record("10 40 41", text_of("%sttnn.define('slice', ['Slice'], lambda x: x[:, :1])(x)", sent));
    expect_has(sh_ok("tt-dprint diff 40 41"), "All 3 tensors pass");
    expect_has(sh_ok("tt-dprint diff --op 1 40 41"), "The captures agree");
    expect_has(differences("10 40"), "first differ in op 3 (Slice");
    expect_has(differences("--op 1 10 40"), "first differ in op 1 (Send");
}

Test(diff_calls, the_chip_that_differs_is_named) {
    record_on(
        2, "--tensors values", "good wrong",
        "x = load(2, 8, 40)\n"
        "y = (spoil(lambda x: place(x) == 330, np.nan) if fault == 'wrong' else ttnn.neg)(x)\n"
        "ttnn.all_gather(y)\nnp.save('parts', np.hstack(-x.data).astype('f')); np.save('rows', np.vstack(-x.data))");
    const char *text = differences("good wrong");
    expect_has(text, "  It differs on 1 of 2 chips: chip 1\n  1 of 640 elements differs, in [0, 10]; 1 with a NaN or ");
    expect_has(text, "The worst is at [0, 10] on chip 1: ");
    expect_has(differences("--chip 0 good wrong"), "all_gather at model.py:18), but not all that led to it was read");
    expect_has(sh_ok("tt-dprint diff --op 1 good parts.npy"), "Chips:         2 of 2, joined along dimension 1\n");
    expect_has(differences("--op 1 wrong rows.npy"), "joined along dimension 0; not passing: chip 1\n");
}

Test(diff_calls, nothing_to_compare_is_no_agreement) {
    record("with", "ttnn.neg(put())");
    record_on(1, "", "without", "ttnn.neg(put())");
    expect_failure(sh("tt-dprint diff with without"), 1, "without has no tensors to compare");
    expect_failure(sh("tt-dprint diff without without"), 1, "neither without nor without has a print or a tensor");
    expect_failure(sh("tt-dprint diff --op sdpa with with"), 1, "with has no op that matches 'sdpa'");
}

Test(diff_calls, an_array_is_compared_with_the_result_of_the_op) {
    record("good",
           "x = load(2, 5, 40); y = ttnn.neg(x); ttnn.neg(y); ttnn.transpose(x)\n"
           "np.save('same', -x.data[0]); np.save('merged', -x.data.reshape(1, 10, 40))\n"
           "np.save('turned', x.data.reshape(5, 2, 40)); off = -x.data[0]; off[1, 2:4, 7] += 1; np.save('off', off)");
    expect_has(sh_ok("tt-dprint diff --op 1 good same.npy"), "PCC:           1.000000\nVerdict:       matches\n");
    expect_has(sh_ok("tt-dprint diff --op 1 merged.npy good"), "matches\n");
    expect_has(differences("--op 1 good off.npy"), "  2 of 400 elements differ, in [1, 2:4, 7]\n");
    expect_has(sh_ok("tt-dprint diff --op 1 --pcc 0.99 good off.npy"), "Verdict:       passes by PCC\n");
    expect_has(differences("--op ttnn.neg good same.npy"),
               "--op chooses 2 calls with a result of this shape, and 1 of ");
    expect_has(differences("good same.npy"), "The verdict is on the last; --op chooses another.\nResult:        op 2 ");
    expect_failure(sh("tt-dprint diff --op 1 good turned.npy"), 2, "shape [5, 2, 40]. good has [2, 5, 40] of op 1\n");
    expect_failure(sh("tt-dprint diff --op gen good same.npy"), 1, "good has no op that matches 'gen'");
    record_on(1, "--tensors stats", "light", "ttnn.neg(load(2, 5, 40))");
    expect_failure(sh("tt-dprint diff --op 1 light same.npy"), 1,
                   "without its elements. --tensors values records them");
}

Test(diff_calls, python_and_json_give_each_figure_as_numpy_does) {
    record("good wrong", LAYERS);
    cr_expect_str_eq(
        ask_python(
            "a, b = ([t.values for t in tt_dprint.read(run, type='tensor', op=8)][0] for run in ('good', 'wrong'))\n"
            "runs, golden = tt_dprint.diff('good', 'wrong'), tt_dprint.diff('wrong', a, op='model.py:23', pcc=0)\n"
            "for last in runs.tensors[-1], golden.tensors[-1], tt_dprint.diff('wrong', a, op=8):\n"
            "    assert abs(last.pcc - np.corrcoef(a.ravel(), b.ravel())[0, 1]) < 1e-9 and last.pcc < 1\n"
            "    assert last.largest_error == np.abs(a.astype(float) - b).max()\n"
            "    assert last.mismatches == np.count_nonzero(a != b)\n"
            "assert runs.pcc == min(each.pcc for each in runs.tensors)\n"
            "first = runs.first\n"
            "print(first.actual.op, first.actual.line, first.expected.label, first.worst_position, first.departs)"),
        "4 model.py:23 layer 1 (2, 5) True\n");
    expect_has(differences("--format json good wrong"), "{\"schema\":1,\"type\":\"diff\",\"agrees\":false,\"pcc\":0.9");
    expect_failure(sh("tt-dprint diff --format trace good wrong"), 2, "diff has --format text and json");
}

Test(diff_calls, op_takes_names_calls_and_lines_as_people_type_them) {
    record("run",
           "def layer(x): return ttnn.softmax(x)\nx = layer(put())\nttnn.matmul(x, ttnn.transpose(x))\nlayer(x)");
    static const struct {
        const char *list, *ops;
    } cases[] = {
        {"Soft*", "2 6"},
        {"fillpad", "2 6"},
        {"ttnn.matmul", "4"},
        {"TRANSPOSE; op 4", "3 4"},
        {"model.py:16", "2 6"},
        {"./model.py: 19", "6"},
        {"/home/model.py:17-18", "2 3 4"},
        {"model.py", "2 3 4 6"},
        {"ttnn.softmax at model.py:17", "2"},
        {"[1 matmul]", "2 4"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        expect_output(
            sh("echo $(tt-dprint decode --op '%s' run | sed -nE 's/^chip 0: op ([0-9]+).*/\\1/p')", cases[i].list),
            text_of("%s\n", cases[i].ops));
    }
    expect_result(
        sh("tt-dprint decode --op mutmal,del.py:16 run"), 0, "",
        "matches 'mutmal'. --stats-by op lists their names, calls and lines\ntt-dprint: --op has found no op");
    expect_failure(sh("tt-dprint decode --op 3x run"), 2, "expected a comma at position 2");
    expect_failure(sh("tt-dprint decode --op model.py:x run"), 2, "expected a number at position 10");
    expect_failure(sh("tt-dprint decode --op '-1' run"), 2, "expected an op at position 1");
}

/* No content is the same in both, so there is no anchor. Every ninth step of the second series is extra. */
Test(diff_calls, a_long_series_stays_in_step_through_many_insertions, .init = enter_test_folder) {
    SCOPED_MEMORY step_series a = {0};
    SCOPED_MEMORY step_series b = {0};
    for (size_t i = 0; i < 5000; i++) {
        if (i % 8 == 3) {
            VECTOR_PUSH(&b, ((struct aligned_step){.kind = i % 5, .content = 1, .given = UINT64_MAX}));
        }
        VECTOR_PUSH(&a, ((struct aligned_step){.kind = i % 5, .content = 2, .given = i % 40, .place = 1, .id = i}));
        VECTOR_PUSH(&b, ((struct aligned_step){.kind = i % 5, .content = 3, .given = i % 40, .place = 2, .id = i}));
    }
    cr_assert(align_steps(&a, &b));
    VECTOR_FOR(step, &a) {
        cr_assert(step->partner != NO_PARTNER && b.items[step->partner].id == step->id, "step %zu", step->id);
    }
}

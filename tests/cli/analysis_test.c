/* Captures as data: filters, order, JSON, traces, statistics, diff, and many ranks. */

#include "tests/support/rig.h"

static void capture_two_chips(void) {
    put_file("helper.h", "static void help(void) { DPRINT(\"helper\\n\"); }\n");
    put_kernel("k.c", "#include \"helper.h\"",
               "DPRINT(\"first {}\\n\", 1);\nDPRINT(\"sec\");\nDPRINT(\"ond\\n\");\nhelp();");
    sh_ok("tt-dprint run --device emu:n300 --on '(0,0)-(1,0)' --capture c.dplog BR,TR1,ER=k.c");
}

static void python(const char *script) {
    put_file("script.py", text_of("import json\ndef refuse(word): raise ValueError(word)\n%s", script));
    sh_ok(PYTHON " script.py");
}

Test(analysis, filters_narrow_by_place_source_and_text) {
    capture_two_chips();
    const char *one = "tt-dprint decode c.dplog --chip 1 --core 1,0 --risc tr1";
    expect_output(sh("%s", one), "1:1-0:TR1: first 1\n1:1-0:TR1: second\n1:1-0:TR1: helper\n");
    expect_output(sh("%s --source k.c:11-12", one), "1:1-0:TR1: second\n");
    expect_output(sh("%s --source ./helper.h --source k.c:10 --location", one),
                  "1:1-0:TR1: k.c:10: first 1\n1:1-0:TR1: helper.h:1: helper\n");
    expect_output(sh("%s --grep '^sec.nd$' --launch 1", one), "1:1-0:TR1: second\n");
    expect_output(sh("tt-dprint decode c.dplog --eth-core all --grep first | sort"),
                  "0:0-0:ER: first 1\n1:0-0:ER: first 1\n");
    expect_output(sh("TT_METAL_DPRINT_CORES=1,0 TT_METAL_DPRINT_CHIPS=0 TT_METAL_DPRINT_RISCVS=BR tt-dprint decode "
                     "c.dplog --grep helper"),
                  "0:1-0:BR: helper\n");
    expect_result(sh("%s --launch 2", one), 0, "", "there are 40 prints, but none passes the filters");
    expect_result(sh("%s --source elper.h", one), 0, "", "none passes the filters");
    expect_output(sh("tt-dprint run --on all --riscs BR,NC --core 7,9 --risc NC --source k.c:10 k.c"),
                  "0:7-9:NC: first 1\n");
}

Test(analysis, a_filter_that_is_given_twice_keeps_what_either_keeps) {
    /* Options for both sides, and the two filters. */
    static const char *const pairs[][3] = {
        {"", "--chip 0", "--chip 1"},
        {"", "--core 0,0", "--core 1,0"},
        {"", "--core 1,0", "--eth-core all"},
        {"", "--risc BR", "--risc TR1"},
        {"", "--source k.c:10", "--source helper.h"},
        {"", "--source k.c:10", "--source k.c:11-12"},
        {"", "--grep first", "--grep helper"},
        {"", "--grep '^(s)econd$'", "--grep 'h(e)lp\\1r'"},
        {"--format json", "--grep first", "--grep helper"},
    };
    capture_two_chips();
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        sh_ok("keep() { tt-dprint decode c.dplog %s \"$@\" | sort; }; keep %s > one; keep %s > other; "
              "test -s one && test -s other && keep %s %s | diff - <(sort one other)",
              pairs[i][0], pairs[i][1], pairs[i][2], pairs[i][1], pairs[i][2]);
    }
    expect_output(sh("tt-dprint decode c.dplog --launch 5 --launch 1 --rank 0 --rank 3 --op all --op 4 | wc -l"),
                  "30\n");
    expect_output(sh("tt-dprint decode c.dplog --grep '' --grep first | wc -l"), "30\n");
    expect_failure(sh("tt-dprint decode c.dplog --grep '(' --grep ')'"), 2, "the pattern '(' is no extended regular");
}

Test(analysis, sorting_merges_riscs_by_cycle_across_a_wrap_and_keeps_each_ones_order) {
    allow_message("waited for room to print"); /* its rings are small */
    put_kernel("k.c", "", "for (int i = 0; i < 400; i++) { DPRINT(\"{}\\n\", i); }");
    sh_ok("tt-dprint run --device emu:n300 --on '(0,0)-(1,1)' --riscs all --buffer-size 1020 --capture c.dplog "
          "--format json k.c > live; tt-dprint decode --sort time --format json c.dplog > sorted");
    python("live, ordered = ([r for r in map(json.loads, open(name)) if r['type'] == 'print'] for name in ('live', "
           "'sorted'))\n"
           "def cycles(records, chip): return [r['cycle'] for r in records if r['chip'] == chip]\n"
           "def by_risc(records): return sorted(records, key=lambda r: (r['chip'], r['core'], r['risc']))\n"
           "assert len(live) == 16000 and by_risc(live) == by_risc(ordered)\n"
           "for chip in 0, 1:\n"
           "    assert cycles(ordered, chip) == sorted(cycles(live, chip)) != cycles(live, chip)\n"
           "    assert len({cycle >> 32 for cycle in cycles(live, chip)}) == 2\n"
           "times = [r['time_ns'] for r in ordered]\n"
           "assert all(later > earlier - 1000 for earlier, later in zip(times, times[1:]))\n");
    expect_has(sh_ok("tt-dprint decode --time c.dplog"), "0:0-0:BR: [   4.29");
}

Test(analysis, json_is_typed_and_stays_valid_for_any_value) {
    put_kernel("k.cpp", "", CODE({
                   DPRINT_SPAN("outer {}", 3);
                   DPRINT("{} {} {} {} {}\n", -5, 0.5f, true, 'c', "text");
                   DPRINT("{} {} {} {}\n", __builtin_nanf(""), -__builtin_inf(), UINT64_MAX, "\"\\\x01\xff");
                   DPRINT_CB(0);
                   DPRINT_TILE(0, 0);
                   DPRINT_TILE(0, 5);
                   for (int i = 0; i < 3000; i++) {
                       DPRINT("{}", i);
                   }
               }));
    expect_failure(
        sh("tt-dprint run --on 1,2 --cb 0:Int32:1:1x16 --when-full drop --buffer-size 1020 --format json k.cpp > out"),
        0, "prints lost: 0:1-2:BR ");
    python("records = [json.loads(line, parse_constant=refuse) for line in open('out', encoding='utf-8')]\n"
           "plain, odd, cb, tile, refused = records[:5]\n"
           "assert all(r['schema'] == 1 for r in records)\n"
           "assert {k: plain[k] for k in ('type', 'chip', 'core', 'risc', 'launch', 'file', 'line', 'text', 'args')} "
           "== dict(\n"
           "    type='print', chip=0, core=[1, 2], risc='BR', launch=1, file='k.cpp', line=10, text='-5 0.5 true c "
           "text\\n', args=[-5, 0.5, True, 'c', 'text'])\n"
           "assert plain['cycle'] < odd['cycle'] and plain['arg_types'] == ['i32', 'f32', 'bool', 'char', 'string']\n"
           "assert odd['args'] == ['nan', '-inf', str(2**64 - 1), '\"\\\\\\x01\\ufffd'] and "
           "odd['text_hex'].endswith('01ff0a')\n"
           "assert (cb['type'], cb['pages'], cb['free']) == ('cb', 1, 1)\n"
           "assert (tile['type'], tile['format'], tile['values']) == ('tile', 'Int32', [[0] * 16])\n"
           "assert 'BAD TILE POINTER' in refused['error']\n"
           "assert any(r['type'] == 'lost' and r['count'] > 0 for r in records)\n"
           "assert [(r['text'], r['ended']) for r in records if r['type'] == 'span'] == [('outer 3', False)]\n");
}

Test(analysis, a_trace_has_tracks_instants_durations_waits_and_counters) {
    allow_message("waited for room to print"); /* its rings are small */
    put_kernel("k.c", "", CODE({
                   DPRINT_SPAN("outer");
                   for (int i = 0; i < 50; i++) {
                       DPRINT_SPAN("inner {}", i);
                       DPRINT("print {}\n", i);
                   }
                   cb_push_back(DPRINT_RISC, 1);
                   DPRINT_CB(DPRINT_RISC);
               }));
    sh_ok("tt-dprint run --riscs BR,NC --cb 0:Float32:2 --cb 1:Float32:2 --buffer-size 256 --format trace k.c > out");
    python(
        "events = json.load(open('out'), parse_constant=refuse)['traceEvents']\n"
        "tracks = {e['args']['name']: e['tid'] for e in events if e['name'] == 'thread_name'}\n"
        "assert sorted(tracks) == ['0:0-0:BR', '0:0-0:NC']\n"
        "own = {e['name']: e for e in events if e['tid'] == tracks['0:0-0:NC']}\n"
        "outer, inner, instant = own['outer'], own['inner 7'], own['print 7']\n"
        "assert (outer['ph'], instant['ph']) == ('X', 'i')\n"
        "assert outer['ts'] < inner['ts'] < instant['ts'] < inner['ts'] + inner['dur'] < outer['ts'] + outer['dur']\n"
        "assert own['0:0-0 CB 1']['args'] == {'filled': 1} and any(e.get('cat') == 'stall' for e in events)\n");
}

Test(analysis, statistics_count_by_site_and_draw_the_cores) {
    put_kernel("k.c", "",
               "for (uint32_t i = 0; i <= 10u * get_absolute_logical_x(); i++) { DPRINT(\"loop {}\\n\", i); "
               "}\nDPRINT(\"end\\n\");");
    const char *out = sh_ok("tt-dprint run --on '(0,0)-(2,1)' --capture c.dplog k.c > /dev/null; tt-dprint decode "
                            "--stats c.dplog | tr -s ' '");
    expect_has(out, " 66 k.c:10 ");
    expect_has(out, " 6 k.c:11 ");
    expect_has(out, " 1 2 12 22\n");
}

Test(analysis, diff_ignores_the_schedule_and_shows_the_first_divergence) {
    allow_message("waited for room to print"); /* its rings are small */
    put_kernel("k.c", "",
               "for (uint32_t i = 0; i < get_arg_val(1); i++) { DPRINT(\"value {}\\n\", i == 70 ? get_arg_val(0) : i); "
               "}\n((uint32_t *)get_write_ptr(0))[300] = get_arg_val(2);\nDPRINT_TILE(0, 0);");
    allow_message("prints lost"); /* in the capture with gaps */
    sh_ok("record() { tt-dprint run --on '(0,0)-(1,0)' --cb 0:UInt32:1 --buffer-size 256 --capture $1 --seed $2 --args "
          "$3 $4 k.c > /dev/null; }; "
          "record a 1 5,100,0; record same 2 5,100,0; record value 3 6,100,0; record tile 4 5,100,9; record gaps 1 "
          "5,100,0 --when-full=drop");
    expect_output(sh("tt-dprint diff a same"), "The captures agree: 202 prints of 2 RISCs.\n");
    expect_result(sh("tt-dprint diff --core 1,0 a value"), 1,
                  "0:1-0:BR diverges at its print 71:\n  A: k.c:10: value 5\n  B: k.c:10: value 6\nThe captures differ "
                  "on 1 of 1 RISC.\n",
                  "");
    struct result tile = sh("tt-dprint diff a tile");
    expect_has(tile.out, "1 of 1024 elements differ\n    in row 2; column 28; 1 in face 1\n");
    expect_has(tile.out, "[2, 28]: A 0, B 9\n");
    expect_has(sh("tt-dprint diff a gaps").out, "where a capture has a gap");
    expect_has(
        sh("tt-dprint run --cb 0:UInt32:1 --capture fewer --args 5,100,0 k.c > /dev/null; tt-dprint diff a fewer").out,
        "  B: (no more prints)\n");
    expect_failure(sh("head -c -5 same > cut; tt-dprint diff a cut"), 1, "cut is damaged");
}

Test(analysis, ranks_under_mpirun_get_their_own_files_and_stay_apart_when_merged) {
    const char *mpirun = "OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 mpirun --oversubscribe --mca "
                         "oob_tcp_if_include lo --mca plm_rsh_agent false -n 3";
    const char *elf = build_kernel("k.c", "", "DPRINT(\"rank {}\\n\", get_arg_val(0));");
    sh_ok("TT_METAL_DPRINT_FILE=text-%%r %s sh -c 'exec tt-dprint run --args $OMPI_COMM_WORLD_RANK --capture "
          "%%h-%%r.dplog %s'",
          mpirun, elf);
    expect_output(sh("cat text-2; tt-dprint decode \"$(uname -n)\"-*.dplog | sort"),
                  "0:0-0:BR: rank 2\n0/0:0-0:BR: rank 0\n1/0:0-0:BR: rank 1\n2/0:0-0:BR: rank 2\n");
    expect_output(sh("tt-dprint decode --rank 1 --format json *.dplog | grep -c "
                     "\"\\\"rank\\\":1,\\\"host\\\":\\\"$(uname -n)\\\"\""),
                  "1\n");
    expect_has(sh("%s tt-dprint run --capture shared.dplog %s", mpirun, elf).err,
               "which 3 ranks would write at once. Put %r into the name");
}

Test(analysis, sorting_puts_the_gap_of_an_overwritten_ring_before_its_prints_and_merges_those) {
    put_kernel("k.c", "", "for (int i = 0; i < 400; i++) { DPRINT(\"{}\\n\", i); }");
    struct result both =
        sh("tt-dprint run --on '(0,0)-(1,0)' --riscs BR,NC --when-full overwrite --buffer-size 1020 --capture c.dplog "
           "--format json k.c > live; tt-dprint decode --sort time --format json c.dplog > sorted");
    cr_expect(both.status == 0 && count_of(both.err, "prints lost: ") == 2, "%s", both.err);
    python("live, ordered = ([r for r in map(json.loads, open(name)) if r['type'] in ('print', 'lost')]\n"
           "                 for name in ('live', 'sorted'))\n"
           "def cycles(records): return [r['cycle'] for r in records]\n"
           "def by_risc(records):\n"
           "    return [(r['type'], r.get('text')) for r in sorted(records, key=lambda r: (r['core'], r['risc']))]\n"
           "assert sum(r['type'] == 'lost' for r in live) == 4 and by_risc(live) == by_risc(ordered)\n"
           "assert cycles(live) != sorted(cycles(live)) and cycles(ordered) == sorted(cycles(ordered))\n");
}

Test(analysis, statistics_label_every_kind_of_site) {
    allow_message("waited for room to print"); /* its rings are small */
    put_kernel("k.cpp", "",
               "DPRINT << \"x = \" << 5 << ENDL();\nDPRINT_TILE(0, 0);\nDPRINT_CB(0);\nDPRINT(\"\\nlate {}\\n\", 1);\n"
               "DPRINT_SPAN(\"work\");\nDPRINT << ENDL();\nDPRINT(\"\\n\");");
    expect_has(sh_ok("tt-dprint run --cb 0:Float32:1 --stats k.cpp | tr -s ' '"),
               " 1 k.cpp:10 DPRINT << ..., at first: x = 5\n 1 k.cpp:11 DPRINT_TILE\n 1 k.cpp:12 DPRINT_CB\n"
               " 1 k.cpp:13 late {}\n 1 k.cpp:14 DPRINT_SPAN work\n 1 k.cpp:15 DPRINT << ...\n"
               " 1 k.cpp:16 (an empty line)\n");
}

Test(analysis, a_folder_of_numpy_files_holds_only_the_latest_runs_and_the_users_own) {
    put_kernel("k.c", "", "DPRINT_TILE(0, 0); DPRINT_TILE(0, 0);");
    expect_failure(
        sh("tt-dprint run --on '(0,0)-(1,0)' --cb 0:Float32:1 --buffer-size 16384 --capture c.dplog k.c > /dev/null && "
           "tt-dprint decode --npy out c.dplog c.dplog > /dev/null && touch out/golden.npy out/device-0_mine.npy"),
        0, "wrote 8 NumPy files to out\n");
    expect_failure(sh("tt-dprint decode --npy out --grep '(' c.dplog"), 2, "no extended regular expression");
    expect_result(sh("tt-dprint decode --npy out --core 1,0 c.dplog > /dev/null && LC_ALL=C ls out"), 0,
                  "device-0_mine.npy\ndevice-0_worker-core-1-0_BRISC_000000_cb0.npy\n"
                  "device-0_worker-core-1-0_BRISC_000001_cb0.npy\ngolden.npy\n",
                  "wrote 2 NumPy files to out, in place of 8 of an earlier run");
    struct result none = sh("tt-dprint decode --npy out --core 5,5 c.dplog && LC_ALL=C ls out");
    expect_result(none, 0, "device-0_mine.npy\ngolden.npy\n",
                  "wrote 0 NumPy files to out, in place of 2 of an earlier run");
    expect_has(none.err, "none passes the filters");
}

Test(analysis, filters_beyond_their_limits_are_refused) {
    static const struct {
        const char *option, *cause;
    } refused[] = {
        {"--source $(printf 'a%.0s' $(seq 65537))", "--source is longer than the limit of 65536 bytes"},
        {"--source k.c:$(seq -s, 4097)", "limit of 4096 items"},
        {"--kernel $(seq -s, 4097)", "--kernel has more than the limit of 4096 items"},
    };
    capture_two_chips();
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        expect_failure(sh("tt-dprint decode c.dplog %s", refused[i].option), 2, refused[i].cause);
    }
}

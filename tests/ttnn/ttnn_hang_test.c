/* Hangs and assertions that are planted in kernels on the real wheel. tests/ttnn/hangs has the kernels. */
#include <signal.h>
#include <stdlib.h>

#include "tests/hang/unwrapped.h"
#include "tests/ttnn/ttnn.h"

#define HANGS TTNN_TESTS "/hangs"
#define STOP "--hang-after 0.3 --on-hang stop"

TestSuite(ttnn_hang, .init = require_ttnn);

static struct result plant(const char *variables, const char *options, const char *steps) {
    return run_ttnn(variables, options, text_of(HANGS "/plant.py %s", steps));
}

/* As in "writer.cpp:18", for the line that ends with this comment. */
static const char *line_of(const char *file, const char *comment) {
    return text_of("%s:%s", file, sh_ok("grep -n '// %s$' " HANGS "/%s | cut -d: -f1 | tr -d '\\n'", comment, file));
}

/* One line for each unfinished RISC of report.json, and for each sentence. */
static const char *summarize_json(void) {
    put_file(
        "summary.py",
        "import json, os\n"
        "hang, = (r for r in map(json.loads, open('report.json')) if r['type'] == 'hang')\n"
        "for group in hang['groups']:\n"
        "    for risc in group['riscs']:\n"
        "        lines = risc.get('stack') or [risc[k] for k in ['last_queued'] if k in risc]\n"
        "        values = (f'{k}={risc[k]}' for k in 'cb semaphore wanted present due'.split() if k in risc)\n"
        "        places = (f'{os.path.basename(s[\"file\"])}:{s[\"line\"]}' for s in lines)\n"
        "        print(risc['risc'], risc.get('call') or risc.get('waits_for') or risc['state'], *values, *places)\n"
        "    print(*group['causes'], sep='\\n')\n");
    return sh_ok(PYTHON " summary.py");
}

static void check_every_kind(void) {
    static const struct {
        const char *wait, *file, *comment;
    } kinds[] = {
        {"BR cb_wait_front cb=0 wanted=2 present=1", "writer.cpp", "too few pages"},
        {"NC cb_reserve_back cb=1 wanted=1 present=0", "reader.cpp", "no room"},
        {"BR noc_semaphore_wait semaphore=1 wanted=3 present=2", "writer.cpp", "semaphore"},
        {"BR noc_semaphore_wait_min semaphore=1 wanted=4 present=0", "writer.cpp", "semaphore min"},
        {"BR noc_semaphore_wait semaphore=1 wanted=5 present=0", "writer.cpp", "semaphore object"},
        {"BR Semaphore::down semaphore=1 wanted=6 present=0", "writer.cpp", "semaphore down"},
        {"BR noc_async_read_barrier due=2", "writer.cpp", "read barrier"},
        {"BR noc_async_write_barrier due=1", "writer.cpp", "write barrier"},
        {"BR cb_wait_front cb=2 wanted=1 present=0", "writer.cpp", "object wait"},
        {"NC cb_wait_front cb=3 wanted=2 present=0", "reader.cpp", "buffer object"},
        {"TR2 coprocessor", "compute.cpp", "no math"},
        {"TR0 cb_wait_front cb=5 wanted=2 present=1", "compute.cpp", "compute pages"},
        {"TR2 cb_reserve_back cb=16 wanted=1 present=0", "compute.cpp", "compute room"},
        {"TR0 cb_wait_front cb=4 wanted=1 present=0", "compute.cpp", "compute input"},
        {"TR1 mailbox_read", "compute.cpp", "mailbox"},
    };
    struct result result = plant("", STOP " --format json", "ALL > report.json");
    expect_failure(result, 1, "tt-dprint: hang: nothing has moved for ");
    const char *summary = summarize_json();
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        expect_has(summary, text_of("%s %s\n", kinds[i].wait, line_of(kinds[i].file, kinds[i].comment)));
    }
    expect_has(summary, text_of(" %s %s\n", line_of("writer.cpp", "helper"), line_of("writer.cpp", "caller")));
    expect_has(summary, "BR running\n");
    expect_has(summary, "for 2 pages of CB 0, but its producer, reader.cpp on NC, has finished.");
    expect_has(summary,
               text_of(": BR waits at %s for a push to CB 2 by NC, which waits at %s for a push to CB 3 by BR.",
                       line_of("writer.cpp", "object wait"), line_of("reader.cpp", "buffer object")));
    expect_has(summary, "by TR2, which waits for the co-processor, perhaps behind TR0");
    expect_has(summary, "the packer waits in tile_regs_wait for a tile_regs_commit that will not come");
}

Test(ttnn_hang, every_kind_of_wait_has_its_line_and_values_on_wormhole) {
    check_every_kind();
}

Test(ttnn_hang, every_kind_of_wait_has_its_line_and_values_on_blackhole) {
    use_chip("bh");
    check_every_kind();
}

Test(ttnn_hang, the_odd_one_of_64_cores_comes_first_and_the_capture_has_the_report) {
    struct result result = plant("TT_METAL_DPRINT_CORES=0,0", STOP " --capture c.dplog", "NO_HANG ODD_CORE:7,7");
    expect_result(result, 1, "0:0-0:BR: done\n", " in op 2 (GenericOpDeviceOperation");
    expect_has(unwrapped(result.err), "on chip 0\n  On core 2,5, ");
    expect_has(result.err, "  63 cores (");
    cr_expect_lt(count_of(result.err, "\n"), 24);
    cr_expect_eq(count_of(result.err, "tt-dprint: "), 1);
    expect_lacks(result.err, "last print"); /* that was an earlier kernel's */
    expect_lacks(result.err, "cq_");
    const char *offline = sh("tt-dprint decode c.dplog").err;
    expect_has(offline, "Core 2,5");
    expect_has(result.err, offline);
}

Test(ttnn_hang, a_real_add_whose_reader_skips_a_push) {
    struct result result = run_ttnn("", STOP, HANGS "/break_op.py add");
    expect_failure(result, 1, "in op 1 (BinaryNgDeviceOperation");
    const char *report = unwrapped(result.err);
    expect_has(report, "on chip 0\n  On core 2,2, TR0 waits at eltwise_binary_no_bcast.cpp:");
    expect_has(report,
               "but its producer, reader_interleaved_no_bcast.cpp on NC, has finished.\n  CB 1 has had 0 pages");
    expect_has(report, "\n  71 of the op's 72 cores have finished.\n"); /* though they have loaded the next op */
    expect_lacks(report, "unknown kernel");
}

static const char *break_matmul(const char *fault) {
    struct result result = run_ttnn("", STOP, text_of(HANGS "/break_op.py %s", fault));
    expect_failure(result, 1, "in op 1 (MatmulDeviceOperation");
    cr_expect_lt(count_of(result.err, "\n"), 32);
    expect_lacks(result.err, "deadlock");
    expect_lacks(result.err, "wrong core");
    return unwrapped(result.err);
}

Test(ttnn_hang, a_real_matmul_in_which_one_receiver_leaves_a_signal_out) {
    const char *report = break_matmul("lost_signal");
    expect_has(report,
               "chip 0\n  Core 3,2 has sent fewer signals than the other cores that run its kernel, and core 0,2");
    expect_has(report, "for semaphore 0 (sender_sem) to be 7; it is 6");
}

Test(ttnn_hang, a_real_matmul_in_which_one_receiver_resets_its_semaphore_too_late) {
    const char *report = break_matmul("late_reset");
    expect_has(report, "chip 0\n  Core 3,2 is behind");
    expect_has(report, "NC itself resets it at ");
}

Test(ttnn_hang, a_real_matmul_that_counts_one_receiver_too_many) {
    const char *report = break_matmul("count");
    expect_has(report, "On 8 cores (0,0 to 0,7), NC waits at ");
    expect_has(report, "A count of receivers that is too high");
    expect_has(report, "went to cores 1,0 to 7,0, for which the right count is 7.");
}

Test(ttnn_hang, a_producer_that_has_finished_too_early_has_its_arguments_shown) {
    const char *script = put_script(
        "import sys\n"
        "kernels = program(**{sys.argv[1]: 'cb_push_back(0, get_arg_val<int>(2));', sys.argv[2]: 'cb_wait_front(0, "
        "1);'},"
        " cbs={0: 2})\n"
        "writer, reader = kernels.kernels\n"
        "for kernel, first in (writer, 4), (reader, 70000):\n"
        "    arguments = ttnn.RuntimeArgs(); arguments[0][0] = [first, 5, 0]; kernel.runtime_args = arguments\n"
        "kernels = ttnn.ProgramDescriptor(kernels=[writer, reader], cbs=kernels.cbs, semaphores=[])\n"
        "ttnn.generic_op([full(device, 0.0)] * 2, kernels); ttnn.synchronize_device(device)");
    expect_failure(run_ttnn("", STOP, text_of("%s nc br", script)), 1,
                   "The first words of NC's runtime arguments are 0x11170, 5, 0");
    expect_failure(run_ttnn("", STOP, text_of("%s br nc", script)), 1,
                   "The first words of BR's runtime arguments are 4, 5, 0.");
}

Test(ttnn_hang, a_simulator_that_stops_gives_its_error_and_the_place_and_no_hang) {
    struct result result = run_ttnn(
        "", "",
        put_script("run(device, br='cb_wait_front(0, 1);', cbs={0: 2},\n"
                   "    nc='for (volatile int i = 0; i < 99; i = i + 1) {} *(volatile int *)0x7000000 = 1;')"));
    expect_has(result.err, "the simulator has stopped: ");
    expect_has(unwrapped(result.err), "These kernels were at work:\n    core 0,0: NC ");
    expect_has(result.err, "the simulator stopped in op 1 (");
    expect_lacks(result.err, "CB 0");
}

static struct child start_hang(void) {
    struct child child = child_start(text_of("exec %s 2>&1", ttnn_command("", "", HANGS "/plant.py OWN_LOOP")));
    child_await(&child, "polling\n");
    return child;
}

Test(ttnn_hang, ctrl_c_and_the_commands_end_give_the_report_without_waiting) {
    const char *line = "is running, in no known wait: its kernel has not returned; its last print was at ";
    struct child child = start_hang();
    kill(child.process, SIGINT); /* Python does not answer it while it waits for the chip */
    child_await(&child, "Ctrl-\\ ends it");
    const struct result interrupted = child_finish(&child, SIGTERM);
    expect_has(interrupted.out, "tt-dprint: interrupted: ");
    cr_expect_eq(count_of(unwrapped(interrupted.out), line), 1);

    child = start_hang();
    const struct result killed = child_finish(&child, SIGTERM);
    cr_expect_eq(killed.status, 128 + SIGTERM);
    expect_has(killed.out, "tt-dprint: the command has ended: ");
    cr_expect_eq(count_of(unwrapped(killed.out), line), 1);
    expect_lacks(killed.out, "cq_");

    struct result idle = plant("", "", "NO_HANG exit");
    expect_output(idle, "0:0-0:BR: done\n");
    expect_lacks(idle.err, "tt-dprint");
}

Test(ttnn_hang, a_long_op_and_a_sleeping_script_are_no_hang) {
    struct result result = plant("SLOW_ROUNDS=400", "--hang-after 0.5 --on-hang stop", "SLOW nowait SLOW sleep:2");
    expect_output(result, "");
    expect_lacks(result.err, "tt-dprint");
}

Test(ttnn_hang, a_failed_assertion_ends_the_run_also_on_a_core_that_is_not_shown) {
    struct result result = plant("TT_METAL_DPRINT_CORES=1,1", "", "METAL_ASSERT OUR_ASSERT");
    expect_failure(
        result, 1,
        text_of("0:0-0:BR: halted by a failed assertion at %s in op 2 (", line_of("writer.cpp", "our assert")));
}

Test(ttnn_hang, metals_assertions_are_named_however_they_are_turned_on) {
    const char *writer =
        text_of("0:0-0:BR: halted by a failed assertion at %s in op 1", line_of("writer.cpp", "metal assert"));
    const char *packer =
        text_of("0:0-0:TR2: halted by a failed assertion at %s in op 1", line_of("compute.cpp", "compute assert"));
    expect_failure(plant("", "--asserts", "METAL_ASSERT"), 1, writer);
    expect_failure(plant("", "--asserts", "COMPUTE_ASSERT"), 1, packer);
    expect_failure(plant("TT_METAL_LIGHTWEIGHT_KERNEL_ASSERTS=1", "", "METAL_ASSERT"), 1, writer);
    expect_failure(plant("TT_METAL_WATCHER=100", "", "METAL_ASSERT"), 1, writer);
}

/* The simulator counts the same clocks in every run. The margin is for the code around the 100 waits. */
Test(ttnn_hang, a_wait_that_does_not_block_costs_at_most_one_clock) {
    put_file("marked", run_ttnn("", "--prefix none", HANGS "/wait_cost.py | sort").out);
    put_file("unmarked", run_ttnn("", "--prefix none --hang-after 0", HANGS "/wait_cost.py | sort").out);
    cr_expect_str_eq(sh_ok("join marked unmarked | awk '$2 < $3 + 120 { print $1 }' | xargs"),
                     "barrier compute-pages compute-room pages room semaphore\n", "%s", sh_ok("join marked unmarked"));
}

/* The size of a kernel's code in plain tt-metal, which must have run it. */
static unsigned long plain_size(const char *script, const char *risc) {
    sh_ok("\"$TTNN_PYTHON\" %s", script);
    const char *size =
        sh_ok("riscv64-unknown-elf-size $(ls -t $(dirname $(grep -l PADDED $TT_METAL_CACHE/tt-metal-cache*/kernels/"
              "*/*/*.?pp) | sed 's,$,/%s/%s.elf,') | head -1) | awk 'NR == 2 { print $1 + $2 }'",
              risc, risc);
    return strtoul(size, NULL, 10);
}

/* It has 20 waits, which it enters only if it is to hang. */
static const char *padded_reader(unsigned long bytes, bool hangs) {
    return put_script(
        text_of("waits = ''.join(f'cb_wait_front(0, {n});' for n in range(1, 21))\n"
                "run(device, cbs={0: 2}, args=[%d], nc='/* PADDED */ if (get_common_arg_val<int>(0)) {' + "
                "waits + '} asm volatile(\".fill %lu, 4, 0x13\");')",
                hangs, bytes / 4));
}

/* Wormhole's NCRISC can run 16 KiB. */
Test(ttnn_hang, a_kernel_that_fills_its_risc_runs_without_marks_and_the_report_says_so) {
    const unsigned long room = 16384 - (plain_size(padded_reader(8192, false), "ncrisc") - 8192);
    struct result result = run_ttnn("", STOP, padded_reader(room, true));
    expect_failure(result, 1, " runs on NC without wait marks");
    expect_has(result.err, "tt-dprint: hang: ");
    expect_has(unwrapped(result.err), "it was built without wait marks, because it would not fit with them");
}

Test(ttnn_hang, nothing_is_concluded_from_a_hook_that_is_missing) {
    sh_ok("cp -rs \"$(\"$TTNN_PYTHON\" " TTNN_TESTS "/root.py)\" tree && "
          "sed -i 's/^void cb_push_back/void (cb_push_back)/' tree/tt_metal/hw/inc/api/dataflow/dataflow_api.h");
    struct result result =
        run_ttnn("TT_METAL_RUNTIME_ROOT=$PWD/tree TT_METAL_CACHE=$PWD/cache", STOP,
                 put_script("run(device, br='cb_wait_front(0, 2);', nc='cb_push_back(0, 1);', cbs={0: 2})"));
    expect_failure(result, 1, "Its producer is not known, because this tt-metal's pushes are not seen");
    expect_has(result.err, "Kernel_Source_Code/kernel_includes.hpp:");
    cr_expect_eq(count_of(result.err, "lacks the known form of `cb_push_back`"), 1);
}

/*
 * A kernel's shorter start-up pays for the routine that its marks share, and the compiler's choices move its size a
 * little either way. Wormhole's NCRISC cannot leave its start-up to the firmware, so it saves less. The slot
 * of Blackhole's packer is out of one instruction's reach, so its routine is longer.
 */
static void check_growth(const char *model, const char *risc, unsigned most_on_risc) {
    const char *keep = "mv generated/inspector/kernels.yaml";
    sh_ok("\"$TTNN_PYTHON\" %s && %s plain.yaml", model, keep);
    sh_ok("%s && %s ours.yaml", ttnn_command("", "", model), keep);
    put_file("growth", sh_ok(PYTHON " " HANGS "/growth.py plain.yaml ours.yaml"));
    cr_expect_gt(strtol(sh_ok("awk '{ marks += $1 } END { print marks }' growth"), NULL, 10), 100);
    expect_output(sh("awk '$2 > 0 || $3 > ($6 == \"%s\" ? %u : 0) || $4 > 0 || $5 > 0' growth", risc, most_on_risc),
                  "");
}

Test(ttnn_hang, a_models_kernels_grow_by_8_bytes_for_each_wait_on_wormhole) {
    check_growth(TTNN_TESTS "/transformer_block.py", "ncrisc", 80);
}

Test(ttnn_hang, a_models_kernels_grow_by_8_bytes_for_each_wait_on_blackhole) {
    use_chip("bh");
    check_growth(TTNN_TESTS "/models.py attention stem", "trisc2", 64); /* ttsim 1.10 cannot run the block there */
}

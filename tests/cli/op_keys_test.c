/*
 * Ops whose ids collide: of two processes, two ranks and two chips. Each part runs on the emulator by itself, and its
 * events are then put into one capture, as a server would have written them.
 */
#include "decoder/capture/source.h"
#include "decoder/capture/writer.h"
#include "tests/support/shell.h"
#include "util/map.h"

struct part {
    const char *path;
    uint32_t process, chip;
};

struct joining {
    struct capture_writer *writer;
    uint32_t rank;
    struct map sources; /* from a description to its number in the joined capture, plus one */
    uint32_t renumbered[8];
    bool has_origin, has_chip[2];
};

static void put(struct joining *joining, struct event event) {
    struct dprint_error error;
    cr_assert(capture_writer_put(joining->writer, &event, &error), "%s", error.message);
}

static void put_source(struct joining *joining, struct part part, struct event event) {
    SCOPED(bytes) description = {0};
    bytes_append(&description, event.data, event.size);
    description.data[0] = (char)part.chip;
    uint32_t *number = map_slot(&joining->sources, description.data, description.size, sizeof *number);
    if (*number == 0) {
        *number = (uint32_t)map_count(&joining->sources);
        put(joining,
            (struct event){.type = EVENT_SOURCE, .source = *number - 1, .data = description.data, .size = event.size});
    }
    cr_assert_lt(event.source, COUNT_OF(joining->renumbered));
    joining->renumbered[event.source] = *number - 1;
}

static void put_as_of_part(struct joining *joining, struct part part, struct event event) {
    switch (event.type) {
    case EVENT_ORIGIN:
        event.rank = joining->rank;
        if (!joining->has_origin) {
            put(joining, event);
        }
        joining->has_origin = true;
        return;
    case EVENT_CHIP:
        event.chip = part.chip;
        if (!joining->has_chip[part.chip]) {
            put(joining, event);
        }
        joining->has_chip[part.chip] = true;
        put(joining, (struct event){.type = EVENT_PROCESS, .chip = part.chip, .process = part.process});
        return;
    case EVENT_SOURCE:
        put_source(joining, part, event);
        return;
    case EVENT_CLOCK:
        event.chip = part.chip;
        break;
    case EVENT_RING:
    case EVENT_BATCH:
    case EVENT_DROPPED:
    case EVENT_STALL:
    case EVENT_QUIET:
    case EVENT_LAUNCH:
        event.source = joining->renumbered[event.source];
        break;
    default:
        break;
    }
    put(joining, event);
}

static void join_parts(const char *path, uint32_t rank, const struct part *parts, size_t count) {
    struct dprint_error error;
    struct joining joining = {.writer = capture_writer_open(path, &error), .rank = rank};
    cr_assert_not_null(joining.writer, "%s", error.message);
    for (const struct part *part = parts; part < parts + count; part++) {
        struct capture_source *source = capture_source_open(part->path, false, &error);
        cr_assert_not_null(source, "%s", error.message);
        for (struct event event; capture_source_next(source, &event, &error) == DPRINT_NEXT_RECORD;) {
            put_as_of_part(&joining, *part, event);
        }
        capture_source_close(source);
    }
    put(&joining, (struct event){.type = EVENT_END});
    cr_assert(capture_writer_flush(joining.writer, &error), "%s", error.message);
    capture_writer_close(joining.writer);
    map_free(&joining.sources);
}

#define JOIN(path, rank, ...) \
    join_parts(path, rank, (const struct part[]){__VA_ARGS__}, COUNT_OF(((const struct part[]){__VA_ARGS__})))

#define OP_IDS "-D 'DPRINT_OP_ID_()=(((volatile uint32_t *)0x80000)[DPRINT_RISC])' -D 'DPRINT_KERNEL_ID_()=0'"
#define ONE "0x3f800000"
#define TWO "0x40000000"

/*
 * Ops from 1 on. In each, BR pushes an input into CB 0, and the packer a result into CB 2. `arguments` are the number
 * of ops, and the bits of the input's and the result's first element.
 */
static void push_pages(const char *capture, const char *arguments) {
    put_kernel("k.cpp", "#include <dprint/kernel/tap.hpp>\nstatic dprint_::tap_counts counts;", CODE({
                   const uint32_t cb = DPRINT_RISC == DPRINT_BRISC ? 0 : 2;
                   for (uint32_t op = 1; op <= get_arg_val<uint32_t>(0); op++) {
                       dprint_kernel_end();
                       DPRINT_OP_ID_() = op;
                       dprint_kernel_begin();
                       *(volatile uint32_t *)get_write_ptr(cb) = get_arg_val<uint32_t>(cb == 0 ? 1 : 2);
                       dprint_::tap_pages(dprint_::register_push_site(DPRINT_CALLERS_SITE_, dprint_::count_to<4>{}), cb,
                                          1, 0, counts);
                   }
               }));
    sh("tt-dprint run --riscs BR,TR2 --cb 0:Float32:1:1x16 --cb 2:Float32:1:1x16 --stats-by op " OP_IDS
       " --capture %s --args %s k.cpp 2> /dev/null",
       capture, arguments);
}

static void record_two_ranks(void) {
    push_pages("good", "2," ONE "," ONE);
    JOIN("rank0", 0, {"good", 1, 0}, {"good", 2, 0});
    JOIN("rank1", 1, {"good", 1, 0}, {"good", 1, 1});
}

Test(op_keys, statistics_have_a_row_for_each, .init = record_two_ranks) {
    expect_output(sh("tt-dprint decode --stats-by op rank0 rank1 | sed -nE 's/.* ([0-9]+)  (rank.*, op .( of process "
                     ".)?).*/\\1 \\2/p' | LC_ALL=C sort"),
                  "2 rank 0, chip 0, op 1\n2 rank 0, chip 0, op 1 of process 2\n"
                  "2 rank 0, chip 0, op 2\n2 rank 0, chip 0, op 2 of process 2\n"
                  "2 rank 1, chip 0, op 1\n2 rank 1, chip 0, op 2\n2 rank 1, chip 1, op 1\n2 rank 1, chip 1, op 2\n");
    expect_has(sh_ok("tt-dprint info rank0"), "  op 2 of process 2");
}

Test(op_keys, filters_choose_one, .init = record_two_ranks) {
    const char *decode = "tt-dprint decode rank0 rank1 --op 2 --buffer 2 --context --grep '^CB'";
    expect_output(sh("%s --process 2 | cut -d' ' -f1-6", decode), "0/0:0-0:TR2: [op 2 of process 2\n");
    expect_output(sh("%s --process 1 --rank 1 --chip 1 | cut -d' ' -f1-3", decode), "1/1:0-0:TR2: [op 2\n");
    expect_output(sh("%s --process 1 --process 2 | wc -l", decode), "4\n");
}

Test(op_keys, a_trace_names_each, .init = record_two_ranks) {
    expect_output(sh("tt-dprint decode --format trace rank0 rank1 | " PYTHON " -c \"import json, sys\n"
                     "events = json.load(sys.stdin)['traceEvents']\n"
                     "chips = {e['pid']: e['args']['name'] for e in events if e['name'] == 'process_name'}\n"
                     "print(*sorted({(chips[e['pid']], e['args']['process'], e['name'].partition(', ')[2])\n"
                     "    for e in events if e.get('cat') == 'launch' and e['args'].get('op') == 1}), sep='')\""),
                  "('rank 0 chip 0', 1, 'op 1')('rank 0 chip 0', 2, 'op 1 of process 2')"
                  "('rank 1 chip 0', 1, 'op 1')('rank 1 chip 1', 1, 'op 1')\n");
}

Test(op_keys, tile_files_are_numbered_for_each_and_all_replaced, .init = record_two_ranks) {
    expect_result(sh("tt-dprint decode --npy out --op 1 --buffer 2 rank0 rank1 > /dev/null && LC_ALL=C ls out"), 0,
                  "rank-0_device-0_worker-core-0-0_TRISC2_000000_cb2.npy\n"
                  "rank-0_process-2_device-0_worker-core-0-0_TRISC2_000000_cb2.npy\n"
                  "rank-1_device-0_worker-core-0-0_TRISC2_000000_cb2.npy\n"
                  "rank-1_device-1_worker-core-0-0_TRISC2_000000_cb2.npy\n",
                  "wrote 4 NumPy files");
    expect_result(sh("tt-dprint decode --npy out --op 1 --buffer 2 --process 2 rank0 > /dev/null && ls out"), 0,
                  "process-2_device-0_worker-core-0-0_TRISC2_000000_cb2.npy\n", "in place of 4 of an earlier run");
}

Test(op_keys, the_python_reader_tells_them_apart, .init = record_two_ranks) {
    expect_output(sh("PYTHONPATH=$BUILD/python " PYTHON " -B -c \"import tt_dprint\n"
                     "def ops(**filters):\n"
                     "    tiles = tt_dprint.read(['rank0', 'rank1'], type='tile', op=1, buffer=2, **filters)\n"
                     "    return sorted((r.rank, r.process, r.chip) for r in tiles)\n"
                     "print(ops(), ops(process=2))\""),
                  "[(0, 1, 0), (0, 2, 0), (1, 1, 0), (1, 1, 1)] [(0, 2, 0)]\n");
}

Test(op_keys, diff_of_two_runs_names_the_process_and_the_chip, .init = record_two_ranks) {
    push_pages("wrong_result", "2," ONE "," TWO);
    JOIN("second", 5, {"good", 1, 0}, {"wrong_result", 2, 0});
    struct result result = sh("tt-dprint diff rank0 second");
    expect_has(result.out, "The runs first differ in op 1 of process 2, in CB 2 on core 0:0-0, at tile #0:\n");
    expect_has(result.out, "Its inputs that still agree: CB 0 (1 tile)\nIts results that differ: CB 2 (1 of 1 tile)\n"
                           "Later ops that differ: 2 of process 2\nThe taps differ in 2 of 8 tiles, in 2 of 4 ops.\n");

    JOIN("chip1", 0, {"good", 1, 0}, {"wrong_result", 1, 1});
    expect_has(sh("tt-dprint diff rank1 chip1").out,
               "Its inputs on chip 1 that still agree: CB 0 (1 tile)\nIts results on chip 1 that differ: CB 2 (1 of 1 "
               "tile)\nLater ops that differ: 2\nThe taps differ in 2 of 8 tiles, in 2 of 2 ops.\n");

    /* A capture that does not know its process is like one of the first. */
    JOIN("first", 0, {"good", 1, 0});
    expect_has(sh_ok("tt-dprint diff good first"), "No tapped tile differs: 4 compared, of 2 ops.\n");
}

Test(op_keys, an_op_more_in_one_process_leaves_the_next_process_in_step, .init = record_two_ranks) {
    push_pages("longer", "3," ONE "," ONE);
    JOIN("more", 0, {"longer", 1, 0}, {"good", 2, 0});
    const char *const orders[] = {"rank0 more", "more rank0"};
    for (size_t i = 0; i < COUNT_OF(orders); i++) {
        const char *report = sh("tt-dprint diff %s", orders[i]).out;
        expect_has(report, "The runs first differ in op 3, in CB 0");
        expect_has(report, "The taps differ in 2 of 10 tiles, in 1 of 5 ops.\n");
    }
}

Test(op_keys, diff_with_a_tensor_lists_them, .init = record_two_ranks) {
    sh_ok(PYTHON " -c \"import numpy as np; np.save('golden', np.eye(1, 16))\"");
    expect_has(sh("tt-dprint diff --op 1 --buffer 2 rank0 golden.npy").out,
               "    1 in CB 2 of op 1\n    1 in CB 2 of op 1 of process 2\n");
    expect_has(sh_ok("tt-dprint diff --op 1 --buffer 2 --process 2 rank0 golden.npy"), "matches\n");
    expect_has(sh("tt-dprint diff --buffer 2 rank1 golden.npy").out, "    2 in CB 2 of op 1, on 2 chips\n");
}

Test(op_keys, a_signal_releases_only_the_text_of_its_own_process) {
    put_kernel("k.cpp", "", CODE({
                   if (get_arg_val<uint32_t>(0) == 0) {
                       DPRINT << RAISE{7};
                   } else {
                       DPRINT << WAIT{7};
                       DPRINT << "held" << ENDL();
                   }
               }));
    sh_ok("tt-dprint run --capture raises --args 0 k.cpp && tt-dprint run --capture waits --args 1 k.cpp 2>&1");
    JOIN("own", 0, {"raises", 1, 0}, {"waits", 1, 1});
    expect_output(sh("tt-dprint decode own"), "1:0-0:BR: held\n");
    JOIN("other", 0, {"raises", 1, 0}, {"waits", 2, 0});
    expect_result(sh("tt-dprint decode other"), 0, "0:0-0:BR: held\n", "got no RAISE(7)");
    JOIN("rank0", 0, {"raises", 1, 0});
    JOIN("rank1", 1, {"waits", 1, 0});
    expect_result(sh("tt-dprint decode rank0 rank1"), 0, "1/0:0-0:BR: held\n", "got no RAISE(7)");
}

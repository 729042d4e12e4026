/* `diff` and the library calls behind it. NumPy makes the tensors, and a kernel on the emulator prints their tiles. */
#include <math.h>

#include "decoder/diff/values.h"
#include "decoder/numbers/pack.h"
#include "tests/support/rig.h"
#include "util/random.h"

/*
 * The Python code has `golden`, and `tiles`, a list of its tiles with NaN as padding; it may change both. The three
 * cores take turns at the list. With `pages`, they also give each tile's page.
 */
static void print_tiles(const char *format, const char *golden, const char *change) {
    put_file(
        "make.py",
        text_of(
            "import numpy as np\nrandom = np.random.default_rng(1)\ngolden = np.float32(%s)\n"
            "*_, h, w = np.atleast_2d(golden).shape\n"
            "padded = np.pad(golden.reshape(-1, h, w), ((0, 0), (0, -h %% 32), (0, -w %% 32)), constant_values=7)\n"
            "tiles = [m[y:y + 32, x:x + 32].copy() for m in padded for y in range(0, h, 32) for x in range(0, w, 32)]\n"
            "pages = None\n%s\nnp.save('golden', golden)\nnp.save('tiles', tiles)\n"
            "np.save('pages', np.resize(np.uint32(pages or [0]), 1024))\nprint(len(tiles), int(bool(pages)), end='')\n",
            golden, change));
    put_kernel(
        "k.c", "",
        "for (uint32_t i = get_absolute_logical_x(); i < get_arg_val(0); i += 3) {\n"
        "if (get_arg_val(1)) { DPRINT_TILE(0, i, ((uint32_t *)get_read_ptr(1))[i]); } else { DPRINT_TILE(0, i); } }");
    sh_ok("read count paged <<< $(" PYTHON
          " make.py) && tt-dprint run --on '(0,0)-(2,0)' --buffer-size 32768 --args $count,$paged "
          "--cb 0:%s:$count@0x20000=tiles.npy --cb 1:UInt32:1@0x18000=pages.npy --capture c.dplog --stats k.c",
          format);
}

static const char *diff(const char *options, int status) {
    struct result result = sh("tt-dprint diff %s c.dplog golden.npy", options);
    cr_expect_eq(result.status, status, "%s%s", result.out, result.err);
    return result.out;
}

#define RAGGED "random.normal(size=(2, 100, 140))" /* 4 x 5 tiles in each matrix */

Test(diff, any_order_matches_with_a_batch_and_padding) {
    static const char *const formats[] = {"Float16_b", "Bfp8_b", "Float32"};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        print_tiles(formats[i], RAGGED, "random.shuffle(tiles)");
        expect_has(diff("", 0), "Tiles:         40 compared, 0 with mismatches\nElements:      0 of 28000 beyond");
        expect_has(diff("", 0), "Places:        found by content");
    }
}

Test(diff, wrong_missing_and_repeated_tiles_are_named_by_core_and_position) {
    print_tiles("Float16_b", RAGGED,
                "tiles[34][6, 5] = 2 ** 100\ntiles[6][:, :16] = 0\ntiles[20] = tiles[2]\ntiles.reverse()");
    const char *report = diff("", 1);
    expect_has(report,
               "Golden tile 34: 1 of 384 elements differ, in [1, 64:96, 128:140]\n    0:2-0:BR, k.c:11, CB 0 tile 5:");
    expect_has(report, "    [1, 70, 133]: printed 1.2676506e+30, golden 1.25\n");
    expect_has(report, "Golden tile 6: 512 of 1024 elements differ, in [0, 32:64, 32:64]\n    0:0-0:BR");
    expect_has(report, "Golden tile 20: missing, at [1, 0:32, 0:32]\n    the tile before it is from 0:2-0:BR");
    expect_has(report, "Golden tile 2: printed twice, at [0, 0:32, 64:96]\n");
    expect_has(report, "40 compared, 2 with mismatches, 1 missing, 1 printed twice\n");
    expect_lacks(report, "ambiguous");
}

Test(diff, noise_does_not_hide_a_tiles_place) {
    static const char *const tensors[] = {"random.normal(size=(2, 330, 330))",
                                          "1000 + random.normal(size=(2, 330, 330))",
                                          "np.arange(320 * 640).reshape(320, 640)", "random.normal(size=(40, 70, 1))"};
    for (size_t i = 0; i < COUNT_OF(tensors); i++) {
        print_tiles("Float32", tensors[i],
                    "tiles = [t + random.uniform(-0.05, 0.05, t.shape) for t in tiles]\n"
                    "tiles[1][1, 0] += 3\ntiles.append(tiles[8])\nrandom.shuffle(tiles)");
        const char *report = diff("--atol 0.07", 1);
        expect_has(report, "Golden tile 1: 1 of ");
        expect_has(report, "Golden tile 8: printed twice");
        expect_has(report, " compared, 1 with mismatches, 1 printed twice\n");
    }
}

Test(diff, tiles_that_lie_closer_than_the_noise_pass_and_a_wrong_one_is_ambiguous) {
    const char *noise = "tiles = [t * random.normal(1, 0.003, t.shape) for t in tiles]\nrandom.shuffle(tiles)\n";
    print_tiles("Float16_b", "random.normal(size=(500, 1, 1))", noise);
    expect_has(diff("--rtol 0.02", 0), "500 compared, 0 with mismatches\n");
    print_tiles("Float32", "random.normal(1, 0.001, (128, 128))", text_of("%stiles[3][4, 5] = 9", noise));
    const char *report = diff("--atol 0.05", 1);
    expect_has(report, "16 compared, 1 with mismatches\n");
    expect_has(report, "its place is ambiguous");
}

Test(diff, a_page_decides_where_content_cannot) {
    const char *one_wrong = "tiles[4][3, 3] = 5\ntiles.reverse()\n";
    print_tiles("Float16_b", "np.ones((70, 64))", one_wrong);
    expect_has(diff("", 1), "    its place is ambiguous: 2 golden tiles have this content\n");
    print_tiles("Float16_b", "np.ones((70, 64))", text_of("%spages = [5, 4, 3, 2, 1, 0]", one_wrong));
    const char *report = diff("", 1);
    expect_has(report, "    [67, 3]: printed 5, golden 1\n");
    expect_lacks(report, "ambiguous");

    print_tiles("Float16_b", "random.normal(size=(64, 64))", "pages = [1, 0, 2, 9]");
    report = diff("", 1);
    expect_has(report, "its page is beyond the tensor");
    expect_has(report, "3 compared, 2 with mismatches, 1 missing, 1 without a place\n");
}

Test(diff, tiles_that_are_like_none_get_no_place_and_leave_no_pcc) {
    print_tiles("Float16_b", "random.normal(size=(128, 128))",
                "for i in 3, 9: tiles[i] = random.normal(size=(32, 32))");
    const char *report = diff("", 1);
    expect_has(report, "14 compared, 0 with mismatches, 2 without a place\n");
    expect_has(report, "PCC:           not known, since some tiles have no place\nVerdict:       differs\n");
}

Test(diff, a_vector_is_one_row_and_bfloat16_may_be_saved_as_integers) {
    print_tiles("Float16_b", "random.integers(1, 99, 100)", "tiles[3][0, 1] = -1");
    expect_has(diff("", 1), "    [97]: printed -1, golden ");
    sh_ok(PYTHON " -c \"import numpy as np; np.save('golden', np.int16(np.load('golden.npy')))\"");
    expect_has(diff("", 1), "Elements:      1 of 100 beyond");
    sh_ok(PYTHON " -c \"import numpy as np; np.save('golden', np.float32(np.load('golden.npy')).view('i2')[1::2])\"");
    const char *report = diff("", 1);
    expect_has(report, "taken for the bits of bfloat16 values");
    expect_has(report, "Elements:      1 of 100 beyond");
}

Test(diff, a_tensor_in_another_kind_of_file_is_refused_with_the_way_to_convert_it) {
    static const char *const files[][2] = {
        {"g.npz", "g.npz: it is a NumPy archive (.npz). Save one of its arrays as a .npy file: numpy.save("},
        {"small.npz", "it is a NumPy archive (.npz)"},
        {"archive.npy", "it is a NumPy archive (.npz)"},
        {"g.pt", "g.pt: it is a PyTorch file (.pt). Save the tensor as a .npy file: numpy.save("},
        {"g.bin", "it is a PyTorch file (.pt)"},
        {"old.pth", "it is a PyTorch file (.pt)"},
        {"g.pkl", "it is a Python pickle"},
        {"g.safetensors", "it is a safetensors file"},
        {"g.tensorbin", "ttnn.load_tensor("},
        {"g.zip", "it is a ZIP archive"},
        {"unnamed", "it is a NumPy array. Give it a name that ends in .npy"},
    };
    print_tiles("Float32", "np.ones((32, 32))", "");
    put_file("files.py", "import pickle, shutil, zipfile, numpy as np\n"
                         "np.savez('g', a=[1]); np.savez_compressed('small', [1])\n"
                         "shutil.copy('g.npz', 'archive.npy'); shutil.copy('golden.npy', 'unnamed')\n"
                         "for name, member in ('g.pt', 'g/data.pkl'), ('g.bin', 'g/data.pkl'), ('g.zip', 'c.dplog'):\n"
                         "    with zipfile.ZipFile(name, 'w') as archive: archive.writestr(member, 'x')\n"
                         "for name, data in {'old.pth': pickle.dumps(1, 2), 'g.pkl': pickle.dumps(1),\n"
                         "                   'g.safetensors': b'\\2' + bytes(7) + b'{}', 'g.tensorbin': b''}.items():\n"
                         "    with open(name, 'wb') as file: file.write(data)\n");
    sh_ok(PYTHON " files.py");
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        expect_failure(sh("tt-dprint diff c.dplog %s", files[i][0]), 2, files[i][1]);
    }
    expect_failure(sh("tt-dprint diff g.pt c.dplog"), 2, "it is a PyTorch file");
    expect_failure(sh("tt-dprint diff c.dplog files.py"), 1, "files.py is not a tt-dprint capture");
    expect_has(sh_ok("tt-dprint diff <(cat c.dplog) golden.npy"), "matches\n");
}

Test(diff, the_library_takes_a_tensor_in_memory_and_gives_findings) {
    static int32_t values[2][40][33];
    for (size_t i = 0; i < sizeof values / sizeof(int32_t); i++) {
        values[i / 33 / 40][i / 33 % 40][i % 33] = (int32_t)i;
    }
    print_tiles("Float32", "np.arange(2 * 40 * 33).reshape(2, 40, 33)", "tiles[6][2, 9] = -1");
    struct dprint_error error;
    struct dprint_diff_input run = {.size = sizeof run, .capture_path = "c.dplog"};
    struct dprint_tensor golden = {
        .size = sizeof golden, .data = values, .dtype = "<i4", .dimensions = 3, .shape = (size_t[]){2, 40, 33}};
    struct dprint_diff *result = dprint_diff_tensor(&run, &golden, NULL, &error);
    cr_assert_not_null(result, "%s", error.message);
    const struct dprint_finding *finding = dprint_diff_finding(result, 0);
    cr_assert(!dprint_diff_agrees(result) && finding != NULL && dprint_diff_finding(result, 1) == NULL, "%s",
              dprint_diff_text(result));
    cr_expect(finding->type == DPRINT_FINDING_WRONG && finding->tile == 6 && finding->mismatches == 1);
    cr_expect(finding->core.x == 0 && strcmp(finding->risc_name, "BR") == 0 && finding->in_buffer &&
              !finding->ambiguous);
    cr_expect_eq(finding->element, (uint64_t)values[1][34][9]);
    dprint_diff_destroy(result);

    golden.dtype = "<c8";
    cr_expect(dprint_diff_tensor(&run, &golden, NULL, &error) == NULL && error.status == DPRINT_ERROR_USAGE);
    struct dprint_diff_options options = {.size = sizeof options, .atol = NAN};
    cr_expect(dprint_diff_runs(&run, &run, &options, &error) == NULL && error.status == DPRINT_ERROR_USAGE);
}

Test(diff, the_fast_rounding_is_the_packers) {
    static const uint32_t formats[] = {DPRINT_Float16_b, DPRINT_Float32, DPRINT_Tf32,
                                       DPRINT_Bfp8_b,    DPRINT_Bfp4_b,  DPRINT_Bfp2_b};
    uint64_t random = 1;
    for (uint32_t round = 0; round < 6000; round++) {
        const struct elements shape = {
            .format = data_format_get(formats[round % COUNT_OF(formats)]), .rows = 1, .columns = DPRINT_FACE_SIDE};
        double fast[DPRINT_FACE_SIDE];
        double slow[DPRINT_FACE_SIDE];
        int scale = (int)random_below(&random, 280) - 150;
        uint32_t range = 2u << random_below(&random, 30); /* few bits make ties */
        for (size_t i = 0; i < DPRINT_FACE_SIDE; i++) {
            fast[i] = slow[i] = ldexp((double)random_below(&random, range) - range / 2.0, scale);
        }
        values_round(&shape, fast);
        tile_round(shape.format, DPRINT_FACE_SIDE, slow);
        for (size_t i = 0; i < DPRINT_FACE_SIDE; i++) {
            cr_assert(values_agree(fast[i], slow[i]), "%s: %a and %a", shape.format->name, fast[i], slow[i]);
        }
    }
}

Test(diff, printed_tiles_of_two_runs_may_differ_within_a_tolerance) {
    print_tiles("Float32", "random.normal(size=(64, 96))", "");
    sh_ok("mv c.dplog a.dplog");
    print_tiles("Float32", "random.normal(size=(64, 96))", "tiles[4] += random.uniform(-0.01, 0.01, (32, 32))");
    expect_output(sh("tt-dprint diff --atol 0.02 a.dplog c.dplog"), "The captures agree: 6 prints of 3 RISCs.\n");
    cr_expect_eq(sh("tt-dprint diff --pcc 0.999 a.dplog c.dplog").status, 0);
    struct result strict = sh("tt-dprint diff --atol 0.005 a.dplog c.dplog");
    cr_expect_eq(strict.status, 1);
    expect_has(strict.out, "0:1-0:BR diverges at its print 2:\n");
}

Test(diff, a_run_that_hung_or_crashed_does_not_agree_with_one_that_finished) {
    put_kernel("k.c", "",
               "DPRINT(\"up\\n\"); cb_wait_front(0, get_arg_val(0)); *(volatile uint32_t *)get_arg_val(1) = 0;");
    const char *run = "tt-dprint run --cb 0:UInt32:1 k.c";
    sh_ok("%s --args 0,0x80000 --capture done", run);
    expect_failure(sh("%s --args 1,0x80000 --capture hung", run), 1, "deadlock: no kernel can continue");
    expect_failure(sh("%s --args 0,0x80001 --capture crashed", run), 1, "misaligned 4-byte store");

    struct result result = sh("tt-dprint diff done hung");
    cr_expect_eq(result.status, 1);
    expect_has(result.out, "Only one run hung or failed:\n  A: (no warning or failure)\n  B: deadlock");
    result = sh("tt-dprint diff done crashed");
    cr_expect_eq(result.status, 1);
    expect_has(result.out, "0:0-0:BR ends differently, after 1 equal print:\n  A: (no warning or failure)\n  B: ");
    cr_expect_eq(sh("tt-dprint diff hung crashed").status, 1);

    expect_has(sh_ok("tt-dprint diff hung hung"), "Both runs hung or failed:\n");
    expect_has(sh_ok("tt-dprint diff crashed crashed"),
               "In both runs, 1 RISC ends with the same warning or failure.\n");
}

#define TAP_HEAD "#include <dprint/kernel/tap.hpp>\nstatic dprint_::tap_counts counts;"

/*
 * Three ops. In each, BR pushes tiles of ones into CB 0, and the packer tiles of twos into CB 2. The arguments are the
 * first op's id; then the op, counted from 1, from which on CB 2 has a wrong element; and the op with a third tile.
 */
static void tap_three_ops(const char *capture, const char *arguments) {
    put_kernel("k.cpp", TAP_HEAD,
               CODE(const uint32_t cb = DPRINT_RISC == DPRINT_BRISC ? 0 : 2; for (uint32_t op = 1; op <= 3; op++) {
                   dprint_kernel_end();
                   DPRINT_OP_ID_() = get_arg_val<uint32_t>(0) + op - 1;
                   dprint_kernel_begin();
                   for (uint16_t number = 0; number < (op == get_arg_val<uint32_t>(2) ? 3 : 2); number++) {
                       volatile float *tile = (volatile float *)get_write_ptr(cb);
                       for (uint32_t i = 0; i < 16; i++) {
                           tile[i] = cb == 0 ? 1.0f : 2.0f;
                       }
                       if (cb == 2 && number == 1 && get_absolute_logical_x() == 1 && op >= get_arg_val<uint32_t>(1)) {
                           tile[5] = 2.5f;
                       }
                       dprint_::tap_pages(dprint_::register_push_site(DPRINT_CALLERS_SITE_, dprint_::count_to<4>{}), cb,
                                          1, number, counts);
                   }
               }));
    sh_ok("tt-dprint run --on '(0,0)-(1,0)' --riscs BR,TR2 --cb 0:Float32:1:1x16 --cb 2:Float32:1:1x16 --stats "
          "-D 'DPRINT_OP_ID_()=(((volatile uint32_t *)0x80000)[DPRINT_RISC])' -D 'DPRINT_KERNEL_ID_()=0' --capture %s "
          "--args %s k.cpp",
          capture, arguments);
}

Test(diff, tapped_runs_part_at_an_op_a_buffer_a_core_and_a_tile) {
    tap_three_ops("good", "1,9,0");
    tap_three_ops("bad", "41,2,0");
    struct result result = sh("tt-dprint diff good bad");
    cr_expect_eq(result.status, 1);
    expect_has(result.out, "The runs first differ in op 2, in CB 2 on core 0:1-0, at tile #1:\n  A: 0:1-0:TR2, op 2, ");
    expect_has(result.out, "  B: 0:1-0:TR2, op 42, ");
    expect_has(result.out, "    [0, 5]: A 2, B 2.5\nIts inputs that still agree: CB 0 (4 tiles)\n"
                           "Its results that differ: CB 2 (1 of 4 tiles)\nLater ops that differ: 3\n"
                           "The taps differ in 2 of 24 tiles, in 2 of 3 ops.\n");
    result = sh("tt-dprint diff --atol 0.5 good bad");
    cr_expect_eq(result.status, 0);
    expect_has(result.out, "No tapped tile differs: 24 compared, of 3 ops.\n");
    expect_has(sh("tt-dprint diff --buffer 2 good bad").out, "None of its inputs was tapped");

    sh_ok(PYTHON " -c \"import numpy as np; np.save('twos', np.full((4, 16), 2))\"");
    expect_has(
        sh("tt-dprint diff good twos.npy").out,
        "The capture has 24 tiles and the array 4.\n"
        "They are of several ops or buffers. A filter can choose one:\n    4 in CB 0 of op 1\n    4 in CB 2 of op 1\n");
    cr_expect_eq(sh("tt-dprint diff --op 3 --buffer 2 good twos.npy").status, 0);
    expect_has(sh_ok("tt-dprint diff --op 1 --op 3 --buffer 0 --buffer 2 good good"), "16 compared, of 2 ops.\n");

    tap_three_ops("longer", "1,9,2");
    result = sh("tt-dprint diff good longer");
    expect_has(result.out, "The runs first differ in op 2, in CB 0 on core 0:0-0, at tile #2:\n  A: (no such tile)\n");
    expect_has(result.out, "The taps differ in 4 of 28 tiles, in 1 of 3 ops.\n");
    expect_has(sh("tt-dprint diff longer good").out, "The taps differ in 4 of 28 tiles, in 1 of 3 ops.\n");
}

/* Four ops, twice. Each has its own value. The arguments are the launch, from 1, that pushes nothing, and the one from
 * which on the value is wrong. */
static void tap_two_rounds(const char *capture, const char *arguments) {
    put_kernel("k.cpp", TAP_HEAD, CODE(for (uint32_t launch = 1; launch <= 8; launch++) {
                   dprint_kernel_end();
                   DPRINT_OP_ID_() = (launch - 1) % 4 + 1;
                   dprint_kernel_begin();
                   *(volatile float *)get_write_ptr(0) = launch < get_arg_val<uint32_t>(1) ? launch : 0;
                   if (launch != get_arg_val<uint32_t>(0)) {
                       dprint_::tap_pages(dprint_::register_push_site(DPRINT_CALLERS_SITE_, dprint_::count_to<4>{}), 0,
                                          1, 0, counts);
                   }
               }));
    sh_ok("tt-dprint run --cb 0:Float32:1:1x16@0x90000 --stats -D 'DPRINT_OP_ID_()=(*(volatile uint32_t *)0x80000)' "
          "-D 'DPRINT_KERNEL_ID_()=0' --capture %s --args %s k.cpp",
          capture, arguments);
}

Test(diff, replayed_ops_are_compared_launch_by_launch) {
    tap_two_rounds("good", "0,9");
    tap_two_rounds("early", "0,3");
    tap_two_rounds("late", "0,6");
    expect_has(sh("tt-dprint diff good early").out, "The runs first differ in op 3, in CB 0");
    expect_has(sh("tt-dprint diff good late").out, "The runs first differ in op 2, in its launch 2, in CB 0");
}

Test(diff, a_core_that_sits_one_op_out_leaves_the_later_ops_in_step) {
    tap_two_rounds("all", "0,9");
    tap_two_rounds("fewer", "2,9");
    const char *const orders[] = {"all fewer", "fewer all"};
    for (size_t i = 0; i < COUNT_OF(orders); i++) {
        struct result result = sh("tt-dprint diff %s", orders[i]);
        expect_has(result.out, "The runs first differ in op 2, in CB 0");
        expect_has(result.out, "The taps differ in 1 of 8 tiles");
    }
    expect_failure(sh("tt-dprint diff --op 99 all fewer"), 1,
                   "neither all nor fewer has a print that the filter keeps");
}

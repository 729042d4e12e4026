/* --cb FILE.npy, --npy and diff, against the real NumPy. */
#include "tests/support/shell.h"

static void numpy(const char *script) {
    put_file("script.py", text_of("import glob\nimport numpy as np\nrandom = np.random.default_rng(1)\n%s", script));
    sh_ok(PYTHON " script.py");
}

static void put_printer(void) {
    allow_message("NumPy file"); /* how many were written */
    put_kernel("k.c", "", CODE({
                   for (uint32_t cb = 0; cb < 32; cb++) {
                       for (uint32_t page = 0; page < cb_interface[cb].fifo_num_pages; page++) {
                           DPRINT_TILE(cb, page);
                       }
                   }
               }));
}

Test(numpy, every_format_and_shape_comes_back_as_it_went_in) {
    put_printer();
    numpy("for rows in 1, 2, 4, 8, 16, 32:\n"
          "    for columns in 16, 32:\n"
          "        signs = random.choice([-1, 0, 1], (rows, columns))\n"
          "        np.save(f'f{rows}x{columns}', signs * 2.0 ** random.integers(-4, 4, (rows, 1)))\n"
          "        np.save(f'i{rows}x{columns}', random.integers(0, 128, (rows, columns)))\n");
    sh_ok("for shape in {1,2,4,8,16,32}x{16,32}; do flags=; id=0; "
          "for format in Float32 Tf32 Float16 Float16_b Bfp8 Bfp4 Bfp2 Bfp8_b Bfp4_b Bfp2_b Lf8 Fp8_e4m3; do flags+=\" "
          "--cb $((id++)):$format:1:$shape=f$shape.npy\"; done; "
          "for format in Int8 UInt8 UInt16 Int32 UInt32; do flags+=\" --cb $((id++)):$format:1:$shape=i$shape.npy\"; "
          "done; "
          "tt-dprint run $flags --capture c.dplog k.c && tt-dprint decode --npy out$shape c.dplog || exit; done > "
          "/dev/null");
    numpy(
        "files = glob.glob('out*/*.npy')\n"
        "assert len(files) == 12 * 17\n"
        "for file in files:\n"
        "    tile = np.load(file)\n"
        "    shape = file[3:file.index('/')]\n"
        "    assert np.array_equal(tile, np.load(('f' if tile.dtype.kind == 'f' else 'i') + shape + '.npy')), file\n");
}

Test(numpy, every_float16_and_bfloat16_decodes_as_numpy_has_it) {
    put_kernel("k.c", "", CODE({
                   for (uint32_t i = 0; i < 65536; i++) {
                       ((volatile uint16_t *)0x20000)[i] = (uint16_t)i;
                   }
                   DPRINT_PAGES(0x20000, DPRINT_Float16, 65536, 1);
                   DPRINT_PAGES(0x20000, DPRINT_Float16_b, 65536, 1);
                   DPRINT_PAGES(0x20000, DPRINT_Lf8, 512, 1);
               }));
    expect_result(sh("tt-dprint run --prefix none --npy out k.c > text"), 0, "", "wrote 3 NumPy files");
    numpy("bits = np.arange(65536, dtype='u4')\n"
          "half, brain, quarter = (np.load(file)[0] for file in sorted(glob.glob('out/*')))\n"
          "def same(a, b): return np.array_equal(a, b, equal_nan=True) and np.array_equal(np.signbit(a)[a == 0], "
          "np.signbit(b)[b == 0])\n"
          "assert same(half, bits.astype('u2').view('f2').astype('f4'))\n"
          "assert same(brain, (bits << 16).view('f4'))\n"
          "assert same(quarter[::2], (bits[:256] << 8).astype('u2').view('f2').astype('f4'))\n"
          "assert same(np.array(open('text').readlines()[1].split()[1:], 'f4'), brain)\n");
}

Test(numpy, any_dtype_order_and_endianness_fills_a_buffer_alike) {
    put_printer();
    numpy("a = random.integers(0, 100, (32, 64))\n"
          "for i, dtype in enumerate(['<f8', '>f8', '<f4', '>f4', '<f2', '>f2', 'i1', 'u1', '>i2', '<u2', '<i4', "
          "'>u4', '>i8', '<u8']):\n"
          "    np.save(f'c{i}', a.astype(dtype))\n"
          "    np.save(f'f{i}', np.asfortranarray(a.astype(dtype)))\n");
    expect_output(sh("riscv64-unknown-elf-gcc $(tt-dprint cflags) k.c -o k.elf; for f in *.npy; do tt-dprint run --cb "
                     "0:Float32:2=$f k.elf | md5sum; done | uniq -c | cut -c-7"),
                  "     28\n");
}

Test(numpy, an_array_that_does_not_fit_is_refused_with_the_cause) {
    put_printer();
    numpy("np.save('odd', np.zeros((30, 32)))\nnp.save('many', np.zeros((3, 32, 32)))\nnp.save('large', np.full((32, "
          "32), 300))\nnp.save('complex', np.zeros((32, 32), 'c8'))\n");
    expect_failure(sh("tt-dprint run --cb 0:Float32:2=odd.npy k.c"), 2,
                   "odd.npy: its shape (30, 32) is not a whole number of 32x32 tiles");
    expect_failure(sh("tt-dprint run --cb 0:Float32:2=many.npy k.c"), 2, "it holds 3 tiles, and CB 0 has room for 2");
    expect_failure(sh("tt-dprint run --cb 0:UInt8:2=large.npy k.c"), 2, "UInt8 cannot hold the value 300");
    expect_failure(sh("tt-dprint run --cb 0:Float32:2=complex.npy k.c"), 2, "complex.npy");
    expect_failure(sh("head -c 200 many.npy > cut.npy; tt-dprint run --cb 0:Float32:3=cut.npy k.c"), 2, "cut.npy");
}

static struct result diff_of(const char *printed, const char *golden, const char *flags) {
    put_printer();
    numpy(
        text_of("a = random.normal(size=(64, 32))\nb = a.copy()\n%s\n%s\nnp.save('printed', a)\nnp.save('golden', b)\n",
                printed, golden));
    return sh("tt-dprint run --cb 0:Float16_b:2=printed.npy --capture c.dplog k.c > /dev/null && tt-dprint diff %s "
              "c.dplog golden.npy",
              flags);
}

Test(numpy, diff_accepts_what_the_format_rounds) {
    struct result result = diff_of("", "", "");
    cr_expect_eq(result.status, 0);
    expect_has(result.out, "PCC:           0.99999");
    expect_has(result.out, "Verdict:       matches\n");
}

Test(numpy, diff_points_at_32_bad_bytes_that_a_pcc_lets_pass) {
    struct result strict = diff_of("a[32, :16] = 0", "", "");
    struct result lenient = diff_of("a[32, :16] = 0", "", "--pcc 0.99");
    cr_expect(strict.status == 1 && lenient.status == 0);
    expect_has(strict.out, "Golden tile 1: 16 of 1024 elements differ");
    expect_has(lenient.out, "in row 0; columns 0-15; 16 in face 0\n    all in the tile's first 32 bytes");
    numpy("assert abs(np.corrcoef(np.load('printed.npy').ravel(), np.load('golden.npy').ravel())[0, 1] - 0.9955) < "
          "0.004\n");
    expect_has(lenient.out, "PCC:           0.99");
}

Test(numpy, diff_obeys_its_thresholds) {
    cr_expect_eq(diff_of("a += 0.1", "", "--atol 0.15").status, 0);
    cr_expect_eq(diff_of("a += 0.1", "", "--atol 0.05").status, 1);
    cr_expect_eq(diff_of("a *= 1.05", "", "--rtol 0.06").status, 0);
    cr_expect_eq(diff_of("a = -a", "", "--pcc 0.5").status, 1);
}

Test(numpy, diff_judges_constants_and_nans_by_their_elements) {
    cr_expect_eq(diff_of("a[:] = 1", "b[:] = 1", "--pcc 0.99").status, 0);
    cr_expect_eq(diff_of("a[:] = 1", "b[:] = 2", "--pcc 0.99").status, 1);
    cr_expect_eq(diff_of("a[3, 3] = np.nan", "b[3, 3] = np.nan", "").status, 0);
    struct result result = diff_of("a[3, 3] = np.nan", "", "--pcc 0.9");
    cr_expect_eq(result.status, 1);
    expect_has(result.out, "1 with a NaN or infinity on one side");
}

Test(numpy, diff_does_not_pass_a_missing_tile) {
    struct result result = diff_of("", "b = np.vstack([b, b])", "");
    cr_expect_eq(result.status, 1);
    expect_has(result.out, "The capture has 2 tiles and the array 4");
}

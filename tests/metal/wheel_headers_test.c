/* Our print headers against those of the ttnn wheel. Nothing is linked or run: tests/ttnn does that. */
#include "tests/metal/wheel.h"

#define PRINTS "DPRINT(\"a site {} {}\\n\", get_arg_val<uint32_t>(0), 0.5f);"

TestSuite(wheel_headers, .init = prepare_wheel);

static void put_source(const char *body) {
    put_file("kernel_includes.hpp", text_of("#include \"api/debug/dprint.h\"\n#include \"api/debug/dprint_pages.h\"\n"
                                            "void kernel_main() { %s }\n",
                                            body));
}

static const char *under_exec(const char *variables, const char *chip, const char *arguments) {
    return sh_ok("%s TT_METAL_RUNTIME_ROOT=root tt-dprint exec --device emu:%s " BUILD_SCRIPT " %s %s", variables, chip,
                 chip, arguments);
}

static const char *plain(const char *arguments) {
    return sh_ok("TT_METAL_RUNTIME_ROOT=root " BUILD_SCRIPT " wormhole %s", arguments);
}

Test(wheel_headers, firmware_and_a_kernel_that_prints_compile_for_both_chips) {
    put_source(PRINTS " DPRINT(\"{}\\n\", TSLICE(0, 0, SliceRange::hw0_32_16(), TSLICE_INPUT_CB, TSLICE_RD_PTR));"
                      "tt::data_movement::common::print_bf16_pages(0x20000, 4, 1);");
    under_exec("", "wormhole", "brisc FW -fsyntax-only");
    under_exec("", "blackhole", "ncrisc FW -fsyntax-only");
    under_exec("", "wormhole", "ncrisc KERNEL -c -o wormhole.o");
    under_exec("", "blackhole", "brisc KERNEL -c -o blackhole.o -DWATCHER_ENABLED");
    under_exec("", "wormhole",
               "brisc KERNEL -c -o profiled.o -DPROFILE_KERNEL=1 -DPROFILER_FULL_HOST_BUFFER_SIZE_PER_RISC=4096");
    under_exec("TT_METAL_DPRINT_CORES=dispatch", "wormhole", "brisc KERNEL -fsyntax-only");
    sh_ok("for object in *.o; do riscv64-unknown-elf-readelf -S $object | grep -q '\\.dprint' || exit; done");
}

/* tt-metal's own kernels count on what its print header brings in. */
Test(wheel_headers, ours_bring_in_every_header_that_theirs_do) {
    const char *names = "| tr ' ' '\\n' | grep -o '[^/]*\\.[hp]*$' | sort -u";
    put_source("");
    put_file("theirs", plain(text_of("brisc KERNEL -E -M %s", names)));
    put_file("ours", under_exec("", "wormhole", text_of("brisc KERNEL -E -M %s", names)));
    expect_output(sh("grep -c device_print_structures.h theirs; comm -23 theirs ours"),
                  "1\ndevice_print.h\ndprint_tile.h\n");
}

Test(wheel_headers, ours_give_the_names_that_theirs_do_and_no_others) {
    const char *out = sh_ok("PYTHONPATH=\"$TTNN_WHEEL\" " PYTHON " $SOURCE/tests/ttnn/names.py $BUILD/share/tt-dprint");
    expect_lacks(out, "only ");
    expect_has(out, " DEVICE_PRINT ");
}

Test(wheel_headers, an_ethernet_kernel_changes_only_if_ethernet_cores_are_named) {
    const char *code = "-DENABLE_IRAM -c -o k.o && riscv64-unknown-elf-size k.o | awk 'NR == 2 {print $1}'";
    put_source(PRINTS);
    long without = strtol(plain(text_of("erisc KERNEL %s", code)), NULL, 10);
    cr_expect_eq(strtol(under_exec("", "wormhole", text_of("erisc KERNEL %s", code)), NULL, 10), without);
    cr_expect_gt(
        strtol(under_exec("TT_METAL_DPRINT_ETH_CORES=all", "wormhole", text_of("erisc KERNEL %s", code)), NULL, 10),
        without);
    expect_lacks(under_exec("TT_METAL_DPRINT_ETH_CORES=all", "wormhole", "erisc FW -DENABLE_IRAM -E"), "iram_setup");
    under_exec("TT_METAL_DPRINT_ETH_CORES=all", "blackhole", "idle_erisc KERNEL -fsyntax-only");
}

/* Returns the print macros that a kernel with this source gets. */
static const char *macros_of(const char *variables, const char *source) {
    sh_ok("mkdir -p kernels/k/1/brisc $(dirname ./%s) && cp *.h kernels/k/1/brisc && touch ./%s && "
          "echo \"#include \\\"$PWD/%s\\\"\" | tee kernels/k/1/kernel_includes.hpp > "
          "kernels/k/1/brisc/kernel_includes.hpp",
          source, source, source);
    return sh_ok("cd kernels/k/1/brisc && %s TT_METAL_RUNTIME_ROOT=$OLDPWD/root tt-dprint exec --device "
                 "emu:wormhole " BUILD_SCRIPT " wormhole brisc KERNEL -E -dM | "
                 "sed -nE 's/^#define (DEBUG_PRINT_ENABLED|FORCE_DPRINT_OFF) .*/\\1/p' | sort | xargs",
                 variables);
}

Test(wheel_headers, tt_metals_own_kernels_print_only_when_asked_to) {
    const char *service = "tt_metal/impl/dispatch/kernels/cq_realtime_profiler.cpp";
    cr_expect_str_eq(macros_of("TT_METAL_DPRINT_CORES=all", service), "DEBUG_PRINT_ENABLED FORCE_DPRINT_OFF\n");
    cr_expect_str_eq(macros_of("TT_METAL_DPRINT_CORES=dispatch", service), "DEBUG_PRINT_ENABLED\n");
    cr_expect_str_eq(macros_of("TT_METAL_DPRINT_CORES=dispatch", "mine/reader.cpp"),
                     "DEBUG_PRINT_ENABLED FORCE_DPRINT_OFF\n");
    cr_expect_str_eq(macros_of("", "mine/reader.cpp"), "DEBUG_PRINT_ENABLED\n");
    cr_expect_str_eq(macros_of("", "ttnn/operations/ccl/ccl_send.cpp"), "\n");
}

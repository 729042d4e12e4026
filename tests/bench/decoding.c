/* `tt-dprint decode` as a whole process, on captures of real kernels on all cores of the emulated Wormhole. */
#include "tests/bench/measure.h"

static void capture(const char *path, enum workload workload, uint32_t count) {
    measure_command(TOOL " run --on all --args %d,%u --capture %s " BENCH_KERNEL("workloads"), workload, count, path);
}

/* The order of the cores is all that may differ. */
static void require_same_lines(enum workload workload) {
    capture("small.dplog", workload, 20);
    measure_command(PEER " %d 20 | sort > peer.txt && " TOOL " decode small.dplog | sort | cmp - peer.txt", workload);
}

static void compare_rates(const char *work, const char *unit, double per_unit, const char *path, enum workload workload,
                          uint32_t count) {
    struct usage ours = {0};
    struct usage peer = {0};
    double units = WORMHOLE_CORES * (double)count / per_unit;
    require_same_lines(workload);
    capture(path, workload, count);
    for (uint32_t repeat = 0; repeat < REPEATS; repeat++) {
        keep_fastest(&ours, measure_command("exec " TOOL " decode %s", path));
        keep_fastest(&peer, measure_command("exec " PEER " %d %u", workload, count));
    }
    print_row(work, unit, units / ours.cpu_seconds, units / peer.cpu_seconds);
}

static void compare_size(const char *work, const char *path, bool compressed) {
    measure_command(TOOL " decode %s | %s > text", path, compressed ? "zstd -3" : "cat");
    print_row(work, "MB", file_bytes(path) / 1e6, file_bytes("text") / 1e6);
}

static void compare_lengths(const char *longer_path, uint32_t count) {
    struct usage longer = {0};
    struct usage shorter = {0};
    capture("tenth.dplog", INTEGER_LINES, count / 10);
    for (uint32_t repeat = 0; repeat < REPEATS; repeat++) {
        keep_fastest(&longer, measure_command("exec " TOOL " decode %s", longer_path));
        keep_fastest(&shorter, measure_command("exec " TOOL " decode tenth.dplog"));
    }
    print_heading("Decoding ten times the records", "a tenth");
    print_row("time", "ms", longer.cpu_seconds * 1e3, shorter.cpu_seconds * 1e3);
    print_row("peak memory", "MiB", longer.peak_mib, shorter.peak_mib);
}

void bench_decoding(void) {
    const uint32_t lines_per_core = 125000;
    print_heading("Decoding to text", "{fmt} loop");
    compare_rates("integer lines", "M lines/s", 1e6, "integers.dplog", INTEGER_LINES, lines_per_core);
    compare_rates("float lines", "M lines/s", 1e6, "floats.dplog", FLOAT_LINES, 25000);
    compare_rates("bfloat16 tiles", "k tiles/s", 1e3, "tiles.dplog", BF16_TILES, 125);
    for (int compressed = 0; compressed < 2; compressed++) {
        print_heading("Size of a capture", compressed ? "text, zstd -3" : "its text");
        compare_size("integer lines", "integers.dplog", compressed);
        compare_size("float lines", "floats.dplog", compressed);
        compare_size("bfloat16 tiles", "tiles.dplog", compressed);
    }
    compare_lengths("integers.dplog", lines_per_core);
}

/* dprint-bench [GROUP]: each figure beside its peer. Without a group, it runs all but the soak. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "host/emulator/emulator.h"
#include "tests/bench/measure.h"
#include "util/file.h"

/* ttnn_figures.py measures tt-metal's own prints, on ttsim. */
static void bench_device(void) {
    struct costs costs;
    struct costs in_mailbox;
    struct footprint footprint;
    require(costs_measure(BENCH_KERNEL("costs-cpp"), &costs, &failure) &&
            costs_measure(BENCH_KERNEL("costs-mailbox"), &in_mailbox, &failure) &&
            footprint_measure(&footprint, &failure));
    print_heading("On the emulator", "");
    print_row("two integers", "instructions", costs.two_integers.least, 0);
    print_row("  on average, with the slow path", "instructions", (double)costs.two_integers.total / COST_ROUNDS, 0);
    print_row("  the same in tt-metal's mailbox", "instructions", (double)in_mailbox.two_integers.total / COST_ROUNDS,
              0);
    print_row("  in the stream style", "instructions", costs.stream.least, 0);
    print_row("  on a muted RISC", "instructions", costs.muted.least, 0);
    print_row("32x32 bfloat16 tile", "instructions", (double)costs.tile.total / COST_ROUNDS, 0);
    print_row("  in tt-metal's mailbox", "instructions", (double)in_mailbox.tile.total / COST_ROUNDS, 0);
    print_row("shared code", "bytes", (double)footprint.shared_code, 0);
    print_row("code of a site", "bytes", (double)footprint.site_code, 0);
    print_row("data, strings included", "bytes", (double)footprint.data, 0);
    print_row("record", "bytes", costs.record_bytes, 0);
}

static void bench_emulator(void) {
    const struct dprint_core core = {0};
    struct usage best = {0};
    uint64_t instructions = 0;
    for (uint32_t repeat = 0; repeat < REPEATS; repeat++) {
        struct dprint_device *device = dprint_device_open("emu:wormhole", NULL, &failure);
        require(device != NULL &&
                dprint_device_launch(device, core, (const char *[]){BENCH_KERNEL("costs-cpp")}, 1, &failure));
        double start = cpu_seconds_now();
        while (dprint_device_advance(device)) {
        }
        keep_fastest(&best, (struct usage){.cpu_seconds = cpu_seconds_now() - start});
        instructions = emulator_core(device, core)->harts[DPRINT_BRISC].instructions;
        dprint_device_close(device);
    }
    print_heading("The emulator", "");
    print_row("a kernel that prints", "MIPS", (double)instructions / 1e6 / best.cpu_seconds, 0);
}

static char folder[] = BUILD_FOLDER "/bench-XXXXXX";

static void remove_folder(void) {
    file_remove_tree(folder);
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*run)(void);
        bool by_default;
    } groups[] = {
        {"device", bench_device, true}, {"decode", bench_decoding, true}, {"serve", bench_serving, true},
        {"idle", bench_idle, true},     {"card", bench_card, true},       {"emulator", bench_emulator, true},
        {"soak", bench_soak, false},
    };
    bool found = false;
    require((mkdtemp(folder) != NULL && chdir(folder) == 0) || fail_system(&failure, "%s", folder));
    atexit(remove_folder);
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        if (argc == 1 ? groups[i].by_default : argc == 2 && strcmp(argv[1], groups[i].name) == 0) {
            groups[i].run();
            found = true;
        }
    }
    require(found || dprint_fail(&failure, DPRINT_ERROR_USAGE,
                                 "the one operand is device, decode, serve, idle, card, emulator or soak"));
    return 0;
}

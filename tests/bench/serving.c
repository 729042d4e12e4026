/* The live server's own cost: its rate with full rings, how that grows with the cores, and its cost while idle. */
#include "tests/bench/measure.h"
#include "tests/bench/served.h"
#include "tests/bench/tape.h"

#define ALL_FIVE_RISCS 0x1Fu

struct recording {
    struct load load;
    struct tape tape;
};

static void record(struct recording *recording, struct load load) {
    struct card_model model;
    struct served served;
    *recording = (struct recording){.load = load};
    served_open(&served, tape_record(&recording->tape, card_model_open(&model, load)), &load, &model);
    served_run(&served, load_prints(&load));
    served_close(&served);
}

static struct usage play(struct recording *recording) {
    struct served served;
    const double start = cpu_seconds_now();
    served_open(&served, tape_play(&recording->tape), &recording->load, NULL);
    served_run(&served, load_prints(&recording->load));
    served_close(&served);
    return (struct usage){.cpu_seconds = cpu_seconds_now() - start};
}

/* The kernels print faster than a card can be read, so every ring is full at each visit. */
static struct load full_rings(uint32_t cores, uint32_t riscs, uint32_t lines, uint32_t wavering) {
    return (struct load){.selected_cores = cores,
                         .busy_cores = cores,
                         .only_brisc_is_selected = riscs == 1u << DPRINT_BRISC,
                         .pace = {.riscs = riscs, .lines = lines, .wavering = wavering}};
}

static void compare_rates(const char *work, uint32_t riscs, uint32_t wavering) {
    const uint32_t lines = 5000000;
    struct recording recording;
    struct usage ours = {0};
    struct usage peer = {0};
    record(&recording,
           full_rings(CARD_CORES, riscs, lines / CARD_CORES / (uint32_t)__builtin_popcount(riscs), wavering));
    for (uint32_t repeat = 0; repeat < REPEATS; repeat++) {
        keep_fastest(&ours, play(&recording));
        keep_fastest(&peer, measure_command("exec " PEER " %d %u", INTEGER_LINES, lines / WORMHOLE_CORES));
    }
    print_row(work, "M lines/s", (double)load_prints(&recording.load) / 1e6 / ours.cpu_seconds,
              lines / 1e6 / peer.cpu_seconds);
    tape_free(&recording.tape);
}

static void compare_core_counts(void) {
    const uint32_t lines = 1000;
    struct recording recordings[2];
    struct usage best[2] = {0};
    record(&recordings[0], full_rings(32 * CARD_CORES, ALL_FIVE_RISCS, lines, 3));
    record(&recordings[1], full_rings(CARD_CORES, ALL_FIVE_RISCS, lines, 3));
    for (uint32_t repeat = 0; repeat < REPEATS; repeat++) {
        keep_fastest(&best[0], play(&recordings[0]));
        keep_fastest(&best[1], play(&recordings[1]));
    }
    print_heading("Serving 32 times the cores", "64 cores");
    print_row("time", "ms", best[0].cpu_seconds * 1e3, best[1].cpu_seconds * 1e3);
    tape_free(&recordings[0].tape);
    tape_free(&recordings[1].tape);
}

static double idle_reads_per_core(void) {
    const uint32_t polls = 1000;
    const struct load load = {.selected_cores = CARD_CORES, .pace.riscs = ALL_FIVE_RISCS};
    struct card_model model;
    struct served served;
    served_open(&served, card_model_open(&model, load), &load, &model);
    for (uint32_t i = 0; i < polls; i++) {
        served_poll(&served);
    }
    double reads = (double)model.reads / polls / CARD_CORES;
    served_close(&served);
    return reads;
}

/* The difference of two runs leaves out the start. */
static double idle_cpu_percent(const char *system) {
    const char *elf = paced_kernel(DPRINT_BRISC);
    struct usage shorter = measure_command("exec " TOOL " attach --device emu:%s --timeout 1 %s", system, elf);
    struct usage longer = measure_command("exec " TOOL " attach --device emu:%s --timeout 5 %s", system, elf);
    return 100 * (longer.cpu_seconds - shorter.cpu_seconds) / (longer.seconds - shorter.seconds);
}

void bench_serving(void) {
    print_heading("Serving full rings in the block of exec, with a capture", "{fmt} loop");
    compare_rates("five RISCs, with stamps that waver", ALL_FIVE_RISCS, 3);
    compare_rates("  with even stamps", ALL_FIVE_RISCS, 0);
    compare_rates("one RISC, with stamps that waver", 1u << DPRINT_BRISC, 3);
    compare_core_counts();
}

void bench_idle(void) {
    print_heading("Idle", "");
    print_row("a sweep", "reads a core", idle_reads_per_core(), 0);
    print_row("`attach` to 80 emulated cores", "% of a CPU", idle_cpu_percent("wormhole"), 0);
    print_row("`attach` to 2,560 emulated cores", "% of a CPU", idle_cpu_percent("galaxy"), 0);
}

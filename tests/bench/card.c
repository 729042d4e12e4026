/* Whether the host keeps up on a card, in the model's time. These figures are the same on every machine. */
#include <stdio.h>

#include "tests/bench/measure.h"
#include "tests/bench/served.h"
#include "tests/bench/stock_model.h"

#define GALAXY_CORES (32 * CARD_CORES)

static struct outcome serve(const struct load *load) {
    struct card_model model;
    struct served served;
    served_open(&served, card_model_open(&model, *load), load, &model);
    const uint64_t start_ns = model.now_ns;
    served_run(&served, load_prints(load));
    struct outcome outcome = {.elapsed_ns = model.now_ns - start_ns, .reads = model.reads, .writes = model.writes};
    served_close(&served); /* the last of the waiting shows only now */
    outcome.stall_ns = served.stall_cycles;
    return outcome;
}

static void compare(const char *work, struct load load) {
    const double prints = (double)load_prints(&load);
    const struct outcome ours = serve(&load);
    const struct outcome stock = stock_serve(&load);
    print_row(work, "M prints/s", prints * 1e3 / (double)ours.elapsed_ns, prints * 1e3 / (double)stock.elapsed_ns);
    print_row("  a kernel's stall", "ns a print", (double)ours.stall_ns / prints, (double)stock.stall_ns / prints);
    print_row("  the host's reads and writes", "for 1,000", (double)(ours.reads + ours.writes) * 1e3 / prints,
              (double)(stock.reads + stock.writes) * 1e3 / prints);
}

static void compare_core_counts(const char *title, bool only_brisc, uint32_t work_ns) {
    static const struct {
        const char *name;
        uint32_t selected, busy, lines;
    } sizes[] = {
        {"1 core", 1, 1, 100000},
        {"64 cores", CARD_CORES, CARD_CORES, 10000},
        {"32 x 64 cores", GALAXY_CORES, GALAXY_CORES, 4000},
        {"1 busy core of 32 x 64", GALAXY_CORES, 1, 100000},
    };
    print_heading(title, "stock's model");
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        /* The work runs on the emulator too, so fewer prints keep it short. */
        const uint32_t lines = work_ns == 0 ? sizes[i].lines : sizes[i].lines / 10;
        compare(sizes[i].name,
                (struct load){.selected_cores = sizes[i].selected,
                              .busy_cores = sizes[i].busy,
                              .only_brisc_is_selected = only_brisc,
                              .pace = {.riscs = 1u << DPRINT_BRISC, .lines = lines, .work = work_ns / 2}});
    }
}

void bench_card(void) {
    compare_core_counts("On a card: BR prints flat out, and only BR is selected", true, 0);
    compare_core_counts("The same with all five RISCs selected", false, 0);
    compare_core_counts("Only BR, with a tenth of the prints, 2 us apart", true, 2000);
}

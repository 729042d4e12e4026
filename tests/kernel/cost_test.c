/* What a print costs on the device. The emulator counts instructions, so these bounds hold on any host. */
#include <criterion/criterion.h>

#include "tests/bench/costs.h"

static struct costs costs_of(const char *elf) {
    struct costs costs;
    struct dprint_error error;
    cr_assert(costs_measure(elf, &costs, &error), "%s", error.message);
    return costs;
}

#define expect_at_most(count, most) cr_expect((count) > 0 && (count) <= (most), #count " is %d", (int)(count))

/* A tile is 512 loads and 512 stores. */
#define TILE_COPY 1024

static void check_common(struct costs costs) {
    expect_at_most(costs.two_integers.total / COST_ROUNDS, 20);
    expect_at_most(costs.muted.least, 15);
    expect_at_most(costs.filtered.least, 15);
    expect_at_most(costs.tile.total / COST_ROUNDS, TILE_COPY * 5 / 4);
    cr_expect_eq(costs.record_bytes, 16);
}

Test(cost, in_c) {
    check_common(costs_of(BENCH_KERNEL("costs-c")));
}

Test(cost, in_cpp) {
    struct costs costs = costs_of(BENCH_KERNEL("costs-cpp"));
    check_common(costs);
    expect_at_most(costs.stream.least, 30);
}

Test(cost, with_five_riscs_in_tt_metals_mailbox) {
    struct costs costs = costs_of(BENCH_KERNEL("costs-mailbox"));
    expect_at_most(costs.two_integers.total / COST_ROUNDS, 45);
    expect_at_most(costs.tile.total / COST_ROUNDS, 10 * TILE_COPY);
}

Test(cost, in_bytes) {
    struct footprint footprint;
    struct dprint_error error;
    cr_assert(footprint_measure(&footprint, &error), "%s", error.message);
    expect_at_most(footprint.shared_code, 1280);
    expect_at_most(footprint.site_code, 24);
    cr_expect_leq(footprint.data, 32);
}

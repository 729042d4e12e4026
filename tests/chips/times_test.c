/* Times across types of core, gated clocks, a card's idle rate and a reset. The emulator's clocks do none of that. */
#include <math.h>

#include "decoder/output/trace_clock.h"
#include "tests/support/rig.h"
#include "util/clock.h"

#define ETHERNET_LEAD (600 * NS_PER_SECOND) /* in cycles: the Tensix cores have been gated for ten minutes */

static struct dprint_device *emulator;

static bool read_unequal_clocks(void *context, struct dprint_core core, uint64_t *cycles, struct dprint_error *error) {
    (void)context;
    const bool ok = emulator->ops.read_clock(emulator->context, core, cycles, error);
    *cycles += core.type == DPRINT_ETHERNET ? ETHERNET_LEAD >> 32 << 32 : 0;
    return ok;
}

static void keep_cycle(struct rig *rig, const struct dprint_record *record) {
    if (record->type == DPRINT_RECORD_PRINT) {
        ((uint64_t *)rig->context)[record->source->core.type] = record->cycle;
    }
}

Test(times, each_type_of_core_goes_by_its_own_clock) {
    uint64_t cycles[DPRINT_CORE_TYPE_COUNT] = {0};
    struct rig rig = {.on_record = keep_cycle, .context = cycles};
    struct dprint_error error;
    const char *tensix = build_kernel("k.c", "--device emu:n150", "DPRINT(\"now\\n\");");
    const char *ethernet = build_kernel("e.c", "--device emu:n150 --riscs ER ER", "DPRINT(\"now\\n\");");
    rig_open(&rig, "n150");
    emulator = rig.emulator;
    rig.device->ops.read_clock = read_unequal_clocks;
    rig_serve(&rig, tensix);
    cr_assert(dprint_server_add_elf(rig.server, ethernet, &error), "%s", error.message);
    rig_launch(&rig, FIRST_CORE, tensix);
    rig_launch(&rig, (struct dprint_core){.type = DPRINT_ETHERNET}, ethernet);
    rig_run(&rig, UNTIL_DONE);
    rig_finish(&rig);
    cr_expect(cycles[DPRINT_TENSIX] != 0 && cycles[DPRINT_TENSIX] >> 32 == 0);
    cr_expect_eq(cycles[DPRINT_ETHERNET] >> 32, ETHERNET_LEAD >> 32);
    rig_close(&rig);
}

/* A launch of 10 us on a clock of 1 GHz, which is sampled 20 us after its start. Returns its time in the trace. */
static double place(struct trace_clock *clock, uint32_t op, double cycle_us, double host_us) {
    static const struct dprint_source source = {.clock_hz = NS_PER_SECOND};
    const uint64_t cycle = (uint64_t)(cycle_us * 1e3);
    const struct record launch = {
        .view = {.type = DPRINT_RECORD_LAUNCH, .source = &source, .op = op, .cycle = cycle, .count = 10 * NS_PER_US},
        .clock = {.cycle = cycle + 20 * NS_PER_US, .time_ns = (int64_t)((host_us + 20) * 1e3)}};
    double time_us = 0;
    cr_assert(trace_clock_place(clock, &launch, 0, &time_us));
    return round(time_us);
}

Test(times, an_op_lies_where_its_own_sample_puts_it_and_its_cores_keep_their_distances) {
    struct trace_clock clock = {0};
    cr_expect_eq(place(&clock, 1, 1000, 5000), 5000);
    cr_expect_eq(place(&clock, 2, 2000, 6300), 6000, "a sample's error moves nothing");
    cr_expect_eq(place(&clock, 3, 622000, 1006000), 1006000, "after a second at 62%% of the rate");
    cr_expect_eq(place(&clock, 3, 622015, 1009000), 1006015, "another core of that op");
    cr_expect_eq(place(&clock, 4, 623000, 601007000), 601007000, "after ten minutes without a clock");
    cr_expect_eq(place(&clock, 2, 2001, 6301), 6001, "a launch that is read late");
    cr_expect_eq(place(&clock, 1, 50, 700000000), 700000000, "after a reset");
    VECTOR_FREE(&clock.stretches);
}

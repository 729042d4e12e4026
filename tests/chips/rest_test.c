/* What an idle server costs a chip, and a remote chip's queue. Times are the emulator's. */
#include "host/server/chips.h"
#include "tests/support/rig.h"
#include "util/clock.h"

/* tt-metal's own server turns its window to each core ten times a second. */
#define STOCK_SWEEPS_PER_SECOND 10u
#define STOCK_BYTES_PER_CORE 20u

struct traffic {
    uint64_t bytes, aims, remote_accesses;
    struct dprint_core aimed[MAX_CHIPS];
};

static enum dprint_status count(struct rig *rig, struct access access) {
    struct traffic *traffic = rig->context;
    traffic->bytes += access.size;
    traffic->aims += !core_equals(traffic->aimed[access.core.chip], access.core);
    traffic->aimed[access.core.chip] = access.core;
    traffic->remote_accesses += access.core.chip == 1;
    return DPRINT_OK;
}

static enum presence reserved(void *context, struct dprint_core core) {
    (void)context, (void)core;
    return BLOCK_RESERVED;
}

/* As tt-metal's firmware does on every core, once its kernels have ended. */
static void stamp_cores(struct rig *rig, uint32_t stamp) {
    SCOPED_MEMORY core_vector cores = {0};
    device_list_cores(rig->emulator, DPRINT_TENSIX, &cores);
    VECTOR_FOR(core, &cores) {
        *rig_l1(rig, *core, DPRINT_LAUNCH_BLOCK_ADDRESS + DPRINT_WAIT_SLOT_OFFSET(5, 0)) = DPRINT_CORE_IS_IDLE | stamp;
    }
}

/* As `exec` serves it. Returns a kernel that prints. */
static const char *serve(struct rig *rig, const char *system) {
    const char *elf = build_kernel("k.c", "--riscs all", "DPRINT(\"awake\\n\");");
    struct dprint_error error;
    rig_open(rig, system);
    rig_serve(rig, NULL);
    server_set_hooks(rig->server, &(struct server_hooks){.presence = reserved});
    cr_assert(dprint_server_add_elf(rig->server, elf, &error), "%s", error.message);
    server_clear_new_blocks(rig->server);
    stamp_cores(rig, 1);
    return elf;
}

/* It polls as often as `exec` does while the chips are quiet. */
static void run_for(struct rig *rig, uint64_t ns) {
    for (const uint64_t end_ns = device_now_ns(rig->emulator) + ns; device_now_ns(rig->emulator) < end_ns;) {
        for (const uint64_t poll_ns = device_now_ns(rig->emulator) + 16 * NS_PER_MS;
             device_now_ns(rig->emulator) < poll_ns;) {
            dprint_device_advance(rig->emulator);
        }
        rig_run(rig, 1);
    }
}

/* The launch empties the block, which tt-metal's would not. */
static void launch(struct rig *rig, struct dprint_core core, const char *elf) {
    uint32_t *plan = rig_l1(rig, core, DPRINT_LAUNCH_BLOCK_ADDRESS + DPRINT_PLACEMENT_OFFSET(5, 0));
    char kept[DPRINT_WAIT_SLOT_OFFSET(5, 0) - DPRINT_PLACEMENT_OFFSET(5, 0)];
    memcpy(kept, plan, sizeof kept);
    rig_launch(rig, core, elf);
    memcpy(plan, kept, sizeof kept);
    dprint_device_advance(rig->emulator);
}

Test(rest, an_idle_second_on_one_chip_or_32_takes_a_tenth_of_stocks_bytes_and_half_of_its_aims) {
    static const char *const systems[] = {"wormhole", "galaxy"};
    for (size_t i = 0; i < COUNT_OF(systems); i++) {
        struct traffic traffic = {0};
        struct rig rig = {.on_access = count, .context = &traffic};
        serve(&rig, systems[i]);
        run_for(&rig, 2 * NS_PER_SECOND);
        cr_expect(server_is_quiet(rig.server));
        traffic = (struct traffic){0};
        run_for(&rig, NS_PER_SECOND);
        for (size_t block = 0; block < server_block_count(rig.server); block++) {
            cr_assert(server_read_block(rig.server, block, &(struct core_report){0})); /* as the watchdog does */
        }
        const uint64_t stock_aims = server_block_count(rig.server) * STOCK_SWEEPS_PER_SECOND;
        cr_expect_leq(traffic.bytes, stock_aims * STOCK_BYTES_PER_CORE / 10);
        cr_expect_leq(traffic.aims, stock_aims / 2);
        rig_close(&rig);
    }
}

Test(rest, on_a_quiet_chip_a_go_signal_is_seen_at_once_and_a_lone_kernel_within_a_third_of_a_second) {
    struct rig rig = {0};
    const char *elf = serve(&rig, "wormhole");
    run_for(&rig, 2 * NS_PER_SECOND);
    launch(&rig, CORE(0, 5, 5), elf);
    stamp_cores(&rig, 2);
    rig_run(&rig, 2);
    cr_expect_str_eq(bytes_string(&rig.text), "awake\n");

    run_for(&rig, 2 * NS_PER_SECOND);
    launch(&rig, CORE(0, 6, 6), elf);
    run_for(&rig, 360 * NS_PER_MS);
    cr_expect_str_eq(bytes_string(&rig.text), "awake\nawake\n");
    rig_close(&rig);
}

Test(rest, a_quiet_remote_chip_gets_a_request_a_second_for_every_third_core) {
    struct traffic traffic = {0};
    struct rig rig = {.on_access = count, .context = &traffic};
    const char *elf = serve(&rig, "n300");
    rig.device->chips.items[1].is_remote = true;
    run_for(&rig, 5 * NS_PER_SECOND);
    traffic.remote_accesses = 0;
    run_for(&rig, 3 * NS_PER_SECOND);
    cr_expect_leq(traffic.remote_accesses, 64 + 3);

    launch(&rig, CORE(1, 5, 5), elf);
    stamp_cores(&rig, 2);
    run_for(&rig, 1100 * NS_PER_MS);
    cr_expect_str_eq(bytes_string(&rig.text), "awake\n");
    rig_close(&rig);
}

Test(rest, while_its_firmware_loads_a_chip_is_visited_once_a_second_and_not_searched_for_hangs) {
    struct traffic traffic = {0};
    struct rig rig = {.on_access = count, .context = &traffic};
    serve(&rig, "wormhole");
    server_set_loading(rig.server, 0, true);
    rig_run(&rig, 1);
    traffic.aims = 0;
    run_for(&rig, 1500 * NS_PER_MS);
    cr_expect_eq(traffic.aims, server_block_count(rig.server));
    cr_expect_not(server_read_block(rig.server, 0, &(struct core_report){0}));
    rig_close(&rig);
}

Test(rest, a_core_that_never_rests_as_in_dispatch_costs_a_quiet_chip_no_more_than_stock_pays_for_two) {
    uint64_t bytes[2];
    for (uint32_t runs = 0; runs < 2; runs++) {
        struct traffic traffic = {0};
        struct rig rig = {.on_access = count, .context = &traffic};
        serve(&rig, "wormhole");
        if (runs != 0) {
            *rig_l1(&rig, CORE(0, 7, 9), DPRINT_LAUNCH_BLOCK_ADDRESS + DPRINT_WAIT_SLOT_OFFSET(5, 0)) = 0;
        }
        run_for(&rig, 2 * NS_PER_SECOND);
        traffic.bytes = 0;
        run_for(&rig, 4 * NS_PER_SECOND);
        bytes[runs] = traffic.bytes / 4;
        rig_close(&rig);
    }
    cr_expect_leq(bytes[1], bytes[0] + (uint64_t)2 * STOCK_SWEEPS_PER_SECOND * STOCK_BYTES_PER_CORE);
}

Test(rest, a_kernel_that_has_come_and_gone_between_two_sweeps_is_seen) {
    struct rig rig = {.corner_only = true};
    const char *elf = serve(&rig, "wormhole");
    run_for(&rig, NS_PER_SECOND);
    launch(&rig, FIRST_CORE, elf);
    stamp_cores(&rig, 2);
    rig_run(&rig, 2);
    cr_expect_str_eq(bytes_string(&rig.text), "awake\n");
    rig_close(&rig);
}

Test(rest, a_remote_chip_is_left_alone_while_its_firmware_loads_and_then_visited_once_a_second) {
    struct traffic traffic = {0};
    struct rig rig = {.on_access = count, .context = &traffic, .corner_only = true};
    const char *elf = serve(&rig, "n300");
    rig.device->chips.items[1].is_remote = true;
    server_set_loading(rig.server, 1, true);
    traffic.remote_accesses = 0;
    run_for(&rig, 3 * NS_PER_SECOND);
    cr_expect_eq(traffic.remote_accesses, 0);

    server_set_loading(rig.server, 1, false);
    run_for(&rig, 3 * NS_PER_SECOND);
    traffic.remote_accesses = 0;
    run_for(&rig, 4 * NS_PER_SECOND);
    cr_expect(traffic.remote_accesses >= 1 && traffic.remote_accesses <= 4);

    launch(&rig, CORE(1, 0, 0), elf);
    run_for(&rig, 2 * NS_PER_SECOND);
    cr_expect_str_eq(bytes_string(&rig.text), "awake\n");
    rig_close(&rig);
}

static enum dprint_status refuse_a_few(struct rig *rig, struct access access) {
    uint32_t *refusals = rig->context;
    if (access.core.chip != 1 || *refusals == 0) {
        return DPRINT_OK;
    }
    --*refusals;
    return DPRINT_ERROR_BUSY;
}

Test(rest, a_remote_chip_has_its_plan_before_its_firmware_loads_though_its_queue_is_not_yet_empty) {
    uint32_t refusals = 0;
    struct rig rig = {.on_access = refuse_a_few, .context = &refusals, .corner_only = true};
    serve(&rig, "n300");
    rig.device->chips.items[1].is_remote = true;
    uint32_t *plan = rig_l1(&rig, CORE(1, 0, 0), DPRINT_LAUNCH_BLOCK_ADDRESS + DPRINT_PLACEMENT_OFFSET(5, 0));
    const uint32_t planned = *plan;
    *plan = 0;
    refusals = 3;
    server_select(rig.server, 1, NULL);
    cr_expect(planned != 0 && *plan == planned);
    rig_close(&rig);
}

/* What a poll costs, and when output appears. */
#include "host/device/device.h"
#include "tests/support/sequence.h"

Test(polling, an_idle_core_takes_one_read_and_no_write) {
    struct rig rig = {0};
    const char *elf = build_kernel("k.c", "--riscs all", "DPRINT(\"once\\n\");");
    rig_open(&rig, "wormhole");
    rig_serve(&rig, elf);
    rig_launch(&rig, FIRST_CORE, elf);
    rig_run(&rig, 200);
    rig.reads = rig.writes = 0;
    rig_run(&rig, 1000);
    cr_expect(rig.reads == 80 * 1000ull && rig.writes == 0, "%d reads", (int)rig.reads);
    rig_close(&rig);
}

static enum dprint_status count_visits(struct rig *rig, struct access access) {
    ((unsigned *)rig->context)[8 * access.core.y + access.core.x] +=
        access.bytes != NULL && access.address == DPRINT_LAUNCH_BLOCK_ADDRESS;
    if (core_equals(access.core, FIRST_CORE)) {
        dprint_device_advance(rig->emulator);
    }
    return DPRINT_OK;
}

Test(polling, a_busy_core_gets_more_visits_and_none_is_starved) {
    unsigned visits[80] = {0};
    struct rig rig = {.on_access = count_visits, .context = visits};
    const char *elf = build_kernel("k.c", "--buffer-size 96", "for (;;) { DPRINT(\"busy\\n\"); }");
    rig_open(&rig, "wormhole");
    rig_serve(&rig, elf);
    rig_launch(&rig, FIRST_CORE, elf);
    rig_run(&rig, 20);
    cr_expect(visits[0] > 10 * 20 && visits[1] >= 20 && visits[79] >= 20);
    rig_close(&rig);
}

Test(polling, an_unfinished_line_appears_once_its_risc_is_quiet) {
    struct rig rig = {.corner_only = true};
    struct dprint_error error;
    const char *elves[] = {build_kernel("k.c", "--riscs BR,NC BR", "DPRINT(\"stuck at {}\", 5); for (;;) {}"),
                           build_kernel("k.c", "--riscs BR,NC NC", "DPRINT(\"first\\n\"); for (;;) {}")};
    rig_open(&rig, "wormhole");
    rig_serve(&rig, elves[0]);
    cr_assert(dprint_server_add_elf(rig.server, elves[1], &error) &&
              dprint_device_launch(rig.emulator, FIRST_CORE, elves, 2, &error));
    rig_run(&rig, 20);
    cr_expect_str_eq(bytes_string(&rig.text), "first\n");
    rig_run(&rig, 200);
    cr_expect_str_eq(bytes_string(&rig.text), "first\nstuck at 5\n");
    rig_close(&rig);
}

typedef VECTOR(struct dprint_record) record_vector;

static void keep_print(struct rig *rig, const struct dprint_record *record) {
    if (record->type == DPRINT_RECORD_PRINT) {
        VECTOR_PUSH((record_vector *)rig->context, *record);
    }
}

/* Calls the kernel's entry again without clearing the block, as tt-metal's firmware does. */
static void relaunch(struct rig *rig) {
    struct emulated_core *core = emulator_core(rig->emulator, FIRST_CORE);
    struct dprint_error error;
    cr_assert(core->running == 0 && device_start(rig->emulator, FIRST_CORE, 1,
                                                 (uint32_t[]){*(uint32_t *)rig_l1(rig, FIRST_CORE, 0x30000)}, &error));
}

Test(polling, stamps_and_launches_count_on_across_a_silence_of_several_wraps) {
    record_vector seen = {0};
    struct rig rig = {.corner_only = true, .on_record = keep_print, .context = &seen};
    const char *elf =
        build_kernel("k.c", "", "*(volatile uint32_t *)0x30000 = (uint32_t)dprint_entry_; DPRINT(\"now\\n\");");
    rig_open(&rig, "wormhole");
    rig_serve(&rig, elf);
    rig_launch(&rig, FIRST_CORE, elf);
    rig_run(&rig, UNTIL_DONE);
    rig_run(&rig, 10000); /* a millisecond each */
    relaunch(&rig);
    rig_run(&rig, UNTIL_DONE);
    rig_finish(&rig);
    cr_assert_eq(seen.count, 2);
    cr_expect_eq((seen.items[1].cycle - seen.items[0].cycle) / 10000000, 1000);
    cr_expect(seen.items[0].launch == 1 && seen.items[1].launch == 2);
    VECTOR_FREE(&seen);
    rig_close(&rig);
}

Test(polling, a_device_takes_one_server_and_options_from_the_future_are_refused) {
    struct rig rig = {0};
    struct dprint_error error;
    struct dprint_server_options options = {.size = sizeof options, .read_only = true};
    rig_open(&rig, "wormhole");
    rig_serve(&rig, build_kernel("k.c", "", ""));
    cr_expect_null(dprint_server_create(rig.device, NULL, &error));
    expect_has(error.message, "already has a print server");
    struct dprint_server *observer = dprint_server_create(rig.device, &options, &error);
    cr_expect_not_null(observer);
    dprint_server_destroy(observer);
    options.size += sizeof(uint64_t);
    cr_expect_null(dprint_server_create(rig.device, &options, &error));
    expect_has(error.message, "is not its size in libdprint");
    rig_close(&rig);
}

Test(polling, a_kernel_for_another_chip_or_block_is_refused) {
    struct rig rig = {0};
    struct dprint_error error;
    rig_open(&rig, "wormhole");
    rig_serve(&rig, build_kernel("k.c", "", ""));
    cr_expect_not(dprint_server_add_elf(rig.server, build_kernel("k.c", "--device emu:blackhole", ""), &error));
    expect_has(error.message, "it was built for blackhole, and the device is a wormhole");
    cr_expect_not(dprint_server_add_elf(rig.server, build_kernel("k.c", "--buffer-size 512", ""), &error));
    expect_has(error.message, "overlaps an earlier file's");
    cr_expect_not(dprint_server_add_elf(rig.server, build_kernel("k.c", " -- -DDPRINT_OFF", ""), &error));
    expect_has(error.message, "with printing off");
    rig_close(&rig);
}

static struct rig *batching_rig;

/* The kernels go on afterwards, so what a visit gets from here is already out of date. */
static bool read_together(void *context, const struct device_read *reads, size_t count) {
    struct dprint_error error;
    (void)context;
    for (const struct device_read *read = reads; read < reads + count; read++) {
        cr_assert(
            dprint_device_read(batching_rig->emulator, read->core, read->address, read->bytes, read->size, &error));
    }
    dprint_device_advance(batching_rig->emulator);
    return true;
}

Test(polling, where_reads_can_travel_together_an_idle_core_takes_none_of_its_own) {
    struct sequence sequence = {0};
    struct rig rig = {.on_record = sequence_take, .context = &sequence};
    const char *elf = build_kernel("k.c", "--buffer-size 256 -- -DCOUNT=2000", COUNTING_KERNEL);
    rig_open(&rig, "wormhole");
    batching_rig = &rig;
    rig.device->read_together = read_together;
    rig_serve(&rig, elf);
    rig_launch(&rig, FIRST_CORE, elf);
    rig_launch(&rig, CORE(0, 3, 4), elf);
    rig_run(&rig, UNTIL_DONE);
    rig_run(&rig, 300);
    cr_expect(sequence.faults == 0 && rig.lost == 0 && sequence_count_complete(&sequence, 0, 2000) == 2);
    rig.reads = 0;
    for (int poll = 0; poll < 100; poll++) {
        struct dprint_error error;
        cr_assert_eq(dprint_server_poll(rig.server, &error), DPRINT_POLL_IDLE);
    }
    cr_expect_eq(rig.reads, 0);
    sequence_clear(&sequence);
    rig_close(&rig);
}

/* `decode` of several ranks' captures, each of which may have hung. */
#include "decoder/capture/writer.h"
#include "tests/hang/facts.h"

static struct kernel_facts sender = KERNEL("sender.cpp", .signals = true, .semaphores = {BIT(1)});
static struct kernel_facts receiver = KERNEL("receiver.cpp", .semaphores = {BIT(1)});

static struct capture_writer *writer;

TestSuite(ranks, .init = enter_test_folder, .fini = forget_facts);

static void write_event(struct event event) {
    struct dprint_error error;
    cr_assert(capture_writer_put(writer, &event, &error) && capture_writer_flush(writer, &error));
}

static void begin_capture(const char *name, uint32_t rank) {
    struct dprint_error error;
    writer = capture_writer_open(name, &error);
    write_event((struct event){.type = EVENT_ORIGIN, .rank = rank});
    write_event((struct event){.type = EVENT_CHIP, .hz = 1000000000});
}

static void pass_to_second(uint64_t second) {
    write_event((struct event){.type = EVENT_CLOCK, .elapsed_ns = second * NS_PER_SECOND});
}

/* Stores the facts that have been set down, and forgets them. */
static void write_facts(enum hang_reason reason, uint64_t still_seconds) {
    SCOPED(bytes) data = {0};
    write_event(facts_event(&data, reason, still_seconds * NS_PER_SECOND));
    forget_facts();
}

static void write_hang(uint32_t line, enum hang_reason reason, uint64_t still_seconds) {
    core_at(0, 0);
    put_wait(DPRINT_BRISC, &receiver, line, semaphore(1, 0));
    write_facts(reason, still_seconds);
}

static void end_capture(void) {
    write_event((struct event){.type = EVENT_END});
    capture_writer_close(writer);
}

static void write_hung_rank(const char *name, uint32_t rank, uint32_t line, enum hang_reason reason,
                            uint64_t still_seconds) {
    begin_capture(name, rank);
    write_hang(line, reason, still_seconds);
    end_capture();
}

Test(ranks, like_cores_are_joined_and_the_odd_rank_leads) {
    write_hung_rank("0", 0, 6, HANG_NO_PROGRESS, 31);
    write_hung_rank("1", 1, 9, HANG_NO_PROGRESS, 30);
    write_hung_rank("2", 2, 6, HANG_NO_PROGRESS, 32);
    const char *expected =
        "tt-dprint: hang: nothing has moved for 30 s in op 12 (Add) on chip 0 of ranks 0 to 2\n"
        "  On core 0,0 of chip 0 of rank 1, BR waits at receiver.cpp:9 for semaphore 1 to be 1; it is 0.\n"
        "  No other kernel of this op signals it through tt-metal's calls.\n"
        "  Core 0,0 of chip 0 of rank 1:\n"
        "    BR   receiver.cpp:9  waits for semaphore 1 to be 1; it is 0\n"
        "  Other cores:\n"
        "    core 0,0 of chip 0 of ranks 0 and 2: BR at receiver.cpp:6 waits for semaphore 1 to be 1; it is 0\n";
    expect_errors(sh("tt-dprint decode 2 0 1"), expected);
    expect_errors(sh("tt-dprint decode --sort time 0 1 2"), expected);
    struct result json = sh("tt-dprint decode --format json 0 1 2");
    expect_errors(json, expected);
    cr_expect_eq(count_of(json.out, "\n"), 1);
    expect_has(json.out, "{\"rank\":2,\"reason\":\"no_progress\",\"still_ms\":32000,");
    expect_has(json.out, "\"cores\":[{\"rank\":0,\"chip\":0,\"x\":0,\"y\":0},{\"rank\":2,\"chip\":0,\"x\":0,\"y\":0}]");
}

Test(ranks, the_one_rank_that_hangs_is_named) {
    begin_capture("0", 0);
    end_capture();
    write_hung_rank("1", 1, 6, HANG_NO_PROGRESS, 30);
    expect_failure(sh("tt-dprint decode 0 1"), 0, "in op 12 (Add) on chip 0 of rank 1\n  On core 0,0, ");
    expect_failure(sh("tt-dprint decode 0 1"), 0,
                   "\n  No hang was seen on rank 0, where the chips were idle or at work.\n");
    expect_failure(sh("tt-dprint decode 1"), 0, "in op 12 (Add) on chip 0\n  On core 0,0, ");
}

static void write_rank_in_op(const char *name, uint32_t rank, uint32_t op) {
    static struct kernel_facts gather = KERNEL("gather.cpp", .signals_by_fabric = true);
    begin_capture(name, rank);
    for (uint32_t chip = 0; chip < 8; chip++) {
        const uint32_t own = chip == 5 ? op : 13;
        VECTOR_PUSH(&snapshot.chips, (struct hang_chip){.chip = chip, .highest_op = own, .last_op = own});
        struct hang_core *core = core_at(0, 0);
        core->core.chip = chip;
        core->op = own;
        put_wait(DPRINT_BRISC, &gather, 6, semaphore(1, 0));
    }
    write_facts(HANG_NO_PROGRESS, 30);
    end_capture();
}

Test(ranks, the_chip_that_is_behind_leads_those_of_all_hosts) {
    write_rank_in_op("0", 0, 13);
    write_rank_in_op("1", 1, 13);
    write_rank_in_op("2", 2, 12);
    struct result result = sh("tt-dprint decode 0 1 2");
    expect_failure(result, 0, "\n  Chip 5 of rank 2 is behind: it is still in op 12 (Add), while 23 other chips wait");
    expect_has(result.err,
               "Chips 0 to 7 of ranks 0 and 1, and chips 0 to 4, 6 and 7 of rank 2  stuck in op 13 (Add)\n");
}

Test(ranks, captures_that_claim_one_rank_stay_apart) {
    write_hung_rank("a", 0, 6, HANG_TIMEOUT, 5);
    expect_failure(sh("tt-dprint decode a a"), 0, "Core 0,0 of chip 0 of ranks 0 and 1:\n");
}

Test(ranks, a_signaller_is_not_sought_on_another_ranks_chip_of_the_same_number) {
    write_hung_rank("0", 0, 6, HANG_NO_PROGRESS, 30);
    begin_capture("1", 1);
    core_at(0, 0);
    put(DPRINT_BRISC, &sender, RISC_FINISHED);
    write_facts(HANG_NO_PROGRESS, 30);
    end_capture();
    expect_failure(sh("tt-dprint decode 0 1"), 0, "No other kernel of this op signals");
}

Test(ranks, each_reason_is_given_and_an_assertion_hides_no_other_rank) {
    write_hung_rank("0", 0, 6, HANG_TERMINATION, 3);
    write_hung_rank("1", 1, 6, HANG_NO_PROGRESS, 30);
    begin_capture("2", 2);
    core_at(4, 4);
    put_wait(DPRINT_BRISC, &sender, 8, pages(0, 1))->state = RISC_FAILED;
    core_at(5, 5);
    put(DPRINT_BRISC, &sender, RISC_RUNNING);
    write_facts(HANG_ASSERTION, 0);
    end_capture();
    struct result result = sh("tt-dprint decode --format json 0 1 2");
    expect_has(result.err, ": 2/0:4-4:BR: halted by a failed assertion at sender.cpp:8 in op 12 (Add)\n");
    expect_has(result.err, "\nhang: nothing has moved for 30 s in op 12 (Add) on chip 0 of ranks 0 and 1\n");
    expect_has(result.err, "\n  Also, terminated: nothing has moved for 3 s on rank 0.\n");
    expect_lacks(result.err, "5,5");
    expect_has(result.out, "\"reason\":\"assertion\",\"still_ms\":0,\"finished_cores\"");
}

Test(ranks, a_hang_that_has_passed_is_not_joined_to_a_later_one) {
    begin_capture("0", 0);
    pass_to_second(10);
    write_hang(6, HANG_NO_PROGRESS, 5);
    pass_to_second(20);
    write_event((struct event){.type = EVENT_MOVED});
    end_capture();
    begin_capture("1", 1);
    pass_to_second(90);
    write_hang(9, HANG_NO_PROGRESS, 5);
    end_capture();
    struct result result = sh("tt-dprint decode 0 1");
    expect_has(result.err, "on chip 0 of rank 0\n");
    expect_has(result.err, "it is 0\ntt-dprint: the kernels have moved since the hang report\ntt-dprint: ");
    expect_has(result.err, "on chip 0 of rank 1\n");
}

Test(ranks, a_follower_does_not_wait_for_the_other_ranks_to_hang) {
    write_hung_rank("0", 0, 6, HANG_NO_PROGRESS, 30);
    begin_capture("1", 1);
    struct child follower = child_start("exec tt-dprint decode --follow --format json 0 1");
    child_await(&follower, "on chip 0 of rank 0");
    write_hang(6, HANG_NO_PROGRESS, 30);
    end_capture();
    struct result result = child_finish(&follower, 0);
    expect_has(result.err, "on chip 0 of rank 0\n");
    expect_has(result.err, "of ranks 0 and 1\n");
}

Test(ranks, a_stored_report_of_version_2_is_shown_as_it_is) {
    static const char fields[] = "hang: as stored\0{\"reason\":\"timeout\"}";
    begin_capture("0", 0);
    write_event((struct event){.type = EVENT_HANG, .data = fields, .size = sizeof fields});
    end_capture();
    write_hung_rank("1", 1, 6, HANG_NO_PROGRESS, 30);
    struct result result = sh("tt-dprint decode --format json 0 1");
    expect_has(result.out, "{\"schema\":1,\"type\":\"hang\",\"text\":\"hang: as stored\",\"reason\":\"timeout\"}\n");
    expect_has(result.err, "tt-dprint: hang: as stored\n");
    expect_has(result.err, "on chip 0 of rank 1\n");
}

/* When chips count as hung. Each test is a series of samples, one for each second. */
#include "host/watch/standstill.h"

#include "tests/support/shell.h"
#include "util/clock.h"

#define AFTER_SECONDS 30u
#define CARD 1000000000u /* clocks in a second */
#define SIMULATOR 150000u

enum change { NOTHING, READS, DATA, LAUNCHES };

static struct standstill chips[2];
static struct chip_sample samples[2];
static enum change changes[2];
static bool command_is_answered;
static uint64_t now_ns;

static void pass(uint32_t seconds, uint64_t clocks_per_second) {
    for (uint32_t second = 0; second < seconds; second++) {
        now_ns += NS_PER_SECOND;
        for (size_t i = 0; i < COUNT_OF(chips); i++) {
            samples[i].is_readable = true;
            samples[i].cycle += clocks_per_second;
            samples[i].command.answered += command_is_answered;
            samples[i].polls = changes[i] == READS;
            samples[i].motion += changes[i] >= READS;
            samples[i].progress += changes[i] >= DATA;
            samples[i].launches += changes[i] >= LAUNCHES;
            standstill_add(&chips[i], &samples[i], now_ns, NS_PER_SECOND);
        }
    }
}

static struct judgement judge(size_t chip) {
    return standstill_judge(chips, COUNT_OF(chips), chip, AFTER_SECONDS * NS_PER_SECOND, now_ns);
}

static void command_is(enum command_activity activity) {
    samples[0].command.activity = samples[1].command.activity = activity;
}

/* Chip 0 has a kernel in a known wait, and the command waits for it. The first sample proves nothing. */
static void start(void) {
    samples[0] = (struct chip_sample){.has_work = true, .op = 1};
    command_is(COMMAND_WAITS);
    pass(1, CARD);
}

TestSuite(standstill, .init = start);

Test(standstill, known_waits_are_a_hang_after_the_limit_also_on_a_simulator) {
    pass(AFTER_SECONDS - 1, SIMULATOR);
    cr_expect_eq(judge(0).suspicion, SUSPECT_NOTHING);
    pass(1, SIMULATOR);
    cr_expect_eq(judge(0).suspicion, SUSPECT_HANG);
    cr_expect_eq(judge(0).ns, AFTER_SECONDS * NS_PER_SECOND);
    cr_expect_eq(judge(1).suspicion, SUSPECT_NOTHING);
}

Test(standstill, time_in_which_the_clock_stands_does_not_count) {
    pass(1000, 0);
    cr_expect_eq(judge(0).suspicion, SUSPECT_NOTHING);
    cr_expect_eq(standstill_proven_ns(&chips[0]), 0);
}

Test(standstill, a_resident_kernel_may_wait_for_as_long_as_the_command_works) {
    samples[0].awaits_signal = true;
    command_is(COMMAND_WORKS);
    pass(10000, CARD);
    cr_expect_eq(judge(0).suspicion, SUSPECT_NOTHING);
    command_is(COMMAND_WAITS);
    command_is_answered = true;
    pass(10000, CARD);
    cr_expect_eq(judge(0).suspicion, SUSPECT_NOTHING);
    command_is_answered = false;
    pass(AFTER_SECONDS, CARD);
    cr_expect_eq(judge(0).suspicion, SUSPECT_HANG);
}

Test(standstill, a_command_that_cannot_tell_is_taken_to_wait) {
    command_is(COMMAND_UNKNOWN);
    pass(AFTER_SECONDS, CARD);
    cr_expect_eq(judge(0).suspicion, SUSPECT_HANG);
}

Test(standstill, unknown_code_on_a_simulator_needs_clocks_for_a_report_and_more_to_end_a_command) {
    samples[0].may_compute = true;
    pass(6000000 / SIMULATOR, SIMULATOR);
    cr_expect_eq(judge(0).suspicion, SUSPECT_NOTHING);
    pass(100000000 / SIMULATOR, SIMULATOR);
    cr_expect_eq(judge(0).suspicion, SUSPECT_LIKELY);
    pass(20000000 / SIMULATOR, SIMULATOR);
    cr_expect_eq(judge(0).suspicion, SUSPECT_HANG);
}

Test(standstill, a_loop_that_only_reads_is_a_hang) {
    changes[0] = READS;
    pass(AFTER_SECONDS, CARD);
    cr_expect_eq(judge(0).suspicion, SUSPECT_HANG);
    cr_expect_eq(judge(0).sign, SIGN_POLLS);
}

Test(standstill, an_op_that_moves_data_is_overdue_at_last_and_never_a_hang) {
    changes[0] = DATA;
    pass(10 * AFTER_SECONDS - 1, CARD);
    cr_expect_eq(judge(0).suspicion, SUSPECT_NOTHING);
    pass(10000, CARD);
    cr_expect_eq(judge(0).suspicion, SUSPECT_OVERDUE);
    cr_expect_eq(judge(0).sign, SIGN_MOVES_DATA);
}

Test(standstill, a_thread_that_only_listens_at_a_socket_is_never_ended) {
    command_is(COMMAND_LISTENS);
    pass(10000, CARD);
    cr_expect_eq(judge(0).suspicion, SUSPECT_OVERDUE);
    cr_expect_eq(judge(1).suspicion, SUSPECT_NOTHING);
}

Test(standstill, a_collective_may_wait_much_longer_for_another_rank) {
    samples[0].command.has_other_ranks = samples[0].awaits_signal = samples[0].signals = true;
    pass(10 * AFTER_SECONDS - 1, CARD);
    cr_expect_eq(judge(0).suspicion, SUSPECT_LIKELY);
    pass(1, CARD);
    cr_expect_eq(judge(0).suspicion, SUSPECT_HANG);
}

Test(standstill, launches_on_any_core_are_movement) {
    changes[0] = LAUNCHES;
    pass(10000, CARD);
    cr_expect_eq(judge(0).suspicion, SUSPECT_NOTHING);
}

Test(standstill, a_busy_chip_does_not_hide_a_stuck_one) {
    changes[1] = LAUNCHES;
    pass(AFTER_SECONDS, CARD);
    cr_expect_eq(judge(0).suspicion, SUSPECT_HANG);
    cr_expect(standstill_is_at_work(&chips[1], AFTER_SECONDS * NS_PER_SECOND, now_ns));
    cr_expect_not(standstill_is_at_work(&chips[0], AFTER_SECONDS * NS_PER_SECOND, now_ns));
}

Test(standstill, a_wait_that_a_busy_chip_may_end_is_only_overdue_until_that_one_stops) {
    samples[0].awaits_signal = true;
    changes[1] = LAUNCHES;
    pass(10000, CARD);
    cr_expect_eq(judge(0).suspicion, SUSPECT_OVERDUE);
    changes[1] = NOTHING;
    pass(AFTER_SECONDS, CARD);
    cr_expect_eq(judge(0).suspicion, SUSPECT_HANG);
}

Test(standstill, a_busy_chip_whose_kernels_signal_nobody_ends_no_wait) {
    samples[0].awaits_signal = true;
    samples[1].has_work = true;
    samples[1].op = samples[0].op;
    changes[1] = DATA;
    pass(AFTER_SECONDS, CARD);
    cr_expect_eq(judge(0).suspicion, SUSPECT_HANG);
}

Test(standstill, chips_that_stop_one_after_the_other_give_no_early_report) {
    samples[0].awaits_signal = true;
    changes[1] = LAUNCHES;
    pass(5, CARD);
    changes[1] = NOTHING;
    pass(AFTER_SECONDS - 1, CARD);
    cr_expect_eq(judge(0).suspicion, SUSPECT_NOTHING);
    pass(1, CARD);
    cr_expect_eq(judge(0).suspicion, SUSPECT_HANG);
}

Test(standstill, a_wait_with_no_kernel_is_reported_and_ends_a_command_only_much_later) {
    samples[0].has_work = false;
    pass(AFTER_SECONDS, CARD);
    cr_expect_eq(judge(0).suspicion, SUSPECT_LIKELY);
    pass(9 * AFTER_SECONDS, CARD);
    cr_expect_eq(judge(0).suspicion, SUSPECT_HANG);
    command_is(COMMAND_UNKNOWN);
    pass(1, CARD);
    cr_expect_eq(judge(0).suspicion, SUSPECT_NOTHING);
}

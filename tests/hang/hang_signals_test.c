/* What a report concludes of semaphores and multicasts on one chip. */
#include <jansson.h>

#include "tests/hang/facts.h"

#define READY 0x8010u /* semaphore 1, by which receivers tell their sender */
#define VALID 0x8020u /* semaphore 2, by which it answers */

static struct kernel_facts sender =
    KERNEL("sender.cpp", .signals = true, .multicasts = true, .semaphores = {BIT(1) | BIT(2)}, .pushes = {BIT(0)});
static struct kernel_facts receiver =
    KERNEL("receiver.cpp", .signals = true, .semaphores = {BIT(1) | BIT(2)}, .pushes = {BIT(0)});

static void prepare(void) {
    add_use(&sender, DPRINT_USE_LOCAL_SIGNAL, 0, 21, "ready");
    add_use(&sender, DPRINT_USE_MULTICAST, 0, 22, NULL);
    add_use(&sender, DPRINT_USE_SIGNAL, 0, 24, "valid");
    add_use(&receiver, DPRINT_USE_LOCAL_SIGNAL, 0, 10, "valid");
    add_use(&receiver, DPRINT_USE_SIGNAL, 0, 11, "ready");
    VECTOR_PUSH(&snapshot.chips, (struct hang_chip){.highest_op = 12, .last_op = 12});
}

TestSuite(hang_signals, .init = prepare, .fini = forget_facts);

static struct hang_core *core_of(uint32_t x, uint32_t y) {
    return &snapshot.cores.items[4 * y + x];
}

/* A row of a matmul: its sender waits until three receivers are ready, and they wait for its data. */
static void put_row(uint32_t y, uint32_t pushed, uint32_t wanted, uint32_t present) {
    core_at(0, y)->buffers[0].pushed = pushed;
    put_wait(DPRINT_NCRISC, &sender, 20, semaphore(wanted, present))->place.subject = "ready";
    for (uint32_t x = 1; x < 4; x++) {
        struct hang_core *core = core_at(x, y);
        core->buffers[0].pushed = pushed;
        core->nocs[1] = (struct hang_noc){.atomics = 50, .signal_address = READY, .signal_y = y};
        struct hang_risc *risc = put_wait(DPRINT_NCRISC, &receiver, 12, semaphore(1, 0));
        risc->wait.key = VALID;
        risc->wait.semaphore = 2;
        risc->place.subject = "valid";
    }
}

static void put_rows(uint32_t pushed_in_row_1) {
    put_row(0, 8, 3, 2);
    put_row(1, pushed_in_row_1, 3, 2);
    put_row(2, 8, 3, 2);
}

Test(hang_signals, the_core_that_has_come_least_far_leads_with_its_own_resets) {
    put_rows(4);
    core_of(2, 1)->buffers[0].pushed = UINT16_MAX; /* the others' counters have wrapped */
    expect_cause("Core 2,1 is behind: it has moved at least 5 pages fewer than the other 8 cores.\n"
                 "  On core 2,1, NC waits at receiver.cpp:12 for semaphore 2 (valid) to be 1; it is 0.\n"
                 "  Its own latest signal went to a core that can signal back: sender.cpp:24 on NC of core 0,1, which "
                 "waits at line 20 for semaphore 1 (ready).\n"
                 "  NC itself resets it at receiver.cpp:10.");
    expect_lacks(report(), "deadlock");
}

Test(hang_signals, a_core_that_has_sent_one_atomic_less_than_its_like_is_named) {
    put_rows(4);
    core_of(3, 1)->nocs[1].atomics--;
    expect_cause(
        "Core 3,1 has sent fewer signals than the other cores that run its kernel, and core 0,1 lacks 1 signal.\n");
    expect_has(report(),
               "Its signals come from receiver.cpp:11 on NC of 3 cores (1,1 to 3,1), where it waits at line 12");
    expect_lacks(report(), "resets");
}

Test(hang_signals, counters_that_earlier_ops_have_left_unequal_name_nobody) {
    put_rows(4);
    core_of(3, 1)->nocs[1].atomics--;
    core_of(2, 1)->nocs[1].atomics += 7;
    expect_lacks(report(), "fewer signals");
    expect_cause("3 cores (1,1 to 3,1) are behind");
}

Test(hang_signals, a_core_that_has_never_signalled_is_named) {
    put_row(0, 0, 3, 2);
    core_of(2, 0)->nocs[1].signal_address = 0;
    expect_cause("Core 2,0 has sent fewer signals");
}

Test(hang_signals, a_wait_for_more_signals_than_there_are_senders_says_so) {
    put_row(0, 0, 4, 3);
    expect_cause("On core 0,0, NC waits at sender.cpp:20 for semaphore 1 (ready) to be 4; it is 3.\n"
                 "  Only 3 cores send their signals there, and it has as many.\n");
}

Test(hang_signals, a_signal_on_a_core_that_does_not_use_the_semaphore_is_shown_if_it_is_the_only_one) {
    put_row(0, 0, 3, 2);
    VECTOR_PUSH(&snapshot.words, (struct hang_word){.x = 0, .address = READY, .value = 2});
    VECTOR_PUSH(&snapshot.words, (struct hang_word){.x = 1, .address = READY, .value = 1});
    expect_has(report(), "On core 1,0, where nobody waits for it, that semaphore holds the 1 that is missing.");
    VECTOR_PUSH(&snapshot.words, (struct hang_word){.x = 2, .address = READY, .value = 1});
    expect_lacks(report(), "wrong core");
}

Test(hang_signals, the_value_that_a_sender_multicasts_is_no_stray_signal) {
    put_rows(8);
    core_of(2, 1)->buffers[0].pushed = 4;
    VECTOR_PUSH(&snapshot.words, (struct hang_word){.y = 1, .address = VALID, .value = 1});
    expect_cause("Core 2,1 is behind");
    expect_lacks(report(), "wrong core");
}

Test(hang_signals, a_waiter_that_signals_itself_counts_among_the_senders) {
    put_row(0, 0, 4, 3);
    core_of(0, 0)->nocs[0].signal_address = READY;
    expect_has(report(), "The waiting core has signalled it too, which makes 4 senders.\n");
    expect_lacks(report(), "Only 3 cores");
}

Test(hang_signals, a_value_past_the_wanted_one_leads) {
    put_rows(8);
    snapshot.riscs.items[8].wait.present = 4;
    expect_cause("On core 0,2, NC waits at sender.cpp:20 for semaphore 1 (ready) to be 3; it is 4. That is past");
}

Test(hang_signals, a_reset_of_its_own_semaphore_is_no_signal_to_another_core) {
    struct kernel_facts resetter = KERNEL("resetter.cpp", .signals_locally = true);
    core_at(0, 0);
    put_wait(DPRINT_BRISC, &resetter, 6, semaphore(1, 0));
    core_at(1, 0);
    put(DPRINT_BRISC, &resetter, RISC_FINISHED);
    expect_has(report(), "No other kernel of this op signals it");
    resetter.unlisted_uses = USE_BIT(DPRINT_USE_FABRIC_SIGNAL);
    expect_lacks(report(), "No other kernel");
    expect_has(report(), "signals are not seen");
}

Test(hang_signals, cores_that_wait_for_each_others_semaphores_are_not_called_a_deadlock) {
    for (uint32_t x = 0; x < 2; x++) {
        core_at(x, 0);
        put_wait(DPRINT_BRISC, &sender, 6, semaphore(1, 0));
    }
    expect_has(report(), "No signal has come, and all that could send one wait at that same line.");
    expect_lacks(report(), "deadlock");
}

Test(hang_signals, values_that_all_differ_become_a_range_in_text_and_stay_apart_in_json) {
    for (uint32_t core = 0; core < 64; core++) {
        core_at(core % 8, core / 8);
        put_wait(DPRINT_BRISC, &receiver, 6, semaphore(100, core + 1));
    }
    expect_has(report(),
               "64 cores (0,0 to 7,7):\n    BR   receiver.cpp:6  waits for semaphore 1 to be 100; it is 1 to 64\n");
    json_auto_t *json = json_loads(decode_facts(DPRINT_OUTPUT_JSON, HANG_TIMEOUT, 0), 0, NULL);
    const char *reason = NULL;
    json_t *groups = NULL;
    int present = 0;
    cr_assert_eq(json_unpack(json, "{ssso}", "reason", &reason, "groups", &groups), 0);
    cr_assert_eq(json_unpack(json_array_get(groups, 63), "{s[{si}]}", "riscs", "present", &present), 0);
    cr_expect_str_eq(reason, "timeout");
    cr_expect_eq(present, 64);
}

Test(hang_signals, acknowledgements_that_are_off_give_the_multicasts) {
    core_at(0, 0);
    struct hang_risc *risc =
        put_wait(DPRINT_NCRISC, &sender, 23,
                 (struct hang_wait){.kind = DPRINT_WAIT_NOC_WRITES, .wanted = -1, .is_counted = true});
    risc->multicast = (struct hang_multicast){.right = 2, .bottom = 1, .receivers = 5};
    expect_has(report(),
               "1 write acknowledgement too many.\n"
               "  Its kernel multicasts at sender.cpp:22. A count of receivers that is too low has this effect.\n"
               "  A recent multicast of core 0,0 went to cores 0,0 to 2,1, for which the right count is 5.\n");
    risc->wait.kind = DPRINT_WAIT_NOC_READS;
    expect_lacks(report(), "multicast");
}

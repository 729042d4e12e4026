/* What a report concludes of several chips and the fabric. */
#include "tests/hang/facts.h"

#define COLUMNS 8u

static struct kernel_facts gather = KERNEL("gather.cpp", .signals_by_fabric = true);
static struct kernel_facts mux = KERNEL("mux.cpp", .is_mux = true);

static void prepare(void) {
    add_use(&gather, DPRINT_USE_FABRIC_SIGNAL, 0, 15, "done_address");
}

TestSuite(hang_chips, .init = prepare, .fini = forget_facts);

/* Add them in order. `finished` has a bit for each op, from the last one back. */
static struct hang_chip *add_chip(uint32_t last_op, uint64_t finished) {
    const uint32_t number = (uint32_t)snapshot.chips.count;
    VECTOR_PUSH(&snapshot.chips, (struct hang_chip){.chip = number,
                                                    .has_place = true,
                                                    .row = number / COLUMNS,
                                                    .column = number % COLUMNS,
                                                    .highest_op = last_op,
                                                    .last_op = last_op,
                                                    .last_op_name = "Add",
                                                    .logged_ops = MAX_LOGGED_OPS,
                                                    .finished_ops = finished});
    return &snapshot.chips.items[number];
}

static struct hang_core *core_of_last_chip(uint32_t x, uint32_t op) {
    struct hang_core *core = core_at(x, 0);
    core->core.chip = (uint32_t)snapshot.chips.count - 1;
    core->op = op;
    return core;
}

static struct hang_risc *add_waiting_core(uint32_t x, uint32_t op) {
    core_of_last_chip(x, op);
    struct hang_risc *risc = put_wait(DPRINT_BRISC, &gather, 16, semaphore(1, 0));
    risc->wait.semaphore = NO_SEMAPHORE_ID;
    risc->place.subject = "done";
    return risc;
}

static struct hang_risc *add_waiting_chip(uint32_t op) {
    add_chip(op, 0);
    return add_waiting_core(0, op);
}

Test(hang_chips, a_chip_that_is_absent_reads_differently_for_each_reason) {
    add_waiting_chip(12);
    struct hang_chip *peer = add_chip(11, 1);
    expect_cause("Chip 1 (mesh 0,1) has not launched op 12, and runs nothing.\n  On core 0,0 of chip 0, BR waits at "
                 "gather.cpp:16 for the semaphore at 0x8010 (done) to be 1; it is 0.\n");
    peer->last_op = peer->highest_op = 13;
    expect_cause("Chip 1 (mesh 0,1) never launched op 12: it has gone on to op 13 (Add).\n");
    peer->finished_ops = 3;
    core_of_last_chip(0, 12);
    put(DPRINT_BRISC, &gather, RISC_FINISHED);
    VECTOR_PUSH(&snapshot.words, (struct hang_word){.chip = 1, .address = 0x8010, .value = 4});
    expect_cause("Chip 1 (mesh 0,1) has finished op 12, and a signal over the fabric is still missing.\n");
    expect_has(report(), "from gather.cpp:15 on BR of core 0,0 of chip 1, which has finished.\n"
                         "  On core 0,0 of chip 1, that semaphore is 4.\n");
}

Test(hang_chips, nothing_is_concluded_of_senders_on_another_host) {
    add_use(&gather, DPRINT_USE_LOCAL_SIGNAL, 0, 17, "done");
    struct hang_risc *waiter = add_waiting_chip(12);
    expect_has(report(), "so the signal can come from another chip.\n");
    expect_lacks(report(), "resets");
    expect_lacks(report(), "all that could send one");
    waiter->wait.wanted = 0;
    waiter->wait.present = 1;
    expect_lacks(report(), "past the wanted value");
}

Test(hang_chips, a_log_that_has_dropped_the_op_proves_nothing) {
    add_waiting_chip(12);
    add_chip(30, 0x7F)->logged_ops = 7;
    expect_cause("Chip 1 (mesh 0,1) is past op 12, and a signal over the fabric is still missing.\n");
    expect_lacks(report(), "never");
}

Test(hang_chips, a_chip_outside_the_mesh_is_not_missed) {
    add_waiting_chip(12);
    add_waiting_chip(12);
    add_chip(0, 0)->has_place = false;
    expect_lacks(report(), "hip 2");
}

Test(hang_chips, the_chip_that_is_behind_leads_32_on_one_screen) {
    for (uint32_t chip = 0; chip < 32; chip++) {
        const uint32_t op = chip == 21 ? 3 : chip / COLUMNS == 2 ? 4 : 5;
        add_waiting_chip(op)->wait.present = 0;
        for (uint32_t x = 1; chip != 21 && x < 4; x++) {
            add_waiting_core(x, op);
        }
        VECTOR_PUSH(&snapshot.links, (struct hang_link){.chip = chip});
    }
    expect_has(report(),
               "30 s in op 3 (Add) on chip 21\n"
               "  Chip 21 (mesh 2,5) is behind: it is still in op 3 (Add), while 31 other chips wait in a later op.\n");
    expect_has(report(), "  Chip 21 (mesh 2,5)          stuck in op 3 (Add)\n"
                         "  Chips 16 to 20, 22 and 23   stuck in op 4 (Add)");
    expect_has(report(), "4 cores (0,0 to 3,0) of each of chips 0 to 15 and 24 to 31, in op 5: BR at gather.cpp:16");
    expect_has(report(), "Fabric: all 32 routers run");
    cr_expect_leq(count_of(decode_facts(DPRINT_OUTPUT_TEXT, HANG_NO_PROGRESS, 1), "\n"), 24);
}

Test(hang_chips, in_a_traces_replay_the_chip_with_the_lower_id_may_be_ahead) {
    add_waiting_chip(19);
    add_waiting_chip(11);
    snapshot.chips.items[0].launches = 100;
    snapshot.chips.items[1].launches = 102;
    snapshot.chips.items[1].highest_op = 20;
    expect_cause("Chip 0 (mesh 0,0) is behind: it is still in op 19");
}

Test(hang_chips, a_chip_that_is_at_work_gets_only_its_line) {
    add_waiting_chip(12);
    add_waiting_chip(9);
    snapshot.cores.items[1].is_moving = true;
    expect_cause("Chip 1 (mesh 0,1) has not come to op 12: it is at work in op 9 (Add).\n");
    expect_lacks(report(), "of chip 1");
    expect_has(decode_facts(DPRINT_OUTPUT_JSON, HANG_OVERDUE, 1),
               "\"row\":0,\"column\":1,\"state\":\"working\",\"op\":9");
}

Test(hang_chips, a_fault_on_one_chip_leads_those_that_wait_for_it_in_the_same_op) {
    add_waiting_chip(12);
    add_waiting_chip(12)->wait = pages(16, 1);
    expect_cause("On core 0,0 of chip 1, BR waits at gather.cpp:16 for 1 page of CB 16");
}

Test(hang_chips, a_wait_for_the_fabric_has_its_links_state) {
    add_waiting_chip(12)->wait = (struct hang_wait){.kind = DPRINT_WAIT_FABRIC};
    VECTOR_PUSH(&snapshot.links, (struct hang_link){.channel = 8, .has_client = true, .queued = 3});
    expect_cause("On core 0,0, BR waits at gather.cpp:16 for room in the fabric, but no router of its chip has a "
                 "connection open to that core.\n");
    snapshot.links.items[0].state = LINK_OPEN;
    expect_has(report(),
               "to the router on Ethernet channel 8 is open. That router runs, with 3 of its packets queued.");
    snapshot.links.items[0].has_ended = true;
    expect_cause("1 fabric router of chip 0 (Ethernet channel 8) has ended");
}

Test(hang_chips, a_mux_is_the_cause_only_when_its_clients_have_finished_or_wait_for_it) {
    add_waiting_chip(12);
    core_of_last_chip(1, 12);
    put(DPRINT_BRISC, &mux, RISC_RUNNING);
    expect_cause("On core 0,0, BR waits at gather.cpp:16");
    snapshot.riscs.items[0].wait = (struct hang_wait){.kind = DPRINT_WAIT_FABRIC_READY};
    expect_cause("The op's mux, mux.cpp on core 1,0, has started, but its clients do not read that it is ready.\n");
    snapshot.riscs.items[0].state = RISC_FINISHED;
    expect_cause("On core 1,0, the op's mux (mux.cpp) still runs, though all its clients have finished. It ends only "
                 "when one tells it to.\n  No kernel of the op calls fabric_endpoint_terminate.\n");
}

Test(hang_chips, with_no_kernel_running_each_chip_has_its_last_op) {
    add_chip(7, 1);
    add_chip(6, 1);
    expect_cause("The command waits for its chips, and no kernel of an op runs there.");
    expect_has(report(), "  Chip 1 (mesh 0,1)  idle after op 6 (Add)\n  Chip 0 (mesh 0,0)  idle after op 7 (Add)\n");
}

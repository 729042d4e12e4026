/* The report of a hang. Each test's facts are stored as an event, and the decoder makes the text and the JSON. */
#include "tests/hang/facts.h"

static struct kernel_facts reader = KERNEL("reader.cpp", .pushes = {BIT(0)});
static struct kernel_facts unpacker = KERNEL("compute.cpp", .pops = {BIT(0)});
static struct kernel_facts math = KERNEL("compute.cpp", .pops = {0});
static struct kernel_facts packer = KERNEL("compute.cpp", .pushes = {BIT(16)});
static struct kernel_facts writer = KERNEL("writer.cpp", .pops = {BIT(16)});

static const struct hang_wait returned = {.kind = DPRINT_WAIT_COPROCESSOR, .after_return = true};

TestSuite(report, .fini = forget_facts);

Test(report, the_cause_comes_first_and_what_follows_from_it_gets_no_sentence) {
    add_use(&reader, DPRINT_USE_PUSH, 0, 20, "cb_in");
    add_use(&unpacker, DPRINT_USE_POP, 0, 11, "cb_in");
    core_at(0, 0);
    put(DPRINT_NCRISC, &reader, RISC_FINISHED);
    core_at(1, 0)->buffers[0] = (struct hang_buffer){.pages = 2, .pushed = 5, .filled = 1};
    put_wait(DPRINT_BRISC, &writer, 9, pages(16, 1));
    struct hang_risc *finished = put(DPRINT_NCRISC, &reader, RISC_FINISHED);
    finished->arguments[0] = 0x1a000;
    finished->arguments[1] = 5;
    finished->argument_count = 2;
    put_wait(DPRINT_TRISC0, &unpacker, 7, pages(0, 2))->place.subject = "cb_in";
    put(DPRINT_TRISC1, &math, RISC_RUNNING);
    put_wait(DPRINT_TRISC2, &packer, 0, returned);
    cr_expect_str_eq(
        report(),
        "hang: nothing has moved for 30 s in op 12 (Add) on chip 0\n"
        "  On core 1,0, TR0 waits at compute.cpp:7 for 2 pages of CB 0 (cb_in), but its producer, reader.cpp on NC, "
        "has finished.\n"
        "  CB 0 has had 5 pages pushed by NC (reader.cpp:20) and 4 popped by TR0 (compute.cpp:11), modulo 65,536.\n"
        "  The first words of NC's runtime arguments are 0x1a000, 5.\n"
        "  Core 1,0:\n"
        "    BR   writer.cpp:9   waits in cb_wait_front for 1 filled page of CB 16, which has 0 filled and 2 free\n"
        "    NC   reader.cpp     has finished\n"
        "    TR0  compute.cpp:7  waits in cb_wait_front for 2 filled pages of CB 0 (cb_in), which has 1 filled and 1 "
        "free\n"
        "    TR1 and TR2 have not finished, and wait for no buffer\n"
        "  1 of the op's 2 cores has finished.\n");
}

Test(report, a_count_of_pops_wraps_with_that_of_pushes) {
    core_at(0, 0)->buffers[0] = (struct hang_buffer){.pages = 4, .pushed = 1, .filled = 3};
    put(DPRINT_NCRISC, &reader, RISC_FINISHED);
    put_wait(DPRINT_TRISC0, &unpacker, 7, pages(0, 4));
    expect_has(report(), "1 page pushed by NC and 65534 popped by TR0, modulo 65,536.");
}

Test(report, a_second_consumer_is_named) {
    core_at(0, 0)->buffers[0] = (struct hang_buffer){.pages = 2, .pushed = 1};
    struct kernel_facts second = KERNEL("second.cpp", .pops = {BIT(0)});
    put_wait(DPRINT_BRISC, &second, 9, pages(0, 1));
    put(DPRINT_NCRISC, &reader, RISC_FINISHED);
    put(DPRINT_TRISC0, &unpacker, RISC_FINISHED);
    expect_has(report(), "1 popped by BR and TR0, modulo 65,536.\n  A buffer has one counter of pops");
}

Test(report, a_cycle_of_buffers_is_a_deadlock) {
    struct kernel_facts first = KERNEL("a.cpp", .pushes = {BIT(0)}, .pops = {BIT(16)});
    struct kernel_facts second = KERNEL("b.cpp", .pushes = {BIT(16)}, .pops = {BIT(0)});
    core_at(0, 0);
    put_wait(DPRINT_BRISC, &first, 3, pages(16, 1));
    put_wait(DPRINT_NCRISC, &second, 4, pages(0, 1));
    expect_cause(
        "This is a deadlock on core 0,0: BR waits at a.cpp:3 for a push to CB 16 by NC, which waits at b.cpp:4 "
        "for a push to CB 0 by BR.\n");
}

Test(report, a_cycle_through_the_coprocessor_was_not_read_and_is_not_called_a_deadlock) {
    struct kernel_facts both = KERNEL("both.cpp", .pushes = {BIT(0)}, .pops = {BIT(16)});
    core_at(0, 0);
    put_wait(DPRINT_BRISC, &both, 3, pages(16, 1));
    put_wait(DPRINT_TRISC0, &unpacker, 7, pages(0, 1));
    put_wait(DPRINT_TRISC2, &packer, 0, returned);
    expect_cause(
        "The waits go round on core 0,0: BR waits at both.cpp:3 for a push to CB 16 by TR2, which waits for the "
        "co-processor, perhaps behind TR0, which waits at compute.cpp:7 for a push to CB 0 by BR.\n");
    expect_lacks(report(), "deadlock");
}

Test(report, a_cycle_that_a_running_risc_could_break_is_none) {
    struct kernel_facts first = KERNEL("a.cpp", .pushes = {BIT(0)});
    struct kernel_facts unknown = KERNEL("b.cpp", .pushes = {.varies = true});
    core_at(0, 0);
    put_wait(DPRINT_BRISC, &first, 3, pages(16, 1));
    put(DPRINT_NCRISC, &unknown, RISC_RUNNING);
    put_wait(DPRINT_TRISC0, &unknown, 4, pages(0, 1));
    expect_lacks(report(), "deadlock");
    expect_cause("On core 0,0, NC is running in b.cpp, in no known wait");
    expect_has(decode_facts(DPRINT_OUTPUT_JSON, HANG_TIMEOUT, 1),
               "Its producer may be NC, which is running, in no known wait, or TR0, which waits for CB 0.");
}

Test(report, a_buffer_that_is_too_small_is_the_one_cause_and_no_deadlock) {
    struct kernel_facts consumer = KERNEL("writer.cpp", .pops = {BIT(0)});
    core_at(0, 0);
    put_wait(DPRINT_BRISC, &consumer, 9, pages(0, 3));
    put_wait(DPRINT_NCRISC, &reader, 5, room(0, 3));
    expect_cause("On core 0,0, BR waits at writer.cpp:9 for 3 pages of CB 0, which holds only 2.\n  Core 0,0:\n");
    expect_lacks(report(), "deadlock");
}

Test(report, each_of_several_faults_has_a_sentence) {
    core_at(0, 0)->buffers[16].filled = -1;
    put_wait(DPRINT_BRISC, &writer, 9, pages(16, 1));
    core_at(1, 0);
    put_wait(DPRINT_TRISC0, &math, 7, pages(5, 1));
    core_at(2, 0)->buffers[0].filled = 2;
    put_wait(DPRINT_NCRISC, &reader, 5, room(0, 1));
    expect_cause(
        "On core 1,0, TR0 waits at compute.cpp:7 for 1 page of CB 5, which is not configured there.\n"
        "  On core 0,0, more pages have been popped from CB 16 than pushed, and BR waits for it at writer.cpp:9.\n"
        "  On core 2,0, NC waits at reader.cpp:5 for 1 free page of CB 0, but no kernel there pops from it.\n");
}

Test(report, a_packer_whose_pushes_are_queued_does_not_blame_its_consumer) {
    core_at(0, 0);
    put_wait(DPRINT_BRISC, &writer, 9, pages(16, 1));
    put_wait(DPRINT_TRISC0, &unpacker, 7, pages(0, 1));
    put_wait(DPRINT_TRISC2, &packer, 8, room(16, 1));
    expect_cause("On core 0,0, TR0 waits at compute.cpp:7 for 1 page of CB 0, but no kernel there pushes to it.");
    snapshot.riscs.items[1].state = RISC_FINISHED;
    expect_has(report(), "for 1 free page of CB 16, only because the co-processor has not yet run its earlier pushes");
}

Test(report, no_cause_is_drawn_from_waits_that_may_be_passing_ones) {
    core_at(0, 0);
    put_wait(DPRINT_BRISC, &writer, 5, pages(0, 3));
    expect_has(report(), "  On core 0,0, BR waits");
    const char *of_long_op = decode_facts(DPRINT_OUTPUT_TEXT, HANG_LONG_OP, 300 * NS_PER_SECOND);
    expect_has(of_long_op, "They still move data");
    expect_has(of_long_op, "waits in cb_wait_front");
    expect_lacks(of_long_op, "  On core");
    expect_lacks(decode_facts(DPRINT_OUTPUT_TEXT, HANG_INTERRUPT, 0), "  On core");
}

static const char *report_of_held(bool unpacker_is_held, bool math_is_held, bool packer_is_held) {
    const bool is_held[] = {unpacker_is_held, math_is_held, packer_is_held};
    forget_facts();
    core_at(0, 0);
    for (uint32_t i = 0; i < COUNT_OF(is_held); i++) {
        put_wait(DPRINT_TRISC0 + i, &math, 0, returned)->state = is_held[i] ? RISC_WAITING : RISC_FINISHED;
    }
    return report();
}

Test(report, the_compute_riscs_that_have_finished_tell_what_holds_the_others) {
    expect_has(report_of_held(false, false, true), "the packer waits in tile_regs_wait for a tile_regs_commit");
    expect_has(report_of_held(true, false, false), "the unpacker waits for source registers");
    expect_lacks(report_of_held(true, false, false), "tile_regs");
    expect_has(report_of_held(true, true, true),
               "is stuck on TR0, TR1 and TR2: the co-processor does not go on, and no "
               "buffer is the reason.\n  Core 0,0:");
}

Test(report, cores_that_are_all_in_different_lines_fit_one_screen) {
    for (uint32_t core = 0; core < 64; core++) {
        core_at(core % 8, core / 8);
        put_wait(DPRINT_BRISC, &writer, core + 1, pages(16, 1));
        put(DPRINT_NCRISC, &reader, RISC_FINISHED);
    }
    cr_expect_lt(count_of(report(), "\n"), 16);
    expect_has(report(), "    core 3,0: BR at writer.cpp:4 waits for 1 filled page of CB 16, which has");
    expect_has(report(), "59 more at 59 other places");
}

Test(report, kernels_that_were_not_seen_to_stand_still_are_not_called_hung) {
    struct kernel_facts large = {.name = "large\x1b.cpp", .source = "", .built_without = DPRINT_WITHOUT_WAIT_MARKS};
    core_at(0, 0);
    put(DPRINT_BRISC, &large, RISC_RUNNING);
    put(DPRINT_NCRISC, NULL, RISC_RUNNING);
    const char *text = unwrapped(decode_facts(DPRINT_OUTPUT_TEXT, HANG_INTERRUPT, 0));
    expect_has(text, "interrupted: work is outstanding in op 12 (Add) on chip 0\n"
                     "  The kernels were not seen to stand still, so this may be no hang.\n  Core 0,0:\n");
    expect_has(text, "built without wait marks, because it would not fit with them");
    expect_has(text, "an unknown kernel  has not returned");
    expect_lacks(text, "\x1b");
}

Test(report, a_missing_hook_of_a_buffer_names_no_producer) {
    struct kernel_facts unlisted = KERNEL("reader.cpp", .unlisted_uses = USE_BIT(DPRINT_USE_PUSH));
    core_at(0, 0);
    put_wait(DPRINT_BRISC, &writer, 9, pages(16, 1));
    put(DPRINT_NCRISC, &unlisted, RISC_FINISHED);
    expect_has(report(), "Its producer is not known, because this tt-metal's pushes are not seen.");
    expect_lacks(report(), "no kernel");
}

Test(report, a_risc_with_unmarked_waits_is_not_said_to_be_in_none) {
    struct kernel_facts unmarked = reader;
    core_at(0, 0);
    put(DPRINT_NCRISC, &unmarked, RISC_RUNNING);
    expect_has(report(), "no known wait");
    unmarked.unmarked_waits = 1u << DPRINT_WAIT_ROOM;
    expect_has(report(), "has not returned; some of this tt-metal's waits have no marks, and it may be in one of them");
    expect_lacks(report(), "no known wait");
}

Test(report, a_core_that_polls_or_is_overwritten_is_the_suspect) {
    core_at(0, 0);
    put_wait(DPRINT_BRISC, &writer, 9, semaphore(1, 0));
    struct hang_core *core = core_at(1, 0);
    core->is_polling = true;
    core->nocs[1].is_busy = true;
    put_wait(DPRINT_NCRISC, &reader, 5, pages(0, 1))->state = RISC_RUNNING;
    expect_cause("On core 1,0, NC is running at reader.cpp:5. That core keeps reading over the NoC, and does nothing "
                 "else.\n  NoC 1 has not taken that core's last command");
    core_at(2, 0)->is_overwritten = true;
    expect_cause("Something has written over the start of L1 on core 2,0");
}

Test(report, a_simulator_that_has_stopped_gets_the_kernels_at_work_and_no_cause) {
    core_at(0, 0);
    put_wait(DPRINT_BRISC, &writer, 9, pages(16, 1));
    put(DPRINT_NCRISC, &reader, RISC_RUNNING);
    cr_expect_str_eq(decode_facts(DPRINT_OUTPUT_TEXT, HANG_SIMULATOR_STOPPED, 1),
                     "the simulator stopped in op 12 (Add) on chip 0\n  These kernels were at work:\n"
                     "    core 0,0: NC in reader.cpp");
}

Test(report, two_processes_that_hang_in_ops_with_one_id_stay_apart) {
    for (uint32_t chip = 0; chip < 2; chip++) {
        struct hang_core *core = core_at(0, 0);
        core->core.chip = chip;
        core->process = chip + 1;
        put_wait(DPRINT_BRISC, &writer, 9, pages(16, 1));
    }
    expect_has(report(), "30 s in op 12 (Add) on chip 0\n  On core 0,0 of chip 0, BR");
    expect_has(report(), "core 0,0 of chip 1, in op 12 of process 2: BR");
}

Test(report, chips_that_could_not_be_read_are_named) {
    core_at(0, 0);
    put_wait(DPRINT_BRISC, &writer, 6, semaphore(1, 0));
    for (uint32_t chip = 1; chip < 4; chip++) {
        VECTOR_PUSH(&snapshot.unseen_chips, (struct unseen_chip){.chip = chip});
    }
    expect_has(report(), "\n  Nothing could be read from chips 1 to 3, so the cause may lie there.\n");
    expect_has(decode_facts(DPRINT_OUTPUT_JSON, HANG_TIMEOUT, 0), "\"unseen_chips\":[1,2,3]");
}

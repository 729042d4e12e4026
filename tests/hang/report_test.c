/* The report of a hang. Each test's facts are stored as an event, and the decoder makes the text and the JSON. */
#include <jansson.h>

#include "tests/hang/facts.h"

static struct kernel_facts reader = KERNEL("reader.cpp", .pushes = {BIT(0)});
static struct kernel_facts unpacker = KERNEL("compute.cpp", .pops = {BIT(0)});
static struct kernel_facts math = KERNEL("compute.cpp", .pops = {0});
static struct kernel_facts packer = KERNEL("compute.cpp", .pushes = {BIT(16)});
static struct kernel_facts writer = KERNEL("writer.cpp", .pops = {BIT(16)});
static struct kernel_facts sender = KERNEL("sender.cpp", .signals = true, .semaphores = {BIT(1)});
static struct kernel_facts receiver = KERNEL("receiver.cpp", .semaphores = {BIT(1)});

static const struct hang_wait returned = {.kind = DPRINT_WAIT_COPROCESSOR, .after_return = true};

TestSuite(report, .fini = forget_facts);

Test(report, the_cause_comes_before_what_follows_from_it) {
    core_at(0, 0);
    put(DPRINT_NCRISC, &reader, RISC_FINISHED);
    core_at(1, 0)->buffers[0] = (struct hang_buffer){.pages = 2, .pushed = 1, .filled = 1};
    put_wait(DPRINT_BRISC, &writer, 9, pages(16, 1));
    put(DPRINT_NCRISC, &reader, RISC_FINISHED);
    put_wait(DPRINT_TRISC0, &unpacker, 7, pages(0, 2));
    put(DPRINT_TRISC1, &math, RISC_RUNNING);
    put_wait(DPRINT_TRISC2, &packer, 0, returned);
    cr_expect_str_eq(
        report(),
        "hang: nothing has moved for 30 s in op 12 (Add) on chip 0\n"
        "  1 of 2 cores has finished.\n"
        "  Core 1,0:\n"
        "    BR   writer.cpp:9   waits in cb_wait_front for 1 filled page of CB 16, which has 0 filled and 2 free\n"
        "    NC   reader.cpp     has finished\n"
        "    TR0  compute.cpp:7  waits in cb_wait_front for 2 filled pages of CB 0, which has 1 filled and 1 free\n"
        "    TR1  compute.cpp    is in no known wait, so it is running or the co-processor holds it\n"
        "    TR2  compute.cpp    has returned, and waits for the co-processor\n"
        "    CB 0 needs 2 pages and has 1; its producer, reader.cpp on NC, has finished after pushing 1 page.\n"
        "    CB 16 needs 1 page and has 0; its producer, compute.cpp on TR2, waits for the co-processor.");
}

Test(report, a_cycle_of_buffers_is_a_deadlock) {
    struct kernel_facts first = KERNEL("a.cpp", .pushes = {BIT(0)}, .pops = {BIT(16)});
    struct kernel_facts second = KERNEL("b.cpp", .pushes = {BIT(16)}, .pops = {BIT(0)});
    core_at(0, 0);
    put_wait(DPRINT_BRISC, &first, 3, pages(16, 1));
    put_wait(DPRINT_NCRISC, &second, 4, pages(0, 1));
    expect_has(report(), "This is a deadlock: BR waits for NC (CB 16), which waits for BR (CB 0).\n");
}

Test(report, a_cycle_through_the_coprocessor_says_which_step_is_inferred) {
    struct kernel_facts both = KERNEL("both.cpp", .pushes = {BIT(0)}, .pops = {BIT(16)});
    core_at(0, 0);
    put_wait(DPRINT_BRISC, &both, 3, pages(16, 1));
    put_wait(DPRINT_TRISC0, &unpacker, 7, pages(0, 1));
    put_wait(DPRINT_TRISC2, &packer, 0, returned);
    expect_has(report(), "This is a deadlock: BR waits for TR2 (CB 16), which waits for TR0 (co-processor, inferred), "
                         "which waits for BR (CB 0).");
}

Test(report, a_cycle_that_a_running_risc_could_break_is_none) {
    struct kernel_facts first = KERNEL("a.cpp", .pushes = {BIT(0)});
    struct kernel_facts unknown = KERNEL("b.cpp", .pushes = {.varies = true});
    core_at(0, 0);
    put_wait(DPRINT_BRISC, &first, 3, pages(16, 1));
    put(DPRINT_NCRISC, &unknown, RISC_RUNNING);
    put_wait(DPRINT_TRISC0, &unknown, 4, pages(0, 1));
    expect_lacks(report(), "deadlock");
    expect_has(report(), "its producer is (a guess) b.cpp on NC, which is running, in no known wait, or the same on "
                         "TR0, which waits for CB 0.");
}

Test(report, a_wait_that_cannot_end_says_why) {
    core_at(0, 0)->buffers[16].filled = -1;
    put_wait(DPRINT_BRISC, &writer, 9, pages(16, 1));
    put_wait(DPRINT_NCRISC, &reader, 5, room(0, 3));
    put_wait(DPRINT_TRISC0, &math, 7, pages(5, 1));
    expect_has(report(), "CB 16 needs 1 page and has -1; it has no producer: no kernel on this core pushes to it.\n"
                         "    More pages of CB 16 have been popped than pushed.");
    expect_has(report(), "CB 0 holds only 2 pages, so that wait can never end.\n"
                         "    CB 5 is not configured on this core.\n    CB 16 needs");
}

Test(report, a_packer_whose_pushes_are_queued_does_not_blame_its_consumer) {
    core_at(0, 0);
    put_wait(DPRINT_BRISC, &writer, 9, pages(16, 1));
    put_wait(DPRINT_TRISC0, &unpacker, 7, pages(0, 1));
    put_wait(DPRINT_TRISC2, &packer, 8, room(16, 1));
    expect_lacks(report(), "deadlock");
    expect_lacks(report(), "its consumer");
    expect_has(report(), "TR2's last push is still in the co-processor's queue (inferred)");
}

Test(report, the_odd_core_comes_first) {
    for (uint32_t core = 0; core < 64; core++) {
        core_at(core % 8, core / 8);
        if (core == 0) {
            put(DPRINT_BRISC, &sender, RISC_FINISHED);
        } else {
            put_wait(DPRINT_BRISC, &receiver, 6, semaphore(3, core == 42 ? 4 : 2));
        }
    }
    expect_has(report(), "  1 of 64 cores has finished.\n  Core 2,5:\n");
    expect_has(report(), "semaphore 1 to be 3; it is 4\n    The value of semaphore 1 is past the wanted one");
    expect_has(report(), "  62 cores (1,0 to 7,0; 0,1 to 7,4; 0,5 to 1,5; 3,5 to 7,5; 0,6 to 7,7):\n");
    expect_has(report(), "should come from (a guess) sender.cpp on BR of core 0,0, which has finished.");
}

Test(report, values_that_all_differ_become_a_range_in_text_and_stay_apart_in_json) {
    for (uint32_t core = 0; core < 64; core++) {
        core_at(core % 8, core / 8);
        put_wait(DPRINT_BRISC, &receiver, 6, semaphore(100, core));
    }
    expect_has(report(),
               "64 cores (0,0 to 7,7):\n    BR   receiver.cpp:6  waits for semaphore 1 to be 100; it is 0 to 63\n");
    json_auto_t *json = json_loads(decode_facts(DPRINT_OUTPUT_JSON, HANG_TIMEOUT, 0), 0, NULL);
    const char *reason = NULL;
    json_t *groups = NULL;
    int present = 0;
    cr_assert_eq(json_unpack(json, "{ssso}", "reason", &reason, "groups", &groups), 0);
    cr_assert_eq(json_unpack(json_array_get(groups, 63), "{s[{si}]}", "riscs", "present", &present), 0);
    cr_expect_str_eq(reason, "timeout");
    cr_expect_eq(present, 63);
}

Test(report, cores_that_are_all_in_different_lines_fit_one_screen) {
    for (uint32_t core = 0; core < 64; core++) {
        core_at(core % 8, core / 8);
        put_wait(DPRINT_BRISC, &writer, core + 1, pages(16, 1));
        put(DPRINT_NCRISC, &reader, RISC_FINISHED);
        put_wait(DPRINT_TRISC0, &unpacker, 7, pages(0, 2));
        put(DPRINT_TRISC1, &math, RISC_RUNNING);
        put_wait(DPRINT_TRISC2, &packer, 0, returned);
    }
    cr_expect_lt(count_of(report(), "\n"), 40);
    expect_has(report(), "  Core 3,0: BR (writer.cpp:4) waits in cb_wait_front for 1 filled page of CB 16, which has");
    expect_has(report(), "56 cores in 56 other states.");
}

Test(report, a_cycle_of_semaphores_is_only_a_guess) {
    for (uint32_t x = 0; x < 2; x++) {
        core_at(x, 0);
        put_wait(DPRINT_BRISC, &sender, 6, semaphore(1, 0));
    }
    expect_has(report(),
               "This may be a deadlock (a guess): BR of core 0,0 waits for BR of core 1,0 (semaphore 1), which "
               "waits for BR of core 0,0 (semaphore 1).");
}

Test(report, kernels_that_were_not_seen_to_stand_still_are_not_called_hung) {
    struct kernel_facts large = {.name = "large\x1b.cpp", .source = "", .built_without = DPRINT_WITHOUT_WAIT_MARKS};
    core_at(0, 0);
    put(DPRINT_BRISC, &large, RISC_RUNNING);
    put(DPRINT_NCRISC, NULL, RISC_RUNNING);
    const char *text = decode_facts(DPRINT_OUTPUT_TEXT, HANG_INTERRUPT, 0);
    expect_has(text, "interrupted: work is outstanding in op 12 (Add) on chip 0\n  The kernels were not seen");
    expect_has(text, "built without wait marks, because it would not fit with them");
    expect_has(text, "an unknown kernel  has not returned; its ELF file was not found");
    expect_lacks(text, "\x1b");
}

Test(report, a_missing_hook_of_a_buffer_names_no_producer) {
    struct kernel_facts unlisted = KERNEL("reader.cpp", .unlisted_uses = USE_BIT(DPRINT_USE_PUSH));
    core_at(0, 0)->buffers[0].filled = 2;
    put_wait(DPRINT_BRISC, &writer, 9, pages(16, 1));
    put_wait(DPRINT_NCRISC, &unlisted, 5, room(0, 1));
    expect_has(report(),
               "CB 16 needs 1 page and has 0; its producer is not known, because this tt-metal's pushes are not seen.");
    expect_has(report(), "CB 0 needs 1 free page and has 0; it has no consumer");
}

Test(report, a_missing_hook_of_a_semaphore_gives_no_signaller_and_no_cycle) {
    struct kernel_facts unlisted = sender;
    unlisted.unlisted_uses = USE_BIT(DPRINT_USE_SIGNAL);
    for (uint32_t x = 0; x < 2; x++) {
        core_at(x, 0);
        put_wait(DPRINT_BRISC, &unlisted, 6, semaphore(1, 0));
    }
    expect_has(report(), "signals are not seen, so it is not known who signals semaphore 1.");
    expect_lacks(report(), "deadlock");
}

Test(report, a_risc_with_unmarked_waits_is_not_said_to_be_in_none) {
    struct kernel_facts both = KERNEL("both.cpp", .pushes = {BIT(0)}, .pops = {BIT(16)});
    struct kernel_facts unmarked = packer;
    core_at(0, 0);
    put_wait(DPRINT_BRISC, &both, 3, pages(16, 1));
    put_wait(DPRINT_TRISC0, &unpacker, 7, pages(0, 1));
    put(DPRINT_TRISC2, &unmarked, RISC_RUNNING);
    expect_has(report(), "no known wait");
    expect_has(report(), "deadlock");
    unmarked.unmarked_waits = 1u << DPRINT_WAIT_ROOM;
    expect_has(report(), "has not returned; some of this tt-metal's waits have no marks, and it may be in one of them");
    expect_lacks(report(), "no known wait");
    expect_lacks(report(), "deadlock");
}

Test(report, two_processes_that_hang_in_ops_with_one_id_stay_apart) {
    for (uint32_t chip = 0; chip < 2; chip++) {
        struct hang_core *core = core_at(0, 0);
        core->core.chip = chip;
        core->process = chip + 1;
        put_wait(DPRINT_BRISC, &writer, 9, pages(16, 1));
    }
    expect_has(report(), "30 s in op 12 (Add) and op 12 of process 2 (Add)\n  Core 0,0 of chip 0, in op 12:\n");
    expect_has(report(), "  Core 0,0 of chip 1, in op 12 of process 2:\n");
}

Test(report, chips_that_could_not_be_read_are_named) {
    core_at(0, 0);
    put_wait(DPRINT_BRISC, &receiver, 6, semaphore(1, 0));
    for (uint32_t chip = 1; chip < 4; chip++) {
        VECTOR_PUSH(&snapshot.unseen_chips, (struct unseen_chip){.chip = chip});
    }
    expect_has(report(),
               "on chip 0\n  Nothing could be read from chip 1, chip 2 and chip 3, so the cause may lie there.\n");
    expect_has(decode_facts(DPRINT_OUTPUT_JSON, HANG_TIMEOUT, 0), "\"unseen_chips\":[1,2,3]");
}

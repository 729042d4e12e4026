/* What happens when nobody takes a RISC's prints. */
#include "tests/support/sequence.h"

#define NUMBERS(count) "for (uint32_t i = 0; i < " #count "; i++) { DPRINT(\"{}\\n\", i); }"

Test(full_ring, without_a_server_a_kernel_waits_once_and_goes_on) {
    struct rig rig = {0};
    const char *elf = build_kernel("k.c", "--buffer-size 96 --wait-limit 1ms", NUMBERS(1000));
    rig_open(&rig, "wormhole");
    rig_launch(&rig, FIRST_CORE, elf);
    rig_run(&rig, UNTIL_DONE);
    cr_expect_lt(device_now_ns(rig.emulator), 3000000, "one wait of 1 ms, and not a thousand");
    rig_serve(&rig, elf);
    cr_expect_str_eq(rig_finish(&rig), "0\n1\n2\n3\n[996 prints lost]\n");
    cr_expect(rig.waited >= 1000000 && rig.waited < 1070000);
    expect_has(rig_notices(&rig), "0:0-0: the print block already holds prints");
    rig_close(&rig);
}

Test(full_ring, where_every_host_makes_a_plan_a_block_without_one_never_waits) {
    struct rig rig = {0};
    const char *elf = build_kernel("k.c", "--buffer-size 96 -- -DDPRINT_HOST_PLANS_", NUMBERS(1000));
    rig_open(&rig, "wormhole");
    rig_launch(&rig, FIRST_CORE, elf);
    rig_run(&rig, UNTIL_DONE);
    rig_serve(&rig, elf);
    cr_expect_str_eq(rig_finish(&rig), "0\n1\n2\n3\n[996 prints lost]\n");
    cr_expect_eq(rig.waited, 0);
    rig_close(&rig);
}

Test(full_ring, a_server_that_was_stuck_finds_the_gap_in_its_place_and_waiting_resumes) {
    struct sequence sequence = {0};
    struct rig rig = {.on_record = sequence_take, .context = &sequence};
    const char *elf = build_kernel("k.c", "--buffer-size 128 --wait-limit 1ms -- -DCOUNT=5000", COUNTING_KERNEL);
    rig_open(&rig, "wormhole");
    rig_serve(&rig, elf);
    rig_launch(&rig, FIRST_CORE, elf);
    rig_run(&rig, 10);
    for (uint64_t start = device_now_ns(rig.emulator); device_now_ns(rig.emulator) - start < 1050000;) {
        dprint_device_advance(rig.emulator);
    }
    rig_run(&rig, 10);
    uint64_t lost = rig.lost;
    rig_run(&rig, UNTIL_DONE);
    rig_finish(&rig);
    cr_expect(lost > 0 && lost < 4000 && rig.lost == lost);
    cr_expect(sequence.faults == 0 && sequence_count_complete(&sequence, 0, 5000) == 1);
    sequence_clear(&sequence);
    rig_close(&rig);
}

Test(full_ring, a_second_server_goes_on_where_the_first_left_off) {
    struct rig rig = {0};
    const char *elf = build_kernel("k.c", "--buffer-size 96", NUMBERS(200));
    rig_open(&rig, "wormhole");
    rig_serve(&rig, elf);
    rig_launch(&rig, FIRST_CORE, elf);
    rig_run(&rig, 10);
    const char *first = text_of("%s", bytes_string(&rig.text));
    rig_serve(&rig, elf);
    rig_run(&rig, UNTIL_DONE);
    cr_expect(*first != 0);
    cr_expect_str_eq(text_of("%s%s", first, rig_finish(&rig)), sh_ok("seq 0 199"));
    rig_close(&rig);
}

Test(full_ring, a_tile_or_string_that_lost_a_fragment_is_never_shown) {
    struct rig rig = {0};
    const char *elf = build_kernel("k.c", "--buffer-size 204 --when-full drop", CODE({
                                       static char text[400];
                                       memset(text, 'x', 399);
                                       DPRINT("before ");
                                       DPRINT("{}\n", text);
                                       DPRINT_TILE_AT(0x20000, DPRINT_Float16_b, 32, 32);
                                   }));
    rig_open(&rig, "wormhole");
    rig_launch(&rig, FIRST_CORE, elf);
    rig_run(&rig, UNTIL_DONE);
    rig_serve(&rig, elf);
    cr_expect_str_eq(rig_finish(&rig), "before \n[2 prints lost]\n");
    rig_close(&rig);
}

Test(full_ring, a_risc_that_is_not_shown_never_waits) {
    struct rig rig = {.variable = "TT_METAL_DPRINT_CORES=1,0"};
    const char *elf = build_kernel("k.c", "--buffer-size 96", NUMBERS(2000));
    rig_open(&rig, "wormhole");
    rig_serve(&rig, elf);
    rig_launch(&rig, FIRST_CORE, elf);
    rig_run(&rig, 2);
    rig_drop_server(&rig);
    rig_run(&rig, UNTIL_DONE);
    cr_expect_lt(device_now_ns(rig.emulator), 2000000);
    rig.variable = NULL;
    rig_serve(&rig, elf);
    rig_finish(&rig);
    expect_has(rig_notices(&rig), "0:0-0:BR: an earlier server left it muted");
    rig_close(&rig);
    expect_result(
        sh("TT_METAL_DPRINT_CORES=1,0 tt-dprint run --on '(0,0)-(1,0)' --buffer-size 96 --stats k.c | grep -c 0:0-0"),
        1, "0\n", "1 RISC waited for room to print: 0:1-0:BR");
}

Test(full_ring, the_flight_recorder_has_the_newest_prints_and_is_only_read) {
    struct rig rig = {.options.read_only = true};
    const char *elf = build_kernel("k.c", "--buffer-size 96 --when-full overwrite", NUMBERS(70000) "for (;;) {}");
    rig_open(&rig, "wormhole");
    rig_launch(&rig, FIRST_CORE, elf);
    rig_run(&rig, UNTIL_DONE);
    rig_serve(&rig, elf);
    cr_expect_str_eq(rig_finish(&rig), "[69995 prints lost]\n69995\n69996\n69997\n69998\n69999\n");
    expect_has(rig_notices(&rig), "0:0-0:BR: its kernel has not returned; its last print was at k.c:10: 69999");
    cr_expect_eq(rig.writes, 0);
    rig_close(&rig);
}

Test(full_ring, a_look_at_a_running_recorder_is_never_torn) {
    struct sequence sequence = {0};
    struct rig rig = {.options.read_only = true, .on_record = sequence_take, .context = &sequence, .corner_only = true};
    const char *elf =
        build_kernel("k.c", "--buffer-size 256 --when-full overwrite -- -DCOUNT=1000000", COUNTING_KERNEL);
    uint64_t shown = 0;
    rig_open(&rig, "wormhole");
    rig_launch(&rig, FIRST_CORE, elf);
    for (int look = 0; look < 300; look++) {
        rig_run(&rig, 1);
        rig_serve(&rig, elf);
        rig_finish(&rig);
        cr_assert_eq(sequence.faults, 0, "look %d", look);
        shown += sequence.shown;
        sequence_clear(&sequence);
    }
    cr_expect_gt(shown, 600);
    rig_close(&rig);
}

static const char *text_on_blackhole(const char *elf) {
    struct rig rig = {.corner_only = true};
    rig_open(&rig, "blackhole");
    rig_serve(&rig, elf);
    rig_launch(&rig, FIRST_CORE, elf);
    rig_run(&rig, UNTIL_DONE);
    const char *text = text_of("%s", rig_finish(&rig));
    rig_close(&rig);
    return text;
}

/* A whole round of a wait loads more lines than the cache has, which would hide a missing fence. */
Test(full_ring, on_blackhole_only_a_fence_shows_the_room_that_the_host_has_freed) {
    const char *elf = build_kernel("k.c", "--device emu:blackhole", CODE({
                                       bool is_empty = false;
                                       DPRINT("empty: ");
                                       for (int i = 0; i < 10000 && !is_empty; i++) {
                                           is_empty = dprint_host_has_freed_(dprint_capacity_() - 4);
                                       }
                                       DPRINT("{}\n", is_empty);
                                   }));
    put_file("unfence.py", "import sys\nopen('unfenced.elf', 'wb').write(open(sys.argv[1], "
                           "'rb').read().replace(bytes.fromhex('0f00f00f'), bytes.fromhex('13000000')))\n");
    sh_ok(PYTHON " unfence.py %s", elf);
    cr_expect_str_eq(text_on_blackhole(elf), "empty: true\n");
    cr_expect_str_eq(text_on_blackhole("unfenced.elf"), "empty: false\n");
}

Test(full_ring, a_risc_that_has_given_up_does_not_wait_again_for_a_print_that_would_fit) {
    struct rig rig = {0};
    const char *elf = build_kernel("k.c", "--buffer-size 3000 --wait-limit 1ms", CODE({
                                       DPRINT_TILE_AT(0x20000, DPRINT_Float16_b, 32, 32);
                                       for (int i = 0; i < 20; i++) {
                                           DPRINT_TILE_AT(0x20000, DPRINT_Float16_b, 32, 32);
                                           DPRINT("small\n");
                                       }
                                   }));
    rig_open(&rig, "wormhole");
    rig_launch(&rig, FIRST_CORE, elf);
    rig_run(&rig, UNTIL_DONE);
    rig_serve(&rig, elf);
    expect_has(rig_finish(&rig), "0\n[40 prints lost]\n");
    cr_expect(rig.waited >= 1000000 && rig.waited < 1070000);
    rig_close(&rig);
}

/* The kernel plays the host: it spoils the read word, and mutes itself while its first print waits. */
Test(full_ring, a_risc_that_is_muted_in_its_first_wait_sends_nothing) {
    struct rig rig = {.corner_only = true};
    const char *elf = build_kernel(
        "k.c", "--buffer-size 96 -- '-DDPRINT_WAIT_HOOK()=(DPRINT_HEADER_->reported = DPRINT_MUTED)'", CODE({
            dprint_own_.start = dprint_own_.end = 0; /* as without a runtime */
            DPRINT_HEADER_->read = 7;
            const uint32_t before = DPRINT_WRITE_WORD_;
            for (int i = 0; i < 200; i++) {
                DPRINT("{}\n", i);
            }
            *(volatile uint32_t *)0x30000 = DPRINT_WRITE_WORD_ == before ? 1 : 2;
        }));
    rig_open(&rig, "wormhole");
    rig_launch(&rig, FIRST_CORE, elf);
    rig_run(&rig, UNTIL_DONE);
    cr_expect_eq(*rig_l1(&rig, FIRST_CORE, 0x30000), 1);
    rig_close(&rig);
}

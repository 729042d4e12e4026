/* The analysis and the text of a hang report, over snapshots that are made by hand. */
#include <jansson.h>

#include "decoder/hang/report.h"
#include "tests/support/shell.h"
#include "util/clock.h"

#define BIT(id) (1ull << (id))
#define KERNEL(file, ...) \
    { .name = (file), .source = (file), .lists_uses = true, .under_metal = true, __VA_ARGS__ }

static struct hang_kernel reader = KERNEL("reader.cpp", .pushes = {BIT(0)});
static struct hang_kernel unpacker = KERNEL("compute.cpp", .pops = {BIT(0)});
static struct hang_kernel math = KERNEL("compute.cpp", .marks = MARKS_ON);
static struct hang_kernel packer = KERNEL("compute.cpp", .pushes = {BIT(16)});
static struct hang_kernel writer = KERNEL("writer.cpp", .pops = {BIT(16)});
static struct hang_kernel sender = KERNEL("sender.cpp", .signals = true, .semaphores = {BIT(1)});
static struct hang_kernel receiver = KERNEL("receiver.cpp", .semaphores = {BIT(1)});

static struct snapshot snapshot;

static void forget(void) {
    snapshot_free(&snapshot);
}

TestSuite(report, .fini = forget);

static struct hang_core *core_at(uint32_t x, uint32_t y) {
    struct hang_core *core = snapshot_add_core(&snapshot, (struct dprint_core){0, DPRINT_TENSIX, x, y}, 12);
    core->has_buffers = true;
    core->buffers[0].pages = core->buffers[16].pages = 2;
    return core;
}

static struct hang_risc *put(uint32_t index, struct hang_kernel *kernel, enum risc_state state) {
    struct hang_risc *risc = snapshot_add_risc(&snapshot, arch_get(DPRINT_WORMHOLE), index);
    risc->kernel = kernel;
    risc->state = state;
    return risc;
}

static struct hang_risc *put_wait(uint32_t index, struct hang_kernel *kernel, uint32_t line, struct hang_wait wait) {
    struct hang_risc *risc = put(index, kernel, RISC_WAITING);
    risc->wait = wait;
    risc->place = (struct place){.lines = {{kernel->source, line}}, .line_count = line != 0};
    return risc;
}

static struct hang_wait pages(uint32_t cb, uint32_t wanted) {
    return (struct hang_wait){.kind = DPRINT_WAIT_PAGES, .key = cb, .wanted = wanted};
}

static struct hang_wait room(uint32_t cb, uint32_t wanted) {
    return (struct hang_wait){.kind = DPRINT_WAIT_ROOM, .key = cb, .wanted = wanted};
}

static struct hang_wait semaphore(uint32_t wanted, uint32_t present) {
    return (struct hang_wait){.kind = DPRINT_WAIT_SEMAPHORE_EQUAL,
                              .key = 0x8010,
                              .semaphore = 1,
                              .wanted = wanted,
                              .present = present,
                              .is_counted = true};
}

static const struct hang_wait returned = {.kind = DPRINT_WAIT_COPROCESSOR, .after_return = true};

static struct op_texts name_op(void *context, uint32_t op) {
    (void)context, (void)op;
    return (struct op_texts){.name = "Add"};
}

static const char *render(void (*append)(struct bytes *, const struct hang_report *), enum hang_reason reason,
                          uint64_t still_ns) {
    struct bytes out = {0};
    VECTOR_FOR(core, &snapshot.cores) {
        snapshot_count_pages(&snapshot, core);
    }
    append(&out,
           &(struct hang_report){.snapshot = &snapshot, .reason = reason, .still_ns = still_ns, .name_op = name_op});
    const char *copy = text_of("%s", bytes_string(&out));
    bytes_free(&out);
    return copy;
}

static const char *text(void) {
    return render(report_append_text, HANG_NO_PROGRESS, 30 * NS_PER_SECOND);
}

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
        text(),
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
    struct hang_kernel first = KERNEL("a.cpp", .pushes = {BIT(0)}, .pops = {BIT(16)});
    struct hang_kernel second = KERNEL("b.cpp", .pushes = {BIT(16)}, .pops = {BIT(0)});
    core_at(0, 0);
    put_wait(DPRINT_BRISC, &first, 3, pages(16, 1));
    put_wait(DPRINT_NCRISC, &second, 4, pages(0, 1));
    expect_has(text(), "This is a deadlock: BR waits for NC (CB 16), which waits for BR (CB 0).\n");
}

Test(report, a_cycle_through_the_coprocessor_says_which_step_is_inferred) {
    struct hang_kernel both = KERNEL("both.cpp", .pushes = {BIT(0)}, .pops = {BIT(16)});
    core_at(0, 0);
    put_wait(DPRINT_BRISC, &both, 3, pages(16, 1));
    put_wait(DPRINT_TRISC0, &unpacker, 7, pages(0, 1));
    put_wait(DPRINT_TRISC2, &packer, 0, returned);
    expect_has(text(), "This is a deadlock: BR waits for TR2 (CB 16), which waits for TR0 (co-processor, inferred), "
                       "which waits for BR (CB 0).");
}

Test(report, a_cycle_that_a_running_risc_could_break_is_none) {
    struct hang_kernel first = KERNEL("a.cpp", .pushes = {BIT(0)});
    struct hang_kernel unknown = KERNEL("b.cpp", .pushes = {.varies = true});
    core_at(0, 0);
    put_wait(DPRINT_BRISC, &first, 3, pages(16, 1));
    put(DPRINT_NCRISC, &unknown, RISC_RUNNING);
    put_wait(DPRINT_TRISC0, &unknown, 4, pages(0, 1));
    expect_lacks(text(), "deadlock");
    expect_has(text(), "its producer is (a guess) b.cpp on NC, which is running, in no known wait, or the same on "
                       "TR0, which waits for CB 0.");
}

Test(report, a_wait_that_cannot_end_says_why) {
    core_at(0, 0)->buffers[16].filled = -1;
    put_wait(DPRINT_BRISC, &writer, 9, pages(16, 1));
    put_wait(DPRINT_NCRISC, &reader, 5, room(0, 3));
    put_wait(DPRINT_TRISC0, &math, 7, pages(5, 1));
    expect_has(text(), "CB 16 needs 1 page and has -1; it has no producer: no kernel on this core pushes to it.\n"
                       "    More pages of CB 16 have been popped than pushed.");
    expect_has(text(), "CB 0 holds only 2 pages, so that wait can never end.\n"
                       "    CB 5 is not configured on this core.\n    CB 16 needs");
}

Test(report, a_packer_whose_pushes_are_queued_does_not_blame_its_consumer) {
    core_at(0, 0);
    put_wait(DPRINT_BRISC, &writer, 9, pages(16, 1));
    put_wait(DPRINT_TRISC0, &unpacker, 7, pages(0, 1));
    put_wait(DPRINT_TRISC2, &packer, 8, room(16, 1));
    expect_lacks(text(), "deadlock");
    expect_lacks(text(), "its consumer");
    expect_has(text(), "TR2's last push is still in the co-processor's queue (inferred)");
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
    expect_has(text(), "  1 of 64 cores has finished.\n  Core 2,5:\n");
    expect_has(text(), "semaphore 1 to be 3; it is 4\n    The value of semaphore 1 is past the wanted one");
    expect_has(text(), "  62 cores (1,0 to 7,0; 0,1 to 7,4; 0,5 to 1,5; 3,5 to 7,5; 0,6 to 7,7):\n");
    expect_has(text(), "should come from (a guess) sender.cpp on BR of core 0,0, which has finished.");
}

Test(report, values_that_all_differ_become_a_range_in_text_and_stay_apart_in_json) {
    for (uint32_t core = 0; core < 64; core++) {
        core_at(core % 8, core / 8);
        put_wait(DPRINT_BRISC, &receiver, 6, semaphore(100, core));
    }
    expect_has(text(),
               "64 cores (0,0 to 7,7):\n    BR   receiver.cpp:6  waits for semaphore 1 to be 100; it is 0 to 63\n");
    json_t *report = json_loads(render(report_append_json, HANG_TIMEOUT, 0), 0, NULL);
    const char *reason = NULL;
    json_t *groups = NULL;
    int present = 0;
    cr_assert_eq(json_unpack(report, "{ssso}", "reason", &reason, "groups", &groups), 0);
    cr_assert_eq(json_unpack(json_array_get(groups, 63), "{s[{si}]}", "riscs", "present", &present), 0);
    cr_expect_str_eq(reason, "timeout");
    cr_expect_eq(present, 63);
    json_decref(report);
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
    cr_expect_lt(count_of(text(), "\n"), 40);
    expect_has(text(), "  Core 3,0: BR (writer.cpp:4) waits in cb_wait_front for 1 filled page of CB 16, which has");
    expect_has(text(), "56 cores in 56 other states.");
}

Test(report, a_cycle_of_semaphores_is_only_a_guess) {
    for (uint32_t x = 0; x < 2; x++) {
        core_at(x, 0);
        put_wait(DPRINT_BRISC, &sender, 6, semaphore(1, 0));
    }
    expect_has(text(), "This may be a deadlock (a guess): BR of core 0,0 waits for BR of core 1,0 (semaphore 1), which "
                       "waits for BR of core 0,0 (semaphore 1).");
}

Test(report, kernels_that_were_not_seen_to_stand_still_are_not_called_hung) {
    struct hang_kernel large = KERNEL("large\x1b.cpp", .marks = MARKS_TOO_LARGE);
    core_at(0, 0);
    put(DPRINT_BRISC, &large, RISC_RUNNING);
    put(DPRINT_NCRISC, NULL, RISC_RUNNING);
    const char *report = render(report_append_text, HANG_INTERRUPT, 0);
    expect_has(report, "interrupted: work is outstanding in op 12 (Add) on chip 0\n  The kernels were not seen");
    expect_has(report, "built without wait marks, because it would not fit with them");
    expect_has(report, "an unknown kernel  has not returned; its ELF file was not found");
    expect_lacks(report, "\x1b");
}

/* Many RISCs, small rings, many schedules. */
#include <sanitizer/lsan_interface.h>

#include "tests/support/sequence.h"
#include "util/random.h"

#define RISCS 5

static void build_five(const char *elves[RISCS], const char *options, unsigned count) {
    static const char *const names[RISCS] = {"BR", "NC", "TR0", "TR1", "TR2"};
    for (size_t risc = 0; risc < RISCS; risc++) {
        elves[risc] = build_kernel(
            "k.c", text_of("--riscs all --buffer-size 1020 %s %s -- -DCOUNT=%u", options, names[risc], count),
            COUNTING_KERNEL);
    }
}

static void launch_everywhere(struct rig *rig, const char *const elves[RISCS]) {
    core_vector cores = {0};
    struct dprint_error error;
    bool ok = true;
    device_list_cores(rig->emulator, DPRINT_TENSIX, &cores);
    VECTOR_FOR(core, &cores) {
        ok = ok && dprint_device_launch(rig->emulator, *core, elves, RISCS, &error);
    }
    cr_assert(ok, "%s", error.message);
    VECTOR_FREE(&cores);
}

/* Returns the prints lost under all seeds. */
static uint64_t flood(const char *system, const char *options, size_t riscs, uint64_t seeds) {
    const unsigned count = 120;
    const char *elves[RISCS];
    uint64_t lost = 0;
    build_five(elves, text_of("--device emu:%s %s", system, options), count);
    for (uint64_t seed = 0; seed < seeds; seed++) {
        struct sequence sequence = {0};
        struct rig rig = {.seed = seed, .on_record = sequence_take, .context = &sequence};
        rig_open(&rig, system);
        rig_serve(&rig, elves[0]);
        rig_run(&rig, 1);
        launch_everywhere(&rig, elves);
        rig_run(&rig, UNTIL_DONE);
        rig_finish(&rig);
        cr_assert(sequence.faults == 0 && sequence_count_complete(&sequence, 0, count) == riscs &&
                      sequence.shown + rig.lost == riscs * count,
                  "seed %d", (int)seed);
        cr_assert_str_empty(rig_notices(&rig));
        lost += rig.lost;
        sequence_clear(&sequence);
        rig_close(&rig);
    }
    return lost;
}

Test(flood, all_400_riscs_of_a_wormhole_show_every_print_in_order) {
    cr_expect_eq(flood("wormhole", "", 400, 25), 0);
}

Test(flood, blackhole_with_its_cache_does_too) {
    cr_expect_eq(flood("blackhole", "", 700, 3), 0);
}

Test(flood, each_drop_is_counted_in_its_place) {
    cr_expect_gt(flood("wormhole", "--when-full drop", 400, 10), 0);
}

Test(flood, each_overwritten_print_is_counted) {
    cr_expect_gt(flood("wormhole", "--when-full overwrite", 400, 2), 0);
}

Test(flood, a_galaxy_loses_nothing_in_under_2_gib) {
    put_kernel("k.c", "", "for (int i = 0; i < 20; i++) { DPRINT(\"{}\\n\", i); }");
    put_file("peak.py", "import resource, subprocess, sys\nsubprocess.run(sys.argv[1:], "
                        "check=True)\nsys.exit(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss > "
                        "int(__import__('os').environ['KIB']))\n");
    expect_output(sh("KIB=2097152 " PYTHON " peak.py $BUILD/bin/tt-dprint run --device emu:galaxy --on all --riscs all "
                     "--buffer-size 1020 k.c | sort -u | wc -l"),
                  "256000\n");
    expect_output(sh("KIB=204800 " PYTHON " peak.py $BUILD/bin/tt-dprint run --on all --riscs all k.c | wc -l"),
                  "8000\n");
}

/* One of two chips stalls for a while, or dies, at a random access. */
struct mishap {
    struct sequence sequence; /* first, for sequence_take() */
    uint32_t chip, accesses_left, failures_left;
    enum dprint_status status;
};

static enum dprint_status meet_mishap(struct rig *rig, struct access access) {
    struct mishap *mishap = rig->context;
    if (access.core.chip != mishap->chip || mishap->failures_left == 0 ||
        (mishap->accesses_left != 0 && mishap->accesses_left-- != 0)) {
        return DPRINT_OK;
    }
    mishap->failures_left--;
    return mishap->status;
}

static bool shows_every_print(const struct sequence *sequence, uint32_t chip, uint64_t count) {
    VECTOR_FOR(risc, &sequence->riscs) {
        if (risc->core.chip == chip && risc->next == count && risc->lost == 0) {
            return true;
        }
    }
    return false;
}

Test(flood, teardown_always_ends_and_the_other_chip_is_complete) {
    const unsigned count = 12;
    const char *elf = build_kernel("k.c", text_of("--buffer-size 128 -- -DCOUNT=%u", count), COUNTING_KERNEL);
    struct mishap mishap = {0};
    struct rig rig = {.on_record = sequence_take, .on_access = meet_mishap, .context = &mishap, .corner_only = true};
    uint64_t random = 1;
    unsigned lost_chips = 0;
    rig_open(&rig, "n300");
    for (unsigned round = 0; round < 10000; round++) {
        mishap = (struct mishap){.chip = random_below(&random, 2)};
        mishap.accesses_left = random_below(&random, 40);
        mishap.failures_left = random_below(&random, 2) == 0 ? UINT32_MAX : 1 + random_below(&random, 2);
        mishap.status = random_below(&random, 4) == 0 ? DPRINT_ERROR_DEVICE : DPRINT_ERROR_TIMEOUT;
        rig_launch(&rig, CORE(0, 0, 0), elf);
        rig_launch(&rig, CORE(1, 0, 0), elf);
        rig_serve(&rig, elf);
        while (emulator_core(rig.emulator, CORE(1 - mishap.chip, 0, 0))->running != 0 ||
               (emulator_core(rig.emulator, CORE(mishap.chip, 0, 0))->running != 0 &&
                strstr(rig_notices(&rig), "is lost") == NULL)) {
            rig_run(&rig, 1);
        }
        rig_finish(&rig);
        bool lost = strstr(rig_notices(&rig), "is lost") != NULL;
        if (mishap.sequence.faults != 0 || !shows_every_print(&mishap.sequence, 1 - mishap.chip, count) ||
            (!lost && !shows_every_print(&mishap.sequence, mishap.chip, count))) {
            cr_assert_fail("round %u: %s", round, rig_notices(&rig));
        }
        lost_chips += lost;
        sequence_clear(&mishap.sequence);
    }
    rig_close(&rig);
    cr_expect(lost_chips > 1000 && lost_chips < 9000);
    cr_expect_eq(__lsan_do_recoverable_leak_check(), 0);
}

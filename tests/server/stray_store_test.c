/*
 * One word of a print block is overwritten, at any moment. Then either every print is shown or counted, in order, or a
 * notice says that the block was damaged. In both cases no count is invented.
 */
#include "decoder/wire/framing.h"
#include "tests/support/sequence.h"
#include "util/random.h"

#define PRINTS 40u
#define RING_BYTES 128u
#define BLOCK DPRINT_LAUNCH_BLOCK_ADDRESS
#define RING (BLOCK + DPRINT_FRONT_BYTES(1u, DPRINT_MAX_LOG_DEPTH))
#define HEADER_WORDS (DPRINT_WAIT_SLOT_OFFSET(1u, 0u) / 4)
#define A_RECORD UINT32_MAX /* in place of a word of the header: the first word of a record */
#define VALUE_KINDS 14u

struct stray_store {
    struct sequence sequence; /* first, for sequence_take() */
    uint64_t *random;
    uint32_t word, value_kind;
    uint32_t moments_left; /* each round of the emulator is one, and so is each access of the host */
    bool is_done;
    uint32_t address, value;
};

static uint32_t choose_value(struct rig *rig, const struct stray_store *stray, uint32_t old) {
    const uint32_t values[VALUE_KINDS] = {
        0,
        UINT32_MAX,
        1,
        0x3F803F80,
        DPRINT_MUTED,
        DPRINT_SEAL_OPEN,
        old + 1,
        old - 1,
        old + 4 * (1 + random_below(stray->random, 8)),
        old - 4 * (1 + random_below(stray->random, 8)),
        old ^ 1u << random_below(stray->random, 32),
        *rig_l1(rig, FIRST_CORE, BLOCK + 4 * random_below(stray->random, DPRINT_RING_HEADER_BYTES / 4)),
        DPRINT_CONTROL_WORD(1 + random_below(stray->random, 5), random_below(stray->random, 8)),
        (uint32_t)random_next(stray->random),
    };
    return values[stray->value_kind];
}

/* One of the records that the host has not read yet, or else the terminator. */
static uint32_t choose_record(struct rig *rig, uint64_t *random, uint32_t mode) {
    const uint32_t *block = rig_l1(rig, FIRST_CORE, BLOCK);
    const struct dprint_ring_header *header = (const void *)(block + DPRINT_RING_HEADER_OFFSET(1u, 0u) / 4);
    uint32_t end = (block[0] - RING) & 0xFFFFu;
    uint32_t offset = mode == DPRINT_OVERWRITE ? header->read & 0xFFFFu
                                               : dprint_read_offset(DPRINT_GENERATION(block[0]), header->read);
    offset %= RING_BYTES;
    for (uint32_t skipped = random_below(random, 6); skipped != 0 && offset != end; skipped--) {
        offset = (offset + 4 * dprint_record_length(*rig_l1(rig, FIRST_CORE, RING + offset))) % RING_BYTES;
    }
    return RING + offset;
}

static void pass_moment(struct rig *rig, uint32_t mode) {
    struct stray_store *stray = rig->context;
    if (stray->is_done || stray->moments_left-- != 0) {
        return;
    }
    stray->is_done = true;
    stray->address = stray->word == A_RECORD ? choose_record(rig, stray->random, mode) : BLOCK + 4 * stray->word;
    uint32_t *word = rig_l1(rig, FIRST_CORE, stray->address);
    stray->value = choose_value(rig, stray, *word);
    *word = stray->value;
}

/* The RISC also runs between two accesses of one visit. */
static enum dprint_status interrupt_host(struct rig *rig, struct access access) {
    struct stray_store *stray = rig->context;
    (void)access;
    pass_moment(rig, DPRINT_WAIT);
    if (random_below(stray->random, 8) == 0) {
        dprint_device_advance(rig->emulator);
    }
    return DPRINT_OK;
}

static bool says_damaged(const char *notices) {
    return strstr(notices, "written over") != NULL || strstr(notices, "overwritten") != NULL ||
           strstr(notices, "a stray store") != NULL || strstr(notices, "muted") != NULL;
}

/* Returns whether the server reported damage. */
static bool run_with(struct rig *rig, const char *elf, uint32_t mode, struct stray_store *stray) {
    rig->context = stray;
    rig->on_access = NULL;
    rig_launch(rig, FIRST_CORE, elf);
    rig_serve(rig, elf);
    rig_run(rig, 0);
    uint64_t start_ns = device_now_ns(rig->emulator);
    /* Before the RISC has set its ring up, the block holds nothing to lose. */
    while (*rig_l1(rig, FIRST_CORE, BLOCK + DPRINT_LAUNCH_WORD_OFFSET(1u, 0u)) >> DPRINT_LAUNCH_SHIFT == 0) {
        dprint_device_advance(rig->emulator);
    }
    rig->on_access = mode == DPRINT_OVERWRITE ? NULL : interrupt_host;
    while (emulator_core(rig->emulator, FIRST_CORE)->running != 0) {
        pass_moment(rig, mode);
        rig_run(rig, 1);
    }
    stray->moments_left = 0;
    pass_moment(rig, mode);
    rig_finish(rig);

    bool is_reported = says_damaged(rig_notices(rig));
    bool is_whole = stray->sequence.faults == 0 && sequence_count_complete(&stray->sequence, 0, PRINTS) == 1;
    bool is_invented = rig->lost > PRINTS || rig->waited > device_now_ns(rig->emulator) - start_ns;
    if (is_invented || (!is_whole && !is_reported)) {
        cr_assert_fail("mode %u, 0x%08x at 0x%x: %u shown, %u lost, %u faults. %s", mode, stray->value, stray->address,
                       (unsigned)stray->sequence.shown, (unsigned)rig->lost, (unsigned)stray->sequence.faults,
                       rig_notices(rig));
    }
    sequence_clear(&stray->sequence);
    return is_reported;
}

static void store_everywhere(const char *when_full, uint32_t mode) {
    const char *elf = build_kernel("k.c",
                                   text_of("--buffer-size %u --wait-limit 1ms --when-full %s -- -DCOUNT=%u",
                                           DPRINT_RING_HEADER_BYTES + RING_BYTES, when_full, PRINTS),
                                   COUNTING_KERNEL);
    const char *repeats = getenv("DPRINT_TEST_REPEATS");
    const uint32_t rounds = repeats == NULL ? 1 : (uint32_t)strtoul(repeats, NULL, 10);
    struct rig rig = {.seed = 1 + mode, .corner_only = true, .on_record = sequence_take};
    uint64_t random = 1 + mode;
    uint32_t runs = 0;
    uint32_t reported = 0;
    rig_open(&rig, "wormhole");
    for (uint32_t slot = 0; slot < rounds * (HEADER_WORDS + 8); slot++) {
        uint32_t word = slot % (HEADER_WORDS + 8) < HEADER_WORDS ? slot % (HEADER_WORDS + 8) : A_RECORD;
        /* The RISC's own words change all the time, so they get more moments. */
        uint32_t moments = word == A_RECORD || word < DPRINT_RING_HEADER_BYTES / 4 ? 6 : 1;
        for (uint32_t i = 0; i < moments * VALUE_KINDS; i++) {
            struct stray_store stray = {.random = &random, .word = word, .value_kind = i % VALUE_KINDS};
            stray.moments_left = random_below(&random, 1u << random_below(&random, 8));
            reported += run_with(&rig, elf, mode, &stray);
            runs++;
        }
    }
    rig_close(&rig);
    cr_expect(reported > runs / 4 && reported < runs, "%u of %u", reported, runs);
}

Test(stray_store, while_the_risc_waits_for_room) {
    store_everywhere("wait", DPRINT_WAIT);
}

Test(stray_store, while_the_risc_drops) {
    store_everywhere("drop", DPRINT_DROP);
}

Test(stray_store, into_a_flight_recorder) {
    store_everywhere("overwrite", DPRINT_OVERWRITE);
}

Test(stray_store, a_header_that_is_cleared_before_any_poll_is_reported) {
    struct result result = run_c("", CODE({
                                     DPRINT("before\n");
                                     memset((void *)DPRINT_BLOCK_ADDRESS, 0, DPRINT_RING_HEADER_BYTES);
                                     DPRINT("after\n");
                                 }));
    expect_failure(result, 1, "something has written over its print block");
}

Test(stray_store, a_wild_count_of_drops_is_not_shown) {
    struct result result = run_c("", CODE({
                                     DPRINT("one\n");
                                     DPRINT_HEADER_->dropped = 0x3F803F80;
                                     DPRINT("two\n");
                                 }));
    expect_result(result, 1, "one\ntwo\n", "cannot be counted");
    cr_expect_null(strstr(result.err, "prints lost"));
}

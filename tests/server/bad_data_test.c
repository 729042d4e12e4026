/* A chip whose L1 is not what it should be. */
#include "decoder/events/site.h"
#include "tests/support/feed.h"
#include "tests/support/sequence.h"
#include "util/random.h"

#define BLOCK DPRINT_LAUNCH_BLOCK_ADDRESS
#define FRONT_BYTES DPRINT_FRONT_BYTES(1u, DPRINT_MAX_LOG_DEPTH)
#define RING (BLOCK + FRONT_BYTES)
#define BLOCK_BYTES (FRONT_BYTES + 128) /* with --buffer-size 160 */
#define STATUS_FIELD(name) (BLOCK + DPRINT_RING_HEADER_OFFSET(1u, 0u) + offsetof(struct dprint_ring_header, name))

/* It prints, waits for the test, and prints again. */
#define GO_ADDRESS 0x30000
#define TWO_HALVES \
    CODE({ \
        DPRINT("one {}\n", 1); \
        DPRINT("two {}\n", 2); \
        while (*(volatile uint32_t *)0x30000 == 0) { \
        } \
        for (int i = 0; i < 40; i++) { \
            DPRINT("after {}\n", i); \
        } \
    })

static void run_first_half(struct rig *rig) {
    const char *elf = build_kernel("k.c", "--buffer-size 160", TWO_HALVES);
    rig->corner_only = true;
    rig->options.capture_path = "c.dplog";
    rig_open(rig, "wormhole");
    rig_serve(rig, elf);
    rig_run(rig, 1);
    rig_launch(rig, FIRST_CORE, elf);
    rig_run(rig, 10);
}

/* The cause is reported once, the output comes back, and the capture tells the same story. */
static void expect_recovery(struct rig *rig, const char *cause) {
    rig_run(rig, 300);
    *rig_l1(rig, FIRST_CORE, GO_ADDRESS) = 1;
    rig_run(rig, UNTIL_DONE);
    const char *text = rig_finish(rig);
    expect_has(text, "after 38\nafter 39\n");
    cr_expect(count_of(rig_notices(rig), "\n") == 1 && count_of(rig_notices(rig), cause) == 1, "%s", rig_notices(rig));
    expect_has(rig_notices(rig), "0:0-0");
    struct result offline = sh("tt-dprint decode --prefix none c.dplog");
    cr_expect_str_eq(offline.out, text);
    expect_has(offline.err, cause);
    rig_close(rig);
}

Test(bad_data, a_reset_in_mid_run) {
    struct rig rig = {0};
    run_first_half(&rig);
    memset(rig_l1(&rig, FIRST_CORE, BLOCK), 0, BLOCK_BYTES);
    expect_recovery(&rig, "was reset or written over");
}

Test(bad_data, a_wild_write_position_stays_in_the_capture) {
    struct rig rig = {0};
    run_first_half(&rig);
    *rig_l1(&rig, FIRST_CORE, BLOCK) = 0x58595A57;
    expect_recovery(&rig, "its write position is 0x58595a57");
    sh_ok("zstd -dc c.dplog | grep -a WZYX");
}

Test(bad_data, a_moved_read_position) {
    struct rig rig = {0};
    run_first_half(&rig);
    *rig_l1(&rig, FIRST_CORE, STATUS_FIELD(read)) = DPRINT_MUTED;
    expect_recovery(&rig, "something else has moved its read position");
}

static enum dprint_status give_all_ones(struct rig *rig, struct access access) {
    unsigned *left = rig->context;
    if (access.bytes != NULL && *left != 0) {
        --*left;
        memset(access.bytes, 0xFF, access.size);
    }
    return DPRINT_OK;
}

Test(bad_data, all_ones_are_never_taken_for_a_position) {
    unsigned left = 0;
    struct rig rig = {.on_access = give_all_ones, .context = &left};
    run_first_half(&rig);
    left = 50;
    rig_run(&rig, 100);
    *rig_l1(&rig, FIRST_CORE, GO_ADDRESS) = 1;
    rig_run(&rig, UNTIL_DONE);
    cr_expect_eq(count_of(bytes_string(&rig.text), "\n"), 42);
    expect_recovery(&rig, "reads as all ones");
}

Test(bad_data, words_that_are_no_record_are_shown_raw_and_the_next_is_decoded) {
    struct rig rig = {.corner_only = true};
    const char *elf = build_kernel("k.c", "", TWO_HALVES);
    rig_open(&rig, "wormhole");
    rig_launch(&rig, FIRST_CORE, elf);
    rig_run(&rig, 10);
    *rig_l1(&rig, FIRST_CORE, RING + 4 * DPRINT_LAUNCH_MARK_WORDS) = 0xBAD0BAD9;
    rig_serve(&rig, elf);
    expect_has(rig_finish(&rig), "[undecoded: bad0bad9 ");
    expect_has(bytes_string(&rig.text), " 00000001]\ntwo 2\n");
    expect_has(rig_notices(&rig), "0:0-0:BR: its ring holds words that are no record");
    rig_close(&rig);
}

Test(bad_data, a_stale_elf_gives_raw_words_and_never_its_own_text) {
    struct rig rig = {.corner_only = true};
    const char *stale =
        build_kernel("k.c", "", "for (int i = 0; i < 3; i++) { DPRINT(\"old {}\\n\", i); } DPRINT(\"same\\n\");");
    const char *fresh =
        build_kernel("k.c", "", "for (int i = 0; i < 3; i++) { DPRINT(\"new {}\\n\", i); } DPRINT(\"same\\n\");");
    rig_open(&rig, "wormhole");
    rig_serve(&rig, stale);
    rig_launch(&rig, FIRST_CORE, fresh);
    rig_run(&rig, UNTIL_DONE);
    cr_expect_eq(count_of(rig_finish(&rig), "[undecoded: "), 3);
    expect_has(bytes_string(&rig.text), " 00000002]\nsame\n");
    cr_expect_eq(count_of(rig_notices(&rig), "ELF file is missing or stale"), 1);
    rig_close(&rig);
}

Test(bad_data, two_sites_with_one_id_are_ambiguous) {
    struct feed feed = {0};
    uint32_t id = 0;
    feed_open(&feed, (struct dprint_printer_options){0});
    /* Among 2^28 ids, two of some ten thousand formats collide. */
    for (uint64_t random = 1; id == 0 || dictionary_find(decoder_dictionary(feed.decoder), id)->rival == NULL;) {
        id = feed_site(&feed, DPRINT_SITE_PRINT, "", text_of("%llx\n", (unsigned long long)random_next(&random)));
    }
    feed_print(&feed, id, &id, 0);
    feed_print(&feed, id, &id, 0);
    cr_expect_eq(count_of(feed_text(&feed), "[undecoded"), 2);
    cr_expect_eq(count_of(bytes_string(&feed.notices), "is ambiguous: kernel.c:7 and kernel.c:7"), 1);
    feed_close(&feed);
}

/* Adds a site as the server does for a kernel with this id, and returns the site's id. */
static uint32_t feed_kernel_site(struct feed *feed, uint32_t kernel, uint32_t number) {
    const char *format = text_of("%x\n", number);
    struct bytes entry = {0};
    bytes_append(&entry, "\7\0\0\0\1\0k.c\0", 10);
    bytes_append_string(&entry, format);
    uint32_t id = site_entry_id(entry.data, entry.size);
    feed_event(feed, (struct event){.type = EVENT_SITE, .in_kernel = kernel, .data = entry.data, .size = entry.size});
    bytes_free(&entry);
    return id;
}

static void feed_print_of(struct feed *feed, uint32_t kernel, uint32_t id) {
    const uint32_t words[] = {
        DPRINT_CONTROL_WORD(DPRINT_CONTROL_OP_MARK, dprint_mark_check(kernel)), 0, 0, 0, kernel, id, 0};
    feed_batch(feed, words, COUNT_OF(words));
}

Test(bad_data, two_sites_with_one_id_are_told_apart_by_their_kernels) {
    struct feed feed = {0};
    uint64_t random = 1;
    uint32_t kernel = 0;
    uint32_t number = 0;
    uint32_t id = 0;
    feed_open(&feed, (struct dprint_printer_options){0});
    while (decoder_dictionary(feed.decoder)->namesakes.count == 0) {
        number = (uint32_t)random_next(&random);
        id = feed_kernel_site(&feed, ++kernel, number);
    }
    const char *first = dictionary_find(decoder_dictionary(feed.decoder), id)->view.format;
    feed_event(&feed, (struct event){.type = EVENT_RING, .data = "\2", .size = 1});
    feed_print_of(&feed, kernel, id);
    feed_print_of(&feed, 1, id);
    cr_expect_str_neq(first, text_of("%x\n", number));
    cr_expect_str_eq(feed_text(&feed), text_of("0:0-0:BR: %x\n0:0-0:BR: %s", number, first));
    cr_expect_str_empty(bytes_string(&feed.notices));
    feed_close(&feed);
}

static void fill_with_garbage(uint32_t *block, uint32_t words, uint64_t *random, uint32_t signature) {
    uint32_t style = random_below(random, 3);
    for (uint32_t i = 0; i < words; i++) {
        block[i] = (uint32_t)random_next(random) & (style == 0 ? UINT32_MAX : style == 1 ? 0x00FF00FF : 0x7FFF007C);
    }
    if (signature != 0) {
        block[(STATUS_FIELD(signature) - BLOCK) / 4] = signature;
    }
}

static bool outside_is_untouched(struct rig *rig, uint32_t block_bytes) {
    for (uint32_t address = BLOCK + block_bytes; address < 0x20000; address += 4) {
        if (*rig_l1(rig, FIRST_CORE, address) != 0) {
            return false;
        }
    }
    return true;
}

static void run_in_garbage(const char *when_full, uint32_t mode) {
    const uint32_t block_bytes = BLOCK_BYTES;
    const char *elf = build_kernel(
        "k.c",
        text_of(
            "--buffer-size 160 --wait-limit 1ms --when-full %s -- -DCOUNT=40 -Wl,--defsym=dprint_load_address=0x20000",
            when_full),
        COUNTING_KERNEL);
    struct rig rig = {.corner_only = true};
    uint64_t random = mode;
    rig_open(&rig, "wormhole");
    for (int round = 0; round < 150; round++) {
        rig_serve(&rig, elf);
        rig_launch(&rig, FIRST_CORE, elf);
        /* At the start, or as a stray store in mid-run; under a wrong signature, or the right one. */
        rig_run(&rig, random_below(&random, 3));
        fill_with_garbage(rig_l1(&rig, FIRST_CORE, BLOCK), block_bytes / 4, &random,
                          round % 2 == 0 ? DPRINT_BLOCK_SIGNATURE(1u, mode, DPRINT_MAX_LOG_DEPTH, RING, 128u) : 0);
        rig_run(&rig, UNTIL_DONE);
        rig_finish(&rig);
        cr_assert(outside_is_untouched(&rig, block_bytes) && *rig_l1(&rig, FIRST_CORE, BLOCK - 4) == 0 &&
                      strstr(rig_notices(&rig), "fault") == NULL,
                  "round %d", round);
    }
    rig_close(&rig);
}

Test(bad_data, whatever_the_block_holds_a_kernel_ends_and_stores_only_inside_it) {
    run_in_garbage("wait", DPRINT_WAIT);
    run_in_garbage("drop", DPRINT_DROP);
    run_in_garbage("overwrite", DPRINT_OVERWRITE);
}

Test(bad_data, garbage_at_the_start_is_noted_once_and_costs_no_print) {
    const char *elf = build_kernel("k.c", "--buffer-size 160 -- -DCOUNT=40", COUNTING_KERNEL);
    uint64_t random = 5;
    for (uint64_t seed = 0; seed < 50; seed++) {
        struct sequence sequence = {0};
        struct rig rig = {.seed = seed, .corner_only = true, .on_record = sequence_take, .context = &sequence};
        rig_open(&rig, "wormhole");
        rig_launch(&rig, FIRST_CORE, elf);
        fill_with_garbage(rig_l1(&rig, FIRST_CORE, BLOCK), BLOCK_BYTES / 4, &random, 0);
        rig_serve(&rig, elf);
        rig_run(&rig, UNTIL_DONE);
        rig_finish(&rig);
        cr_assert(sequence.faults == 0 && sequence.shown == 40);
        cr_assert_str_eq(
            rig_notices(&rig),
            "0:0-0: the print block holds garbage, or the rings of a build with other flags. That is ignored\n");
        sequence_clear(&sequence);
        rig_close(&rig);
    }
}

Test(bad_data, a_kernel_that_scribbles_over_its_block_is_told_so) {
    struct result result = run_c("--buffer-size 128", CODE({
                                     for (int i = 0; i < 40; i++) {
                                         DPRINT("before\n");
                                     }
                                     memset((void *)DPRINT_BLOCK_ADDRESS, 0x5A, DPRINT_BLOCK_BYTES);
                                     for (int i = 0; i < 40; i++) {
                                         DPRINT("after {}\n", i);
                                     }
                                 }));
    expect_has(result.out, "after 39\n");
    cr_expect_eq(count_of(result.err, "written over"), 1, "%s", result.err);
}

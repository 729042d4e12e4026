/* Captures: the same bytes as the live run, and nothing wrong from a damaged one. */
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "decoder/capture/format.h"
#include "decoder/capture/packing.h"
#include "decoder/capture/writer.h"
#include "tests/support/feed.h"
#include "tests/support/rig.h"
#include "util/file.h"
#include "util/random.h"

#define VARIED \
    CODE({ \
        enum Color { Red, Green }; \
        DPRINT_SPAN("all"); \
        for (uint32_t i = 0; i < 60; i++) { \
            DPRINT("{} {:.3f} {} {}\n", i * 2654435761u, 1.5f * float(i), Green, i % 2 == 0 ? "even" : "odd"); \
        } \
        DPRINT << HEX() << 255 << ENDL(); \
        DPRINT_CB(0); \
        DPRINT_TILE(0, 0); \
        DPRINT("open"); \
    })

Test(capture, decodes_to_the_live_bytes_in_every_form_without_the_kernel) {
    static const char *const forms[] = {"",
                                        "--time --location --prefix legacy",
                                        "--tiles heatmap --color always",
                                        "--format json",
                                        "--format trace",
                                        "--stats"};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        put_kernel("k.cpp", "", VARIED);
        struct result live = sh("tt-dprint run --on '(0,0)-(1,0)' --riscs BR,TR0 --cb 0:Bfp8_b:1 --buffer-size 256 "
                                "--when-full %s --capture c.dplog %s k.cpp",
                                i % 2 == 0 ? "wait" : "drop", forms[i]);
        cr_expect_gt(strlen(live.out), 200);
        allow_message(i % 2 == 0 ? "RISCs waited for room to print" : "prints lost");
        expect_result(sh("rm k.cpp; tt-dprint decode %s - < c.dplog", forms[i]), 0, live.out, live.err);
    }
    sh_ok("zstd -t c.dplog");
}

/* The prints' texts, and whether the reader came to a proper end. */
static bool read_capture(const struct bytes *file, struct bytes *text) {
    struct dprint_error error;
    const struct dprint_record *record = NULL;
    file_save("damaged.dplog", file, &error);
    struct dprint_reader *reader = dprint_reader_open((const char *[]){"damaged.dplog"}, 1, NULL, &error);
    enum dprint_next next = DPRINT_NEXT_FAILED;
    text->size = 0;
    while (reader != NULL && (next = dprint_reader_next(reader, &record, &error)) == DPRINT_NEXT_RECORD) {
        text->size += record->site != NULL ? dprint_record_text(record, bytes_reserve(text, 8192), 8192) : 0;
    }
    dprint_reader_close(reader);
    return next == DPRINT_NEXT_END;
}

static bool starts_with(const struct bytes *whole, const struct bytes *part) {
    return part->size <= whole->size && (part->size == 0 || memcmp(whole->data, part->data, part->size) == 0);
}

Test(capture, cut_at_any_byte_or_with_any_bit_flipped_it_gives_no_wrong_text) {
    SCOPED(bytes) file = {0};
    SCOPED(bytes) whole = {0};
    SCOPED(bytes) text = {0};
    struct dprint_error error;
    put_kernel("k.cpp", "", VARIED);
    sh_ok("tt-dprint run --cb 0:Bfp4_b:1:1x16 --buffer-size 512 --capture c.dplog k.cpp");
    cr_assert(file_load("c.dplog", SIZE_MAX, &file, &error) && read_capture(&file, &whole));
    size_t most_text = 0;
    for (size_t at = 0; at < file.size; at++) {
        bool sound = !read_capture(&(struct bytes){.data = file.data, .size = at}, &text) &&
                     starts_with(&whole, &text) && text.size >= most_text;
        most_text = text.size;
        file.data[at] = (char)(file.data[at] ^ 1 << at % 8);
        sound &= read_capture(&file, &text) ? text.size == whole.size && starts_with(&whole, &text)
                                            : starts_with(&whole, &text);
        file.data[at] = (char)(file.data[at] ^ 1 << at % 8);
        if (!sound) {
            cr_assert_fail("byte %zu of %zu", at, file.size);
        }
    }
    cr_expect_gt(most_text, whole.size / 2);
    expect_failure(sh("head -c -1 c.dplog | tt-dprint decode -"), 1, "standard input is damaged after byte");
}

Test(capture, can_be_followed_and_after_kill_9_holds_what_was_shown) {
    put_kernel("k.c", "", "DPRINT(\"alive {}\\n\", 1); for (volatile int i = 0; i == 0;) {}");
    struct child server = child_start("exec tt-dprint run --capture c.dplog k.c");
    child_await(&server, "alive 1\n");
    struct child follower = child_start("exec tt-dprint decode --follow c.dplog");
    child_await(&follower, "alive 1\n");
    child_finish(&server, SIGKILL);
    expect_output(child_finish(&follower, SIGINT), "0:0-0:BR: alive 1\n");
    expect_result(sh("tt-dprint decode c.dplog"), 1, "0:0-0:BR: alive 1\n", "c.dplog is damaged after byte");
}

Test(capture, following_ends_when_the_capture_does) {
    put_kernel("k.c", "", "DPRINT(\"alive\\n\"); for (;;) {}");
    struct child server = child_start("exec tt-dprint run --capture c.dplog k.c");
    child_await(&server, "alive\n");
    struct child follower = child_start("exec tt-dprint decode -f c.dplog");
    const struct result live = child_finish(&server, SIGTERM);
    expect_has(live.err, "its kernel has not returned");
    expect_result(child_finish(&follower, 0), 0, "0:0-0:BR: alive\n", live.err);
}

static void write_event(struct capture_writer *writer, enum event_type type) {
    struct dprint_error error;
    cr_assert(capture_writer_put(writer, &(struct event){.type = type}, &error) &&
              capture_writer_flush(writer, &error));
}

Test(capture, a_second_writer_is_refused_and_leaves_the_file_alone, .init = enter_test_folder) {
    struct dprint_error error;
    struct capture_writer *first = capture_writer_open("c.dplog", &error);
    write_event(first, EVENT_ORIGIN);
    put_kernel("k.c", "", "");
    expect_failure(sh("ln c.dplog other.dplog; tt-dprint run --capture other.dplog k.c"), 2,
                   "another run is writing the capture other.dplog");
    expect_result(sh("tt-dprint decode c.dplog"), 0, "", "c.dplog is still being written");
    write_event(first, EVENT_END);
    capture_writer_close(first);
    expect_output(sh("tt-dprint decode c.dplog && tt-dprint run --capture c.dplog k.c"), "");
}

/* A writer that waited for a lock would take the file when the first had done, however late that is. */
Test(capture, of_writers_that_start_together_one_gets_the_file, .init = enter_test_folder, .timeout = 60) {
    enum { WRITERS = 4 };
    for (int round = 0; round < 20; round++) {
        int start[2];
        int results[2];
        int end[2];
        char opened = 0;
        cr_assert(pipe(start) == 0 && pipe(results) == 0 && pipe(end) == 0);
        for (int i = 0; i < WRITERS; i++) {
            if (fork() == 0) {
                struct dprint_error error;
                close(start[1]);
                close(end[1]);
                bool ok = read(start[0], &opened, 1) == 0;
                opened = (char)(capture_writer_open("c.dplog", &error) != NULL);
                _exit(ok && write(results[1], &opened, 1) == 1 && read(end[0], &opened, 1) == 0 ? 0 : 1);
            }
        }
        close(start[1]);
        int winners = 0;
        for (int i = 0; i < WRITERS && read(results[0], &opened, 1) == 1; i++) {
            winners += opened;
        }
        close(end[1]);
        while (wait(NULL) > 0) {
        }
        cr_assert_eq(winners, 1);
        const int rest[] = {start[0], results[0], results[1], end[0]};
        for (size_t i = 0; i < COUNT_OF(rest); i++) {
            close(rest[i]);
        }
    }
}

Test(capture, other_files_and_newer_versions_are_named) {
    put_kernel("k.c", "", "");
    sh_ok("tt-dprint run --capture c.dplog k.c; (head -c 16 c.dplog; printf '\\4'; tail -c +18 c.dplog) > newer.dplog; "
          ": > empty.dplog");
    expect_failure(sh("tt-dprint decode newer.dplog"), 1,
                   "has format version 4, and tt-dprint " DPRINT_VERSION
                   " reads versions 1 to 3. Use a newer tt-dprint");
    expect_failure(sh("tt-dprint decode k.c"), 1, "k.c is not a tt-dprint capture");
    expect_failure(sh("tt-dprint decode empty.dplog"), 1, "empty.dplog");
    expect_failure(sh("tt-dprint decode missing.dplog"), 2, "cannot open missing.dplog");
    expect_failure(
        sh("(head -c 20 c.dplog; head -c 1G /dev/zero | zstd -1 --long=27) > bomb.dplog; tt-dprint decode bomb.dplog"),
        1, "bomb.dplog is damaged after byte 20");
}

static void feed_launch(struct feed *feed, uint64_t source, uint32_t launch) {
    static const uint8_t op_kernel_begin_end[] = {7, 0, 1, 2};
    cr_assert(feed_event(feed, (struct event){.type = EVENT_LAUNCH,
                                              .source = source,
                                              .launch = launch,
                                              .data = op_kernel_begin_end,
                                              .size = sizeof op_kernel_begin_end}));
}

Test(capture, an_op_has_the_names_of_the_process_that_has_its_chip) {
    SCOPED_BY(feed_close) struct feed feed = {0};
    feed_open(&feed, (struct dprint_printer_options){.output = DPRINT_OUTPUT_JSON, .show_launches = true});
    feed_event(&feed, (struct event){.type = EVENT_OP, .op = 7, .process = 1, .data = "Add", .size = 3});
    feed_event(&feed, (struct event){.type = EVENT_OP, .op = 7, .process = 2, .data = "Exp", .size = 3});
    for (uint32_t process = 0; process < 4; process++) {
        cr_assert(feed_event(&feed, (struct event){.type = EVENT_PROCESS, .process = process}));
        feed_launch(&feed, 0, process + 1);
    }
    cr_expect_eq(count_of(feed_text(&feed), "\"process\""), 3);
    expect_has(feed_text(&feed), "\"process\":1,\"op\":7,\"op_name\":\"Add\"");
    expect_has(feed_text(&feed), "\"process\":2,\"op\":7,\"op_name\":\"Exp\"");
    expect_has(feed_text(&feed), "\"process\":3,\"op\":7,\"cycles\"");
    cr_expect_not(feed_event(&feed, (struct event){.type = EVENT_PROCESS, .chip = 1, .process = 1}));
}

Test(capture, a_type_of_core_goes_by_its_own_clock_once_it_has_a_sample) {
    SCOPED_BY(feed_close) struct feed feed = {0};
    SCOPED(bytes) source = {0};
    const uint8_t type = DPRINT_ETHERNET;
    feed_open(&feed, (struct dprint_printer_options){.output = DPRINT_OUTPUT_JSON, .show_launches = true});
    source_encode(&source, &(struct dprint_source){.core.type = type, .risc_name = "ER", .risc_long_name = "ERISC"});
    feed_event(&feed, (struct event){.type = EVENT_SOURCE, .source = 1, .data = source.data, .size = source.size});
    feed_event(&feed, (struct event){.type = EVENT_CLOCK, .cycles = 1ull << 32});
    feed_launch(&feed, 1, 1);
    feed_event(&feed, (struct event){.type = EVENT_CLOCK, .cycles = 1ull << 33, .data = &type, .size = 1});
    feed_launch(&feed, 1, 2);
    feed_launch(&feed, 0, 1);
    expect_has(feed_text(&feed), "\"ER\",\"launch\":1,\"cycle\":4294967297,");
    expect_has(feed_text(&feed), "\"ER\",\"launch\":2,\"cycle\":8589934593,");
    expect_has(feed_text(&feed), "\"BR\",\"launch\":1,\"cycle\":4294967297,");
}

Test(capture, a_line_without_an_end_is_cut_at_its_limit) {
    SCOPED_BY(feed_close) struct feed feed = {0};
    feed_open(&feed, (struct dprint_printer_options){0});
    uint32_t id = feed_site(&feed, DPRINT_SITE_PRINT, "I", "{:1000}");
    for (uint32_t i = 0; i < 1100; i++) {
        feed_print(&feed, id, &i, 1);
    }
    cr_expect_eq(count_of(feed_text(&feed), "\n"), 1);
}

/* Runs of every length, records of several sites, steps of every size, rare jumps, and words that are no record. */
static size_t make_batch(uint64_t *random, uint32_t *words, size_t capacity) {
    size_t size = 0;
    for (uint32_t piece = random_below(random, 6); piece != 0; piece--) {
        const uint32_t arguments = random_below(random, DPRINT_SHORT_WORDS + 1);
        const uint32_t header = random_below(random, 20) == 0 ? (uint32_t)random_next(random) : 0x1230 | arguments;
        const uint32_t noise = (uint32_t)((1ull << random_below(random, 33)) - 1);
        const uint32_t step = (uint32_t)random_next(random);
        uint32_t jumps = 0;
        for (uint32_t i = random_below(random, 1u << random_below(random, 12)); i != 0 && size + 9 < capacity; i--) {
            words[size++] = header;
            jumps += random_below(random, 30) == 0 ? (uint32_t)random_next(random) : 0;
            for (uint32_t word = 0; word <= arguments; word++) {
                words[size++] = (i + word) * step + ((uint32_t)random_next(random) & noise) + jumps;
            }
        }
    }
    return size - random_below(random, size == 0 ? 1 : 2);
}

Test(capture, any_ring_words_come_back_from_their_packed_form) {
    static struct delta_history writer;
    static struct delta_history reader;
    static uint32_t words[(DPRINT_BLOCK_MAX_BYTES + BATCH_PADDING) / 4];
    SCOPED(bytes) packed = {0};
    SCOPED(bytes) restored = {0};
    uint64_t random = 1;
    for (int round = 0; round < 1500; round++) {
        size_t size = 4 * make_batch(&random, words, DPRINT_BLOCK_MAX_BYTES / 4);
        packed.size = 0;
        batch_pack(&writer, 3, words, size, &packed);
        if (!batch_unpack(&reader, 3, cursor_over(packed.data, packed.size), DPRINT_BLOCK_MAX_BYTES, &restored) ||
            restored.size != size || memcmp(restored.data, words, size) != 0) {
            cr_assert_fail("round %d", round);
        }
    }
}

Test(capture, sites_beyond_their_limit_are_refused) {
    SCOPED_BY(feed_close) struct feed feed = {0};
    SCOPED(bytes) entry = {0};
    feed_open(&feed, (struct dprint_printer_options){0});
    bytes_append(&entry, "line\1\0k.c\0", 10);
    bool taken = true;
    for (uint32_t line = 0; taken; line++) {
        memcpy(entry.data, &line, sizeof line);
        taken = feed_event(&feed, (struct event){.type = EVENT_SITE, .data = entry.data, .size = entry.size});
    }
    cr_expect_eq(decoder_dictionary(feed.decoder)->site_count, MAX_SITES);
}

Test(capture, millions_of_empty_pages_take_no_time) {
    SCOPED_BY(feed_close) struct feed feed = {0};
    const struct dprint_wire_pages pages = {.format = DPRINT_Float32, .count = MAX_PRINT_BYTES};
    uint32_t words[sizeof pages / 4];
    memcpy(words, &pages, sizeof pages);
    feed_open(&feed, (struct dprint_printer_options){0});
    feed_print(&feed, feed_site(&feed, DPRINT_SITE_PRINT, "g", "[{}]\n"), words, COUNT_OF(words));
    cr_expect_str_eq(feed_text(&feed), "0:0-0:BR: []\n");
}

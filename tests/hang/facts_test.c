/* The stored form of a hang's facts. */
#include "tests/hang/facts.h"

#include "decoder/capture/format.h"
#include "decoder/hang/items.h"
#include "decoder/hang/report.h"
#include "host/server/sink.h"
#include "util/random.h"

TestSuite(facts, .fini = forget_facts);

static uint64_t seed = 1;

static uint32_t below(uint32_t limit) {
    return random_below(&seed, limit);
}

/* Of every length, so zero and small ones too. */
static uint32_t any_word(void) {
    return (uint32_t)(random_next(&seed) >> 32 >> below(33));
}

static const char *any_text(void) {
    static const char *const texts[] = {"", "a.cpp", "/folder/b.cpp", "\xff\x1b\n", "Matmul"};
    return texts[below(COUNT_OF(texts))];
}

static const char *any_text_or_null(void) {
    return below(3) == 0 ? NULL : any_text();
}

static struct id_set any_ids(void) {
    const uint64_t constant = random_next(&seed);
    return (struct id_set){constant >> below(64), below(2)};
}

/* Each member is set by a statement of its own, so that the order of the draws is fixed. */
static void draw_kernel(struct kernel_facts *kernel) {
    *kernel = (struct kernel_facts){.name = any_text()};
    kernel->source = any_text();
    kernel->under_metal = below(2);
    kernel->is_marked = below(2);
    kernel->built_without = below(8);
    kernel->lists_uses = below(2);
    kernel->pushes = any_ids();
    kernel->pops = any_ids();
    kernel->semaphores = any_ids();
    kernel->signals = below(2);
    kernel->signals_locally = below(2);
    kernel->signals_by_fabric = below(2);
    kernel->multicasts = below(2);
    kernel->ends_mux = below(2);
    kernel->is_mux = below(8) == 0;
    for (uint32_t count = below(4); count != 0; count--) {
        struct kernel_use use = {.kind = DPRINT_USE_PUSH + below(DPRINT_USE_END - DPRINT_USE_PUSH)};
        use.key = below(2);
        use.line.file = any_text();
        use.line.line = any_word();
        use.subject = any_text_or_null();
        VECTOR_PUSH(&kernel->uses, use);
    }
    kernel->unmarked_waits = below(4) == 0 ? any_word() : 0;
    kernel->unlisted_uses = below(4) == 0 ? any_word() : 0;
}

static void draw_place(struct place *place) {
    place->call = any_text_or_null();
    place->subject = any_text_or_null();
    place->innermost.file = any_text_or_null();
    place->innermost.line = place->innermost.file == NULL ? 0 : any_word();
    place->line_count = below(MAX_PLACE_LINES + 1);
    place->main_line = place->line_count == 0 ? 0 : below(place->line_count);
    for (uint32_t i = 0; i < place->line_count; i++) {
        place->lines[i].file = any_text();
        place->lines[i].line = any_word();
    }
}

static void draw_risc(struct hang_risc *risc) {
    risc->wait.kind = below(DPRINT_WAIT_PIPE_ROOM + 2);
    risc->wait.key = wait_is_for_buffer(&risc->wait) ? below(MAX_HANG_IDS) : any_word();
    risc->wait.semaphore = below(2) ? NO_SEMAPHORE_ID : below(MAX_HANG_IDS);
    risc->wait.wanted = (int64_t)any_word() - 3;
    risc->wait.present = (int64_t)any_word() - 3;
    risc->wait.is_counted = below(2);
    risc->wait.after_return = below(2);
    risc->address = any_word();
    risc->ra = any_word();
    risc->queued_address = any_word();
    risc->last_print = any_text_or_null();
    risc->condition = any_text_or_null();
    risc->multicast.receivers = below(3);
    for (; risc->argument_count < below(MAX_HANG_ARGUMENTS + 1); risc->argument_count++) {
        risc->arguments[risc->argument_count] = any_word();
    }
    draw_place(&risc->place);
    draw_place(&risc->queued_place);
}

static void draw_core(uint32_t rank, struct kernel_facts *kernels, uint32_t kernel_count) {
    struct hang_core *core = snapshot_add_core(&snapshot, (struct dprint_core){0}, below(3));
    core->rank = rank;
    core->core.chip = below(2);
    core->core.type = below(DPRINT_CORE_TYPE_COUNT);
    core->core.x = below(3);
    core->core.y = below(MAX_COORDINATE + 1);
    core->process = below(3);
    core->has_buffers = below(2);
    core->is_moving = below(8) == 0;
    core->is_polling = below(8) == 0;
    core->is_overwritten = below(16) == 0;
    core->nocs[1].signal_address = any_word();
    for (size_t i = 0; i < OP_PART_COUNT; i++) {
        core->op_texts.parts[i] = any_text_or_null();
    }
    for (uint32_t count = below(5); count != 0; count--) {
        struct hang_buffer *buffer = &core->buffers[below(MAX_HANG_IDS)];
        buffer->pages = any_word();
        buffer->pushed = any_word();
        buffer->filled = (int32_t)any_word();
    }
    for (uint32_t index = below(2); index < arch_risc_count(arch_get(DPRINT_WORMHOLE), core->core.type); index++) {
        const uint32_t kernel = below(kernel_count + 1);
        draw_risc(put(index, kernel == kernel_count ? NULL : &kernels[kernel], below(LAST_RISC_STATE + 1)));
    }
}

static void draw_chip(uint32_t rank, uint32_t number) {
    const uint32_t index = (uint32_t)snapshot.chips.count;
    struct hang_chip chip = {.rank = rank, .chip = number, .process = below(3)};
    chip.has_place = below(2);
    chip.row = any_word();
    chip.highest_op = below(4);
    chip.last_op = below(4);
    chip.logged_ops = below(MAX_LOGGED_OPS + 1);
    chip.finished_ops = any_word();
    VECTOR_PUSH(&snapshot.chips, chip);
    struct hang_word word = {.chip = index, .address = any_word()};
    word.value = any_word();
    VECTOR_PUSH(&snapshot.words, word);
    struct hang_link link = {.chip = index, .has_ended = below(8) == 0};
    link.state = below(LINK_CLOSING + 1);
    link.queued = below(2);
    VECTOR_PUSH(&snapshot.links, link);
}

static void draw_rank(uint32_t number, struct kernel_facts *kernels, uint32_t kernel_count) {
    struct hang_rank rank = {.rank = number, .reason = below(LAST_HANG_REASON + 1)};
    rank.still_ns = random_next(&seed);
    rank.still_ns >>= below(64);
    VECTOR_PUSH(&snapshot.ranks, rank);
    for (uint32_t chip = below(3); chip < 2; chip++) {
        draw_chip(number, chip);
    }
    for (uint32_t count = below(6); count != 0; count--) {
        draw_core(number, kernels, kernel_count);
    }
    if (below(4) == 0) {
        VECTOR_PUSH(&snapshot.unseen_chips, (struct unseen_chip){number, below(MAX_CHIPS)});
    }
    if (rank.reason == HANG_ASSERTION) {
        core_at(0, 0)->rank = number;
        put(DPRINT_BRISC, NULL, RISC_FAILED);
    }
}

static bool same_text(const char *a, const char *b) {
    return a == NULL || b == NULL ? a == b : strcmp(a, b) == 0;
}

static bool same_ids(struct id_set a, struct id_set b) {
    return a.constant == b.constant && a.varies == b.varies;
}

static bool same_kernel(const struct kernel_facts *a, const struct kernel_facts *b) {
    if (a == NULL || b == NULL) {
        return a == b;
    }
    return same_text(a->name, b->name) && same_text(a->source, b->source) && a->under_metal == b->under_metal &&
           a->is_marked == b->is_marked && a->built_without == b->built_without && a->lists_uses == b->lists_uses &&
           same_ids(a->pushes, b->pushes) && same_ids(a->pops, b->pops) && same_ids(a->semaphores, b->semaphores) &&
           a->signals == b->signals && a->signals_locally == b->signals_locally &&
           a->unmarked_waits == b->unmarked_waits && a->unlisted_uses == b->unlisted_uses;
}

static bool same_place(const struct place *a, const struct place *b) {
    return places_equal(a, b) && same_text(a->call, b->call) && same_text(a->innermost.file, b->innermost.file) &&
           a->main_line == b->main_line;
}

static bool same_wait(const struct hang_wait *a, const struct hang_wait *b) {
    return a->kind == b->kind && a->key == b->key && a->semaphore == b->semaphore && a->wanted == b->wanted &&
           a->present == b->present && a->is_counted == b->is_counted && a->after_return == b->after_return;
}

static bool same_risc(const struct hang_risc *a, const struct hang_risc *b) {
    return a->core == b->core && a->index == b->index && same_text(a->name, b->name) &&
           a->is_compute == b->is_compute && a->state == b->state && same_kernel(a->kernel, b->kernel) &&
           same_wait(&a->wait, &b->wait) && a->address == b->address && a->ra == b->ra &&
           a->queued_address == b->queued_address && same_place(&a->place, &b->place) &&
           same_place(&a->queued_place, &b->queued_place) && same_text(a->last_print, b->last_print);
}

static bool same_core(const struct hang_core *a, const struct hang_core *b) {
    return a->rank == b->rank && core_equals(a->core, b->core) && cores_share_op(a, b) &&
           same_text(a->op_texts.call, b->op_texts.call) && same_text(a->op_texts.label, b->op_texts.label) &&
           same_text(a->op_texts.callers, b->op_texts.callers) && same_text(a->op_texts.inputs, b->op_texts.inputs) &&
           same_text(a->op_texts.results, b->op_texts.results) && a->first_risc == b->first_risc &&
           a->risc_count == b->risc_count && a->has_buffers == b->has_buffers &&
           memcmp(a->buffers, b->buffers, sizeof a->buffers) == 0;
}

/* The JSON has all that a snapshot says of its ranks and its unseen chips. */
static bool same_snapshot(const struct snapshot *a, const struct snapshot *b) {
    json_auto_t *left = report_json(a);
    json_auto_t *right = report_json(b);
    bool same = json_equal(left, right) && a->cores.count == b->cores.count && a->riscs.count == b->riscs.count;
    for (size_t i = 0; same && i < a->cores.count; i++) {
        same = same_core(&a->cores.items[i], &b->cores.items[i]);
    }
    for (size_t i = 0; same && i < a->riscs.count; i++) {
        same = same_risc(&a->riscs.items[i], &b->riscs.items[i]);
    }
    return same;
}

Test(facts, any_snapshot_comes_back_from_its_stored_form_and_gives_a_report) {
    for (int round = 0; round < 300; round++) {
        struct kernel_facts kernels[3];
        struct dprint_error error;
        SCOPED(bytes) stored = {0};
        SCOPED(bytes) text = {0};
        SCOPED(snapshot) restored = {0};
        for (size_t i = 0; i < COUNT_OF(kernels); i++) {
            draw_kernel(&kernels[i]);
        }
        for (uint32_t rank = below(3); rank < 3; rank++) {
            draw_rank(rank, kernels, COUNT_OF(kernels));
        }
        facts_encode(&stored, &snapshot);
        cr_assert(facts_decode(&restored, stored.data, stored.size, 3, &error), "round %d: %s", round, error.message);
        cr_assert(same_snapshot(&snapshot, &restored), "round %d", round);
        report_append_text(&text, &restored, true);
        cr_assert(text.size != 0 && !text.failed, "round %d", round);
        SCOPED(bytes) original = {0};
        report_append_text(&original, &snapshot, true);
        cr_assert_str_eq(bytes_string(&text), bytes_string(&original), "round %d", round);
        forget_facts();
        for (size_t i = 0; i < COUNT_OF(kernels); i++) {
            VECTOR_FREE(&kernels[i].uses);
        }
    }
}

/* ---- Bytes that are written by hand. An item is its type, its size, and pairs of a member's number and value. ---- */

#define ITEM(type, ...) type, sizeof((uint8_t[]){__VA_ARGS__}), __VA_ARGS__
#define NAME_AND_RANK ITEM(ITEM_TEXT, 'B', 'R'), ITEM(ITEM_RANK, 2, HANG_TIMEOUT)
#define CORE ITEM(ITEM_CORE, 3, 5)
#define RISC(...) ITEM(ITEM_RISC, 2, 1, __VA_ARGS__)
#define RUNNING_RISC RISC(4, RISC_RUNNING)
#define LINE ITEM(ITEM_LINE, 1, 1)

#define DECODE(...) \
    decode_event(DPRINT_OUTPUT_TEXT, (struct event){.type = EVENT_SNAPSHOT, \
                                                    .data = (uint8_t[]){__VA_ARGS__}, \
                                                    .size = sizeof((uint8_t[]){__VA_ARGS__})})

Test(facts, items_and_members_of_a_later_release_are_skipped) {
    const char *known = DECODE(NAME_AND_RANK, CORE, RUNNING_RISC);
    expect_has(known, "  Core 5,0:\n    BR   an unknown kernel  has not returned");
    cr_expect_str_eq(DECODE(NAME_AND_RANK, ITEM(99, 1, 2, 3), CORE, RISC(99, 0xFF, 1, 4, RISC_RUNNING),
                            ITEM(ITEM_PLACE, 1, 99), LINE),
                     known);
}

Test(facts, values_of_a_later_release_are_not_taken_for_known_ones) {
    expect_has(DECODE(NAME_AND_RANK, CORE, RISC(4, 99)), "is in a state that only a newer tt-dprint knows");
    expect_has(DECODE(NAME_AND_RANK, CORE, RISC(4, RISC_WAITING, 6, 30, 11, 1)),
               "waits for something that only a newer");
    expect_has(DECODE(ITEM(ITEM_RANK, 2, 99)), "report: work is outstanding");
}

Test(facts, malformed_ones_are_refused) {
    const char *const reports[] = {
        DECODE(ITEM(ITEM_TEXT, 'a')),                 /* no rank */
        DECODE(NAME_AND_RANK, ITEM(ITEM_RANK, 1, 1)), /* two in one server's event */
        DECODE(ITEM(ITEM_RANK, 2, HANG_ASSERTION)),   /* no failure */
        DECODE(NAME_AND_RANK, ITEM_CORE, 3, 1, 1),    /* cut short */
        DECODE(NAME_AND_RANK, ITEM(ITEM_CORE, 1)),    /* a member without a value */
        DECODE(NAME_AND_RANK, ITEM(ITEM_TEXT, 'a', 0)),
        DECODE(NAME_AND_RANK, ITEM(ITEM_KERNEL, 1, 1)), /* no source */
        DECODE(NAME_AND_RANK, ITEM(ITEM_CORE, 2, DPRINT_CORE_TYPE_COUNT)),
        DECODE(NAME_AND_RANK, ITEM(ITEM_CORE, 6, 0x80, 0x80, 0x80, 0x80, 0x10)), /* an op of 33 bits */
        DECODE(NAME_AND_RANK, ITEM(ITEM_CORE, 7, 2)),                            /* no such text */
        DECODE(NAME_AND_RANK, CORE, ITEM(ITEM_BUFFER, 1, MAX_HANG_IDS)),
        DECODE(NAME_AND_RANK, ITEM(ITEM_USE, 3, 1)),  /* no kernel */
        DECODE(NAME_AND_RANK, ITEM(ITEM_WORD, 1, 1)), /* no chip */
        DECODE(NAME_AND_RANK, ITEM(ITEM_CHIP, 1, 1), ITEM(ITEM_CHIP, 1, 1)),
        DECODE(NAME_AND_RANK, ITEM(ITEM_CHIP, 1, 1), ITEM(ITEM_LINK, 3, LINK_CLOSING + 1)),
        DECODE(NAME_AND_RANK, CORE, RISC(23, MAX_HANG_ARGUMENTS + 1)),
        DECODE(NAME_AND_RANK, RUNNING_RISC),                                             /* no core */
        DECODE(NAME_AND_RANK, CORE, RISC(5, 1)),                                         /* no such kernel */
        DECODE(NAME_AND_RANK, CORE, ITEM(ITEM_TEXT, '\n'), RISC(2, 2)),                  /* no name of a RISC */
        DECODE(NAME_AND_RANK, CORE, RISC(6, DPRINT_WAIT_PAGES, 7, MAX_HANG_IDS, 11, 1)), /* the count of no buffer */
        DECODE(NAME_AND_RANK, CORE, RUNNING_RISC, LINE),                                 /* no place */
        DECODE(NAME_AND_RANK, CORE, RUNNING_RISC, ITEM(ITEM_PLACE, 5, 1), LINE),         /* no such main line */
        DECODE(NAME_AND_RANK, CORE, RUNNING_RISC, ITEM(ITEM_PLACE, 1, 0), LINE, LINE, LINE, LINE, LINE, LINE, LINE),
    };
    for (size_t i = 0; i < COUNT_OF(reports); i++) {
        cr_expect_null(reports[i], "case %zu gave: %s", i, reports[i]);
    }
}

static bool keep_hang(void *context, const struct dprint_record *record, struct dprint_error *error) {
    (void)error;
    bytes_append_string(context, record_of(record)->message);
    return true;
}

Test(facts, those_of_a_large_system_take_several_events, .init = enter_test_folder) {
    static struct kernel_facts kernel = KERNEL("k.cpp", .signals = true);
    SCOPED_BY(sink_close) struct sink sink = {0};
    SCOPED(bytes) live = {0};
    struct dprint_error error;
    for (uint32_t i = 0; i < 32 * 140; i++) {
        core_at(i % 14, i % 140 / 14)->core.chip = i / 140;
        for (uint32_t risc = DPRINT_BRISC; risc <= DPRINT_TRISC2; risc++) {
            char print[200];
            snprintf(print, sizeof print, "k.cpp:1: %0180u", 5 * i + risc);
            put_wait(risc, &kernel, 2, pages(0, 1))->last_print = snapshot_keep_text(&snapshot, print);
        }
    }
    cr_assert(sink_open(
        &sink, &(struct dprint_server_options){.capture_path = "c", .on_record = keep_hang, .context = &live}, &error));
    const struct event event = facts_event(sink_begin_data(&sink), HANG_TIMEOUT, 0);
    cr_assert_gt(event.size, MAX_FRAME_BYTES);
    sink_put_in_parts(&sink, event);
    sink_end(&sink);
    expect_has(bytes_string(&live), "140 cores (0,0 to 13,9) of each of chips 0 to 31:");
    expect_failure(sh("tt-dprint decode c"), 0, bytes_string(&live));
}

/* Sets down the facts of a hang, as a server would have read them, and stores them as its event. */
#pragma once

#include "decoder/hang/facts.h"
#include "tests/hang/unwrapped.h"
#include "tests/support/feed.h"
#include "util/clock.h"

#define BIT(id) (1ull << (id))
#define KERNEL(file, ...) \
    { .name = (file), .source = (file), .is_marked = true, .lists_uses = true, .under_metal = true, __VA_ARGS__ }

static struct snapshot snapshot;

static inline void forget_facts(void) {
    snapshot_free(&snapshot);
}

static inline struct hang_core *core_at(uint32_t x, uint32_t y) {
    struct hang_core *core = snapshot_add_core(&snapshot, (struct dprint_core){0, DPRINT_TENSIX, x, y}, 12);
    core->op_texts.name = "Add";
    core->has_buffers = true;
    core->buffers[0].pages = core->buffers[16].pages = 2;
    return core;
}

static inline struct hang_risc *put(uint32_t index, struct kernel_facts *kernel, enum risc_state state) {
    struct hang_risc *risc = snapshot_add_risc(&snapshot, arch_get(DPRINT_WORMHOLE), index);
    risc->kernel = kernel;
    risc->state = state;
    return risc;
}

static inline struct hang_risc *put_wait(uint32_t index, struct kernel_facts *kernel, uint32_t line,
                                         struct hang_wait wait) {
    struct hang_risc *risc = put(index, kernel, RISC_WAITING);
    risc->wait = wait;
    risc->place = (struct place){.lines = {{kernel->source, line}}, .line_count = line != 0};
    return risc;
}

static inline struct hang_wait pages(uint32_t cb, uint32_t wanted) {
    return (struct hang_wait){.kind = DPRINT_WAIT_PAGES, .key = cb, .wanted = wanted};
}

static inline struct hang_wait room(uint32_t cb, uint32_t wanted) {
    return (struct hang_wait){.kind = DPRINT_WAIT_ROOM, .key = cb, .wanted = wanted};
}

static inline struct hang_wait semaphore(uint32_t wanted, uint32_t present) {
    return (struct hang_wait){.kind = DPRINT_WAIT_SEMAPHORE_EQUAL,
                              .key = 0x8010,
                              .semaphore = 1,
                              .wanted = wanted,
                              .present = present,
                              .is_counted = true};
}

/* The event's data is in `data`. */
static inline struct event facts_event(struct bytes *data, enum hang_reason reason, uint64_t still_ns) {
    VECTOR_FOR(core, &snapshot.cores) {
        snapshot_count_pages(&snapshot, core);
    }
    snapshot.ranks.count = 0;
    VECTOR_PUSH(&snapshot.ranks, (struct hang_rank){.reason = reason, .still_ns = still_ns});
    data->size = 0;
    facts_encode(data, &snapshot);
    return (struct event){.type = EVENT_SNAPSHOT, .severity = DPRINT_WARNING, .data = data->data, .size = data->size};
}

/* The report as on standard error, or else the line of JSON. Null if the decoder refuses the event. */
static inline const char *decode_event(enum dprint_output output, struct event event) {
    SCOPED_BY(feed_close) struct feed feed = {0};
    feed_open(&feed, (struct dprint_printer_options){.output = output});
    if (!feed_event(&feed, event)) {
        return NULL;
    }
    if (output == DPRINT_OUTPUT_JSON) {
        return text_of("%s", feed_text(&feed));
    }
    const char *report = strchr(bytes_string(&feed.notices), ' ') + 1;
    return text_of("%.*s", (int)strlen(report) - 1, report);
}

static inline const char *decode_facts(enum dprint_output output, enum hang_reason reason, uint64_t still_ns) {
    SCOPED(bytes) data = {0};
    const char *text = decode_event(output, facts_event(&data, reason, still_ns));
    cr_assert(text != NULL, "the decoder refuses the facts");
    return text;
}

static inline const char *report(void) {
    return unwrapped(decode_facts(DPRINT_OUTPUT_TEXT, HANG_NO_PROGRESS, 30 * NS_PER_SECOND));
}

/* The report from its second line on, where the cause stands. */
static inline void expect_cause(const char *start) {
    const char *text = report();
    cr_expect(strncmp(strchr(text, '\n') + 3, start, strlen(start)) == 0, "expected the cause '%s' in:\n%s", start,
              text);
}

static inline void add_use(struct kernel_facts *kernel, enum dprint_wait_kind kind, uint32_t key, uint32_t line,
                           const char *subject) {
    static struct kernel_use uses[16][4];
    static size_t kernel_count;
    kernel->uses.items = kernel->uses.count == 0 ? uses[kernel_count++] : kernel->uses.items;
    kernel->uses.items[kernel->uses.count++] = (struct kernel_use){kind, key, {kernel->source, line}, subject};
}

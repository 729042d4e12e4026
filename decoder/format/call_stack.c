#include "decoder/events/frames.h"
#include "decoder/format/names.h"
#include "util/error.h"

static bool same_frames(const struct frames *a, const struct frames *b) {
    if (a->count != b->count) {
        return false;
    }
    for (uint32_t i = 0; i < a->count; i++) {
        if (strcmp(a->items[i].function, b->items[i].function) != 0 ||
            strcmp(a->items[i].file, b->items[i].file) != 0 || a->items[i].line != b->items[i].line) {
            return false;
        }
    }
    return true;
}

/* Several kernels may share the site. Unless they agree on the address, its frame is unknown. */
static void look_up(const struct record *record, uint32_t address, struct frames *frames) {
    frames->count = 0;
    VECTOR_FOR(table, &record->site->frame_tables) {
        struct frames candidate;
        if (table->risc != record->view.source->risc || !frame_table_find(&table->ranges, address, &candidate)) {
            continue;
        }
        if (frames->count != 0 && !same_frames(frames, &candidate)) {
            frames->count = 0;
            break;
        }
        *frames = candidate;
    }
    if (frames->count == 0) {
        frames->items[frames->count++] = (struct frame){"", "", 0};
    }
}

static bool is_outermost(const char *function) {
    static const char *const names[] = {"kernel_main", "run_kernel", "main", "_start"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strcmp(function, names[i]) == 0) {
            return true;
        }
    }
    return false;
}

static const char *or_unknown(const char *name) {
    return *name == 0 ? "<unknown>" : name;
}

void format_call_stack(struct bytes *out, const struct record *record, const struct argument *argument) {
    struct dprint_wire_call_stack stack;
    memcpy(&stack, argument->words, sizeof stack);
    const uint32_t addresses[] = {stack.pc, stack.return_address};
    uint32_t depth = 0;
    bool complete = false;
    for (size_t i = 0; i < COUNT_OF(addresses) && addresses[i] != DPRINT_UNKNOWN_ADDRESS && !complete; i++) {
        struct frames frames;
        look_up(record, addresses[i], &frames);
        for (const struct frame *frame = frames.items; frame < frames.items + frames.count && !complete; frame++) {
            complete = is_outermost(frame->function);
            if (depth++ >= stack.skipped_frames) {
                bytes_printf(out, complete ? "│  └──┬ %s\r│     └ %s:%u\r" : "│  ├──┬ %s\r│  │  └ %s:%u\r",
                             or_unknown(frame->function), or_unknown(frame->file), frame->line);
            }
        }
    }
    bytes_append_string(out, complete && depth > stack.skipped_frames ? "│" : "│  └ ...\r│");
}

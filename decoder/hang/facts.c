#include "decoder/hang/facts.h"

#include "decoder/hang/items.h"

/* For each rank. They bound the memory that a few bytes of a capture can ask for. */
#define MAX_CORES (1u << 16)
#define MAX_RISCS (1u << 18) /* and so many kernels */
#define MAX_RISC_NAME_BYTES 15u

/* ---- Encoding. ---- */

struct encoder {
    struct item_writer items;
    struct map kernels; /* the number of each that has been written, by its address */
};

static void encoder_free(struct encoder *encoder) {
    item_writer_free(&encoder->items);
    map_free(&encoder->kernels);
}

/* The kernel's number, from 1. It is zero for null. */
static uint32_t encode_kernel(struct encoder *encoder, const struct kernel_facts *kernel) {
    if (kernel == NULL) {
        return 0;
    }
    const uintptr_t address = (uintptr_t)kernel;
    uint32_t *number = MAP_SLOT(&encoder->kernels, &address, uint32_t);
    if (number == NULL) {
        encoder->items.out->failed = true;
        return 0;
    }
    if (*number == 0) {
        *number = (uint32_t)map_count(&encoder->kernels);
        item_write(&encoder->items, ITEM_KERNEL, kernel);
        VECTOR_FOR(use, &kernel->uses) {
            item_write(&encoder->items, ITEM_USE, use);
        }
    }
    return *number;
}

static void encode_place(struct encoder *encoder, uint32_t role, const struct place *place) {
    if (place->call == NULL && place->subject == NULL && place->innermost.file == NULL && place->line_count == 0) {
        return;
    }
    item_write(&encoder->items, ITEM_PLACE, &(struct place_item){role, *place});
    for (uint32_t i = 0; i < place->line_count; i++) {
        item_write(&encoder->items, ITEM_LINE, &place->lines[i]);
    }
}

static void encode_core(struct encoder *encoder, const struct snapshot *snapshot, const struct hang_core *core) {
    item_write(&encoder->items, ITEM_CORE, core);
    for (uint32_t id = 0; id < MAX_HANG_IDS; id++) {
        const struct hang_buffer buffer = core->buffers[id];
        if (buffer.pages != 0 || buffer.pushed != 0 || buffer.filled != 0) {
            item_write(&encoder->items, ITEM_BUFFER, &(struct buffer_item){id, buffer});
        }
    }
    for (uint32_t i = 0; i < core->risc_count; i++) {
        const struct hang_risc *risc = core_risc(snapshot, core, i);
        item_write(&encoder->items, ITEM_RISC, &(struct risc_item){encode_kernel(encoder, risc->kernel), *risc});
        encode_place(encoder, PLACE_PRESENT, &risc->place);
        encode_place(encoder, PLACE_QUEUED, &risc->queued_place);
    }
}

static void encode_chip(struct encoder *encoder, const struct snapshot *snapshot, uint32_t index) {
    item_write(&encoder->items, ITEM_CHIP, &snapshot->chips.items[index]);
    VECTOR_FOR(word, &snapshot->words) {
        if (word->chip == index) {
            item_write(&encoder->items, ITEM_WORD, word);
        }
    }
    VECTOR_FOR(link, &snapshot->links) {
        if (link->chip == index) {
            item_write(&encoder->items, ITEM_LINK, link);
        }
    }
}

void facts_encode(struct bytes *out, const struct snapshot *snapshot) {
    SCOPED(encoder) encoder = {.items.out = out};
    size_t next = 0;
    VECTOR_FOR(rank, &snapshot->ranks) {
        item_write(&encoder.items, ITEM_RANK, rank);
        VECTOR_FOR(chip, &snapshot->unseen_chips) {
            if (chip->rank == rank->rank) {
                item_write(&encoder.items, ITEM_UNSEEN_CHIP, chip);
            }
        }
        for (uint32_t i = 0; i < snapshot->chips.count; i++) {
            if (snapshot->chips.items[i].rank == rank->rank) {
                encode_chip(&encoder, snapshot, i);
            }
        }
        for (; next < snapshot->cores.count && snapshot->cores.items[next].rank == rank->rank; next++) {
            encode_core(&encoder, snapshot, &snapshot->cores.items[next]);
        }
    }
}

/* ---- Decoding. ---- */

struct parser {
    struct snapshot *snapshot;
    text_vector texts;
    size_t first_rank, first_core, first_risc, first_kernel; /* what the snapshot had before */
    size_t max_ranks;
    bool lacks_memory;

    /* The latest of each, which later items belong to. Each is null while the one before it has none. */
    struct hang_rank *rank;
    struct hang_chip *chip;
    struct hang_core *core;
    struct hang_risc *risc;
    struct place *place;
    struct place skipped_place; /* of a role that we do not know */
};

static void parser_free(struct parser *parser) {
    VECTOR_FREE(&parser->texts);
}

static bool note_memory(struct parser *parser, bool had_memory) {
    parser->lacks_memory |= !had_memory;
    return had_memory;
}

static bool take_text(struct parser *parser, struct cursor data) {
    char text[MAX_ITEM_TEXT_BYTES + 1];
    const size_t size = cursor_left(&data);
    if (size > MAX_ITEM_TEXT_BYTES || memchr(data.at, 0, size) != NULL) {
        return false;
    }
    memcpy(text, data.at, size);
    text[size] = 0;
    const char *kept = snapshot_keep_text(parser->snapshot, text);
    return note_memory(parser, kept != NULL && VECTOR_PUSH(&parser->texts, kept));
}

static bool take_kernel(struct parser *parser, struct cursor members) {
    struct snapshot *snapshot = parser->snapshot;
    struct kernel_facts kernel = {0};
    if (!item_read(ITEM_KERNEL, members, &parser->texts, &kernel) || kernel.name == NULL || kernel.source == NULL ||
        (snapshot->kernels.count - parser->first_kernel) / MAX_RISCS == parser->max_ranks) {
        return false;
    }
    struct kernel_facts *kept = malloc(sizeof *kept);
    if (!note_memory(parser, kept != NULL && VECTOR_PUSH(&snapshot->kernels, kept))) {
        free(kept);
        return false;
    }
    *kept = kernel;
    return true;
}

static bool take_use(struct parser *parser, struct cursor members) {
    struct snapshot *snapshot = parser->snapshot;
    struct kernel_use use = {0};
    return snapshot->kernels.count != parser->first_kernel && item_read(ITEM_USE, members, &parser->texts, &use) &&
           use.line.file != NULL &&
           note_memory(parser, VECTOR_PUSH(&snapshot->kernels.items[snapshot->kernels.count - 1]->uses, use));
}

static bool take_rank(struct parser *parser, struct cursor members) {
    struct snapshot *snapshot = parser->snapshot;
    struct hang_rank rank = {0};
    if (!item_read(ITEM_RANK, members, &parser->texts, &rank) ||
        snapshot->ranks.count - parser->first_rank == parser->max_ranks ||
        !note_memory(parser, VECTOR_PUSH(&snapshot->ranks, rank))) {
        return false;
    }
    parser->rank = &snapshot->ranks.items[snapshot->ranks.count - 1];
    parser->chip = NULL;
    parser->core = NULL;
    parser->risc = NULL;
    parser->place = NULL;
    if (rank.reason > LAST_HANG_REASON) {
        parser->rank->reason = HANG_OTHER;
    }
    return true;
}

static bool take_unseen_chip(struct parser *parser, struct cursor members) {
    struct unseen_chip chip = {0};
    if (parser->rank == NULL || !item_read(ITEM_UNSEEN_CHIP, members, &parser->texts, &chip) ||
        chip.chip >= MAX_CHIPS) {
        return false;
    }
    chip.rank = parser->rank->rank;
    return note_memory(parser, VECTOR_PUSH(&parser->snapshot->unseen_chips, chip));
}

/* A rank's chips come in order, so that each is there once. */
static bool take_chip(struct parser *parser, struct cursor members) {
    struct snapshot *snapshot = parser->snapshot;
    struct hang_chip chip = {0};
    if (parser->rank == NULL || !item_read(ITEM_CHIP, members, &parser->texts, &chip) || chip.chip >= MAX_CHIPS ||
        chip.logged_ops > MAX_LOGGED_OPS || (parser->chip != NULL && chip.chip <= parser->chip->chip)) {
        return false;
    }
    chip.rank = parser->rank->rank;
    if (!note_memory(parser, VECTOR_PUSH(&snapshot->chips, chip))) {
        return false;
    }
    parser->chip = &snapshot->chips.items[snapshot->chips.count - 1];
    return true;
}

static bool take_word(struct parser *parser, struct cursor members) {
    struct hang_word word = {.chip = (uint32_t)parser->snapshot->chips.count - 1};
    return parser->chip != NULL && item_read(ITEM_WORD, members, &parser->texts, &word) &&
           note_memory(parser, VECTOR_PUSH(&parser->snapshot->words, word));
}

static bool take_link(struct parser *parser, struct cursor members) {
    struct hang_link link = {.chip = (uint32_t)parser->snapshot->chips.count - 1};
    return parser->chip != NULL && item_read(ITEM_LINK, members, &parser->texts, &link) && link.state <= LINK_CLOSING &&
           note_memory(parser, VECTOR_PUSH(&parser->snapshot->links, link));
}

static bool take_core(struct parser *parser, struct cursor members) {
    if (parser->rank == NULL || (parser->snapshot->cores.count - parser->first_core) / MAX_CORES == parser->max_ranks) {
        return false;
    }
    struct hang_core *core = snapshot_add_core(parser->snapshot, (struct dprint_core){0}, 0);
    parser->core = core;
    parser->risc = NULL;
    parser->place = NULL;
    if (!note_memory(parser, core != NULL)) {
        return false;
    }
    core->rank = parser->rank->rank;
    return item_read(ITEM_CORE, members, &parser->texts, core) && core->core.chip < MAX_CHIPS &&
           core->core.type < DPRINT_CORE_TYPE_COUNT && core->core.x <= MAX_COORDINATE && core->core.y <= MAX_COORDINATE;
}

static bool take_buffer(struct parser *parser, struct cursor members) {
    struct buffer_item item = {0};
    if (parser->core == NULL || !item_read(ITEM_BUFFER, members, &parser->texts, &item) || item.id >= MAX_HANG_IDS) {
        return false;
    }
    parser->core->buffers[item.id] = item.buffer;
    return true;
}

/* A count is a word, or the difference of two. */
static bool is_count(int64_t value) {
    return value >= -2 * (int64_t)UINT32_MAX && value <= 2 * (int64_t)UINT32_MAX;
}

static bool risc_is_sound(const struct hang_risc *risc) {
    const struct hang_wait *wait = &risc->wait;
    return risc->name != NULL && is_risc_name(risc->name, MAX_RISC_NAME_BYTES) && risc->index < DPRINT_MAX_RISCS &&
           risc->argument_count <= MAX_HANG_ARGUMENTS && is_count(wait->wanted) && is_count(wait->present) &&
           !(wait_is_for_buffer(wait) && wait->is_counted && wait->key >= MAX_HANG_IDS);
}

static bool take_risc(struct parser *parser, struct cursor members) {
    struct snapshot *snapshot = parser->snapshot;
    struct risc_item item = {0};
    if (parser->core == NULL || parser->core->risc_count == DPRINT_MAX_RISCS ||
        (snapshot->riscs.count - parser->first_risc) / MAX_RISCS == parser->max_ranks ||
        !item_read(ITEM_RISC, members, &parser->texts, &item) || !risc_is_sound(&item.risc) ||
        item.kernel > snapshot->kernels.count - parser->first_kernel) {
        return false;
    }
    item.risc.core = (uint32_t)snapshot->cores.count - 1;
    item.risc.kernel = item.kernel == 0 ? NULL : snapshot->kernels.items[parser->first_kernel + item.kernel - 1];
    if (item.risc.state > LAST_RISC_STATE) {
        item.risc.state = RISC_UNKNOWN;
    }
    if (!note_memory(parser, VECTOR_PUSH(&snapshot->riscs, item.risc))) {
        return false;
    }
    parser->core->risc_count++;
    parser->risc = &snapshot->riscs.items[snapshot->riscs.count - 1];
    parser->place = NULL;
    return true;
}

static bool take_place(struct parser *parser, struct cursor members) {
    struct place_item item = {0};
    if (parser->risc == NULL || !item_read(ITEM_PLACE, members, &parser->texts, &item)) {
        return false;
    }
    parser->place = item.role == PLACE_PRESENT  ? &parser->risc->place
                    : item.role == PLACE_QUEUED ? &parser->risc->queued_place
                                                : &parser->skipped_place;
    *parser->place = item.place;
    return true;
}

static bool take_line(struct parser *parser, struct cursor members) {
    struct place *place = parser->place;
    struct source_line line = {0};
    if (place == NULL || place->line_count == MAX_PLACE_LINES ||
        !item_read(ITEM_LINE, members, &parser->texts, &line) || line.file == NULL) {
        return false;
    }
    place->lines[place->line_count++] = line;
    return true;
}

static bool take_item(struct parser *parser, struct cursor *items) {
    static bool (*const takers[])(struct parser *, struct cursor) = {
        [ITEM_TEXT] = take_text,   [ITEM_KERNEL] = take_kernel, [ITEM_RANK] = take_rank,
        [ITEM_CORE] = take_core,   [ITEM_RISC] = take_risc,     [ITEM_BUFFER] = take_buffer,
        [ITEM_PLACE] = take_place, [ITEM_LINE] = take_line,     [ITEM_UNSEEN_CHIP] = take_unseen_chip,
        [ITEM_USE] = take_use,     [ITEM_CHIP] = take_chip,     [ITEM_WORD] = take_word,
        [ITEM_LINK] = take_link,
    };
    const uint64_t type = cursor_take_varint(items);
    const uint64_t size = cursor_take_varint(items);
    const uint8_t *data = cursor_take(items, size);
    if (items->failed) {
        return false;
    }
    return type >= COUNT_OF(takers) || takers[type] == NULL || takers[type](parser, cursor_over(data, size));
}

static bool has_main_line(const struct place *place) {
    return place->main_line == 0 || place->main_line < place->line_count;
}

/* A rank that was read for a failed assertion has one, or else its report would be empty. */
static bool has_its_failure(const struct parser *parser, const struct hang_rank *rank) {
    const struct snapshot *snapshot = parser->snapshot;
    for (size_t i = parser->first_risc; rank->reason == HANG_ASSERTION && i < snapshot->riscs.count; i++) {
        const struct hang_risc *risc = &snapshot->riscs.items[i];
        if (risc->state == RISC_FAILED && risc_core(snapshot, risc)->rank == rank->rank) {
            return true;
        }
    }
    return rank->reason != HANG_ASSERTION;
}

static bool parse(struct parser *parser, struct cursor items) {
    const struct snapshot *snapshot = parser->snapshot;
    while (cursor_left(&items) != 0) {
        if (!take_item(parser, &items)) {
            return false;
        }
    }
    for (size_t i = parser->first_risc; i < snapshot->riscs.count; i++) {
        if (!has_main_line(&snapshot->riscs.items[i].place) || !has_main_line(&snapshot->riscs.items[i].queued_place)) {
            return false;
        }
    }
    for (size_t i = parser->first_rank; i < snapshot->ranks.count; i++) {
        if (!has_its_failure(parser, &snapshot->ranks.items[i])) {
            return false;
        }
    }
    return parser->rank != NULL;
}

bool facts_decode(struct snapshot *snapshot, const void *facts, size_t size, size_t max_ranks,
                  struct dprint_error *error) {
    SCOPED(parser) parser = {
        .snapshot = snapshot,
        .max_ranks = max_ranks,
        .first_rank = snapshot->ranks.count,
        .first_core = snapshot->cores.count,
        .first_risc = snapshot->riscs.count,
        .first_kernel = snapshot->kernels.count,
    };
    if (parse(&parser, cursor_over(facts, size))) {
        return true;
    }
    return parser.lacks_memory ? fail_memory(error)
                               : dprint_fail(error, DPRINT_ERROR_DATA, "the facts of a hang are malformed");
}

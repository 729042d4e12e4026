#include <dprint/find.h>

#include "decoder/arch/arch.h"
#include "decoder/tile/elements_text.h"
#include "decoder/tile/found_text.h"
#include "util/vector.h"

#define NAME_BYTES 512

/* The finds on one side of an op. */
struct side {
    uint32_t found;              /* bits of enum dprint_found */
    struct dprint_record *first; /* a copy, or null */
};

struct op_finds {
    uint32_t op;
    struct side pushed_by_readers;
    struct side computed[2]; /* by kind of value: NaN, infinity */
};

struct dprint_finder {
    VECTOR(struct op_finds) ops; /* by rising id */
    bool has_gaps;
    struct bytes text;
};

struct dprint_finder *dprint_finder_create(struct dprint_error *error) {
    struct dprint_finder *finder = calloc(1, sizeof *finder);
    if (finder == NULL) {
        fail_memory(error);
    }
    return finder;
}

static bool open_find(const struct dprint_record *record, struct elements *elements) {
    struct argument argument;
    return record->type == DPRINT_RECORD_TILE && record_find_argument(record_of(record), 0, &argument) &&
           elements_open(elements, &argument) && elements->format != NULL && elements->place.found != 0;
}

/* Ops come nearly in order, so the search starts at the end. Returns null if memory ran out. */
static struct op_finds *entry_for(struct dprint_finder *finder, uint32_t op) {
    size_t place = finder->ops.count;
    while (place > 0 && finder->ops.items[place - 1].op > op) {
        place--;
    }
    if (place > 0 && finder->ops.items[place - 1].op == op) {
        return &finder->ops.items[place - 1];
    }
    if (!VECTOR_PUSH(&finder->ops, (struct op_finds){0})) {
        return NULL;
    }
    struct op_finds *entry = &finder->ops.items[place];
    memmove(entry + 1, entry, (finder->ops.count - 1 - place) * sizeof *entry);
    *entry = (struct op_finds){.op = op};
    return entry;
}

/* The cores' clocks differ, so cores go in the order in which ops deal out their work, and only then by time. */
static bool comes_before(const struct dprint_record *a, const struct dprint_record *b) {
    const uint64_t keys[][2] = {
        {a->source->rank, b->source->rank},
        {a->source->core.chip, b->source->core.chip},
        {a->source->core.y, b->source->core.y},
        {a->source->core.x, b->source->core.x},
        {a->cycle, b->cycle},
    };
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (keys[i][0] != keys[i][1]) {
            return keys[i][0] < keys[i][1];
        }
    }
    return false;
}

static bool add_to_side(struct side *side, const struct dprint_record *record, uint32_t found) {
    side->found |= found;
    if (side->first != NULL && !comes_before(record, side->first)) {
        return true;
    }
    struct dprint_record *copy = dprint_record_copy(record);
    if (copy == NULL) {
        return false;
    }
    dprint_record_free(side->first);
    side->first = copy;
    return true;
}

bool dprint_finder_take(struct dprint_finder *finder, const struct dprint_record *record) {
    struct elements elements;
    finder->has_gaps |= record->type == DPRINT_RECORD_LOST || record->type == DPRINT_RECORD_UNDECODED;
    if (!open_find(record, &elements)) {
        return false;
    }
    struct op_finds *entry = entry_for(finder, record->op);
    if (entry == NULL) {
        return false;
    }
    if (record->source->risc != DPRINT_TRISC2) {
        return add_to_side(&entry->pushed_by_readers, record, elements.place.found);
    }
    bool kept = true;
    for (uint32_t kind = 0; kind < COUNT_OF(entry->computed); kind++) {
        if ((elements.place.found >> kind & 1) != 0) {
            kept = add_to_side(&entry->computed[kind], record, 1u << kind) && kept;
        }
    }
    return kept;
}

/* The kinds of value that the op computed and was not given. */
static uint32_t made_by(const struct op_finds *entry) {
    return (entry->computed[0].found | entry->computed[1].found) & ~entry->pushed_by_readers.found;
}

/* The tile that shows what the op made, or else what it was given. */
static const struct dprint_record *first_of(const struct op_finds *entry) {
    const struct dprint_record *first = NULL;
    for (uint32_t kind = 0; kind < COUNT_OF(entry->computed); kind++) {
        const struct dprint_record *candidate = entry->computed[kind].first;
        if ((made_by(entry) >> kind & 1) != 0 && candidate != NULL &&
            (first == NULL || comes_before(candidate, first))) {
            first = candidate;
        }
    }
    return first != NULL ? first : entry->pushed_by_readers.first;
}

static void append_verdict(struct bytes *text, const struct op_finds *entry, bool is_first_op, bool has_gaps) {
    uint32_t given = entry->pushed_by_readers.found;
    if (made_by(entry) == 0) {
        bytes_printf(text, " was given %s in its inputs", found_name(given));
        if (is_first_op) {
            bytes_append_string(text, ", by the host or by something that was not scanned");
        }
        return;
    }
    bytes_printf(text, " made %s", found_name(made_by(entry)));
    if (given != 0) {
        bytes_printf(text, "; its inputs held only %s", found_name(given));
    } else {
        bytes_append_string(text,
                            has_gaps ? "; its inputs seem clean, but records were lost" : "; its inputs were clean");
    }
}

static void append_place(struct bytes *text, const struct dprint_record *record) {
    char source[NAME_BYTES];
    struct elements elements;
    dprint_source_name(record->source, source, sizeof source);
    bytes_printf(text, ". First on %s", source);
    if (record->kernel != NULL) {
        bytes_printf(text, ", kernel %s", record->kernel);
    }
    if (record->site->line != 0) {
        bytes_printf(text, ", pushed at %s:%u", basename(record->site->file), record->site->line);
    }
    if (open_find(record, &elements)) {
        bytes_printf(text, ": CB %u %s #%u has ", elements.place.buffer,
                     elements.type == DPRINT_TYPE_TILE ? "tile" : "page", elements.place.number);
        found_append_text(text, &elements);
    }
}

bool dprint_finder_get(struct dprint_finder *finder, size_t index, struct dprint_find *find) {
    const struct dprint_record *record = index < finder->ops.count ? first_of(&finder->ops.items[index]) : NULL;
    if (record == NULL) {
        return false;
    }
    const struct op_finds *entry = &finder->ops.items[index];
    char op[NAME_BYTES];
    finder->text.size = 0;
    bytes_append_string(&finder->text, dprint_record_op_text(record, op, sizeof op) != 0 ? op : "the program");
    append_verdict(&finder->text, entry, index == 0, finder->has_gaps);
    append_place(&finder->text, record);
    *find = (struct dprint_find){.record = record, .text = bytes_string(&finder->text), .made = made_by(entry) != 0};
    return true;
}

void dprint_finder_destroy(struct dprint_finder *finder) {
    if (finder == NULL) {
        return;
    }
    VECTOR_FOR(entry, &finder->ops) {
        dprint_record_free(entry->pushed_by_readers.first);
        dprint_record_free(entry->computed[0].first);
        dprint_record_free(entry->computed[1].first);
    }
    VECTOR_FREE(&finder->ops);
    bytes_free(&finder->text);
    free(finder);
}

#include <dprint/find.h>

#include "decoder/arch/arch.h"
#include "decoder/tile/elements_text.h"
#include "decoder/tile/found_text.h"
#include "util/vector.h"

#define NAME_BYTES 512

/* Who saw the value. */
enum witness { READER_PUSH, PACKER_PUSH, COMPUTE_POP, WRITER_POP };

/* One kind of value in one buffer, on any core. */
struct sighting {
    enum witness witness;
    uint32_t buffer;
    enum dprint_found kind;
    struct dprint_record *first; /* a copy */
};

/* What an op was given and what it made: each as bits of enum dprint_found, with the first record. */
struct verdict {
    uint32_t given, made;
    const struct dprint_record *first_given, *first_made;
};

struct op_finds {
    uint32_t op;
    VECTOR(struct sighting) sightings;
    struct verdict verdict; /* once the finder is sifted */
};

struct dprint_finder {
    VECTOR(struct op_finds) ops; /* by rising id */
    bool has_gaps, is_sifted;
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

static struct sighting *find_sighting(const struct op_finds *entry, enum witness witness, const struct sighting *like) {
    VECTOR_FOR(sighting, &entry->sightings) {
        if (sighting->witness == witness && sighting->buffer == like->buffer && sighting->kind == like->kind) {
            return sighting;
        }
    }
    return NULL;
}

/* Returns false if memory ran out. */
static bool add_sighting(struct op_finds *entry, struct sighting seen, const struct dprint_record *record) {
    struct sighting *known = find_sighting(entry, seen.witness, &seen);
    if (known != NULL && !comes_before(record, known->first)) {
        return true;
    }
    seen.first = dprint_record_copy(record);
    if (seen.first == NULL) {
        return false;
    }
    if (known != NULL) {
        dprint_record_free(known->first);
        *known = seen;
    } else if (!VECTOR_PUSH(&entry->sightings, seen)) {
        dprint_record_free(seen.first);
        return false;
    }
    return true;
}

static enum witness witness_of(const struct dprint_record *record, const struct elements_place *place) {
    if (place->popped) {
        return record->source->risc == DPRINT_TRISC0 ? COMPUTE_POP : WRITER_POP;
    }
    return record->source->risc == DPRINT_TRISC2 ? PACKER_PUSH : READER_PUSH;
}

bool dprint_finder_take(struct dprint_finder *finder, const struct dprint_record *record) {
    struct elements elements;
    finder->has_gaps |= record->type == DPRINT_RECORD_LOST || record->type == DPRINT_RECORD_UNDECODED;
    if (!open_find(record, &elements)) {
        return false;
    }
    finder->is_sifted = false;
    struct op_finds *entry = entry_for(finder, record->op);
    bool kept = entry != NULL;
    for (uint32_t kind = DPRINT_FOUND_NAN; kept && kind <= DPRINT_FOUND_INFINITY; kind <<= 1) {
        struct sighting seen = {witness_of(record, &elements.place), elements.place.buffer, (enum dprint_found)kind,
                                NULL};
        kept = (elements.place.found & kind) == 0 || add_sighting(entry, seen, record);
    }
    return kept;
}

/* A page that is popped and was never pushed is an input too: a sharded tensor. */
static bool is_input(const struct op_finds *entry, const struct sighting *seen) {
    if (seen->witness == READER_PUSH || seen->witness == PACKER_PUSH) {
        return seen->witness == READER_PUSH;
    }
    return find_sighting(entry, PACKER_PUSH, seen) == NULL && find_sighting(entry, READER_PUSH, seen) == NULL;
}

/* What only the compute kernel reads back is its scratch. */
static bool is_result(const struct op_finds *entry, const struct sighting *seen) {
    return seen->witness == PACKER_PUSH &&
           (find_sighting(entry, COMPUTE_POP, seen) == NULL || find_sighting(entry, WRITER_POP, seen) != NULL);
}

static const struct dprint_record *earlier_of(const struct dprint_record *first, const struct dprint_record *other) {
    return first == NULL || comes_before(other, first) ? other : first;
}

static struct verdict judge(const struct op_finds *entry) {
    struct verdict verdict = {0};
    VECTOR_FOR(seen, &entry->sightings) {
        if (is_input(entry, seen)) {
            verdict.given |= seen->kind;
            verdict.first_given = earlier_of(verdict.first_given, seen->first);
        }
    }
    VECTOR_FOR(seen, &entry->sightings) {
        if ((verdict.given & seen->kind) == 0 && is_result(entry, seen)) {
            verdict.made |= seen->kind;
            verdict.first_made = earlier_of(verdict.first_made, seen->first);
        }
    }
    return verdict;
}

static void free_entry(struct op_finds *entry) {
    VECTOR_FOR(seen, &entry->sightings) {
        dprint_record_free(seen->first);
    }
    VECTOR_FREE(&entry->sightings);
}

/* Drops the ops that had such values in their scratch alone. */
static void sift(struct dprint_finder *finder) {
    size_t kept = 0;
    VECTOR_FOR(entry, &finder->ops) {
        entry->verdict = judge(entry);
        if ((entry->verdict.given | entry->verdict.made) == 0) {
            free_entry(entry);
        } else {
            finder->ops.items[kept++] = *entry;
        }
    }
    finder->ops.count = kept;
    finder->is_sifted = true;
}

static void append_verdict(struct bytes *text, struct verdict verdict, bool is_first_op, bool has_gaps) {
    if (verdict.made == 0) {
        bytes_printf(text, " was given %s in its inputs", found_name(verdict.given));
        if (is_first_op) {
            bytes_append_string(text, ", by the host or by something that was not scanned");
        }
        return;
    }
    bytes_printf(text, " made %s", found_name(verdict.made));
    if (verdict.given != 0) {
        bytes_printf(text, "; its inputs held only %s", found_name(verdict.given));
    } else if (has_gaps) {
        bytes_append_string(text, "; its inputs seem clean, but records were lost");
    } else {
        bytes_append_string(text, "; its inputs were clean");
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
    if (!finder->is_sifted) {
        sift(finder);
    }
    if (index >= finder->ops.count) {
        return false;
    }
    const struct verdict verdict = finder->ops.items[index].verdict;
    const struct dprint_record *record = verdict.made != 0 ? verdict.first_made : verdict.first_given;
    char op[NAME_BYTES];
    finder->text.size = 0;
    bytes_append_string(&finder->text, dprint_record_op_text(record, op, sizeof op) != 0 ? op : "the program");
    append_verdict(&finder->text, verdict, index == 0, finder->has_gaps);
    append_place(&finder->text, record);
    *find = (struct dprint_find){.record = record, .text = bytes_string(&finder->text), .made = verdict.made != 0};
    return true;
}

void dprint_finder_destroy(struct dprint_finder *finder) {
    if (finder == NULL) {
        return;
    }
    VECTOR_FOR(entry, &finder->ops) {
        free_entry(entry);
    }
    VECTOR_FREE(&finder->ops);
    bytes_free(&finder->text);
    free(finder);
}

#include <dprint/find.h>

#include "decoder/arch/arch.h"
#include "decoder/find/op_finds.h"
#include "decoder/tile/elements_text.h"
#include "decoder/tile/found_text.h"

#define NAME_BYTES 512

struct dprint_finder {
    VECTOR(struct op_finds) ops;     /* by rising id */
    VECTOR(struct op_finds *) found; /* those with a verdict, in the order of the report */
    bool has_gaps, is_judged;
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
    finder->is_judged = false;
    struct op_finds *entry = entry_for(finder, record->op);
    bool kept = entry != NULL;
    for (uint32_t kind = DPRINT_FOUND_NAN; kept && kind <= DPRINT_FOUND_INFINITY; kind <<= 1) {
        struct sighting seen = {.witness = witness_of(record, &elements.place),
                                .buffer = elements.place.buffer,
                                .kind = (enum dprint_found)kind};
        kept = (elements.place.found & kind) == 0 || op_finds_add(entry, seen, record);
    }
    return kept;
}

void dprint_finder_leave_out(struct dprint_finder *finder, const struct dprint_record *record) {
    struct elements elements;
    struct op_finds *entry = open_find(record, &elements) ? entry_for(finder, record->op) : NULL;
    if (entry != NULL) {
        entry->is_partial = true;
        finder->is_judged = false;
    }
}

static int by_start(const void *a, const void *b) {
    const struct op_finds *left = *(struct op_finds *const *)a;
    const struct op_finds *right = *(struct op_finds *const *)b;
    int order = compare_numbers(left->verdict.earliest->cycle, right->verdict.earliest->cycle);
    return order != 0 ? order : compare_numbers(left->op, right->op);
}

/* When the next op on its chip first held a value. By then this one's launch was over. */
static uint64_t start_of_next(const struct dprint_finder *finder, size_t index) {
    const struct dprint_record *own = finder->found.items[index]->verdict.earliest;
    for (size_t i = index + 1; i < finder->found.count; i++) {
        const struct dprint_record *next = finder->found.items[i]->verdict.earliest;
        if (records_are_of_one_chip(own, next)) {
            return next->cycle;
        }
    }
    return UINT64_MAX;
}

/*
 * A replayed trace repeats its op ids, and a value that one round has made may be an input of the next. So each op is
 * judged by the first launch in which it held a value, and the ops go by time.
 */
static void judge_first_launches(struct dprint_finder *finder) {
    qsort(finder->found.items, finder->found.count, sizeof(struct op_finds *), by_start);
    for (size_t i = 0; i < finder->found.count; i++) {
        op_finds_judge_until(finder->found.items[i], start_of_next(finder, i));
    }
}

static void judge(struct dprint_finder *finder) {
    bool has_repeats = false;
    finder->found.count = 0;
    VECTOR_FOR(entry, &finder->ops) {
        op_finds_judge(entry);
        if (entry->verdict.earliest != NULL && VECTOR_PUSH(&finder->found, entry)) {
            has_repeats |= entry->is_repeated;
        }
    }
    if (has_repeats) {
        judge_first_launches(finder);
    }
    finder->is_judged = true;
}

static void append_verdict(struct bytes *text, const struct op_finds *entry, bool is_first_op, bool has_gaps) {
    const struct verdict verdict = entry->verdict;
    if (entry->is_partial) {
        bytes_printf(text, " held %s; with these filters, it is not known whether it made that",
                     found_name(verdict.given | verdict.made));
        return;
    }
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
    if (!finder->is_judged) {
        judge(finder);
    }
    if (index >= finder->found.count) {
        return false;
    }
    const struct op_finds *entry = finder->found.items[index];
    const struct dprint_record *record =
        entry->verdict.made != 0 ? entry->verdict.first_made : entry->verdict.first_given;
    char op[NAME_BYTES];
    finder->text.size = 0;
    bytes_append_string(&finder->text, dprint_record_op_text(record, op, sizeof op) != 0 ? op : "the program");
    append_verdict(&finder->text, entry, index == 0, finder->has_gaps);
    append_place(&finder->text, record);
    if (entry->has_several_cores) {
        bytes_append_string(&finder->text, ". Other cores have such values too");
    }
    *find = (struct dprint_find){
        .record = record, .text = bytes_string(&finder->text), .made = entry->verdict.made != 0 && !entry->is_partial};
    return true;
}

void dprint_finder_destroy(struct dprint_finder *finder) {
    if (finder == NULL) {
        return;
    }
    VECTOR_FOR(entry, &finder->ops) {
        op_finds_free(entry);
    }
    VECTOR_FREE(&finder->ops);
    VECTOR_FREE(&finder->found);
    bytes_free(&finder->text);
    free(finder);
}

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>

#include "decoder/analysis/diff.h"
#include "decoder/analysis/mismatch.h"
#include "decoder/arch/arch.h"
#include "decoder/render/render.h"
#include "decoder/tile/elements_text.h"
#include "util/utf8.h"

#define SHOWN_DIVERGENCES 5u
#define QUOTED_BYTES 160u
#define QUOTED_LEAD 60u

struct waiting {
    struct waiting *next;
    struct record *record;
};

/* One RISC, in both captures. */
struct pair {
    const struct dprint_source *source; /* of either */
    struct waiting *first, *last;       /* records of the side that is ahead */
    uint32_t ahead;
    uint64_t agreed;
    bool diverged;
    int64_t time_ns; /* of the divergence */
    struct bytes report;
};

struct comparison {
    const struct diff_input *inputs;
    void *tree;                /* struct pair, for tsearch() */
    struct bytes pairs;        /* struct pair * */
    struct bytes by_source[2]; /* struct pair *, by each side's source */
    size_t waiting_bytes[2];
    struct bytes texts[2];
};

static int compare_places(const struct dprint_source *a, const struct dprint_source *b) {
    const uint32_t left[] = {a->core.chip, a->core.type, a->core.y, a->core.x, a->risc};
    const uint32_t right[] = {b->core.chip, b->core.type, b->core.y, b->core.x, b->risc};
    for (size_t i = 0; i < COUNT_OF(left); i++) {
        if (left[i] != right[i]) {
            return left[i] < right[i] ? -1 : 1;
        }
    }
    return 0;
}

int source_compare(const struct dprint_source *a, const struct dprint_source *b) {
    return a->rank != b->rank ? (a->rank < b->rank ? -1 : 1) : compare_places(a, b);
}

/* Without the rank, so that one rank's capture can be compared with another's. */
static int compare_pairs(const void *a, const void *b) {
    return compare_places(((const struct pair *)a)->source, ((const struct pair *)b)->source);
}

static struct pair *pair_of(struct comparison *comparison, uint32_t side, const struct dprint_source *source) {
    struct pair **slot = ARRAY_AT(&comparison->by_source[side], struct pair *, source->index);
    if (slot == NULL || *slot != NULL) {
        return slot == NULL ? NULL : *slot;
    }
    struct pair **known = tfind(&(struct pair){.source = source}, &comparison->tree, compare_pairs);
    struct pair **listed = known != NULL ? known : ARRAY_PUSH(&comparison->pairs, struct pair *);
    if (known == NULL && listed != NULL && (*listed = calloc(1, sizeof(struct pair))) != NULL) {
        (*listed)->source = source;
        return *slot = tsearch(*listed, &comparison->tree, compare_pairs) != NULL ? *listed : NULL;
    }
    return *slot = known != NULL ? *known : NULL;
}

static void drop_first(struct comparison *comparison, struct pair *pair) {
    struct waiting *first = pair->first;
    comparison->waiting_bytes[pair->ahead] -= record_copy_size(first->record);
    pair->first = first->next;
    free(first->record);
    free(first);
}

static bool find_elements(const struct record *record, struct elements *elements) {
    struct argument arguments[DPRINT_MAX_ARGUMENTS];
    uint32_t count =
        record != NULL && record->site != NULL && record_unpack(record, arguments) ? record->site->parameter_count : 0;
    for (uint32_t i = 0; i < count; i++) {
        if (elements_open(elements, &arguments[i]) && elements->format != NULL) {
            return true;
        }
    }
    return false;
}

/* Returns false unless both have elements of one shape, and those differ. */
static bool append_elements(struct bytes *out, const struct record *const records[2]) {
    struct elements a;
    struct elements b;
    struct mismatches found = {0};
    if (!find_elements(records[0], &a) || !find_elements(records[1], &b) || a.format != b.format || a.rows != b.rows ||
        a.columns != b.columns) {
        return false;
    }
    for (uint32_t row = 0; row < a.rows; row++) {
        for (uint32_t column = 0; column < a.columns; column++) {
            struct mismatch item = {row, column, elements_at(&a, row, column).value,
                                    elements_at(&b, row, column).value};
            if (!values_agree(item.value, item.expected)) {
                mismatches_add(&found, &a, item);
            }
        }
    }
    if (found.count != 0) {
        bytes_append_string(out, "  ");
        if (a.type == DPRINT_TYPE_TILE) {
            tile_append_name(out, &a);
            bytes_append_string(out, ": ");
        }
        bytes_printf(out, "%" PRIu64 " of %" PRIu64 " elements differ\n", found.count, (uint64_t)a.rows * a.columns);
        mismatches_append_text(out, &found, &a, "A", "B");
    }
    return found.count != 0;
}

/* The line that holds the given byte, or the part of it around that. */
static void append_quote(struct bytes *out, struct bytes *text, size_t at) {
    const char *all = bytes_string(text);
    const char *line_end = memrchr(all, '\n', at);
    size_t line = line_end == NULL ? 0 : (size_t)(line_end + 1 - all);
    size_t start = at - line > QUOTED_LEAD ? at - QUOTED_LEAD : line;
    size_t size = strcspn(all + start, "\n");
    size_t mark = out->size;
    bytes_printf(out, "%s%.*s%s", start != 0 ? "..." : "", (int)min_u64(size, QUOTED_BYTES), all + start,
                 size > QUOTED_BYTES ? "..." : "");
    utf8_escape_controls(out, mark);
}

static void append_side(struct comparison *comparison, struct bytes *out, uint32_t side, const struct record *record,
                        const size_t *at) {
    bytes_printf(out, "  %c: ", "AB"[side]);
    if (record == NULL) {
        bytes_append_string(out, "(no more prints)");
    } else if (record->site != NULL) {
        utf8_append_printable(out, record->site->view.file);
        bytes_printf(out, at != NULL ? ":%u: " : ":%u", record->site->view.line);
    }
    if (record != NULL && at != NULL) {
        append_quote(out, &comparison->texts[side], *at);
    }
    bytes_append_char(out, '\n');
}

static void render_both(struct comparison *comparison, const struct record *const records[2]) {
    for (uint32_t side = 0; side < 2; side++) {
        comparison->texts[side].size = 0;
        if (records[side] != NULL) {
            render_record(&comparison->texts[side], records[side], &(struct style){0});
        }
    }
}

static size_t common_size(const struct bytes texts[2]) {
    size_t at = 0;
    while (at < texts[0].size && at < texts[1].size && texts[0].data[at] == texts[1].data[at]) {
        at++;
    }
    return at;
}

/* Either record may be null. */
static void diverge(struct comparison *comparison, struct pair *pair, const struct record *const records[2]) {
    struct bytes elements = {0};
    bool has_gap = (records[0] != NULL && records[0]->site == NULL) || (records[1] != NULL && records[1]->site == NULL);
    bool by_elements = append_elements(&elements, records);
    render_both(comparison, records);
    size_t at = common_size(comparison->texts);
    pair->diverged = true;
    /* The time in A, so that the first to be shown is the likeliest cause of the rest. */
    pair->time_ns = records[0] != NULL ? dprint_record_time_ns(&records[0]->view) : INT64_MAX;
    bytes_printf(&pair->report,
                 has_gap ? "%s cannot be compared from its print %" PRIu64 " on, where a capture has a gap:\n"
                         : "%s diverges at its print %" PRIu64 ":\n",
                 risc_name(pair->source->core, pair->source->risc_name).text, pair->agreed + 1);
    for (uint32_t side = 0; side < 2; side++) {
        append_side(comparison, &pair->report, side, records[side], by_elements ? NULL : &at);
    }
    bytes_append(&pair->report, elements.data, elements.size);
    bytes_free(&elements);
    while (pair->first != NULL) {
        drop_first(comparison, pair);
    }
}

static bool records_agree(struct comparison *comparison, const struct record *const records[2]) {
    const struct record *a = records[0];
    const struct record *b = records[1];
    if (a->site == NULL || b->site == NULL || a->view.type != b->view.type || a->view.count != b->view.count) {
        return false;
    }
    if (a->site->view.id == b->site->view.id && a->word_count == b->word_count &&
        memcmp(a->words, b->words, 4 * a->word_count) == 0) {
        return true;
    }
    render_both(comparison, records);
    return comparison->texts[0].size == comparison->texts[1].size &&
           common_size(comparison->texts) == comparison->texts[0].size;
}

static bool hold(struct comparison *comparison, struct pair *pair, uint32_t side, const struct record *record,
                 struct dprint_error *error) {
    struct waiting *waiting = calloc(1, sizeof *waiting);
    if (waiting == NULL || (waiting->record = record_copy(record)) == NULL) {
        free(waiting);
        return fail_memory(error);
    }
    *(pair->first == NULL ? &pair->first : &pair->last->next) = waiting;
    pair->last = waiting;
    pair->ahead = side;
    comparison->waiting_bytes[side] += record_copy_size(record);
    return comparison->waiting_bytes[0] + comparison->waiting_bytes[1] <= MAX_DIFF_BYTES ||
           dprint_fail(error, DPRINT_ERROR_DATA,
                       "the captures are more than the limit of %u MiB out of step. Compare fewer RISCs at a time, "
                       "with --core or --risc",
                       MAX_DIFF_BYTES >> 20);
}

static bool take(struct comparison *comparison, uint32_t side, const struct record *record, bool other_ended,
                 struct dprint_error *error) {
    bool counts = (record->site != NULL && record->view.type != DPRINT_RECORD_SPAN_END) ||
                  record->view.type == DPRINT_RECORD_LOST || record->view.type == DPRINT_RECORD_UNDECODED;
    struct pair *pair = counts ? pair_of(comparison, side, record->view.source) : NULL;
    if (pair == NULL || pair->diverged) {
        return pair != NULL || !counts || fail_memory(error);
    }
    if (pair->first == NULL || pair->ahead == side) {
        return (other_ended && pair->first != NULL) || hold(comparison, pair, side, record, error);
    }
    const struct record *records[2];
    records[side] = record;
    records[1 - side] = pair->first->record;
    if (records_agree(comparison, records)) {
        pair->agreed++;
        drop_first(comparison, pair);
    } else {
        diverge(comparison, pair, records);
    }
    return true;
}

/* Reads from the side that is behind, so that little has to wait. */
static bool read_both(struct comparison *comparison, struct dprint_error *error) {
    bool ended[2] = {false, false};
    while (!ended[0] || !ended[1]) {
        uint32_t side = ended[0] || (!ended[1] && comparison->waiting_bytes[1] < comparison->waiting_bytes[0]);
        const struct record *record = NULL;
        if (!diff_input_next(&comparison->inputs[side], &record, error) ||
            (record != NULL && !take(comparison, side, record, ended[1 - side], error))) {
            return false;
        }
        ended[side] = record == NULL;
    }
    return true;
}

static int earliest_divergence_first(const void *a, const void *b) {
    const struct pair *left = *(struct pair *const *)a;
    const struct pair *right = *(struct pair *const *)b;
    if (left->diverged != right->diverged) {
        return left->diverged ? -1 : 1;
    }
    return left->time_ns != right->time_ns ? (left->time_ns < right->time_ns ? -1 : 1) : compare_pairs(left, right);
}

static bool conclude(struct comparison *comparison, struct bytes *report) {
    size_t count = ARRAY_COUNT(&comparison->pairs, struct pair *);
    size_t diverged = 0;
    uint64_t agreed = 0;
    ARRAY_FOR(struct pair *, pair, &comparison->pairs) {
        const struct record *records[2] = {NULL, NULL};
        if ((*pair)->first != NULL) {
            records[(*pair)->ahead] = (*pair)->first->record;
            diverge(comparison, *pair, records);
        }
        diverged += (*pair)->diverged;
        agreed += (*pair)->agreed;
    }
    if (diverged == 0) {
        bytes_printf(report, "The captures agree: %" PRIu64 " print%s of %zu RISC%s.\n", agreed, plural(agreed), count,
                     plural(count));
        return true;
    }
    qsort(comparison->pairs.data, count, sizeof(struct pair *), earliest_divergence_first);
    for (size_t i = 0; i < min_u64(diverged, SHOWN_DIVERGENCES); i++) {
        const struct bytes *text = &ARRAY_ITEMS(&comparison->pairs, struct pair *)[i]->report;
        bytes_append(report, text->data, text->size);
    }
    bytes_printf(report, "The captures differ on %zu of %zu RISC%s%s.\n", diverged, count, plural(count),
                 diverged > SHOWN_DIVERGENCES ? "; the earliest are shown" : "");
    return false;
}

static void keep_node(void *node) {
    (void)node;
}

bool diff_captures(const struct diff_input inputs[2], struct bytes *report, bool *agree, struct dprint_error *error) {
    struct comparison comparison = {.inputs = inputs};
    bool ok = read_both(&comparison, error);
    *agree = ok && conclude(&comparison, report);
    tdestroy(comparison.tree, keep_node);
    ARRAY_FOR(struct pair *, pair, &comparison.pairs) {
        while (*pair != NULL && (*pair)->first != NULL) {
            drop_first(&comparison, *pair);
        }
        if (*pair != NULL) {
            bytes_free(&(*pair)->report);
        }
        free(*pair);
    }
    for (uint32_t side = 0; side < 2; side++) {
        bytes_free(&comparison.by_source[side]);
        bytes_free(&comparison.texts[side]);
    }
    bytes_free(&comparison.pairs);
    return ok;
}

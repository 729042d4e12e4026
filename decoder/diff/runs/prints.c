#include "decoder/diff/runs/prints.h"

#include <inttypes.h>

#include "decoder/arch/arch.h"
#include "decoder/diff/result.h"
#include "decoder/diff/runs/elements_pair.h"
#include "decoder/render/render.h"
#include "decoder/tile/elements_text.h"
#include "util/utf8.h"

#define QUOTED_BYTES 160u
#define QUOTED_LEAD 60u

static void render_both(struct print_comparer *comparer, const struct record *const records[2]) {
    for (enum side side = SIDE_A; side <= SIDE_B; side++) {
        comparer->texts[side].size = 0;
        if (records[side] != NULL) {
            render_record(&comparer->texts[side], records[side], &(struct style){0});
        }
    }
}

static size_t common_size(const struct bytes texts[2]) {
    size_t at = 0;
    while (at < texts[SIDE_A].size && at < texts[SIDE_B].size && texts[SIDE_A].data[at] == texts[SIDE_B].data[at]) {
        at++;
    }
    return at;
}

static bool have_same_bytes(const struct argument *a, const struct argument *b) {
    return memcmp(a->words, b->words, sizeof(uint32_t) * dprint_type_words((int)a->parameter->type)) == 0 &&
           a->data_size == b->data_size && (a->data_size == 0 || memcmp(a->data, b->data, a->data_size) == 0);
}

/*
 * Compares two prints argument by argument, with the tolerance for their elements. If it returns PAIR_DIFFERS, `pair`
 * has the first elements that do. Only prints that have elements, and are otherwise the same, can pass.
 */
static enum pair_outcome compare_arguments(const struct print_comparer *comparer, const struct record *const records[2],
                                           struct elements_pair *pair) {
    if (records[SIDE_A] == NULL || records[SIDE_B] == NULL || records[SIDE_A]->site == NULL ||
        records[SIDE_B]->site == NULL ||
        records[SIDE_A]->site->parameter_count != records[SIDE_B]->site->parameter_count) {
        return PAIR_IS_UNLIKE;
    }
    bool has_elements = false;
    bool rest_is_same = strcmp(records[SIDE_A]->site->view.format, records[SIDE_B]->site->view.format) == 0;
    struct argument a;
    struct argument b;
    for (size_t i = 0; record_find_argument(records[SIDE_A], i, &a) && record_find_argument(records[SIDE_B], i, &b);
         i++) {
        if (!elements_open(&pair->elements[SIDE_A], &a) || !elements_open(&pair->elements[SIDE_B], &b)) {
            rest_is_same = rest_is_same && a.parameter->type == b.parameter->type && have_same_bytes(&a, &b);
            continue;
        }
        enum pair_outcome outcome = elements_pair_compare(pair, comparer->tolerance);
        if (outcome != PAIR_PASSES) {
            return outcome;
        }
        const struct elements_place *places[2] = {&pair->elements[SIDE_A].place, &pair->elements[SIDE_B].place};
        rest_is_same = rest_is_same && places[SIDE_A]->buffer == places[SIDE_B]->buffer &&
                       places[SIDE_A]->page == places[SIDE_B]->page && places[SIDE_A]->number == places[SIDE_B]->number;
        has_elements = true;
    }
    return has_elements && rest_is_same ? PAIR_PASSES : PAIR_IS_UNLIKE;
}

static bool records_agree(struct print_comparer *comparer, const struct record *const records[2]) {
    const struct record *a = records[SIDE_A];
    const struct record *b = records[SIDE_B];
    if (a->site == NULL || b->site == NULL || a->view.type != b->view.type || a->view.count != b->view.count) {
        return false;
    }
    if (a->site->view.id == b->site->view.id && a->word_count == b->word_count &&
        memcmp(a->words, b->words, sizeof(uint32_t) * a->word_count) == 0) {
        return true;
    }
    struct elements_pair pair;
    if (compare_arguments(comparer, records, &pair) == PAIR_PASSES) {
        return true;
    }
    render_both(comparer, records);
    size_t common = common_size(comparer->texts);
    return common == comparer->texts[SIDE_A].size && common == comparer->texts[SIDE_B].size;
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

static void append_side(struct bytes *out, struct print_comparer *comparer, enum side side, const struct record *record,
                        bool with_text) {
    bytes_printf(out, "  %c: ", "AB"[side]);
    if (record == NULL) {
        bytes_append_string(out, "(no more prints)\n");
        return;
    }
    if (record->site != NULL) {
        utf8_append_printable(out, record->site->view.file);
        bytes_printf(out, ":%u%s", record->site->view.line, with_text ? ": " : "");
    }
    if (with_text) {
        append_quote(out, &comparer->texts[side], common_size(comparer->texts));
    }
    bytes_append_char(out, '\n');
}

static bool is_gap(const struct record *record) {
    return record != NULL && record->site == NULL;
}

bool print_stream_diverge_at(struct print_stream *stream, const struct record *record, enum side side) {
    stream->divergence = record_copy(record);
    stream->time_ns = side == SIDE_A ? dprint_record_time_ns(&record->view) : INT64_MAX;
    return stream->divergence != NULL;
}

/* Either record may be null. */
static bool diverge(struct print_stream *stream, struct print_comparer *comparer, const struct record *const records[2],
                    struct dprint_error *error) {
    const enum side known = records[SIDE_A] != NULL ? SIDE_A : SIDE_B;
    const struct dprint_source *source = records[known]->view.source;
    struct bytes *out = &stream->report;
    bytes_append_string(out, risc_name(source->core, source->risc_name).text);
    if (is_gap(records[SIDE_A]) || is_gap(records[SIDE_B])) {
        bytes_printf(out, " cannot be compared from its print %" PRIu64 " on, where a capture has a gap",
                     stream->agreed + 1);
    } else {
        bytes_printf(out, " diverges at its print %" PRIu64, stream->agreed + 1);
    }
    if (records[known]->view.op != 0) {
        bytes_append_string(out, ", in ");
        record_append_op_name(out, records[known]);
    }
    bytes_append_string(out, ":\n");

    struct elements_pair pair;
    const bool by_elements = compare_arguments(comparer, records, &pair) == PAIR_DIFFERS;
    render_both(comparer, records);
    append_side(out, comparer, SIDE_A, records[SIDE_A], !by_elements);
    append_side(out, comparer, SIDE_B, records[SIDE_B], !by_elements);
    if (by_elements) {
        bytes_append_string(out, "  ");
        if (pair.elements[SIDE_A].type == DPRINT_TYPE_TILE) {
            tile_append_name(out, &pair.elements[SIDE_A]);
            bytes_append_string(out, ": ");
        }
        elements_pair_append_text(out, &pair, comparer->tolerance);
    }
    bool ok = print_stream_diverge_at(stream, records[known], known) && !out->failed;
    backlog_clear(&stream->backlog, comparer->totals);
    return ok || fail_memory(error);
}

bool print_stream_take(struct print_stream *stream, struct print_comparer *comparer, enum side side,
                       const struct record *record, bool other_has_ended, struct dprint_error *error) {
    if (stream->divergence != NULL) {
        return true;
    }
    const struct record *records[2] = {NULL, NULL};
    records[side] = record;
    if (!backlog_answers(&stream->backlog, side)) {
        if (other_has_ended && backlog_first(&stream->backlog) != NULL) {
            return true;
        }
        return backlog_push(&stream->backlog, comparer->totals, side, record, error);
    }
    records[other_side(side)] = backlog_first(&stream->backlog);
    if (!records_agree(comparer, records)) {
        return diverge(stream, comparer, records, error);
    }
    stream->agreed++;
    backlog_pop(&stream->backlog, comparer->totals);
    return true;
}

bool print_stream_finish(struct print_stream *stream, struct print_comparer *comparer, struct dprint_error *error) {
    const struct record *records[2] = {NULL, NULL};
    if (backlog_first(&stream->backlog) == NULL) {
        return true;
    }
    records[stream->backlog.side] = backlog_first(&stream->backlog);
    return diverge(stream, comparer, records, error);
}

void print_stream_free(struct print_stream *stream, struct backlog_totals *totals) {
    backlog_clear(&stream->backlog, totals);
    free(stream->divergence);
    bytes_free(&stream->report);
}

#include <inttypes.h>
#include <math.h>

#include "decoder/diff/calls/calls.h"
#include "decoder/diff/table.h"
#include "decoder/tensor/text.h"
#include "util/utf8.h"

#define SHOWN_CALLERS 3u
#define SHOWN_CHIPS 8u

static bool departs(const struct tensor_pair *pair) {
    return !pair->passes && pair->cause != CAUSE_INHERITED;
}

/* ---- For the caller. ---- */

static struct dprint_compared_tensor describe_pair(struct dprint_diff *diff, const struct calls *calls,
                                                   const struct tensor_pair *pair) {
    struct opened_shard a;
    struct opened_shard b;
    tensor_list_open(&calls->lists[SIDE_A], pair->tensors[SIDE_A], 0, &a);
    tensor_list_open(&calls->lists[SIDE_B], pair->tensors[SIDE_B], 0, &b);
    struct dprint_compared_tensor compared = {.expected = diff_describe_maker(diff, &a.record.view, &a.tensor),
                                              .actual = diff_describe_maker(diff, &b.record.view, &b.tensor),
                                              .dimensions = b.tensor.dimensions,
                                              .is_equal = pair->is_equal,
                                              .passes = pair->passes,
                                              .departs = departs(pair),
                                              .figures = UNKNOWN_FIGURES};
    memcpy(compared.shape, b.tensor.shape, sizeof compared.shape);
    if (pair->distance != NULL) {
        distance_describe(pair->distance, &compared);
    } else if (pair->is_equal) {
        compared.figures = (struct dprint_diff_figures){.pcc = 1};
        for (size_t i = 0; i < calls_tensor(calls, SIDE_B, pair->tensors[SIDE_B])->shard_count; i++) {
            compared.figures.elements +=
                tensor_list_shard(&calls->lists[SIDE_B], pair->tensors[SIDE_B], i)->element_count;
        }
    }
    return compared;
}

/* The first that departs. A filter may leave only such as inherit their difference. Null if all pass. */
static const struct tensor_pair *find_first(const struct calls *calls) {
    const struct tensor_pair *first = NULL;
    VECTOR_FOR(pair, &calls->pairs) {
        if (calls_is_chosen(calls, pair) && departs(pair)) {
            return pair;
        }
        first = first == NULL && calls_is_chosen(calls, pair) && !pair->passes ? pair : first;
    }
    return first;
}

/* ---- The first difference. ---- */

static void append_name(struct bytes *out, const struct calls *calls, enum side side, size_t tensor) {
    struct opened_shard opened;
    tensor_list_open(&calls->lists[side], tensor, 0, &opened);
    tensor_append_name(out, &opened.record.view, &opened.tensor);
}

static void append_callers(struct bytes *out, const char *callers) {
    for (uint32_t i = 0; i < SHOWN_CALLERS && *callers != 0; i++) {
        SCOPED_MEMORY char *line = strndup(callers, strcspn(callers, "\n"));
        bytes_append_string(out, i == 0 ? ", called from " : ", ");
        utf8_append_printable(out, line != NULL ? line : "");
        callers += strcspn(callers, "\n");
        callers += strspn(callers, "\n");
    }
}

static void append_side(struct bytes *out, enum side side, const struct opened_shard *opened) {
    const struct dprint_recorded_tensor *tensor = &opened->tensor;
    bytes_printf(out, "  %c: ", "AB"[side]);
    tensor_append_name(out, &opened->record.view, tensor);
    append_callers(out, tensor->callers);
    if (*tensor->test != 0) {
        bytes_append_string(out, ", in ");
        utf8_append_printable(out, tensor->test);
    }
    bytes_append_string(out, "\n     ");
    tensor_append_shape(out, tensor);
    bytes_printf(out, " %s %s ", tensor->dtype, tensor->layout);
    utf8_append_printable(out, tensor->memory);
    if (tensor->shard_count > 1) {
        bytes_printf(out, " on chip %u", tensor->chip);
    }
    const struct dprint_tensor_figures *figures = &tensor->figures;
    bytes_printf(out, ": min %g, max %g, mean %g, %" PRIu64 " NaN, %" PRIu64 " inf\n", figures->min, figures->max,
                 figures->mean, figures->nan.count, figures->infinity.count);
}

/* Appends a line for a tensor on several chips. Returns the first shard that differs. */
static size_t append_chips(struct bytes *out, const struct calls *calls, const struct tensor_pair *pair) {
    const size_t count = calls_tensor(calls, SIDE_B, pair->tensors[SIDE_B])->shard_count;
    SCOPED(bytes) chips = {0};
    size_t differing = 0;
    size_t first = 0;
    for (size_t i = 0; i < count; i++) {
        const struct listed_shard *b = tensor_list_shard(&calls->lists[SIDE_B], pair->tensors[SIDE_B], i);
        if (tensor_list_shard(&calls->lists[SIDE_A], pair->tensors[SIDE_A], i)->checksum == b->checksum) {
            continue;
        }
        first = differing == 0 ? i : first;
        if (++differing <= SHOWN_CHIPS) {
            bytes_printf(&chips, "%schip %u", differing == 1 ? "" : ", ", b->chip);
        }
    }
    if (count > 1) {
        bytes_printf(out, "  It differs on %zu of %zu chips: %s%s\n", differing, count, bytes_string(&chips),
                     differing > SHOWN_CHIPS ? " and more" : "");
    }
    return first;
}

static void append_headline(struct bytes *out, const struct calls *calls, const struct tensor_pair *pair) {
    static const char *const endings[] = {
        [CAUSE_OWN] = "whose inputs agree",
        [CAUSE_SUPPLIED] = "which comes from the script",
        [CAUSE_OTHER_CALL] = "where run A has another call",
        [CAUSE_UNREAD] = "but not all that led to it was read, so the cause may lie before it",
        [CAUSE_UNWRITTEN] = "which was given memory that nothing had written",
        [CAUSE_OTHER_INPUT] = "which is given another tensor than in run A",
        [CAUSE_INHERITED] = "but an input of it differs already",
    };
    const bool is_inexact = pair->cause == CAUSE_OWN && pair->has_inexact_inputs;
    bytes_append_string(out, pair->cause == CAUSE_INHERITED ? "Of the chosen calls, the runs first differ in "
                                                            : "The runs first differ in ");
    append_name(out, calls, SIDE_B, pair->tensors[SIDE_B]);
    bytes_printf(out, ", %s:\n", is_inexact ? "whose inputs differ only within the tolerance" : endings[pair->cause]);
}

static void append_inputs(struct bytes *out, const struct calls *calls, const struct tensor_pair *pair) {
    for (enum side side = SIDE_A; side <= SIDE_B; side++) {
        const size_t input = tensor_list_input(&calls->lists[side], pair->tensors[side], pair->input);
        bytes_printf(out, "  Its input %zu in %c is from ", pair->input, "AB"[side]);
        append_name(out, calls, side, calls->links[side][input].source);
        bytes_append_char(out, '\n');
    }
}

/* A weight is best known by the call that takes it. */
static void append_first_use(struct bytes *out, const struct calls *calls, size_t supplied) {
    const struct tensor_list *list = &calls->lists[SIDE_B];
    const struct tensor_links *links = calls->links[SIDE_B];
    for (size_t i = supplied + 1; i < list->tensors.count; i++) {
        for (size_t k = 0; links[i].source == i && k < list->tensors.items[i].input_count; k++) {
            const size_t input = tensor_list_input(list, i, k);
            if (input != NO_TENSOR && links[input].source == supplied) {
                bytes_printf(out, "  It is first used as input %zu of ", k);
                append_name(out, calls, SIDE_B, i);
                bytes_append_char(out, '\n');
                return;
            }
        }
    }
}

static void append_cause(struct bytes *out, const struct calls *calls, const struct tensor_pair *pair) {
    const size_t a = calls_tensor(calls, SIDE_A, pair->tensors[SIDE_A])->previous;
    const size_t b = calls_tensor(calls, SIDE_B, pair->tensors[SIDE_B])->previous;
    if (pair->cause == CAUSE_SUPPLIED) {
        append_first_use(out, calls, pair->tensors[SIDE_B]);
    } else if (pair->cause >= CAUSE_UNWRITTEN && calls_are_alike(calls, pair)) {
        append_inputs(out, calls, pair);
    } else if (calls_tensor(calls, SIDE_B, pair->tensors[SIDE_B])->has_unwritten_parts) {
        bytes_append_string(out, "  This call leaves parts of its result unwritten, and those may hold anything.\n");
    } else if (a != NO_TENSOR && b != NO_TENSOR &&
               calls_tensor(calls, SIDE_A, a)->content != calls_tensor(calls, SIDE_B, b)->content) {
        bytes_append_string(out, "  The memory that it was given for its result differed before the call.\n");
    }
}

static void append_first(struct bytes *out, const struct calls *calls, const struct tensor_pair *pair) {
    SCOPED(bytes) chips = {0};
    const size_t shard = append_chips(&chips, calls, pair);
    struct opened_shard opened;
    append_headline(out, calls, pair);
    for (enum side side = SIDE_A; side <= SIDE_B; side++) {
        tensor_list_open(&calls->lists[side], pair->tensors[side], shard, &opened);
        append_side(out, side, &opened);
    }
    bytes_append(out, chips.data, chips.size);
    if (pair->distance != NULL) {
        const struct mismatch_names names = {.value = "B", .expected = "A", .expected_first = true};
        distance_append_text(out, pair->distance, &opened.tensor, &names);
    }
    append_cause(out, calls, pair);
}

/* ---- The rest. ---- */

/* Returns whether there are any. */
static bool append_loose_calls(struct bytes *out, const struct calls *calls, enum side side) {
    size_t count = 0;
    size_t first = 0;
    for (size_t i = 0; i < calls->lists[side].tensors.count; i++) {
        if (calls_tensor(calls, side, i)->is_chosen && calls_is_loose(calls, side, i)) {
            first = count++ == 0 ? i : first;
        }
    }
    if (count != 0) {
        struct opened_shard opened;
        tensor_list_open(&calls->lists[side], first, 0, &opened);
        bytes_printf(out, "Run %c has %zu result%s that run %c lacks, %s", "AB"[side], count, plural(count), "BA"[side],
                     count == 1 ? "the " : "first the ");
        tensor_append_shape(out, &opened.tensor);
        bytes_append_string(out, " of ");
        append_name(out, calls, side, first);
        bytes_append_string(out, ".\n");
    }
    return count != 0;
}

static void append_unread(struct bytes *out, const struct calls *calls) {
    const struct bytes *a = &calls->lists[SIDE_A].unread;
    const struct bytes *b = &calls->lists[SIDE_B].unread;
    const bool are_same = a->size == b->size && (a->size == 0 || memcmp(a->data, b->data, a->size) == 0);
    for (enum side side = SIDE_A; side <= (are_same ? SIDE_A : SIDE_B); side++) {
        const struct bytes *unread = &calls->lists[side].unread;
        for (struct cursor left = cursor_over(unread->data, unread->size); cursor_left(&left) != 0;) {
            bytes_printf(out, "In %s, %s.\n",
                         are_same         ? "both runs"
                         : side == SIDE_A ? "run A"
                                          : "run B",
                         cursor_take_field(&left));
        }
    }
}

struct counts {
    size_t unequal, failing, departing, without_values;
};

static void append_totals(struct bytes *out, size_t total, struct counts counts, const struct tolerance *tolerance) {
    if (counts.without_values != 0) {
        bytes_printf(out,
                     "For %zu of those that differ, a capture has only the checksum%s. --tensors values gives more.\n",
                     counts.without_values, tolerance_is_exact(tolerance) ? "" : ", so no tolerance applies");
    }
    if (counts.failing != 0) {
        bytes_printf(out, "%zu of %zu tensor%s %s", counts.failing, total, plural(total),
                     counts.failing == 1 ? "differs" : "differ");
        bytes_append_string(out, tolerance_is_exact(tolerance) ? "" : " beyond the tolerance");
        bytes_append_string(out, counts.departing != 0 ? ". A * marks each that no input accounts for.\n" : ".\n");
    } else if (counts.unequal != 0) {
        bytes_printf(out, "All %zu tensors pass, and %zu of them are equal.\n", total, total - counts.unequal);
    } else if (total != 0) {
        bytes_printf(out, "No tensor differs: %zu compared.\n", total);
    }
}

bool calls_report(struct dprint_diff *diff, const struct calls *calls, const struct tolerance *tolerance) {
    struct bytes *out = &diff->text;
    const struct tensor_pair *first = find_first(calls);
    struct counts counts = {0};
    VECTOR_FOR(pair, &calls->pairs) {
        if (calls_is_chosen(calls, pair)) {
            struct dprint_compared_tensor compared = describe_pair(diff, calls, pair);
            compared.is_first = pair == first;
            diff_add_tensor(diff, &compared);
            counts.unequal += pair->is_equal ? 0 : 1;
            counts.failing += pair->passes ? 0 : 1;
            counts.departing += departs(pair) ? 1 : 0;
            counts.without_values += !pair->is_equal && pair->distance == NULL ? 1 : 0;
        }
    }
    diff_append_table(diff, false);
    if (first != NULL) {
        append_first(out, calls, first);
    }
    const bool a_has_more = append_loose_calls(out, calls, SIDE_A);
    const bool b_has_more = append_loose_calls(out, calls, SIDE_B);
    if (diff->tensors.count != 0 || a_has_more || b_has_more) {
        append_unread(out, calls);
    }
    append_totals(out, diff->tensors.count, counts, tolerance);
    return first == NULL && !a_has_more && !b_has_more;
}

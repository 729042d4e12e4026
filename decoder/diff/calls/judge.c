#include "decoder/diff/calls/calls.h"

static void spread_differences(struct calls *calls, enum side side) {
    struct tensor_links *links = calls->links[side];
    for (size_t i = 0; i < calls->lists[side].tensors.count; i++) {
        if (links[i].pair != NO_PAIR) {
            links[i].differs = !calls->pairs.items[links[i].pair].passes;
            continue;
        }
        for (size_t k = 0; k < calls_tensor(calls, side, i)->input_count; k++) {
            const size_t input = tensor_list_input(&calls->lists[side], i, k);
            links[i].differs |= input != NO_TENSOR && links[input].differs;
        }
    }
}

/* A move or a download is in no pair, so it shows nothing of which parts count. */
static void mark_checked(struct calls *calls, enum side side) {
    struct tensor_links *links = calls->links[side];
    for (size_t i = calls->lists[side].tensors.count; i-- > 0;) {
        const struct tensor_pair *pair = links[i].pair != NO_PAIR ? &calls->pairs.items[links[i].pair] : NULL;
        const bool checks = links[i].is_checked || (pair != NULL && (pair->passes || calls_is_chosen(calls, pair)));
        for (size_t k = 0; checks && k < calls_tensor(calls, side, i)->input_count; k++) {
            const size_t input = tensor_list_input(&calls->lists[side], i, k);
            if (input != NO_TENSOR) {
                links[input].is_checked = true;
            }
        }
    }
}

static void note_cause(struct tensor_pair *pair, enum cause cause, size_t input) {
    if (cause > pair->cause) {
        pair->cause = cause;
        pair->input = input;
    }
}

static bool is_unwritten(const struct calls *calls, enum side side, size_t tensor) {
    return calls_tensor(calls, side, calls->links[side][tensor].source)->role == DPRINT_TENSOR_UNINITIALIZED;
}

static void judge_input(const struct calls *calls, struct tensor_pair *pair, size_t index) {
    const size_t a = tensor_list_input(&calls->lists[SIDE_A], pair->tensors[SIDE_A], index);
    const size_t b = tensor_list_input(&calls->lists[SIDE_B], pair->tensors[SIDE_B], index);
    if (a == NO_TENSOR || b == NO_TENSOR) {
        note_cause(pair, CAUSE_UNREAD, index);
        return;
    }
    if (calls_tensor(calls, SIDE_A, a)->content == calls_tensor(calls, SIDE_B, b)->content) {
        return;
    }
    const struct tensor_pair *inputs = calls_find_pair(calls, a, b);
    if (inputs == NULL) {
        const bool has_unwritten = is_unwritten(calls, SIDE_A, a) || is_unwritten(calls, SIDE_B, b);
        note_cause(pair, has_unwritten ? CAUSE_UNWRITTEN : CAUSE_OTHER_INPUT, index);
    } else if (inputs->is_excused) {
        note_cause(pair, CAUSE_UNWRITTEN, index);
    } else if (!inputs->passes) {
        note_cause(pair, CAUSE_INHERITED, index);
    } else {
        pair->has_inexact_inputs |= inputs->distance->difference.largest_error != 0;
    }
}

/* The inputs of different calls do not stand for each other, so each is judged by its own pair. */
static void judge_other_calls(const struct calls *calls, struct tensor_pair *pair) {
    note_cause(pair, CAUSE_OTHER_CALL, 0);
    for (enum side side = SIDE_A; side <= SIDE_B; side++) {
        for (size_t i = 0; i < calls_tensor(calls, side, pair->tensors[side])->input_count; i++) {
            const size_t input = tensor_list_input(&calls->lists[side], pair->tensors[side], i);
            if (input != NO_TENSOR && calls->links[side][input].differs) {
                note_cause(pair, CAUSE_INHERITED, i);
            }
        }
    }
}

static void judge_pair(const struct calls *calls, struct tensor_pair *pair) {
    const struct listed_tensor *a = calls_tensor(calls, SIDE_A, pair->tensors[SIDE_A]);
    const struct listed_tensor *b = calls_tensor(calls, SIDE_B, pair->tensors[SIDE_B]);
    if (tensor_is_supplied(a) && tensor_is_supplied(b)) {
        note_cause(pair, CAUSE_SUPPLIED, 0);
    } else if (a->role == DPRINT_TENSOR_LATE_RESULT || b->role == DPRINT_TENSOR_LATE_RESULT) {
        note_cause(pair, CAUSE_UNREAD, 0);
    } else if (!calls_are_alike(calls, pair)) {
        judge_other_calls(calls, pair);
    } else {
        for (size_t i = 0; i < a->input_count; i++) {
            judge_input(calls, pair, i);
        }
    }
}

void calls_judge(struct calls *calls, const struct tolerance *tolerance) {
    VECTOR_FOR(pair, &calls->pairs) {
        pair->passes =
            pair->is_equal || (pair->distance != NULL && difference_passes(&pair->distance->difference, tolerance));
    }
    mark_checked(calls, SIDE_B);
    VECTOR_FOR(pair, &calls->pairs) {
        pair->is_excused = !pair->passes && calls_tensor(calls, SIDE_B, pair->tensors[SIDE_B])->has_unwritten_parts &&
                           calls->links[SIDE_B][pair->tensors[SIDE_B]].is_checked;
        pair->passes |= pair->is_excused;
    }
    spread_differences(calls, SIDE_A);
    spread_differences(calls, SIDE_B);
    VECTOR_FOR(pair, &calls->pairs) {
        if (!pair->passes) {
            judge_pair(calls, pair);
        }
    }
}

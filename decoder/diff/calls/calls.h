/*
 * Compares the tensors of two runs, call by call. Its steps are:
 *
 *     list.c     takes the facts of each run's tensors, while the captures are first read
 *     pairs.c    finds the tensors that stand for each other
 *     measure.c  reads the captures again, for the elements of the pairs whose checksums differ
 *     judge.c    tells the pairs that depart from those that only inherit a difference
 *     report.c   says so
 */
#pragma once

#include "decoder/diff/calls/list.h"
#include "decoder/diff/distance.h"
#include "decoder/diff/result.h"

#define NO_PAIR SIZE_MAX

/* What a pair's inputs say about a difference in it. Of several, the last counts. */
enum cause {
    CAUSE_OWN,         /* its inputs agree */
    CAUSE_SUPPLIED,    /* it has none: the script gave it */
    CAUSE_OTHER_CALL,  /* the runs make it by different calls */
    CAUSE_UNREAD,      /* an input, or the calls before it, were not read */
    CAUSE_UNWRITTEN,   /* nothing had written an input, or parts of it */
    CAUSE_OTHER_INPUT, /* the runs give it tensors that do not stand for each other */
    CAUSE_INHERITED,   /* an input differs */
};

struct tensor_pair {
    size_t tensors[2];
    struct distance *distance; /* null unless elements have been compared */
    bool is_equal, passes;
    bool is_excused; /* it passes only since its call leaves parts unwritten, and a later call shows what counts */

    /* Only if it does not pass. */
    enum cause cause;
    size_t input;            /* the one that has the cause, where one has */
    bool has_inexact_inputs; /* which pass all the same */
};

/* What is known of one tensor beside its facts. */
struct tensor_links {
    size_t source;   /* the tensor whose values it holds: itself, unless its call has only moved them */
    size_t pair;     /* its first, or NO_PAIR */
    bool is_used;    /* some call took it */
    bool is_covered; /* it is in a pair, or one was made from it */
    bool is_checked; /* a pair that was made from it passes, or is reported */
    bool differs;    /* it does, or it has no pair and was made from one that does */
};

/* It starts zeroed. */
struct calls {
    struct tensor_list lists[2];
    struct tensor_links *links[2];
    VECTOR(struct tensor_pair) pairs; /* in the order of run A */
    struct map pair_indices;          /* by the sources of their two tensors */
};

static inline const struct listed_tensor *calls_tensor(const struct calls *calls, enum side side, size_t tensor) {
    return &calls->lists[side].tensors.items[tensor];
}

static inline bool calls_has_both_runs(const struct calls *calls) {
    return calls->lists[SIDE_A].record_count != 0 && calls->lists[SIDE_B].record_count != 0;
}

static inline bool calls_is_chosen(const struct calls *calls, const struct tensor_pair *pair) {
    return calls_tensor(calls, SIDE_A, pair->tensors[SIDE_A])->is_chosen ||
           calls_tensor(calls, SIDE_B, pair->tensors[SIDE_B])->is_chosen;
}

/* Whether no call on the chip has made it. */
static inline bool tensor_is_supplied(const struct listed_tensor *tensor) {
    return tensor->input_count == 0 && tensor->op == 0 && tensor->role != DPRINT_TENSOR_LATE_RESULT;
}

/* ---- pairs.c ---- */

bool calls_pair(struct calls *calls, struct dprint_error *error);

/* The pair that has the values of these two, or null. */
const struct tensor_pair *calls_find_pair(const struct calls *calls, size_t a, size_t b);

/* Whether a pair's tensors are from one kind of call, so that their inputs stand for each other. */
bool calls_are_alike(const struct calls *calls, const struct tensor_pair *pair);

/* Whether a call has computed this tensor, and nothing that is compared shows its values. */
bool calls_is_loose(const struct calls *calls, enum side side, size_t tensor);

void calls_free(struct calls *calls);

/* ---- measure.c ---- */

bool calls_measure(struct calls *calls, const struct diff_input *const inputs[2], const struct tolerance *tolerance,
                   struct dprint_error *error);

/* ---- judge.c ---- */

void calls_judge(struct calls *calls, const struct tolerance *tolerance);

/* ---- report.c ---- */

/* Returns whether the tensors agree. */
bool calls_report(struct dprint_diff *diff, const struct calls *calls, const struct tolerance *tolerance);

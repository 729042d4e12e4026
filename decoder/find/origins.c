#include "decoder/find/origins.h"

#include <math.h>

#include "decoder/events/op_key.h"

enum { HOLDS_NAN = 1, HOLDS_POSITIVE = 2, HOLDS_NEGATIVE = 4, HOLDS_INFINITY = HOLDS_POSITIVE | HOLDS_NEGATIVE };

/* It has no padding. */
struct tensor_key {
    uint64_t number, chip;
    uint32_t rank, process;
};

/* Of one tensor on one chip or on all, or of several tensors together. */
struct holdings {
    uint32_t held;   /* HOLDS_ bits */
    uint32_t faults; /* those among them that go back to a find */
    uint64_t nan_count, infinity_count;
    bool is_overwritten;
    bool is_uninitialized; /* then `held` is zero: what lay in such memory is no excuse for a result */
};

static uint32_t held_by(const struct dprint_tensor_figures *figures) {
    return (figures->nan.count != 0 ? HOLDS_NAN : 0u) |
           (figures->infinity.count > figures->negative_infinities ? HOLDS_POSITIVE : 0u) |
           (figures->negative_infinities != 0 ? HOLDS_NEGATIVE : 0u);
}

static uint32_t kinds_of(uint32_t held) {
    return ((held & HOLDS_NAN) != 0 ? DPRINT_FOUND_NAN : 0u) |
           ((held & HOLDS_INFINITY) != 0 ? DPRINT_FOUND_INFINITY : 0u);
}

static void add_holdings(struct holdings *sum, const struct holdings *more) {
    if (sum != NULL && more != NULL) {
        sum->held |= more->held;
        sum->faults |= more->faults;
        sum->nan_count += more->nan_count;
        sum->infinity_count += more->infinity_count;
        sum->is_overwritten |= more->is_overwritten;
        sum->is_uninitialized |= more->is_uninitialized;
    }
}

/* What there is to know of a tensor besides its own record. */
struct surroundings {
    struct holdings inputs, previous;
    bool has_unread_input;
};

static struct surroundings look_around(const struct origins *origins, struct tensor_key key,
                                       const struct dprint_recorded_tensor *tensor) {
    struct surroundings around = {0};
    key.number = tensor->previous;
    add_holdings(&around.previous, MAP_FIND(&origins->tensors, &key));
    /* Among the calls that were not read, any may have been a collective. */
    if ((tensor->crosses_chips && tensor->role == DPRINT_TENSOR_RESULT) || tensor->role == DPRINT_TENSOR_LATE_RESULT) {
        key.chip = ALL_CHIPS;
    }
    for (uint32_t i = 0; i < tensor->input_count; i++) {
        key.number = tensor->inputs[i];
        around.has_unread_input |= key.number == 0;
        add_holdings(&around.inputs, MAP_FIND(&origins->tensors, &key));
    }
    return around;
}

/* Such a call turns a mask's infinities into zeros. On these chips its NaN often reaches memory as an infinity. */
static bool consumes_masks(const struct dprint_recorded_tensor *tensor) {
    static const char *const words[] = {"dot_product_attention", "softmax", "sdpa", "flash"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strstr(tensor->call, words[i]) != NULL) {
            return strstr(tensor->call, "log") == NULL && tensor->role != DPRINT_TENSOR_INPUT;
        }
    }
    return false;
}

static bool has_infinite_operand(const struct dprint_recorded_tensor *tensor,
                                 const struct dprint_new_elements *elements) {
    for (uint32_t i = 0; i < tensor->operand_count; i++) {
        if (isinf(elements->operands[i])) {
            return true;
        }
    }
    return false;
}

/* A call may write only a part of the memory that it is given for its result. */
static bool may_be_left_over(const struct dprint_recorded_tensor *tensor, uint64_t count, uint64_t previous_count) {
    return !tensor->is_element_wise && count <= previous_count;
}

/*
 * A NaN that goes back to no find lay in memory that nothing has written, such as the rest of a cache. Other calls may
 * carry that along, but one that consumes masks is meant to keep it out of its result.
 */
static bool lets_leftovers_in(const struct dprint_recorded_tensor *tensor, const struct holdings *inputs) {
    return (tensor->wanted & DPRINT_FOUND_NAN) != 0 && (inputs->held & HOLDS_NAN) != 0 && inputs->faults == 0 &&
           consumes_masks(tensor);
}

static bool has_fresh_nan(const struct dprint_recorded_tensor *tensor, const struct surroundings *around) {
    const bool follows_fault = (around->inputs.faults & HOLDS_INFINITY) != 0;
    if (tensor->operand_count != 0) {
        return tensor->new_nan.found.count != 0 && !(follows_fault && has_infinite_operand(tensor, &tensor->new_nan));
    }
    return (around->inputs.held & HOLDS_NAN) == 0 && !follows_fault &&
           !may_be_left_over(tensor, tensor->figures.nan.count, around->previous.nan_count);
}

static bool has_fresh_infinity(const struct dprint_recorded_tensor *tensor, const struct surroundings *around) {
    const struct holdings *inputs = &around->inputs;
    if (tensor->was_given_infinity || (tensor->operand_count != 0 && tensor->new_infinity.found.count != 0)) {
        return !tensor->was_given_infinity &&
               !(inputs->faults != 0 && has_infinite_operand(tensor, &tensor->new_infinity));
    }
    if (inputs->faults != 0 ||
        may_be_left_over(tensor, tensor->figures.infinity.count, around->previous.infinity_count)) {
        return false;
    }
    /* A NaN may become an infinity on its way. That is the first to hear of it, for someone who seeks only those. */
    if ((inputs->held & HOLDS_NAN) != 0) {
        return (tensor->wanted & DPRINT_FOUND_NAN) == 0 && (inputs->held & HOLDS_INFINITY) == 0;
    }
    if (tensor->operand_count != 0) {
        return false;
    }
    /* A mask accounts only for infinities of its own sign, unless arithmetic may have changed that. */
    if (tensor->is_element_wise || tensor->role == DPRINT_TENSOR_LATE_RESULT) {
        return (inputs->held & HOLDS_INFINITY) == 0;
    }
    return consumes_masks(tensor) || (held_by(&tensor->figures) & HOLDS_INFINITY & ~inputs->held) != 0;
}

static struct origin_of_values judge(const struct dprint_recorded_tensor *tensor, const struct surroundings *around) {
    const bool has_nan = tensor->figures.nan.count != 0;
    const bool has_infinity = tensor->figures.infinity.count != 0;
    const bool is_from_host = tensor->input_count == 0 && tensor->role != DPRINT_TENSOR_LATE_RESULT;
    const bool has_leftovers = lets_leftovers_in(tensor, &around->inputs);
    struct origin_of_values origin = {
        .given = kinds_of(around->inputs.held),
        .is_supplied = is_from_host || tensor->was_given_nan,
        .has_unread_input = around->has_unread_input,
        .has_overwritten_input = around->inputs.is_overwritten,
        .has_uninitialized_input = around->inputs.is_uninitialized || has_leftovers,
    };
    if (has_nan && (has_leftovers || has_fresh_nan(tensor, around))) {
        origin.fresh |= DPRINT_FOUND_NAN;
    }
    if (has_infinity && !is_from_host && (has_leftovers || has_fresh_infinity(tensor, around))) {
        *(around->has_unread_input ? &origin.doubtful : &origin.fresh) |= DPRINT_FOUND_INFINITY;
    }
    if (tensor->leaves_parts_unwritten && tensor->role <= DPRINT_TENSOR_LATE_RESULT) {
        origin.unwritten = origin.fresh;
        origin.fresh = 0;
    }
    origin.passed_on = around->inputs.faults != 0 ? kinds_of(held_by(&tensor->figures)) & ~origin.fresh : 0;
    return origin;
}

static uint32_t held_of_kinds(uint32_t held, uint32_t kinds) {
    return held & (((kinds & DPRINT_FOUND_NAN) != 0 ? HOLDS_NAN : 0u) |
                   ((kinds & DPRINT_FOUND_INFINITY) != 0 ? HOLDS_INFINITY : 0u));
}

struct origin_of_values origins_trace(struct origins *origins, uint32_t process,
                                      const struct dprint_recorded_tensor *tensor) {
    struct tensor_key key = {tensor->number, tensor->chip, tensor->rank, process};
    struct origin_of_values origin = {0};
    struct holdings own = {
        .held = held_by(&tensor->figures),
        .nan_count = tensor->figures.nan.count,
        .infinity_count = tensor->figures.infinity.count,
        .is_overwritten = tensor->role == DPRINT_TENSOR_OVERWRITTEN,
    };
    if (tensor->number == 0 || (own.held == 0 && !own.is_overwritten)) {
        return origin;
    }
    if (tensor->role == DPRINT_TENSOR_UNINITIALIZED) {
        own.is_uninitialized = true;
        own.held = 0;
    } else {
        const struct surroundings around = look_around(origins, key, tensor);
        origin = judge(tensor, &around);
        own.faults = held_of_kinds(own.held, (origin.fresh & tensor->wanted) | origin.passed_on);
        own.faults |= tensor->is_element_wise ? 0 : own.held & around.previous.faults;
    }
    add_holdings(MAP_SLOT(&origins->tensors, &key, struct holdings), &own);
    key.chip = ALL_CHIPS;
    add_holdings(MAP_SLOT(&origins->tensors, &key, struct holdings), &own);
    return origin;
}

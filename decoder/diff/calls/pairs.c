/*
 * Only calls that compute something are lined up. A reshard or a change of layout stands for its input, so one more or
 * less is no difference. A weight is paired through the call that uses it, so it may be uploaded at any time.
 */
#include "decoder/diff/align.h"
#include "decoder/diff/calls/calls.h"
#include "util/hash.h"

static uint64_t hash_two(uint64_t a, uint64_t b) {
    return hash_bytes(hash_bytes(HASH_START, &a, sizeof a), &b, sizeof b);
}

static bool link_tensors(struct calls *calls, enum side side) {
    const struct tensor_list *list = &calls->lists[side];
    struct tensor_links *links = calls->links[side] = calloc(list->tensors.count + 1, sizeof *links);
    for (size_t i = 0; links != NULL && i < list->tensors.count; i++) {
        links[i] = (struct tensor_links){.source = i, .pair = NO_PAIR};
        for (size_t k = list->tensors.items[i].input_count; k-- > 0;) {
            const size_t input = tensor_list_input(list, i, k);
            if (input == NO_TENSOR) {
                continue;
            }
            links[input].is_used = true;
            if (list->tensors.items[input].content == list->tensors.items[i].content) {
                links[i].source = links[input].source;
            }
        }
    }
    return links != NULL;
}

static size_t source_of(const struct calls *calls, enum side side, size_t tensor) {
    return calls->links[side][tensor].source;
}

const struct tensor_pair *calls_find_pair(const struct calls *calls, size_t a, size_t b) {
    const size_t key[] = {source_of(calls, SIDE_A, a), source_of(calls, SIDE_B, b)};
    const size_t *index = MAP_FIND(&calls->pair_indices, &key);
    return index != NULL ? &calls->pairs.items[*index] : NULL;
}

static bool index_pair(struct calls *calls, size_t index) {
    const size_t *tensors = calls->pairs.items[index].tensors;
    const size_t key[] = {source_of(calls, SIDE_A, tensors[SIDE_A]), source_of(calls, SIDE_B, tensors[SIDE_B])};
    size_t *slot = MAP_SLOT(&calls->pair_indices, &key, size_t);
    for (enum side side = SIDE_A; slot != NULL && side <= SIDE_B; side++) {
        size_t *first = &calls->links[side][tensors[side]].pair;
        *first = *first == NO_PAIR ? index : *first;
        *slot = index;
    }
    return slot != NULL;
}

static bool have_equal_sizes(const struct calls *calls, size_t a, size_t b) {
    const size_t count = calls_tensor(calls, SIDE_A, a)->shard_count;
    bool are_equal = count == calls_tensor(calls, SIDE_B, b)->shard_count;
    for (size_t i = 0; are_equal && i < count; i++) {
        are_equal = tensor_list_shard(&calls->lists[SIDE_A], a, i)->element_count ==
                    tensor_list_shard(&calls->lists[SIDE_B], b, i)->element_count;
    }
    return are_equal;
}

static bool add_pair(struct calls *calls, size_t a, size_t b) {
    if (!have_equal_sizes(calls, a, b)) {
        return true;
    }
    const struct tensor_pair pair = {.tensors = {a, b},
                                     .is_equal = calls_tensor(calls, SIDE_A, a)->content ==
                                                 calls_tensor(calls, SIDE_B, b)->content};
    return VECTOR_PUSH(&calls->pairs, pair) && index_pair(calls, calls->pairs.count - 1);
}

/* ---- Lining up. ---- */

/* Says whether a tensor takes part in a round, and sets its kind. */
typedef bool round_test(const struct calls *calls, enum side side, size_t tensor, uint64_t *kind);

static bool is_computed(const struct calls *calls, enum side side, size_t index, uint64_t *kind) {
    const struct listed_tensor *tensor = calls_tensor(calls, side, index);
    *kind = hash_two(tensor->call, tensor->shape);
    return source_of(calls, side, index) == index && !tensor_is_supplied(tensor);
}

/* Such as the input of a trace. */
static bool is_supplied_and_unused(const struct calls *calls, enum side side, size_t index, uint64_t *kind) {
    const struct listed_tensor *tensor = calls_tensor(calls, side, index);
    *kind = hash_two(tensor->call, tensor->shape);
    return tensor_is_supplied(tensor) && !calls->links[side][index].is_used &&
           tensor->role != DPRINT_TENSOR_UNINITIALIZED;
}

/* A last result, which the runs may make by different calls from one input. */
static bool is_last_without_pair(const struct calls *calls, enum side side, size_t index, uint64_t *kind) {
    const struct listed_tensor *tensor = calls_tensor(calls, side, index);
    const size_t input = tensor->input_count != 0 ? tensor_list_input(&calls->lists[side], index, 0) : NO_TENSOR;
    if (input == NO_TENSOR || calls->links[side][index].is_used || calls->links[side][index].pair != NO_PAIR) {
        return false;
    }
    const size_t pair = calls->links[side][source_of(calls, side, input)].pair;
    *kind = hash_two(tensor->shape, pair != NO_PAIR ? pair : calls_tensor(calls, side, input)->content);
    return true;
}

static uint64_t hash_supplied_inputs(const struct calls *calls, enum side side, size_t tensor) {
    uint64_t hash = 0;
    for (size_t i = 0; i < calls_tensor(calls, side, tensor)->input_count; i++) {
        const size_t input = tensor_list_input(&calls->lists[side], tensor, i);
        if (input != NO_TENSOR && tensor_is_supplied(calls_tensor(calls, side, source_of(calls, side, input)))) {
            hash = hash_two(hash, calls_tensor(calls, side, input)->content);
        }
    }
    return hash;
}

/* Processes that run at the same time mix their tensors anew in each run. */
static int by_process(const void *a, const void *b, void *list) {
    const struct listed_tensor *tensors = ((const struct tensor_list *)list)->tensors.items;
    const size_t left = ((const struct aligned_step *)a)->id;
    const size_t right = ((const struct aligned_step *)b)->id;
    const int order = compare_numbers(tensors[left].process, tensors[right].process);
    return order != 0 ? order : compare_numbers(left, right);
}

static void list_steps(struct calls *calls, enum side side, round_test *takes_part, step_series *steps) {
    for (size_t i = 0; i < calls->lists[side].tensors.count; i++) {
        const struct listed_tensor *tensor = calls_tensor(calls, side, i);
        struct aligned_step step = {.content = tensor->content, .place = tensor->place, .id = i};
        if (takes_part(calls, side, i, &step.kind)) {
            step.given = hash_supplied_inputs(calls, side, i);
            VECTOR_PUSH(steps, step);
        }
    }
    if (steps->count != 0) {
        qsort_r(steps->items, steps->count, sizeof *steps->items, by_process, &calls->lists[side]);
    }
}

static bool pair_in_order(struct calls *calls, round_test *takes_part) {
    SCOPED_MEMORY step_series a = {0};
    SCOPED_MEMORY step_series b = {0};
    list_steps(calls, SIDE_A, takes_part, &a);
    list_steps(calls, SIDE_B, takes_part, &b);
    bool ok = align_steps(&a, &b);
    VECTOR_FOR(step, &a) {
        if (ok && step->partner != NO_PARTNER && calls_find_pair(calls, step->id, b.items[step->partner].id) == NULL) {
            const size_t partner = b.items[step->partner].id;
            const bool only_move =
                source_of(calls, SIDE_A, step->id) != step->id && source_of(calls, SIDE_B, partner) != partner;
            ok = only_move || add_pair(calls, step->id, partner);
        }
    }
    return ok;
}

/* ---- From a pair to its inputs. ---- */

bool calls_are_alike(const struct calls *calls, const struct tensor_pair *pair) {
    const struct listed_tensor *a = calls_tensor(calls, SIDE_A, pair->tensors[SIDE_A]);
    const struct listed_tensor *b = calls_tensor(calls, SIDE_B, pair->tensors[SIDE_B]);
    return a->call == b->call && a->input_count == b->input_count;
}

/* Two inputs at one position stand for each other, unless both have other partners. */
static bool pair_two_inputs(struct calls *calls, const size_t inputs[2]) {
    size_t chosen[2];
    bool has_free_side = false;
    for (enum side side = SIDE_A; side <= SIDE_B; side++) {
        if (inputs[side] == NO_TENSOR) {
            return true;
        }
        const size_t source = source_of(calls, side, inputs[side]);
        if (calls_tensor(calls, side, source)->role == DPRINT_TENSOR_UNINITIALIZED) {
            return true;
        }
        const bool is_free = calls->links[side][source].pair == NO_PAIR;
        chosen[side] = is_free ? source : inputs[side];
        has_free_side |= is_free;
    }
    return !has_free_side || add_pair(calls, chosen[SIDE_A], chosen[SIDE_B]);
}

/* The pairs that it adds get their turn too. */
static bool pair_inputs(struct calls *calls, size_t *next) {
    for (; *next < calls->pairs.count; ++*next) {
        const struct tensor_pair pair = calls->pairs.items[*next];
        const size_t count =
            calls_are_alike(calls, &pair) ? calls_tensor(calls, SIDE_A, pair.tensors[SIDE_A])->input_count : 0;
        for (size_t i = 0; i < count; i++) {
            const size_t inputs[] = {tensor_list_input(&calls->lists[SIDE_A], pair.tensors[SIDE_A], i),
                                     tensor_list_input(&calls->lists[SIDE_B], pair.tensors[SIDE_B], i)};
            if (!pair_two_inputs(calls, inputs)) {
                return false;
            }
        }
    }
    return true;
}

/* ---- The whole. ---- */

static int in_order_of_runs(const void *a, const void *b) {
    const size_t *left = ((const struct tensor_pair *)a)->tensors;
    const size_t *right = ((const struct tensor_pair *)b)->tensors;
    const int order = compare_numbers(left[SIDE_A], right[SIDE_A]);
    return order != 0 ? order : compare_numbers(left[SIDE_B], right[SIDE_B]);
}

static bool sort_pairs(struct calls *calls) {
    if (calls->pairs.count != 0) {
        qsort(calls->pairs.items, calls->pairs.count, sizeof *calls->pairs.items, in_order_of_runs);
    }
    VECTOR_FOR(pair, &calls->pairs) {
        calls->links[SIDE_A][pair->tensors[SIDE_A]].pair = calls->links[SIDE_B][pair->tensors[SIDE_B]].pair = NO_PAIR;
    }
    for (size_t i = 0; i < calls->pairs.count; i++) {
        if (!index_pair(calls, i)) {
            return false;
        }
    }
    return true;
}

static void mark_covered(struct calls *calls, enum side side) {
    struct tensor_links *links = calls->links[side];
    for (size_t i = calls->lists[side].tensors.count; i-- > 0;) {
        links[i].is_covered |= links[i].pair != NO_PAIR;
        for (size_t k = 0; links[i].is_covered && k < calls_tensor(calls, side, i)->input_count; k++) {
            const size_t input = tensor_list_input(&calls->lists[side], i, k);
            if (input != NO_TENSOR) {
                links[input].is_covered = true;
            }
        }
    }
}

/* A call that gives its input's values has no pair of its own, so the pair of that input answers for it. */
static void choose_sources(struct calls *calls, enum side side) {
    struct listed_tensor *tensors = calls->lists[side].tensors.items;
    for (size_t i = 0; i < calls->lists[side].tensors.count; i++) {
        if (tensors[i].is_chosen && calls->links[side][i].pair == NO_PAIR) {
            tensors[source_of(calls, side, i)].is_chosen = true;
        }
    }
}

bool calls_is_loose(const struct calls *calls, enum side side, size_t tensor) {
    uint64_t kind = 0;
    return is_computed(calls, side, tensor, &kind) && !calls->links[side][tensor].is_covered;
}

bool calls_pair(struct calls *calls, struct dprint_error *error) {
    size_t next = 0;
    if (!link_tensors(calls, SIDE_A) || !link_tensors(calls, SIDE_B) || !pair_in_order(calls, is_computed) ||
        !pair_in_order(calls, is_supplied_and_unused) || !pair_inputs(calls, &next) ||
        !pair_in_order(calls, is_last_without_pair) || !pair_inputs(calls, &next) || !sort_pairs(calls)) {
        return fail_memory(error);
    }
    for (enum side side = SIDE_A; side <= SIDE_B; side++) {
        mark_covered(calls, side);
        choose_sources(calls, side);
    }
    return true;
}

void calls_free(struct calls *calls) {
    VECTOR_FOR(pair, &calls->pairs) {
        free(pair->distance);
    }
    VECTOR_FREE(&calls->pairs);
    map_free(&calls->pair_indices);
    for (enum side side = SIDE_A; side <= SIDE_B; side++) {
        tensor_list_free(&calls->lists[side]);
        free(calls->links[side]);
    }
}

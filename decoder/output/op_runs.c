#include "decoder/output/op_runs.h"

#include "util/utf8.h"

#define SKEW_CYCLES 2000u /* more than one go signal takes to reach all cores */
#define GRID_WIDTH 32u

static struct op_track *find_track(struct op_runs *runs, const struct dprint_record *view) {
    const uint32_t key[] = {view->source->rank, view->process, view->source->core.chip, view->source->core.type};
    struct op_track *track = MAP_SLOT(&runs->tracks, &key, struct op_track);
    if (track != NULL && track->source == NULL) {
        *track = (struct op_track){.source = view->source, .process = view->process};
    }
    return track;
}

static struct timed_op *add_op(struct op_runs *runs, const struct dprint_record *view) {
    const struct op_key key = op_key_of(view);
    const struct op_key everywhere = op_key_on_all_chips(key);
    /* Where the process is not known, only the name can tell two ops with one id apart. It has one address. */
    const uint64_t numbers[] = {key.rank,
                                key.process,
                                key.chip,
                                key.op,
                                view->source->core.type,
                                key.process == 0 ? (uintptr_t)view->op_name : 0};
    struct timed_op *op = MAP_SLOT(&runs->ops, &numbers, struct timed_op);
    if (op == NULL || op->track != NULL) {
        return op;
    }
    *op = (struct timed_op){.first = *view, .key = key, .track = find_track(runs, view)};
    return op->track != NULL && MAP_SLOT(&runs->seen, &everywhere, bool) != NULL ? op : NULL;
}

static void note_kernel(struct timed_op *op, const char *kernel) {
    for (size_t i = 0; i < MOST_KERNELS_OF_AN_OP; i++) {
        if (op->kernels[i] == NULL || op->kernels[i] == kernel) {
            op->kernels[i] = kernel;
            return;
        }
    }
    op->has_more_kernels = true;
}

/* The state of the record's source, with the record's op. Null if memory ran out. */
static struct source_state *turn_to_op(struct op_runs *runs, const struct dprint_record *view) {
    struct source_state *state = VECTOR_SLOT(&runs->sources, view->source->index);
    if (state == NULL) {
        return NULL;
    }
    const struct timed_op *latest = state->op;
    if (latest == NULL || latest->key.op != view->op || latest->key.process != view->process ||
        latest->first.op_name != view->op_name) {
        state->op = add_op(runs, view);
    }
    if (state->op == NULL) {
        return NULL;
    }
    if (state->op->first.op_name == NULL && view->op_name != NULL) {
        state->op->first = *view;
    }
    if (view->kernel != NULL) {
        note_kernel(state->op, view->kernel);
    }
    return state;
}

bool op_runs_take(struct op_runs *runs, const struct record *record) {
    const struct dprint_record *view = &record->view;
    if (view->type == DPRINT_RECORD_UNSEEN_OP) {
        const struct op_key key = op_key_on_all_chips(op_key_of(view));
        struct timed_op *op = MAP_SLOT(&runs->unseen, &key, struct timed_op);
        if (op != NULL) {
            *op = (struct timed_op){.first = *view, .key = key};
        }
        return op != NULL;
    }
    if (record->site == NULL) {
        return true;
    }
    struct source_state *state = turn_to_op(runs, view);
    if (state != NULL) {
        state->op->prints++;
    }
    return state != NULL;
}

static bool note_loss(struct op_track *track, struct cycle_range loss) {
    struct cycle_range *last = VECTOR_LAST(&track->losses);
    if (last == NULL || loss.begin > last->end || loss.end < last->begin) {
        return VECTOR_PUSH(&track->losses, loss);
    }
    *last = (struct cycle_range){min_u64(last->begin, loss.begin), max_u64(last->end, loss.end)};
    return true;
}

static uint64_t cycles_apart(const struct op_run *run, struct cycle_range launch) {
    if (launch.begin > run->end) {
        return launch.begin - run->end;
    }
    return run->begin > launch.end ? run->begin - launch.end : 0;
}

/*
 * A RISC takes part in each run of an op, so its launch belongs to the first run after its previous launch. That holds
 * also where the host starts the cores one by one. Without ids, or where launches are lost, only nearness tells.
 */
static size_t find_run(const struct source_state *state, struct cycle_range launch) {
    const struct timed_op *op = state->op;
    const bool goes_by_nearness = op->key.op == 0 || op->track->losses.count != 0;
    size_t found = op->runs.count;
    uint64_t nearest = SKEW_CYCLES;
    for (size_t i = op->runs.count; i-- > 0 && op->runs.items[i].end >= state->begin;) {
        const struct op_run *run = &op->runs.items[i];
        const uint64_t apart = cycles_apart(run, launch);
        const bool is_free = state->launched_op != op || state->launched_run != i;
        if (is_free && (goes_by_nearness ? apart <= nearest : apart == 0 || run->begin >= state->begin)) {
            found = i;
            nearest = apart;
        }
    }
    return found;
}

/* They stay in the order of time, so that a search can stop early. */
static bool insert_run(struct timed_op *op, struct cycle_range launch, size_t *index) {
    if (!VECTOR_PUSH(&op->runs, (struct op_run){0})) {
        return false;
    }
    for (*index = op->runs.count - 1; *index != 0 && op->runs.items[*index - 1].begin > launch.begin; --*index) {
        op->runs.items[*index] = op->runs.items[*index - 1];
    }
    op->runs.items[*index] = (struct op_run){.begin = launch.begin, .end = launch.end};
    return true;
}

struct op_run *op_runs_take_launch(struct op_runs *runs, const struct record *record) {
    const struct dprint_record *view = &record->view;
    const struct cycle_range launch = {view->cycle, view->cycle + view->count};
    struct source_state *state = turn_to_op(runs, view);
    if (state == NULL) {
        return NULL;
    }
    struct timed_op *op = state->op;
    if (state->launched_op != NULL && (state->launched_op->track != op->track || state->begin > launch.begin)) {
        *state = (struct source_state){.op = op}; /* the chip may have been reset */
    }
    runs->has_launches = true;
    runs->launches_lost += view->launches_lost;
    if (view->launches_lost != 0 &&
        !note_loss(op->track, (struct cycle_range){min_u64(state->end, launch.begin), launch.begin})) {
        return NULL;
    }
    size_t index = find_run(state, launch);
    if (index == op->runs.count && !insert_run(op, launch, &index)) {
        return NULL;
    }
    struct op_run *run = &op->runs.items[index];
    run->begin = min_u64(run->begin, launch.begin);
    run->end = max_u64(run->end, launch.end);
    run->has_open_launch |= !view->ended;
    const uint32_t core = view->source->core.y * GRID_WIDTH + view->source->core.x;
    op->cores[core / 64 % COUNT_OF(op->cores)] |= UINT64_C(1) << core % 64;
    *state = (struct source_state){op, op, index, launch.begin, launch.end};
    return run;
}

static int by_beginning(const void *a, const void *b) {
    const struct ordered_run *left = a;
    const struct ordered_run *right = b;
    const int order = compare_numbers(left->run->begin, right->run->begin);
    return order != 0 ? order : compare_numbers(left->op->key.op, right->op->key.op);
}

static int earliest_loss_first(const void *a, const void *b) {
    return compare_numbers(((const struct cycle_range *)a)->begin, ((const struct cycle_range *)b)->begin);
}

/* Each then has the latest end so far, so that one look tells whether any reaches into a range. */
static void sort_losses(struct op_track *track) {
    if (track->losses.count != 0) {
        qsort(track->losses.items, track->losses.count, sizeof *track->losses.items, earliest_loss_first);
    }
    for (size_t i = 1; i < track->losses.count; i++) {
        track->losses.items[i].end = max_u64(track->losses.items[i].end, track->losses.items[i - 1].end);
    }
}

/* Whether some RISC has lost launches over all of this time. */
static bool is_in_loss(const struct op_track *track, uint64_t from, uint64_t to) {
    size_t low = 0;
    for (size_t high = track->losses.count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (track->losses.items[middle].begin <= from) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low != 0 && track->losses.items[low - 1].end >= to;
}

static bool knows_gap(const struct op_runs *runs, const struct ordered_run *before, const struct ordered_run *after,
                      bool is_filtered) {
    struct op_key next = op_key_on_all_chips(before->op->key);
    next.op++;
    const struct timed_op *unseen = MAP_FIND(&runs->unseen, &next);
    const bool may_skip_ops = is_filtered || (unseen != NULL && op_runs_lacks(runs, unseen));
    return (!may_skip_ops || after->op->key.op == next.op) && !before->run->is_partial && !after->run->is_partial &&
           !before->run->has_open_launch && !is_in_loss(after->op->track, before->run->end, after->run->begin);
}

static void finish_track(const struct op_runs *runs, struct op_track *track, bool is_filtered) {
    const struct ordered_run *latest = NULL; /* the one that ends last so far */
    sort_losses(track);
    if (track->runs.count != 0) {
        qsort(track->runs.items, track->runs.count, sizeof *track->runs.items, by_beginning);
    }
    VECTOR_FOR(each, &track->runs) {
        struct op_run *run = each->run;
        run->is_partial = is_in_loss(track, run->begin, run->end);
        run->has_gap = latest != NULL && knows_gap(runs, latest, each, is_filtered);
        run->gap = run->has_gap && run->begin > latest->run->end ? run->begin - latest->run->end : 0;
        track->busy += run->end - run->begin;
        track->idle += run->gap;
        latest = latest == NULL || run->end > latest->run->end ? each : latest;
    }
}

bool op_runs_finish(struct op_runs *runs, bool is_filtered) {
    MAP_FOR(struct timed_op, op, &runs->ops) {
        VECTOR_FOR(run, &op->runs) {
            if (!VECTOR_PUSH(&op->track->runs, ((struct ordered_run){op, run}))) {
                return false;
            }
        }
    }
    MAP_FOR(struct op_track, track, &runs->tracks) {
        finish_track(runs, track, is_filtered);
    }
    return true;
}

bool op_runs_lacks(const struct op_runs *runs, const struct timed_op *unseen) {
    return MAP_FIND(&runs->seen, &unseen->key) == NULL;
}

uint32_t timed_op_core_count(const struct timed_op *op) {
    uint32_t count = 0;
    for (size_t i = 0; i < COUNT_OF(op->cores); i++) {
        count += (uint32_t)__builtin_popcountll(op->cores[i]);
    }
    return count;
}

static int by_name(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void timed_op_append_kernels(struct bytes *out, const struct timed_op *op) {
    const char *kernels[MOST_KERNELS_OF_AN_OP];
    size_t count = 0;
    for (; count < MOST_KERNELS_OF_AN_OP && op->kernels[count] != NULL; count++) {
        kernels[count] = op->kernels[count];
    }
    qsort(kernels, count, sizeof *kernels, by_name);
    for (size_t i = 0; i < count; i++) {
        bytes_append_string(out, i == 0 ? "" : ", ");
        utf8_append_printable(out, kernels[i]);
    }
    bytes_append_string(out, op->has_more_kernels ? " and more" : "");
}

void op_runs_free(struct op_runs *runs) {
    MAP_FOR(struct timed_op, op, &runs->ops) {
        VECTOR_FREE(&op->runs);
    }
    MAP_FOR(struct op_track, track, &runs->tracks) {
        VECTOR_FREE(&track->losses);
        VECTOR_FREE(&track->runs);
    }
    map_free(&runs->ops);
    map_free(&runs->tracks);
    map_free(&runs->unseen);
    map_free(&runs->seen);
    VECTOR_FREE(&runs->sources);
}

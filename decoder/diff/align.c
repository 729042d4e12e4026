/*
 * A step whose content is unique in both series is an anchor. Between anchors, the best alignment is sought in a window
 * that moves on, since that of the whole would take quadratic time.
 */
#include "decoder/diff/align.h"

#include "util/error.h"
#include "util/map.h"

#define WINDOW 256u

typedef VECTOR(size_t) indices;

struct alignment {
    step_series *series[2];
    indices open[2]; /* the steps between two anchors that have no partner */
    uint32_t (*scores)[WINDOW + 1];
};

static void alignment_free(struct alignment *alignment) {
    VECTOR_FREE(&alignment->open[0]);
    VECTOR_FREE(&alignment->open[1]);
    free(alignment->scores);
}

static void join(const struct alignment *alignment, size_t a, size_t b) {
    alignment->series[0]->items[a].partner = b;
    alignment->series[1]->items[b].partner = a;
}

struct sightings {
    size_t counts[2], latest[2];
};

static bool join_unique_steps(const struct alignment *alignment) {
    SCOPED(map) contents = {0};
    for (size_t side = 0; side < 2; side++) {
        VECTOR_FOR(step, alignment->series[side]) {
            const uint64_t key[] = {step->kind, step->content};
            struct sightings *seen = MAP_SLOT(&contents, &key, struct sightings);
            if (seen == NULL) {
                return false;
            }
            step->partner = NO_PARTNER;
            seen->counts[side]++;
            seen->latest[side] = (size_t)(step - alignment->series[side]->items);
        }
    }
    MAP_FOR(const struct sightings, seen, &contents) {
        if (seen->counts[0] == 1 && seen->counts[1] == 1) {
            join(alignment, seen->latest[0], seen->latest[1]);
        }
    }
    return true;
}

/* The longest chain of the first series' steps whose partners are in the same order. The others have been moved. */
static bool find_anchors(const step_series *series, indices *chain) {
    SCOPED_MEMORY size_t *before = calloc(series->count + 1, sizeof *before);
    for (size_t i = 0; before != NULL && i < series->count; i++) {
        if (series->items[i].partner == NO_PARTNER) {
            continue;
        }
        size_t low = 0;
        for (size_t high = chain->count; low < high;) {
            const size_t middle = low + (high - low) / 2;
            if (series->items[chain->items[middle]].partner < series->items[i].partner) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        size_t *slot = VECTOR_SLOT(chain, low);
        if (slot == NULL) {
            return false;
        }
        *slot = i;
        before[i] = low == 0 ? 0 : chain->items[low - 1];
    }
    for (size_t i = chain->count; i > 1; i--) {
        chain->items[i - 2] = before[chain->items[i - 1]];
    }
    return before != NULL;
}

static const struct aligned_step *open_step(const struct alignment *alignment, size_t side, size_t index) {
    return &alignment->series[side]->items[alignment->open[side].items[index]];
}

static uint32_t score_of(const struct aligned_step *a, const struct aligned_step *b) {
    if (a->kind != b->kind) {
        return 0;
    }
    return 16u + (a->content == b->content ? 8 : 0) + (a->given == b->given ? 4 : 0) + (a->place == b->place ? 1 : 0);
}

/* Each cell gets the best score of the steps from its two on. */
static void score_window(const struct alignment *alignment, const size_t first[2], const size_t sizes[2]) {
    uint32_t(*scores)[WINDOW + 1] = alignment->scores;
    memset(scores[sizes[0]], 0, (sizes[1] + 1) * sizeof **scores);
    for (size_t i = sizes[0]; i-- > 0;) {
        const struct aligned_step *step = open_step(alignment, 0, first[0] + i);
        scores[i][sizes[1]] = 0;
        for (size_t j = sizes[1]; j-- > 0;) {
            const uint32_t joined = score_of(step, open_step(alignment, 1, first[1] + j)) + scores[i + 1][j + 1];
            scores[i][j] = (uint32_t)max_u64(joined, max_u64(scores[i + 1][j], scores[i][j + 1]));
        }
    }
}

/* Follows the best way through the first half of a window, beyond which it may depend on steps that are not in it. */
static void cross_window(const struct alignment *alignment, size_t next[2]) {
    const size_t left[] = {alignment->open[0].count - next[0], alignment->open[1].count - next[1]};
    const size_t sizes[] = {min_u64(left[0], WINDOW), min_u64(left[1], WINDOW)};
    uint32_t(*scores)[WINDOW + 1] = alignment->scores;
    size_t i = 0;
    size_t j = 0;
    score_window(alignment, next, sizes);
    while (i < min_u64(sizes[0], WINDOW / 2) && j < min_u64(sizes[1], WINDOW / 2)) {
        const uint32_t score = score_of(open_step(alignment, 0, next[0] + i), open_step(alignment, 1, next[1] + j));
        if (score != 0 && score + scores[i + 1][j + 1] == scores[i][j]) {
            join(alignment, alignment->open[0].items[next[0] + i++], alignment->open[1].items[next[1] + j++]);
        } else if (scores[i + 1][j] != scores[i][j + 1] ? scores[i + 1][j] > scores[i][j + 1]
                                                        : left[0] - i > left[1] - j) {
            i++;
        } else {
            j++;
        }
    }
    next[0] += i;
    next[1] += j;
}

static bool align_between(struct alignment *alignment, const size_t first[2], const size_t end[2]) {
    for (size_t side = 0; side < 2; side++) {
        alignment->open[side].count = 0;
        for (size_t i = first[side]; i < end[side]; i++) {
            if (alignment->series[side]->items[i].partner == NO_PARTNER && !VECTOR_PUSH(&alignment->open[side], i)) {
                return false;
            }
        }
    }
    for (size_t next[2] = {0, 0}; next[0] < alignment->open[0].count && next[1] < alignment->open[1].count;) {
        const struct aligned_step *a = open_step(alignment, 0, next[0]);
        const struct aligned_step *b = open_step(alignment, 1, next[1]);
        if (a->kind == b->kind && a->content == b->content) {
            join(alignment, alignment->open[0].items[next[0]++], alignment->open[1].items[next[1]++]);
        } else {
            cross_window(alignment, next);
        }
    }
    return true;
}

bool align_steps(step_series *a, step_series *b) {
    SCOPED(alignment) alignment = {.series = {a, b}, .scores = calloc(WINDOW + 1, sizeof *alignment.scores)};
    SCOPED_MEMORY indices anchors = {0};
    if (a->failed || b->failed || alignment.scores == NULL || !join_unique_steps(&alignment) ||
        !find_anchors(a, &anchors)) {
        return false;
    }
    size_t first[2] = {0, 0};
    VECTOR_FOR(anchor, &anchors) {
        const size_t end[] = {*anchor, a->items[*anchor].partner};
        if (!align_between(&alignment, first, end)) {
            return false;
        }
        memcpy(first, end, sizeof first);
    }
    return align_between(&alignment, first, (const size_t[]){a->count, b->count});
}

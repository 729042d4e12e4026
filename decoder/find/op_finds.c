#include "decoder/find/op_finds.h"

#include "util/error.h"

bool records_are_of_one_chip(const struct dprint_record *a, const struct dprint_record *b) {
    return a->source->rank == b->source->rank && a->source->core.chip == b->source->core.chip;
}

/* Cores go in the order in which ops deal out their work, so that the timing does not decide which one is named. */
static bool comes_before(const struct dprint_record *a, const struct dprint_record *b) {
    const uint64_t keys[][2] = {
        {a->source->rank, b->source->rank},
        {a->source->core.chip, b->source->core.chip},
        {a->source->core.y, b->source->core.y},
        {a->source->core.x, b->source->core.x},
        {a->cycle, b->cycle},
    };
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (keys[i][0] != keys[i][1]) {
            return keys[i][0] < keys[i][1];
        }
    }
    return false;
}

static struct sighting *find_sighting(const struct op_finds *entry, enum witness witness, const struct sighting *like) {
    VECTOR_FOR(sighting, &entry->sightings) {
        if (sighting->witness == witness && sighting->buffer == like->buffer && sighting->kind == like->kind) {
            return sighting;
        }
    }
    return NULL;
}

static bool keep_copy(struct dprint_record **kept, const struct dprint_record *record) {
    struct dprint_record *copy = dprint_record_copy(record);
    if (copy == NULL) {
        return false;
    }
    dprint_record_free(*kept);
    *kept = copy;
    return true;
}

static void free_sighting(struct sighting *seen) {
    dprint_record_free(seen->first);
    dprint_record_free(seen->earliest);
}

bool op_finds_add(struct op_finds *entry, struct sighting seen, const struct dprint_record *record) {
    struct sighting *known = find_sighting(entry, seen.witness, &seen);
    if (known == NULL) {
        bool ok =
            keep_copy(&seen.first, record) && keep_copy(&seen.earliest, record) && VECTOR_PUSH(&entry->sightings, seen);
        if (!ok) {
            free_sighting(&seen);
        }
        return ok;
    }
    if (record->source->index == known->first->source->index && record->launch != known->first->launch) {
        entry->is_repeated = true;
    }
    entry->has_several_cores |= record->source->index != known->first->source->index;
    if (comes_before(record, known->first) && !keep_copy(&known->first, record)) {
        return false;
    }
    return record->cycle >= known->earliest->cycle || keep_copy(&known->earliest, record);
}

/* A page that is popped and was never pushed is an input too: a sharded tensor. */
static bool is_input(const struct op_finds *entry, const struct sighting *seen) {
    if (seen->witness == READER_PUSH || seen->witness == PACKER_PUSH) {
        return seen->witness == READER_PUSH;
    }
    return find_sighting(entry, PACKER_PUSH, seen) == NULL && find_sighting(entry, READER_PUSH, seen) == NULL;
}

/* What only the compute kernel reads back is its scratch. */
static bool is_result(const struct op_finds *entry, const struct sighting *seen) {
    return seen->witness == PACKER_PUSH &&
           (find_sighting(entry, COMPUTE_POP, seen) == NULL || find_sighting(entry, WRITER_POP, seen) != NULL);
}

/* The sighting's record to show, or null if it was first seen after the end. */
static const struct dprint_record *record_until(const struct sighting *seen, uint64_t end_cycle) {
    if (seen->first->cycle <= end_cycle) {
        return seen->first;
    }
    return seen->earliest->cycle <= end_cycle ? seen->earliest : NULL;
}

static const struct dprint_record *first_of(const struct dprint_record *first, const struct dprint_record *other) {
    return first == NULL || comes_before(other, first) ? other : first;
}

void op_finds_judge_until(struct op_finds *entry, uint64_t end_cycle) {
    struct verdict verdict = {0};
    VECTOR_FOR(seen, &entry->sightings) {
        const struct dprint_record *record = record_until(seen, end_cycle);
        if (record != NULL && is_input(entry, seen)) {
            verdict.given |= seen->kind;
            verdict.first_given = first_of(verdict.first_given, record);
        }
    }
    VECTOR_FOR(seen, &entry->sightings) {
        const struct dprint_record *record = record_until(seen, end_cycle);
        if (record == NULL || (!is_input(entry, seen) && !is_result(entry, seen))) {
            continue;
        }
        if ((verdict.given & seen->kind) == 0) {
            verdict.made |= seen->kind;
            verdict.first_made = first_of(verdict.first_made, record);
        }
        if (verdict.earliest == NULL || seen->earliest->cycle < verdict.earliest->cycle) {
            verdict.earliest = seen->earliest;
        }
    }
    entry->verdict = verdict;
}

void op_finds_judge(struct op_finds *entry) {
    op_finds_judge_until(entry, UINT64_MAX);
}

void op_finds_free(struct op_finds *entry) {
    VECTOR_FOR(seen, &entry->sightings) {
        free_sighting(seen);
    }
    VECTOR_FREE(&entry->sightings);
}

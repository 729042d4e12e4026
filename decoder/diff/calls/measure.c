/*
 * Each reader holds one tensor at a time. Where the runs have their tensors in different orders, some of run B's wait
 * in memory, and those that do not fit there take another reading.
 */
#include "decoder/diff/calls/calls.h"

#define MAX_WAITING_BYTES (64u << 20)

/* One chip of one pair. */
struct job {
    uint64_t ordinals[2];
    size_t pair;
};
typedef VECTOR(struct job) job_vector;

/* A record of run B that jobs still need. */
struct wanted_record {
    size_t jobs;
    struct record *copy; /* or null */
};

/* One reading of both captures. */
struct reading {
    struct diff_input inputs[2];
    const struct record *records[2]; /* the latest */
    uint64_t counts[2];              /* of the tensors so far */
    struct map wanted;               /* by ordinal */
    size_t waiting_bytes;
};

static void reading_free(struct reading *reading) {
    MAP_FOR(struct wanted_record, wanted, &reading->wanted) {
        free(wanted->copy);
    }
    map_free(&reading->wanted);
    diff_input_free(&reading->inputs[SIDE_A]);
    diff_input_free(&reading->inputs[SIDE_B]);
}

static void keep_if_wanted(struct reading *reading) {
    const struct record *record = reading->records[SIDE_B];
    struct wanted_record *wanted = MAP_FIND(&reading->wanted, &(uint64_t){reading->counts[SIDE_B] - 1});
    if (wanted != NULL && wanted->jobs != 0 && reading->waiting_bytes + record_copy_size(record) <= MAX_WAITING_BYTES) {
        wanted->copy = record_copy(record);
        reading->waiting_bytes += wanted->copy != NULL ? record_copy_size(record) : 0;
    }
}

static bool read_up_to(struct reading *reading, enum side side, uint64_t ordinal, struct dprint_error *error) {
    while (reading->counts[side] <= ordinal) {
        if (side == SIDE_B && reading->counts[side] != 0) {
            keep_if_wanted(reading);
        }
        const struct record *record = NULL;
        do {
            if (!diff_input_next(&reading->inputs[side], &record, error)) {
                return false;
            }
            if (record == NULL) {
                return dprint_fail(error, DPRINT_ERROR_DATA, "%s has changed while it was read",
                                   reading->inputs[side].name);
            }
        } while (record->view.type != DPRINT_RECORD_TENSOR);
        reading->records[side] = record;
        reading->counts[side]++;
    }
    return true;
}

static void expect_other_run(const void *record, uint64_t first, size_t count, double *values, double *rounded) {
    const size_t given = dprint_tensor_elements(record, first, values, count);
    memset(values + given, 0, (count - given) * sizeof *values);
    memcpy(rounded, values, count * sizeof *values);
}

static bool do_job(struct reading *reading, struct calls *calls, const struct job *job, job_vector *later,
                   const struct tolerance *tolerance, struct dprint_error *error) {
    if (!read_up_to(reading, SIDE_A, job->ordinals[SIDE_A], error) ||
        !read_up_to(reading, SIDE_B, job->ordinals[SIDE_B], error)) {
        return false;
    }
    struct wanted_record *wanted = MAP_FIND(&reading->wanted, &job->ordinals[SIDE_B]);
    const struct record *b =
        reading->counts[SIDE_B] - 1 == job->ordinals[SIDE_B] ? reading->records[SIDE_B] : wanted->copy;
    const bool ok = b == NULL ? VECTOR_PUSH(later, *job)
                              : distance_add(calls->pairs.items[job->pair].distance, &b->view, expect_other_run,
                                             &reading->records[SIDE_A]->view, tolerance);
    if (--wanted->jobs == 0 && wanted->copy != NULL) {
        reading->waiting_bytes -= record_copy_size(wanted->copy);
        free(wanted->copy);
        wanted->copy = NULL;
    }
    return ok || fail_memory(error);
}

/* Leaves the jobs that need another reading. It always does the first. */
static bool do_jobs(struct calls *calls, const struct diff_input *const inputs[2], job_vector *jobs,
                    const struct tolerance *tolerance, struct dprint_error *error) {
    SCOPED(reading) reading = {0};
    SCOPED_MEMORY job_vector now = *jobs;
    *jobs = (job_vector){0};
    if (!diff_inputs_reopen(reading.inputs, inputs, error)) {
        return false;
    }
    VECTOR_FOR(job, &now) {
        struct wanted_record *wanted = MAP_SLOT(&reading.wanted, &job->ordinals[SIDE_B], struct wanted_record);
        if (wanted == NULL) {
            return fail_memory(error);
        }
        wanted->jobs++;
    }
    VECTOR_FOR(job, &now) {
        if (!do_job(&reading, calls, job, jobs, tolerance, error)) {
            return false;
        }
    }
    return true;
}

static bool add_jobs(struct calls *calls, size_t index, job_vector *jobs) {
    struct tensor_pair *pair = &calls->pairs.items[index];
    const size_t first_job = jobs->count;
    for (size_t i = 0; !pair->is_equal && i < calls_tensor(calls, SIDE_A, pair->tensors[SIDE_A])->shard_count; i++) {
        const struct listed_shard *a = tensor_list_shard(&calls->lists[SIDE_A], pair->tensors[SIDE_A], i);
        const struct listed_shard *b = tensor_list_shard(&calls->lists[SIDE_B], pair->tensors[SIDE_B], i);
        if (!a->has_elements || !b->has_elements) {
            jobs->count = first_job;
            return true;
        }
        VECTOR_PUSH(jobs, ((struct job){{a->ordinal, b->ordinal}, index}));
    }
    return pair->is_equal || (!jobs->failed && (pair->distance = calloc(1, sizeof *pair->distance)) != NULL);
}

static int in_order_of_run_a(const void *a, const void *b) {
    const uint64_t *left = ((const struct job *)a)->ordinals;
    const uint64_t *right = ((const struct job *)b)->ordinals;
    const int order = compare_numbers(left[SIDE_A], right[SIDE_A]);
    return order != 0 ? order : compare_numbers(left[SIDE_B], right[SIDE_B]);
}

bool calls_measure(struct calls *calls, const struct diff_input *const inputs[2], const struct tolerance *tolerance,
                   struct dprint_error *error) {
    SCOPED_MEMORY job_vector jobs = {0};
    for (size_t i = 0; i < calls->pairs.count; i++) {
        if (!add_jobs(calls, i, &jobs)) {
            return fail_memory(error);
        }
    }
    while (jobs.count != 0) {
        qsort(jobs.items, jobs.count, sizeof *jobs.items, in_order_of_run_a);
        if (!do_jobs(calls, inputs, &jobs, tolerance, error)) {
            return false;
        }
    }
    return true;
}

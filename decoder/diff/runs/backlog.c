#include "decoder/diff/runs/backlog.h"

struct waiting {
    struct waiting *next;
    struct record *record;
};

const struct record *backlog_first(const struct backlog *backlog) {
    return backlog->first != NULL ? backlog->first->record : NULL;
}

bool backlog_answers(const struct backlog *backlog, enum side side) {
    return backlog->first != NULL && backlog->side != side;
}

bool backlog_push(struct backlog *backlog, struct backlog_totals *totals, enum side side, const struct record *record,
                  struct dprint_error *error) {
    struct waiting *waiting = malloc(sizeof *waiting);
    struct record *copy = record_copy(record);
    if (waiting == NULL || copy == NULL) {
        free(waiting);
        free(copy);
        return fail_memory(error);
    }
    *waiting = (struct waiting){.record = copy};
    if (backlog->first == NULL) {
        backlog->first = waiting;
    } else {
        backlog->last->next = waiting;
    }
    backlog->last = waiting;
    backlog->side = side;
    totals->bytes[side] += record_copy_size(copy);
    if (totals->bytes[SIDE_A] + totals->bytes[SIDE_B] > MAX_DIFF_BYTES) {
        return dprint_fail(
            error, DPRINT_ERROR_DATA,
            "the captures are more than the limit of %u MiB out of step. Compare fewer cores, RISCs or ops at a time",
            MAX_DIFF_BYTES >> 20);
    }
    return true;
}

void backlog_pop(struct backlog *backlog, struct backlog_totals *totals) {
    struct waiting *first = backlog->first;
    totals->bytes[backlog->side] -= record_copy_size(first->record);
    backlog->first = first->next;
    free(first->record);
    free(first);
}

void backlog_clear(struct backlog *backlog, struct backlog_totals *totals) {
    while (backlog->first != NULL) {
        backlog_pop(backlog, totals);
    }
}

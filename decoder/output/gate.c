#include "decoder/output/gate.h"

#include <search.h>
#include <stdio.h>
#include <stdlib.h>

#include "decoder/arch/arch.h"

#define MAX_SIGNALS 65536u

struct queue {
    struct bytes records; /* struct record * */
    size_t next;
};

static int compare_signals(const void *a, const void *b) {
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

/* The tree's keys are the numbers themselves. */
static void *signal_of(const struct record *record) {
    return (void *)(uintptr_t)record->view.count; /* NOLINT(performance-no-int-to-ptr) */
}

static void keep_signal(void *signal) {
    (void)signal;
}

static bool is_signal(const struct record *record) {
    return record->view.type == DPRINT_RECORD_RAISE || record->view.type == DPRINT_RECORD_WAIT;
}

bool gate_concerns(const struct gate *gate, const struct record *record) {
    uint32_t index = record->view.source->index;
    return is_signal(record) || (index < ARRAY_COUNT(&gate->queues, struct queue) &&
                                 ARRAY_ITEMS(&gate->queues, struct queue)[index].records.size != 0);
}

bool gate_add(struct gate *gate, const struct record *record) {
    struct queue *queue = ARRAY_AT(&gate->queues, struct queue, record->view.source->index);
    struct record *copy =
        queue == NULL || bytes_reserve(&queue->records, sizeof(struct record *)) == NULL ? NULL : record_copy(record);
    if (copy == NULL) {
        return false;
    }
    gate->waiting += queue->records.size == 0;
    gate->unsettled |= queue->records.size == 0;
    *ARRAY_PUSH(&queue->records, struct record *) = copy;
    gate->memory += record_copy_size(copy);
    if (gate->memory > MAX_HELD_BYTES) {
        gate_open(gate);
    }
    return true;
}

static struct record *front(const struct queue *queue) {
    return queue->records.size == 0 ? NULL : ARRAY_ITEMS(&queue->records, struct record *)[queue->next];
}

static const struct record *pop(struct gate *gate, struct queue *queue) {
    gate->taken = front(queue);
    gate->memory -= record_copy_size(gate->taken);
    if (++queue->next == ARRAY_COUNT(&queue->records, struct record *)) {
        queue->next = queue->records.size = 0;
        gate->waiting--;
    }
    if (gate->taken->view.type == DPRINT_RECORD_RAISE && gate->signal_count < MAX_SIGNALS &&
        tfind(signal_of(gate->taken), &gate->raised, compare_signals) == NULL) {
        gate->signal_count += tsearch(signal_of(gate->taken), &gate->raised, compare_signals) != NULL;
    }
    return gate->taken;
}

static const struct record *give_up(struct gate *gate, struct queue *queue) {
    const struct dprint_record *wait = &pop(gate, queue)->view;
    snprintf(gate->warning_text, sizeof gate->warning_text,
             "%s: WAIT(%u) at %.120s:%u got no RAISE(%u); its held text follows",
             risc_name(wait->source->core, wait->source->risc_name).text, (uint32_t)wait->count, wait->site->file,
             wait->site->line, (uint32_t)wait->count);
    gate->warning = (struct record){.view = {.type = DPRINT_RECORD_NOTICE, .severity = DPRINT_WARNING},
                                    .message = gate->warning_text};
    return &gate->warning;
}

const struct record *gate_take(struct gate *gate) {
    struct queue *queues = ARRAY_ITEMS(&gate->queues, struct queue);
    size_t count = gate->unsettled ? ARRAY_COUNT(&gate->queues, struct queue) : 0;
    struct queue *blocked = NULL;
    free(gate->taken);
    gate->taken = NULL;
    /* Starting where the last record came from keeps a RISC's released lines together. */
    for (size_t i = 0; i < count && gate->waiting != 0; i++, gate->turn++) {
        struct queue *queue = &queues[gate->turn % count];
        const struct record *record = front(queue);
        if (record != NULL && (record->view.type != DPRINT_RECORD_WAIT ||
                               tfind(signal_of(record), &gate->raised, compare_signals) != NULL)) {
            return pop(gate, queue);
        }
        blocked = blocked == NULL && record != NULL ? queue : blocked;
    }
    if (gate->forced && blocked != NULL) {
        return give_up(gate, blocked);
    }
    gate->forced = gate->unsettled = false;
    return NULL;
}

void gate_open(struct gate *gate) {
    gate->forced = gate->unsettled = true;
}

void gate_free(struct gate *gate) {
    ARRAY_FOR(struct queue, queue, &gate->queues) {
        for (size_t i = queue->next; i < ARRAY_COUNT(&queue->records, struct record *); i++) {
            free(ARRAY_ITEMS(&queue->records, struct record *)[i]);
        }
        bytes_free(&queue->records);
    }
    bytes_free(&gate->queues);
    tdestroy(gate->raised, keep_signal);
    free(gate->taken);
}

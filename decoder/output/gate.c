#include "decoder/output/gate.h"

#include <stdio.h>
#include <stdlib.h>

#include "decoder/arch/arch.h"

#define MAX_SIGNALS 65536u

/* In tt-metal each process has a server of its own, and so its own signals. */
struct signal_key {
    uint32_t rank, process, number;
};

static struct signal_key signal_of(const struct record *record) {
    return (struct signal_key){record->view.source->rank, record->view.process, (uint32_t)record->view.count};
}

static bool is_signal(const struct record *record) {
    return record->view.type == DPRINT_RECORD_RAISE || record->view.type == DPRINT_RECORD_WAIT;
}

bool gate_concerns(const struct gate *gate, const struct record *record) {
    uint32_t index = record->view.source->index;
    return is_signal(record) || (index < gate->queues.count && gate->queues.items[index].records.count != 0);
}

bool gate_add(struct gate *gate, const struct record *record) {
    struct held_records *queue = VECTOR_SLOT(&gate->queues, record->view.source->index);
    struct record *copy = record_copy(record);
    if (queue == NULL || copy == NULL || !VECTOR_PUSH(&queue->records, copy)) {
        free(copy);
        return false;
    }
    if (queue->records.count == 1) {
        gate->waiting++;
        gate->unsettled = true;
    }
    gate->memory += record_copy_size(copy);
    if (gate->memory > MAX_HELD_BYTES) {
        gate_open(gate);
    }
    return true;
}

static bool is_raised(const struct gate *gate, const struct record *record) {
    const struct signal_key signal = signal_of(record);
    return MAP_FIND(&gate->raised, &signal) != NULL;
}

static void raise_signal(struct gate *gate, const struct record *record) {
    const struct signal_key signal = signal_of(record);
    if (map_count(&gate->raised) < MAX_SIGNALS) {
        map_slot(&gate->raised, &signal, sizeof signal, 0);
    }
}

static const struct record *pop(struct gate *gate, struct held_records *queue) {
    gate->taken = queue->records.items[queue->next++];
    gate->memory -= record_copy_size(gate->taken);
    if (queue->next == queue->records.count) {
        queue->next = queue->records.count = 0;
        gate->waiting--;
    }
    if (gate->taken->view.type == DPRINT_RECORD_RAISE) {
        raise_signal(gate, gate->taken);
    }
    return gate->taken;
}

static const struct record *give_up(struct gate *gate, struct held_records *queue) {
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
    struct held_records *blocked = NULL;
    free(gate->taken);
    gate->taken = NULL;
    if (!gate->unsettled) {
        return NULL;
    }
    /* Starting where the last record came from keeps a RISC's released lines together. */
    for (size_t i = 0; i < gate->queues.count && gate->waiting != 0; i++, gate->turn++) {
        struct held_records *queue = &gate->queues.items[gate->turn % gate->queues.count];
        if (queue->records.count == 0) {
            continue;
        }
        const struct record *first = queue->records.items[queue->next];
        if (first->view.type != DPRINT_RECORD_WAIT || is_raised(gate, first)) {
            return pop(gate, queue);
        }
        if (blocked == NULL) {
            blocked = queue;
        }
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
    VECTOR_FOR(queue, &gate->queues) {
        for (size_t i = queue->next; i < queue->records.count; i++) {
            free(queue->records.items[i]);
        }
        VECTOR_FREE(&queue->records);
    }
    VECTOR_FREE(&gate->queues);
    map_free(&gate->raised);
    free(gate->taken);
}

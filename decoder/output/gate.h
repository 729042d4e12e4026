/*
 * WAIT(n) holds a RISC's text back until some RISC of the same process has passed RAISE(n). The rings are drained all
 * the same, so a signal that never comes hangs nothing: at the end, or at the limit of memory, the text is shown with a
 * warning.
 */
#pragma once

#include "decoder/events/record.h"
#include "util/map.h"

#define MAX_HELD_BYTES (64u << 20)

/* The records of one source that are held. They are copies, and those before `next` have left. */
struct held_records {
    VECTOR(struct record *) records;
    size_t next;
};

/* Zero is an open gate. */
struct gate {
    uint32_t waiting;                   /* sources with held records */
    VECTOR(struct held_records) queues; /* by source */
    struct map raised;                  /* the signals, as keys */
    size_t memory;
    size_t turn;    /* the queue to look at first */
    bool forced;    /* a WAIT no longer holds anything back */
    bool unsettled; /* some queue may have a record that is free to go */
    struct record *taken;
    struct record warning;
    char warning_text[256];
};

/* Whether the record is a signal, or must queue behind one. */
bool gate_concerns(const struct gate *gate, const struct record *record);

/* Copies the record. False if memory ran out. */
bool gate_add(struct gate *gate, const struct record *record);

/* The next record that is free to go, or a warning; valid until the next call. Call it until it returns null. */
const struct record *gate_take(struct gate *gate);

/* Frees everything that is held now, for gate_take(). */
void gate_open(struct gate *gate);

void gate_free(struct gate *gate);

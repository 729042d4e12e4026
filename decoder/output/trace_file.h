/* What the parts of a trace share: its chips, which are its "processes", and the writing of events. */
#pragma once

#include "decoder/output/op_runs.h"
#include "decoder/output/output.h"
#include "decoder/output/trace_clock.h"
#include "util/json.h"

/* Viewers order a chip's tracks by these numbers. Ops that overlap take further ones. */
enum { MARKS_TRACK = 1, FIRST_OPS_TRACK = 2, FIRST_RISC_TRACK = 100 };

struct traced_chip {
    uint32_t id; /* from 1 */
    struct trace_clock clocks[DPRINT_CORE_TYPE_COUNT];
    bool has_track[FIRST_RISC_TRACK];
};

struct traced_source {
    struct traced_chip *chip; /* null before its first record */
    bool has_track;
};

struct trace_state {
    struct map chips; /* by rank and number */
    VECTOR(struct traced_source) sources;
    int64_t start_ns;
    bool has_events;

    struct op_runs runs;
    uint64_t shown_launches, hidden_launches;
    VECTOR(struct record *) failures; /* copies of those that have no source, such as hangs */
    int64_t hang_ns;                  /* of the latest, or zero */
};

/* It takes the event's reference over. */
void trace_append(struct output *output, json_t *event);

/* Adds the members that say where and when, and appends the event. */
void trace_place(struct output *output, json_t *event, uint32_t chip_id, uint32_t track, double time_us);

void trace_name_track(struct output *output, uint32_t chip_id, uint32_t track, json_t *name);

/* The record's chip, which is added if it is new. Null if memory ran out. */
struct traced_chip *trace_find_chip(struct output *output, const struct record *record);

/* A text's first line, as far as a name may go. */
json_t *trace_name_of(const char *text);

double trace_host_time_us(const struct trace_state *state, int64_t time_ns);

/* A slice without an end lasts until a hang that has been reported since. */
double trace_open_duration_us(const struct trace_state *state, double begin_us, double known_us);

/* ---- trace_ops.c ---- */

/* Appends the tracks of ops and marks, once all launches are known. */
bool trace_append_ops(struct output *output, struct dprint_error *error);

/* When the record's op began, if that has not ended; or else zero. On a simulator, it may seem to follow its hang. */
double trace_open_op_begin_us(const struct trace_state *state, const struct record *record);

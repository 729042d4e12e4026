/* Events in, records out. It does no I/O and reads no clock. */
#pragma once

#include "decoder/values/record.h"

#define MAX_ASSEMBLY_BYTES (256u << 20) /* all RISCs' long prints together */

struct decoder;

/* Decoders that feed one printer share the counter from which their sources take an index. Null if out of memory. */
struct decoder *decoder_create(uint32_t *source_counter);
void decoder_destroy(struct decoder *decoder);

/* The last event's records must have been taken. The event's data must stay until this one's have. */
bool decoder_feed(struct decoder *decoder, const struct event *event, struct dprint_error *error);

/* The event's next record, or null. It stays valid until the next call. */
const struct record *decoder_next(struct decoder *decoder);

const struct dictionary *decoder_dictionary(const struct decoder *decoder);
uint32_t decoder_rank(const struct decoder *decoder);

/* For captures that claim the same rank. Call it before the first source arrives. */
void decoder_set_rank(struct decoder *decoder, uint32_t rank);

/* The host's time at the latest clock event. */
int64_t decoder_time_ns(const struct decoder *decoder);

/* The data of a source event. */
void source_encode(struct bytes *data, const struct dprint_source *source);

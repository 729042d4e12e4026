/* Events in, records out. It does no I/O and reads no clock. */
#pragma once

#include "decoder/events/record.h"
#include "decoder/records/names.h"

#define MAX_ASSEMBLY_BYTES (256u << 20) /* all RISCs' long prints together */

struct decoder;

/* Decoders that feed one printer share the counter from which their sources take an index. Null if out of memory. */
struct decoder *decoder_create(uint32_t *source_counter);

/* Takes null. What kept records point at stays until they are gone too. */
void decoder_destroy(struct decoder *decoder);

/* Lets a series of plain prints come as one record of the type DPRINT_RECORD_BUNDLE. */
void decoder_allow_bundles(struct decoder *decoder);

/* The last event's records must have been taken. The event's data must stay until this one's have. */
bool decoder_feed(struct decoder *decoder, const struct event *event, struct dprint_error *error);

/* The event's next record, or null. It stays valid until the next call. */
const struct record *decoder_next(struct decoder *decoder);

const struct dictionary *decoder_dictionary(const struct decoder *decoder);
const struct names *decoder_names(const struct decoder *decoder);

/* Where and when the events were made. */
struct origin {
    uint32_t rank;
    char host[256];
    char version[32]; /* of the server */
    int64_t start_ns; /* since 1970 */
    struct map facts; /* what the server has said about the run, as `char *` by key */
};
const struct origin *decoder_origin(const struct decoder *decoder);

/* The latest value of a key such as "command", or null. */
const char *origin_fact(const struct origin *origin, const char *key);

/* Gives a chip's architecture and its nominal clock. False if there is no such chip. */
bool decoder_chip(const struct decoder *decoder, uint32_t chip, const char **arch, uint64_t *hz);

/* The process that has the chip now, or zero. */
uint32_t decoder_process(const struct decoder *decoder, uint32_t chip);

uint32_t decoder_rank(const struct decoder *decoder);

/* For captures that claim the same rank. Call it before the first source arrives. */
void decoder_set_rank(struct decoder *decoder, uint32_t rank);

/* The host's time at the latest clock event. */
int64_t decoder_time_ns(const struct decoder *decoder);

/*
 * Appends the place and the first line of a source's last print, as in "reader.cpp:10: waiting". False if none has been
 * seen of this launch. A launch of zero stands for any.
 */
bool decoder_last_print(const struct decoder *decoder, uint32_t source, uint32_t launch, struct bytes *text);

/* A launch of which --check has news. */
struct check_origin {
    struct dprint_record launch; /* its source and names live as long as the decoder */
    uint32_t kernel;             /* the id, or zero */
};

/* Takes an enum dprint_piece with its words. It must not feed the decoder. Without a listener, pieces are skipped. */
typedef void piece_listener(void *context, const struct check_origin *origin, uint32_t piece, const uint32_t *words);
void decoder_listen_to_checks(struct decoder *decoder, piece_listener *listener, void *context);

/* For news that does not come from a ring. `number` is the source's. */
struct check_origin decoder_check_origin(const struct decoder *decoder, uint32_t number, uint32_t op, uint32_t kernel);

/* The data of a source event. */
void source_encode(struct bytes *data, const struct dprint_source *source);

/*
 * What a Python process of the command sends for --tensors and --find; python/inside is the other side. A request is
 * one packet with a JSON object, and gets one in reply. All members but `contents` are optional:
 *
 *   contents  How the bytes lie in each file that comes with the packet: the tensor's, and then its operands'.
 *   call      The call that the tensor belongs to.
 *   tensor    What the tensor is to that call.
 *   unless    A checksum from an earlier reply. If the tensor has it, nothing is recorded.
 *   given     The `kinds` and `pattern` of each input. With it, the reply may be `wants_operands` in place of a record:
 *             then the inputs are to be checked, and the request made again, with their contents if that is true.
 *   ops       The first op that the call has launched, and the one after its last.
 *   unread    Why the results of those ops were not read: an enum dprint_unread_reason.
 *   failure   What went wrong in reading them.
 *
 * The reply to a recorded tensor has its `number`, `checksum`, `kinds`, `pattern`, and the text of any `finds`. A
 * request that makes no sense gets an `error`.
 */
#pragma once

#include "decoder/tensor/storage.h"
#include "util/json.h"
#include "util/vector.h"

#define MAX_REQUEST_FILES (1 + DPRINT_MAX_OPERANDS)

struct shard {
    uint32_t chip;
    struct stored_tensor tensor;
};

/* One tensor on each of its chips. */
struct contents {
    void *mapping;
    size_t mapped_bytes;
    const char *memory;
    VECTOR(struct shard) shards; /* at least one */
};

/* It starts zeroed. Its texts point into `json`. */
struct tensor_request {
    json_t *json;
    struct contents contents[MAX_REQUEST_FILES];
    uint32_t contents_count;
    struct dprint_recorded_tensor tensor; /* as far as the process knows it, if there are contents */
    uint32_t first_op, end_op;
    int unread;                   /* or -1 */
    const char *unless, *failure; /* or null */
    json_t *given;                /* or null */
};

/* The files stay the caller's, and the request is the caller's to free, also on failure. */
bool tensor_request_parse(struct tensor_request *request, const char *text, size_t size, const int *files,
                          size_t file_count, struct dprint_error *error);

void tensor_request_free(struct tensor_request *request);

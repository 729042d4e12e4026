/*
 * Where a process's tensors lay during each of its ops. After each call of ttnn's, the process appends a line to its
 * file: python/inside/tt_dprint_inside/memory.py describes it. A tensor has the same addresses in each of its banks.
 */
#pragma once

#include <stdio.h>

#include "decoder/check/finding.h"
#include "util/map.h"

/* A chip is never this many calls behind its process. What is older is forgotten, unless a trace may run it again. */
#define TENSOR_MAP_KEPT_LINES 16384u

struct mapped_tensor {
    size_t index; /* among all of the process's */
    bool is_dram;
    uint32_t address, bytes;
    uint64_t chips;            /* a bit for each */
    uint32_t first_op, end_op; /* it was there for the whole of these */
    uint32_t maker;            /* an op, or zero */
    char *text, *call;
};

struct mapped_call {
    uint32_t first_op, end_op;
    VECTOR(struct mapped_tensor) own;
    bool is_closed; /* it has no memory but that of its tensors */
    bool is_traced; /* its ops were captured, and run when the trace is replayed */
};

/* A tensor that was made after a trace's capture has been read after a replay, with no write in between. */
struct late_read {
    struct mapped_tensor tensor;
    uint32_t first_op, end_op; /* of the trace */
    uint32_t reader;           /* an op, or zero for the host */
};

/* It starts zeroed. */
struct tensor_map {
    FILE *file;
    long end;                          /* of the lines that have been read */
    size_t lines, tensors;             /* how many have been taken */
    VECTOR(struct mapped_tensor) live; /* by rising index */
    VECTOR(struct mapped_tensor) gone; /* in the order in which they went */
    VECTOR(struct mapped_call) calls;  /* by rising op */
    size_t old_gone, old_calls;        /* so many are the next to be forgotten */
    VECTOR(struct late_read) late_reads;
    uint32_t known_ops;    /* each op below this has ended its call */
    uint32_t lowest_in_l1; /* the address of a tensor; or zero */
};

/* Reads the lines that have come since the last time. The process may make its file later, or never. */
void tensor_map_read(struct tensor_map *map, const char *path);

/* Takes one such line. A wrong one is left out. */
void tensor_map_take(struct tensor_map *map, const char *line);

/* Returns whether a write of this byte by a known op is stray, and if so adds the facts to the finding. */
bool tensor_map_judge(const struct tensor_map *map, uint32_t op, uint32_t chip, bool is_dram, uint32_t address,
                      struct finding *finding);

bool tensor_map_is_traced(const struct tensor_map *map, uint32_t op);

/* The same for a write of a replay, and one of the late reads. */
bool late_read_judge(const struct late_read *read, uint32_t op, uint32_t chip, bool is_dram, uint32_t address,
                     struct finding *finding);

/* Forgets the oldest of the late reads. */
void tensor_map_keep_reads(struct tensor_map *map, size_t most);

void tensor_map_free(struct tensor_map *map);

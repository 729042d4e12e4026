/*
 * How a tensor's elements lie in the bytes that ttnn reads from a chip. ttnn puts the pages in the order of the padded
 * shape, whichever banks or cores they came from. So the bytes are the same for every way of sharding.
 */
#pragma once

#include <dprint/tensor.h>

#include "decoder/numbers/data_format.h"
#include "util/error.h"

#define MAX_TENSOR_BYTES (UINT64_C(64) << 30)

struct tensor_type {
    const char *name; /* ttnn's */
    const char *numpy;
    enum dprint_data_format format;
};

/* Null if ttnn has no such type that we know. */
const struct tensor_type *tensor_type_named(const char *name);

struct shape {
    uint32_t dimensions;
    uint32_t sizes[DPRINT_MAX_DIMENSIONS];
};

/* The last dimension is number 0. A shape has any number of ones in front. */
static inline uint32_t shape_size_from_end(const struct shape *shape, uint32_t place) {
    return place < shape->dimensions ? shape->sizes[shape->dimensions - 1 - place] : 1;
}

struct storage {
    const struct tensor_type *type;
    struct shape shape, padded;       /* the padded one may have more dimensions, in front */
    uint32_t tile_rows, tile_columns; /* zero for rows that follow each other */
    bool transposes_faces, transposes_within_faces;

    /* storage_check() sets these. */
    uint64_t element_count, byte_count;
};

/* Call it before any other use. */
bool storage_check(struct storage *storage, struct dprint_error *error);

/* A tensor's bytes, of which there are `byte_count`. */
struct stored_tensor {
    struct storage storage;
    const uint8_t *bytes;
};

/*
 * Gives `count` logical elements from the index `first` on, which must all exist. Each is a word: the bits of a
 * float32, or an integer. Every type of ttnn's fits that exactly.
 */
void tensor_read_words(const struct stored_tensor *tensor, uint64_t first, size_t count, uint32_t *words);

static inline bool tensor_type_is_float(const struct tensor_type *type) {
    return type->numpy[0] == 'f';
}

static inline double tensor_word_value(const struct tensor_type *type, uint32_t word) {
    if (tensor_type_is_float(type)) {
        return float_from_bits(word);
    }
    return type->numpy[0] == 'i' ? (double)(int32_t)word : (double)word;
}

/* Arithmetic on several words of a record at once. */
#pragma once

#include <stdint.h>
#include <string.h>

#define LANES 4u
typedef uint32_t lanes __attribute__((vector_size(4 * LANES)));

static inline lanes lanes_load(const void *words) {
    lanes loaded;
    memcpy(&loaded, words, sizeof loaded);
    return loaded;
}

/* Zigzag coding gives a small step down as many zero bytes as a small step up. */
static inline lanes lanes_zigzag(lanes steps) {
    return steps << 1 ^ -(steps >> 31);
}

static inline lanes lanes_unzigzag(lanes coded) {
    return coded >> 1 ^ -(coded & 1);
}

static inline uint32_t zigzag(uint32_t step) {
    return step << 1 ^ -(step >> 31);
}

static inline uint32_t unzigzag(uint32_t coded) {
    return coded >> 1 ^ -(coded & 1);
}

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

#define PLANE_LANES 16u
typedef uint8_t plane_bytes __attribute__((vector_size(PLANE_LANES)));

static inline plane_bytes even_bytes(plane_bytes first, plane_bytes second) {
    return __builtin_shufflevector(first, second, 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
}

/* The same byte of each of PLANE_LANES words. Plane 0 is the lowest. */
static inline plane_bytes plane_of(const uint32_t *words, uint32_t plane) {
    plane_bytes quarters[PLANE_LANES / LANES];
#pragma GCC unroll 4
    for (size_t i = 0; i < PLANE_LANES / LANES; i++) {
        quarters[i] = (plane_bytes)(lanes_load(words + i * LANES) >> 8 * plane);
    }
    return even_bytes(even_bytes(quarters[0], quarters[1]), even_bytes(quarters[2], quarters[3]));
}

static inline uint32_t zigzag(uint32_t step) {
    return step << 1 ^ -(step >> 31);
}

static inline uint32_t unzigzag(uint32_t coded) {
    return coded >> 1 ^ -(coded & 1);
}

/* What the benchmarks print. The kernels and the {fmt} loop all take their values from here. */
#pragma once

#include <stdint.h>

enum workload { INTEGER_LINES, FLOAT_LINES, BF16_TILES };

#define INTEGER_FORMAT "tile {} addr {}\n"
#define FLOAT_FORMAT "mean {} scale {:.3f}\n"
#define TILE_ADDRESS 0x80000u

static inline uint32_t scramble(uint32_t number) {
    number = (number ^ number >> 15) * 0x2C1B3C6Du;
    number = (number ^ number >> 12) * 0x297A2D39u;
    return number ^ number >> 15;
}

/* A walk through a circular buffer of 48 tiles. Each core has its own part of the tensor. */
static inline uint32_t workload_tile(uint32_t core, uint32_t line) {
    return 4096 * core + line;
}

static inline uint32_t workload_address(uint32_t core, uint32_t line) {
    return 0x18000 + 2048 * ((core + line) % 48);
}

/* Random digits and sign, and a magnitude from 1/16 to 16. */
static inline uint32_t workload_float_bits(uint32_t core, uint32_t index) {
    return (scramble(core << 24 ^ index) & 0x83FFFFFFu) + 0x3D800000u;
}

static inline float workload_float(uint32_t core, uint32_t index) {
    uint32_t bits = workload_float_bits(core, index);
    float value = 0;
    __builtin_memcpy(&value, &bits, sizeof value);
    return value;
}

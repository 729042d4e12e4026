/* The fast path of rendering: a whole line of plain numbers, into room that is known to be enough. */
#pragma once

#include "decoder/events/site.h"
#include "decoder/numbers/data_format.h"
#include "decoder/numbers/decimal.h"

/* Copies whole blocks, and so touches up to LITERAL_PADDING bytes more on both sides. Returns the end. */
static inline char *copy_padded(char *at, const char *text, size_t size) {
    memcpy(at, text, LITERAL_PADDING);
    for (size_t done = LITERAL_PADDING; __builtin_expect(done < size, 0); done += LITERAL_PADDING) {
        memcpy(at + done, text + done, LITERAL_PADDING);
    }
    return at + size;
}

/* For any kind of step but STEP_END and STEP_GENERAL. Returns the end. */
static inline __attribute__((always_inline)) char *line_write_number(char *at, const struct step *step,
                                                                     const uint32_t *words) {
    const uint32_t word = words[step->offset];
    if (__builtin_expect(step->kind == STEP_UNSIGNED, 1)) {
        return decimal_write_u32(at, word);
    }
    if (step->kind == STEP_SIGNED) {
        return decimal_write_i32(at, (int32_t)word);
    }
    if (step->kind == STEP_SHORTEST_FLOAT) {
        return decimal_write_shortest(at, float_from_bits(word));
    }
    return decimal_write_fixed(at, float_from_bits(word), step->spec.precision);
}

/* For a site whose `line_room` is not zero. Returns the end. */
static inline __attribute__((always_inline)) char *line_write(char *at, const struct site *site,
                                                              const uint32_t *words) {
    for (const struct step *step = site->steps;; step++) {
        at = copy_padded(at, step->literal, step->literal_size);
        if (step->kind == STEP_END) {
            return at;
        }
        at = line_write_number(at, step, words);
    }
}

/* For a kernel that prints something at each place of its ring. It must have printed once before. */
#pragma once

#include <stdint.h>

static inline uint32_t ring_words(void) {
    return dprint_capacity_() / 4;
}

static inline uint32_t ring_place(void) {
    return (dprint_own_.cursor - dprint_own_.start) / 4;
}

/* Prints of two and of three words, which have no text, move the cursor. Then the host empties the ring. */
static inline void ring_go_to(uint32_t place) {
    if (!dprint_is_open_()) {
        return; /* on a chip that is not selected */
    }
    while (ring_place() != place) {
        if ((place + ring_words() - ring_place()) % ring_words() % 2 == 0) {
            DPRINT("");
        } else {
            DPRINT("{}", "");
        }
    }
    while (DPRINT_HEADER_->read != dprint_read_word(dprint_own_.generation, 4 * place)) {
        dprint_refresh_l1_();
    }
}

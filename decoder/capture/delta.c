#include <dprint/wire.h>

#include "decoder/capture/format.h"

/* Headers stay as they are, so both directions find the same records. */
static inline void transform(struct delta_history *history, uint32_t source, uint32_t *words, size_t count,
                             bool encode) {
    for (size_t at = 0; at < count;) {
        uint32_t header = words[at];
        size_t length = dprint_record_words(header);
        if (length == 0 || length > count - at) {
            return;
        }
        if ((header & DPRINT_LENGTH_MASK) != DPRINT_CONTROL) {
            uint32_t *previous = history->slots[(header + source) * 0x9E3779B1u >> (32 - DELTA_SLOT_BITS)];
            for (size_t i = 1; i < length; i++) {
                /* Zigzag, so that a small step down has as many zero bytes as a small step up. */
                uint32_t word = words[at + i];
                uint32_t step = encode ? word - previous[i - 1] : word >> 1 ^ -(word & 1);
                previous[i - 1] += step;
                words[at + i] = encode ? step << 1 ^ -(step >> 31) : previous[i - 1];
            }
        }
        at += length;
    }
}

void delta_encode(struct delta_history *history, uint32_t source, uint32_t *words, size_t count) {
    transform(history, source, words, count, true);
}

void delta_decode(struct delta_history *history, uint32_t source, uint32_t *words, size_t count) {
    transform(history, source, words, count, false);
}

#include "decoder/capture/delta.h"

#include "decoder/capture/lanes.h"
#include "util/error.h"

/* Takes whole groups of words. Those past `count` leave the history alone, and what is stored for them is replaced. */
static inline void transform_words(uint32_t *history, const char *from, char *to, uint32_t count, bool encode) {
    static const uint32_t masks[2 * LANES] = {~0u, ~0u, ~0u, ~0u};
    lanes words = lanes_load(from);
    lanes previous = lanes_load(history);
    lanes steps = encode ? words - previous : lanes_unzigzag(words);
    previous += steps & lanes_load(masks + LANES - count);
    words = encode ? lanes_zigzag(steps) : previous;
    memcpy(history, &previous, sizeof previous);
    memcpy(to, &words, sizeof words);
}

/* Headers stay as they are, so both directions find the same records. */
static inline __attribute__((always_inline)) void transform(struct delta_history *history, uint32_t source,
                                                            const char *from, char *to, size_t size, bool encode) {
    size_t at = 0;
    while (size - at >= 4) {
        uint32_t header = 0;
        memcpy(&header, from + at, sizeof header);
        uint32_t words = delta_record_words(history, header);
        size_t bytes = (size_t)4 * words;
        if (words == 0 || bytes > size - at) {
            break;
        }
        if (!delta_is_print(header)) {
            memcpy(to + at, from + at, bytes);
        } else {
            uint32_t *slot = history->slots[(header + source) * 0x9E3779B1u >> (32 - DELTA_SLOT_BITS)];
            memcpy(to + at, &header, sizeof header);
            transform_words(slot, from + at + 4, to + at + 4, min_u32(words - 1, LANES), encode);
            if (words - 1 > LANES) {
                transform_words(slot + LANES, from + at + 4 + sizeof(lanes), to + at + 4 + sizeof(lanes),
                                words - 1 - LANES, encode);
            }
        }
        at += bytes;
    }
    memcpy(to + at, from + at, size - at);
}

void delta_encode(struct delta_history *history, uint32_t source, const void *from, void *to, size_t size) {
    transform(history, source, from, to, size, true);
}

void delta_decode(struct delta_history *history, uint32_t source, const void *from, void *to, size_t size) {
    transform(history, source, from, to, size, false);
}

#include "decoder/capture/packing.h"

#include "decoder/capture/column.h"
#include "decoder/events/event.h"
#include "util/error.h"

static void pack_records(struct delta_history *history, uint32_t source, const uint32_t *from, const uint32_t *to,
                         struct bytes *out) {
    size_t size = (size_t)(to - from) * 4;
    bytes_append_varint(out, size / 4);
    char *room = bytes_reserve(out, size + BATCH_PADDING);
    if (room != NULL) {
        delta_encode(history, source, from, room, size);
        out->size += size;
    }
}

/* The records up to `end` that repeat this one, which has `stride` words. */
static struct run find_run(const uint32_t *record, uint32_t stride, const uint32_t *end) {
    struct run run = {.stride = stride};
    if (!delta_is_print(*record)) {
        return run;
    }
    for (const uint32_t *at = record + stride; run.count < LONGEST_RUN && end - at >= stride && *at == *record;
         at += stride) {
        run.count++;
    }
    return run;
}

void batch_pack(struct delta_history *history, uint32_t source, const uint32_t *words, size_t size, struct bytes *out) {
    const uint32_t *end = words + size / 4;
    const uint32_t *unpacked = words;
    for (const uint32_t *record = words; record != end;) {
        const uint32_t stride = delta_record_words(history, *record);
        if (stride == 0 || stride > end - record) {
            break;
        }
        const struct run run = find_run(record, stride, end);
        const uint32_t *next = record + (size_t)(1 + run.count) * stride;
        if (run.count >= SHORTEST_RUN) {
            pack_records(history, source, unpacked, record + stride, out);
            bytes_append_varint(out, run.count);
            bytes_append_varint(out, stride);
            for (uint32_t word = 1; word < stride; word++) {
                column_pack(record + word, run, out);
            }
            unpacked = next;
        }
        record = next;
    }
    if (unpacked != end) {
        pack_records(history, source, unpacked, end, out);
    }
}

/* Adds a run to the `*size` words that are there. */
static bool unpack_run(struct cursor *packed, uint32_t *words, size_t *size, size_t capacity) {
    const uint64_t count = cursor_take_varint(packed);
    const uint64_t stride = cursor_take_varint(packed);
    if (count > LONGEST_RUN || stride == 0 || stride > *size || count * stride > capacity - *size) {
        return false;
    }
    const struct run run = {(uint32_t)count, (uint32_t)stride};
    uint32_t *before = words + *size - run.stride;
    for (size_t i = 1; i <= run.count; i++) {
        before[i * run.stride] = *before;
    }
    for (uint32_t word = 1; word < run.stride; word++) {
        if (!column_unpack(packed, run, before + word)) {
            return false;
        }
    }
    *size += count * stride;
    return true;
}

bool batch_unpack(struct delta_history *history, uint32_t source, struct cursor packed, size_t limit,
                  struct bytes *out) {
    out->size = 0;
    uint32_t *words = (uint32_t *)(void *)bytes_reserve(out, limit + BATCH_PADDING);
    size_t size = 0;
    while (words != NULL && cursor_left(&packed) != 0) {
        const uint64_t count = cursor_take_varint(&packed);
        const uint8_t *records = count > limit / 4 - size ? NULL : cursor_take(&packed, 4 * count);
        if (records == NULL || packed.failed) {
            return false;
        }
        delta_decode(history, source, records, words + size, 4 * count);
        size += count;
        if (cursor_left(&packed) != 0 && !unpack_run(&packed, words, &size, limit / 4)) {
            return false;
        }
    }
    out->size = 4 * size;
    return words != NULL;
}

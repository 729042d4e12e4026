#include "decoder/capture/column.h"

#include "decoder/capture/lanes.h"
#include "util/error.h"

#define RECORDS_PER_EXCEPTION 8u /* with more exceptions, whole planes are shorter */

/* How far each word is from the one before plus the usual step, in zigzag form. Zeros follow the last one. */
struct deviations {
    uint32_t words[1 + LONGEST_RUN + PLANE_LANES];
    uint32_t used_bits;
    uint32_t beyond[2]; /* how many do not fit into no plane, and into one */
};

static uint32_t step_after(const uint32_t *column, struct run run, size_t record) {
    return column[(record + 1) * run.stride] - column[record * run.stride];
}

/* The median of three, since a wait for the host or the end of a circular buffer makes a step of its own. */
static uint32_t usual_step(const uint32_t *column, struct run run) {
    const uint32_t a = step_after(column, run, 1);
    const uint32_t b = step_after(column, run, run.count / 2);
    const uint32_t c = step_after(column, run, run.count - 1);
    const uint32_t least = min_u32(a, b);
    const uint32_t most = a + b - least;
    return c < least ? least : min_u32(c, most);
}

static uint32_t sum_of(lanes counts) {
    return counts[0] + counts[1] + counts[2] + counts[3];
}

/* Returns the usual step. */
static uint32_t find_deviations(struct deviations *found, const uint32_t *column, struct run run) {
    uint32_t *words = found->words;
#pragma GCC unroll 4
    for (size_t i = 0; i <= run.count; i++) {
        words[i] = column[i * run.stride];
    }
    const uint32_t step = usual_step(column, run);
    for (size_t i = run.count; i < run.count + LANES; i++) {
        words[i + 1] = words[i] + step;
    }
    lanes used = {0};
    lanes beyond_none = {0};
    lanes beyond_one = {0};
    for (size_t i = 0; i < run.count; i += LANES) {
        const lanes deviations = lanes_zigzag(lanes_load(words + i + 1) - lanes_load(words + i) - step);
        memcpy(words + i, &deviations, sizeof deviations);
        used |= deviations;
        /* A true comparison is -1. */
        beyond_none -= (lanes)(deviations != 0);
        beyond_one -= (lanes)(deviations >> 8 != 0);
    }
    memset(words + run.count, 0, PLANE_LANES * sizeof *words);
    found->used_bits = used[0] | used[1] | used[2] | used[3];
    found->beyond[0] = sum_of(beyond_none);
    found->beyond[1] = sum_of(beyond_one);
    return step;
}

static uint32_t choose_planes(const struct deviations *found, uint32_t count) {
    for (uint32_t planes = 0; planes < COUNT_OF(found->beyond); planes++) {
        if (found->beyond[planes] <= count / RECORDS_PER_EXCEPTION) {
            return planes;
        }
    }
    return 4 - (uint32_t)__builtin_clz(found->used_bits) / 8;
}

static void append_plane(struct bytes *out, const uint32_t *words, uint32_t count, uint32_t plane) {
    char *room = bytes_reserve(out, count + PLANE_LANES);
    if (room == NULL) {
        return;
    }
    for (size_t i = 0; i < count; i += PLANE_LANES) {
        const plane_bytes bytes = plane_of(words + i, plane);
        memcpy(room + i, &bytes, sizeof bytes);
    }
    out->size += count;
}

static void append_exceptions(struct bytes *out, const struct deviations *found, uint32_t planes) {
    uint32_t left = planes < COUNT_OF(found->beyond) ? found->beyond[planes] : 0;
    bytes_append_varint(out, left);
    for (size_t i = 0; left != 0; i++) {
        if (found->words[i] >= 1u << 8 * planes) {
            bytes_append_varint(out, i);
            bytes_append_varint(out, found->words[i]);
            left--;
        }
    }
}

void column_pack(const uint32_t *column, struct run run, struct bytes *out) {
    struct deviations found;
    const uint32_t step = find_deviations(&found, column, run);
    const uint32_t planes = choose_planes(&found, run.count);
    bytes_append_varint(out, zigzag(step));
    bytes_append_varint(out, planes);
    for (uint32_t plane = 0; plane < planes; plane++) {
        append_plane(out, found.words, run.count, plane);
    }
    append_exceptions(out, &found, planes);
}

static bool take_planes(struct cursor *packed, uint32_t count, uint32_t *deviations) {
    const uint64_t planes = cursor_take_varint(packed);
    const uint8_t *bytes = planes > 4 ? NULL : cursor_take(packed, planes * count);
    if (bytes == NULL) {
        return false;
    }
    uint8_t padded[4][LONGEST_RUN + PLANE_LANES];
    for (size_t plane = 0; plane < 4; plane++) {
        memset(padded[plane], 0, count + PLANE_LANES);
        if (plane < planes) {
            memcpy(padded[plane], bytes + plane * count, count);
        }
    }
    /* The compiler turns an inner loop of fixed length into vector code. */
    for (size_t first = 0; first < count; first += PLANE_LANES) {
        for (size_t lane = 0; lane < PLANE_LANES; lane++) {
            const size_t i = first + lane;
            deviations[i] = padded[0][i] | (uint32_t)padded[1][i] << 8 | (uint32_t)padded[2][i] << 16 |
                            (uint32_t)padded[3][i] << 24;
        }
    }
    return true;
}

static bool take_exceptions(struct cursor *packed, uint32_t count, uint32_t *deviations) {
    const uint64_t exceptions = cursor_take_varint(packed);
    if (exceptions > count) {
        return false;
    }
    for (uint64_t i = 0; i < exceptions; i++) {
        const uint64_t index = cursor_take_varint(packed);
        if (index >= count) {
            return false;
        }
        deviations[index] = (uint32_t)cursor_take_varint(packed);
    }
    return true;
}

bool column_unpack(struct cursor *packed, struct run run, uint32_t *column) {
    uint32_t deviations[LONGEST_RUN];
    const uint32_t step = unzigzag((uint32_t)cursor_take_varint(packed));
    if (!take_planes(packed, run.count, deviations) || !take_exceptions(packed, run.count, deviations) ||
        packed->failed) {
        return false;
    }
    uint32_t value = *column;
    for (size_t i = 0; i < run.count; i++) {
        value += step + unzigzag(deviations[i]);
        column += run.stride;
        *column = value;
    }
    return true;
}

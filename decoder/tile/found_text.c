#include "decoder/tile/found_text.h"

#include <math.h>

#define MOST_LISTED 8u

const char *found_name(uint32_t found) {
    if (found == DPRINT_FOUND_NAN) {
        return "NaN";
    }
    return found == DPRINT_FOUND_INFINITY ? "infinity" : "NaN and infinity";
}

struct position {
    uint32_t row, column;
};

struct positions {
    uint32_t count;
    struct position first[MOST_LISTED];
    struct position least, most; /* the corners of the rectangle around all of them */
};

static struct positions look_for(const struct elements *elements, enum dprint_found kind) {
    struct positions seen = {.least = {UINT32_MAX, UINT32_MAX}};
    for (uint32_t row = 0; row < elements->rows; row++) {
        for (uint32_t column = 0; column < elements->columns; column++) {
            double value = elements_at(elements, row, column).value;
            if (kind == DPRINT_FOUND_NAN ? !isnan(value) : !isinf(value)) {
                continue;
            }
            if (seen.count < MOST_LISTED) {
                seen.first[seen.count] = (struct position){row, column};
            }
            seen.count++;
            seen.least = (struct position){min_u32(seen.least.row, row), min_u32(seen.least.column, column)};
            seen.most = (struct position){row, column > seen.most.column ? column : seen.most.column};
        }
    }
    return seen;
}

static void append_positions(struct bytes *out, const struct elements *elements, enum dprint_found kind) {
    struct positions seen = look_for(elements, kind);
    bool is_row = elements->type == DPRINT_TYPE_PAGES;
    bytes_printf(out, "%u %s at", seen.count, kind == DPRINT_FOUND_NAN ? "NaN" : "inf");
    for (uint32_t i = 0; i < min_u32(seen.count, MOST_LISTED); i++) {
        bytes_append_string(out, i == 0 ? " [" : ", [");
        if (!is_row) {
            bytes_printf(out, "%u, ", seen.first[i].row);
        }
        bytes_printf(out, "%u]", seen.first[i].column);
    }
    if (seen.count <= MOST_LISTED) {
        return;
    }
    bytes_printf(out, " and %u more, all in [", seen.count - MOST_LISTED);
    if (!is_row) {
        bytes_printf(out, "%u:%u, ", seen.least.row, seen.most.row + 1);
    }
    bytes_printf(out, "%u:%u]", seen.least.column, seen.most.column + 1);
}

void found_append_text(struct bytes *out, const struct elements *elements) {
    uint32_t found = elements->place.found;
    if ((found & DPRINT_FOUND_NAN) != 0) {
        append_positions(out, elements, DPRINT_FOUND_NAN);
    }
    if (found == (DPRINT_FOUND_NAN | DPRINT_FOUND_INFINITY)) {
        bytes_append_string(out, "; ");
    }
    if ((found & DPRINT_FOUND_INFINITY) != 0) {
        append_positions(out, elements, DPRINT_FOUND_INFINITY);
    }
}

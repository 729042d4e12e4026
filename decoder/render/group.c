#include "decoder/render/group.h"

#include "decoder/render/line.h"

#define FEWEST_PLANNED_LINES 8u /* for fewer, a plan costs more than it saves */
#define MAX_PLANNED_FIELDS 4u
#define PIECE_BYTES 32u

/* A number and all the text up to the next one. After a line's last number, that includes the next line's start. */
struct piece {
    struct step number;
    size_t size;
    char text[PIECE_BYTES];
};

static bool add_to_piece(struct piece *piece, const char *text, size_t size) {
    if (size > PIECE_BYTES - piece->size) {
        return false;
    }
    memcpy(piece->text + piece->size, text, size);
    piece->size += size;
    return true;
}

/* Returns the number of pieces, or zero if the site does not fit them. */
static uint32_t plan_pieces(struct piece *pieces, const char *prefix, size_t prefix_size, const struct step *steps) {
    uint32_t count = 0;
    for (; steps[count].kind != STEP_END; count++) {
        if (count == MAX_PLANNED_FIELDS) {
            return 0;
        }
        pieces[count] = (struct piece){.number = steps[count]};
        if (!add_to_piece(&pieces[count], steps[count + 1].literal, steps[count + 1].literal_size)) {
            return 0;
        }
    }
    const bool fits = count != 0 && add_to_piece(&pieces[count - 1], prefix, prefix_size) &&
                      add_to_piece(&pieces[count - 1], steps[0].literal, steps[0].literal_size);
    return fits ? count : 0;
}

/* `count` is a constant, so the inner loop unrolls. */
static inline __attribute__((always_inline)) char *write_pieces(char *restrict at, const struct piece *restrict pieces,
                                                                uint32_t count, struct print_group group) {
    const uint32_t *arguments = group.arguments;
    for (uint32_t left = group.count; left != 0; left--, arguments += group.stride) {
#pragma GCC unroll 4
        for (uint32_t i = 0; i < count; i++) {
            at = line_write_number(at, &pieces[i].number, arguments);
            memcpy(at, pieces[i].text, PIECE_BYTES);
            at += pieces[i].size;
        }
    }
    return at;
}

static char *write_by_plan(char *at, const struct piece *pieces, uint32_t count, const struct print_group *group) {
    switch (count) {
    case 1:
        return write_pieces(at, pieces, 1, *group);
    case 2:
        return write_pieces(at, pieces, 2, *group);
    case 3:
        return write_pieces(at, pieces, 3, *group);
    default:
        return write_pieces(at, pieces, MAX_PLANNED_FIELDS, *group);
    }
}

char *group_write(char *at, const char *prefix, size_t prefix_size, const struct print_group *group) {
    const struct step *first = group->site->steps;
    struct piece pieces[MAX_PLANNED_FIELDS];
    const uint32_t count = group->count >= FEWEST_PLANNED_LINES ? plan_pieces(pieces, prefix, prefix_size, first) : 0;
    if (count == 0) {
        for (uint32_t i = 0; i < group->count; i++) {
            at = line_write(copy_padded(at, prefix, prefix_size), group->site, group_arguments(group, i));
        }
        return at;
    }
    at = copy_padded(copy_padded(at, prefix, prefix_size), first->literal, first->literal_size);
    /* The last piece has begun one line too many. */
    return write_by_plan(at, pieces, count, group) - prefix_size - first->literal_size;
}

#include "decoder/hang/place_text.h"

#include <ctype.h>

#include "util/error.h"

#define MAX_RECTANGLES 4u
#define MAX_RUNS 6u
#define MAX_RANK_SETS 3u

void capitalize(struct bytes *out, size_t start) {
    if (start < out->size) {
        out->data[start] = (char)toupper((unsigned char)out->data[start]);
    }
}

static bool comes_before(struct chip_name a, struct chip_name b) {
    return a.rank != b.rank ? a.rank < b.rank : a.chip < b.chip;
}

void chip_set_add(struct chip_set *set, uint32_t rank, uint32_t chip) {
    const struct chip_name added = {rank, chip};
    size_t at = set->chips.count;
    while (at != 0 && comes_before(added, set->chips.items[at - 1])) {
        at--;
    }
    if ((at == 0 || comes_before(set->chips.items[at - 1], added)) && VECTOR_PUSH(&set->chips, added)) {
        memmove(&set->chips.items[at + 1], &set->chips.items[at], (set->chips.count - 1 - at) * sizeof added);
        set->chips.items[at] = added;
    }
}

typedef VECTOR(uint32_t) number_vector;

/* Three or more that follow each other are a range. */
static void append_numbers(struct bytes *out, const char *noun, const number_vector *numbers) {
    bytes_printf(out, "%s%s ", noun, plural(numbers->count));
    for (size_t i = 0, runs = 0; i < numbers->count; runs++) {
        size_t end = i + 1;
        while (end < numbers->count && numbers->items[end] == numbers->items[end - 1] + 1) {
            end++;
        }
        end = end - i == 2 ? i + 1 : end;
        if (runs == MAX_RUNS) {
            bytes_printf(out, " and %zu more", numbers->count - i);
            return;
        }
        bytes_printf(out, "%s%u", i == 0 ? "" : end == numbers->count ? " and " : ", ", numbers->items[i]);
        if (end - i > 1) {
            bytes_printf(out, " to %u", numbers->items[end - 1]);
        }
        i = end;
    }
}

/* Returns where the next rank starts. */
static size_t take_rank(const struct chip_set *set, size_t start, number_vector *chips) {
    size_t at = start;
    for (chips->count = 0; at < set->chips.count && set->chips.items[at].rank == set->chips.items[start].rank; at++) {
        VECTOR_PUSH(chips, set->chips.items[at].chip);
    }
    return at;
}

/* Neighbouring ranks that have the same chips are joined. */
void chip_set_append(struct bytes *out, const struct chip_set *set, enum core_naming naming) {
    SCOPED_MEMORY number_vector chips = {0};
    SCOPED_MEMORY number_vector next_chips = {0};
    SCOPED_MEMORY number_vector ranks = {0};
    for (size_t at = 0, sets = 0; at < set->chips.count; sets++) {
        if (sets == MAX_RANK_SETS) {
            bytes_printf(out, " and %zu more", set->chips.count - at);
            return;
        }
        take_rank(set, at, &chips);
        for (ranks.count = 0; at < set->chips.count;) {
            const size_t end = take_rank(set, at, &next_chips);
            if (ranks.count != 0 && (chips.count != next_chips.count || chips.count == 0 ||
                                     memcmp(chips.items, next_chips.items, chips.count * sizeof *chips.items) != 0)) {
                break;
            }
            VECTOR_PUSH(&ranks, set->chips.items[at].rank);
            at = end;
        }
        bytes_append_string(out, sets == 0 ? "" : ", and ");
        append_numbers(out, "chip", &chips);
        if (naming == NAME_RANK) {
            append_numbers(out, " of rank", &ranks);
        }
    }
}

struct core_rectangle {
    struct dprint_core first;
    uint32_t last_x, last_y;
};
typedef VECTOR(struct core_rectangle) rectangle_vector;

/* Joins neighbours in one row to the rectangle above them, if they are equally wide. */
static void add_row(rectangle_vector *rectangles, struct core_rectangle row) {
    VECTOR_FOR(above, rectangles) {
        if (above->first.x == row.first.x && above->last_x == row.last_x && above->last_y + 1 == row.last_y) {
            above->last_y = row.last_y;
            return;
        }
    }
    VECTOR_PUSH(rectangles, row);
}

static void append_rectangles(struct bytes *out, const struct hang_core *const *cores, size_t count) {
    SCOPED_MEMORY rectangle_vector rectangles = {0};
    for (size_t i = 0; i < count;) {
        const struct dprint_core first = cores[i++]->core;
        struct core_rectangle row = {first, first.x, first.y};
        for (; i < count && cores[i]->core.x == row.last_x + 1 && cores[i]->core.y == row.last_y; i++) {
            row.last_x++;
        }
        add_row(&rectangles, row);
    }
    for (size_t i = 0; i < rectangles.count && i < MAX_RECTANGLES; i++) {
        const struct core_rectangle *rectangle = &rectangles.items[i];
        bytes_printf(out, "%s%u,%u", i == 0 ? "" : "; ", rectangle->first.x, rectangle->first.y);
        if (rectangle->last_x != rectangle->first.x || rectangle->last_y != rectangle->first.y) {
            bytes_printf(out, " to %u,%u", rectangle->last_x, rectangle->last_y);
        }
    }
    bytes_append_string(out, rectangles.count > MAX_RECTANGLES ? "; and more" : "");
}

/* How many cores each chip has, if all have the same ones; otherwise zero. */
static size_t count_on_each_chip(const struct group *group, size_t chips) {
    const struct hang_core *const *cores = group->cores.items;
    const size_t each = chips == 0 || group->cores.count % chips != 0 ? 0 : group->cores.count / chips;
    for (size_t i = 0; each != 0 && i < group->cores.count; i++) {
        if (!cores_share_chip(cores[i], cores[i - i % each]) || cores[i]->core.x != cores[i % each]->core.x ||
            cores[i]->core.y != cores[i % each]->core.y) {
            return 0;
        }
    }
    return each;
}

static void append_on_like_chips(struct bytes *out, const struct group *group, enum core_naming naming) {
    const char *noun = core_type_get(group->cores.items[0]->core.type)->noun;
    SCOPED(chip_set) chips = {0};
    VECTOR_FOR(core, &group->cores) {
        chip_set_add(&chips, (*core)->rank, (*core)->core.chip);
    }
    const size_t each = count_on_each_chip(group, chips.chips.count);
    if (each == 0) {
        bytes_printf(out, "%zu %ss", group->cores.count, noun);
    } else if (each == 1) {
        bytes_printf(out, "%s ", noun);
        append_rectangles(out, group->cores.items, 1);
    } else {
        bytes_printf(out, "%zu %ss (", each, noun);
        append_rectangles(out, group->cores.items, each);
        bytes_append_char(out, ')');
    }
    if (naming != NAME_CORE) {
        bytes_append_string(out, each > 1 && chips.chips.count > 1 ? " of each of " : " of ");
        chip_set_append(out, &chips, naming);
    }
}

/* Two chips with different cores, as at the ends of a line, are still worth naming one by one. */
void group_append_cores(struct bytes *out, const struct group *group, enum core_naming naming) {
    const struct hang_core **cores = group->cores.items;
    const size_t count = group->cores.count;
    size_t split = 1;
    while (split < count && cores_share_chip(cores[split], cores[0])) {
        split++;
    }
    if (split == count || !cores_share_chip(cores[split], cores[count - 1]) || count_on_each_chip(group, 2) != 0) {
        append_on_like_chips(out, group, naming);
        return;
    }
    append_on_like_chips(out, &(struct group){.cores = {.items = cores, .count = split}}, naming);
    bytes_append_string(out, " and ");
    append_on_like_chips(out, &(struct group){.cores = {.items = cores + split, .count = count - split}}, naming);
}

void core_append_name(struct bytes *out, const struct hang_core *core, enum core_naming naming) {
    group_append_cores(out, &(struct group){.cores = {.items = &core, .count = 1}}, naming);
}

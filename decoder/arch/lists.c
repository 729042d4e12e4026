#include "decoder/arch/lists.h"

#include <stdio.h>
#include <string.h>

bool list_parse_items(struct scanner *scanner, bool (*parse_item)(struct scanner *, void *), void *list) {
    uint32_t count = 0;
    do {
        if (++count > MAX_LIST_ITEMS) {
            return dprint_fail(scanner->error, DPRINT_ERROR_USAGE, "%s has more than the limit of %u items",
                               scanner->name, MAX_LIST_ITEMS);
        }
        if (!parse_item(scanner, list)) {
            return false;
        }
        scanner_take_any(scanner, LIST_SEPARATORS);
    } while (scanner_peek(scanner) != 0);
    return true;
}

static bool take_dash(struct scanner *scanner) {
    return scanner_take(scanner, "-") || scanner_take(scanner, "..");
}

/* `labels` may stand before the two numbers. */
static bool parse_point(struct scanner *scanner, const char *const labels[2], uint32_t *x, uint32_t *y) {
    bool enclosed = scanner_take(scanner, "(");
    scanner_take(scanner, labels[0]);
    if (!scanner_expect_u32(scanner, x)) {
        return false;
    }
    if (enclosed) {
        scanner_take_any(scanner, ",;"); /* in parentheses, a space is enough */
    } else if (!scanner_expect(scanner, ",")) {
        return false;
    }
    scanner_take(scanner, labels[1]);
    if (!scanner_expect_u32(scanner, y)) {
        return false;
    }
    return !enclosed || scanner_expect(scanner, ")");
}

static bool add_rectangle(struct scanner *scanner, struct core_list *list, struct rectangle corners) {
    struct rectangle ordered = {min_u32(corners.x0, corners.x1), min_u32(corners.y0, corners.y1),
                                corners.x0 > corners.x1 ? corners.x0 : corners.x1,
                                corners.y0 > corners.y1 ? corners.y0 : corners.y1};
    return VECTOR_PUSH(&list->rectangles, ordered) || fail_memory(scanner->error);
}

static bool parse_rectangle(struct scanner *scanner, const char *const labels[2], struct core_list *list) {
    struct rectangle corners = {0};
    if (!parse_point(scanner, labels, &corners.x0, &corners.y0)) {
        return false;
    }
    corners.x1 = corners.x0;
    corners.y1 = corners.y0;
    if (take_dash(scanner) && !parse_point(scanner, labels, &corners.x1, &corners.y1)) {
        return false;
    }
    return add_rectangle(scanner, list, corners);
}

static bool parse_cores(struct scanner *scanner, void *context) {
    struct core_list *list = context;
    if (scanner_take(scanner, "all")) {
        list->workers = true;
        list->dispatchers = true;
    } else if (scanner_take(scanner, "workers") || scanner_take(scanner, "worker")) {
        list->workers = true;
    } else if (scanner_take(scanner, "dispatch")) {
        list->dispatchers = true;
    } else if (!scanner_take(scanner, "n/a") && !scanner_take(scanner, "none")) {
        return parse_rectangle(scanner, (const char *const[]){"x=", "y="}, list);
    }
    return true;
}

bool core_list_parse(struct core_list *list, const char *name, const char *text, struct dprint_error *error) {
    struct scanner scanner;
    return scanner_open(&scanner, name, text,
                        "x,y or (x,y); a rectangle (x1,y1)-(x2,y2); a list of those; all, worker, dispatch or none",
                        error) &&
           list_parse_items(&scanner, parse_cores, list);
}

bool core_list_has(const struct core_list *list, uint32_t x, uint32_t y, bool dispatch) {
    VECTOR_FOR(cores, &list->rectangles) {
        if (x >= cores->x0 && x <= cores->x1 && y >= cores->y0 && y <= cores->y1) {
            return true;
        }
    }
    return dispatch ? list->dispatchers : list->workers;
}

static bool parse_mesh_place(struct scanner *scanner, void *list) {
    return parse_rectangle(scanner, (const char *const[]){"", ""}, list);
}

static bool parse_node(struct scanner *scanner, void *list) {
    return parse_rectangle(scanner, (const char *const[]){"M", "D"}, list);
}

bool mesh_list_parse(struct core_list *list, bool as_nodes, const char *name, const char *text,
                     struct dprint_error *error) {
    struct scanner scanner;
    if (!scanner_open(&scanner, name, text,
                      as_nodes ? "(M0,D0); a list of those; all" : "(row,column); a list of those; all", error)) {
        return false;
    }
    if (scanner_take(&scanner, "all")) {
        list->workers = true;
        return scanner_expect_end(&scanner);
    }
    return list_parse_items(&scanner, as_nodes ? parse_node : parse_mesh_place, list);
}

bool number_list_parse_range(struct scanner *scanner, number_list *list) {
    uint32_t first = 0;
    if (!scanner_expect_u32(scanner, &first)) {
        return false;
    }
    uint32_t last = first;
    if (take_dash(scanner) && !scanner_expect_u32(scanner, &last)) {
        return false;
    }
    struct number_range range = {min_u32(first, last), first > last ? first : last};
    return VECTOR_PUSH(list, range) || fail_memory(scanner->error);
}

static bool parse_numbers(struct scanner *scanner, void *list) {
    return number_list_parse_range(scanner, list);
}

bool number_list_parse(number_list *list, const char *name, const char *text, struct dprint_error *error) {
    struct scanner scanner;
    if (!scanner_open(&scanner, name, text, "a number; a range such as 0-3; a list of those; all", error)) {
        return false;
    }
    if (scanner_take(&scanner, "all")) {
        return scanner_expect_end(&scanner);
    }
    return list_parse_items(&scanner, parse_numbers, list);
}

bool number_list_has(const number_list *list, uint32_t number) {
    VECTOR_FOR(range, list) {
        if (number >= range->first && number <= range->last) {
            return true;
        }
    }
    return list->count == 0;
}

/* The longest word that the text begins with, and the RISCs that it stands for. */
struct risc_match {
    const struct scanner *start;
    struct scanner after;
    size_t length;
    struct risc_list riscs;
};

static void try_word(struct risc_match *match, const char *word, uint32_t core_type, uint32_t mask) {
    struct scanner attempt = *match->start;
    size_t length = strlen(word);
    if (length < match->length || !scanner_take(&attempt, word)) {
        return;
    }
    if (length > match->length) {
        *match = (struct risc_match){.start = match->start, .after = attempt, .length = length};
    }
    match->riscs.masks[core_type] |= mask;
}

/* "TR0" also answers to "TR" and "TR*". */
static void try_name(struct risc_match *match, const char *name, uint32_t core_type, uint32_t risc) {
    char family[16];
    size_t stem = strcspn(name, "0123456789");
    try_word(match, name, core_type, 1u << risc);
    if (name[stem] == 0) {
        return;
    }
    snprintf(family, sizeof family, "%.*s*", (int)stem, name);
    try_word(match, family, core_type, 1u << risc);
    family[stem] = 0;
    try_word(match, family, core_type, 1u << risc);
}

/* A list is parsed before the chip is known, so the names of every architecture are valid. */
static void try_names_of_all_archs(struct risc_match *match) {
    for (uint32_t id = 0; id < DPRINT_ARCH_COUNT; id++) {
        for (uint32_t type = 0; type < DPRINT_CORE_TYPE_COUNT; type++) {
            FOR_EACH_RISC(risc, arch_risc_mask(arch_get(id), type)) {
                struct risc_kind kind = arch_risc(arch_get(id), type, risc);
                try_name(match, kind.name, type, risc);
                try_name(match, kind.long_name, type, risc);
            }
        }
    }
}

static void try_other_words(struct risc_match *match) {
    try_word(match, "UNPACK", DPRINT_TENSIX, 1u << DPRINT_TRISC0);
    try_word(match, "MATH", DPRINT_TENSIX, 1u << DPRINT_TRISC1);
    try_word(match, "PACK", DPRINT_TENSIX, 1u << DPRINT_TRISC2);
    /* tt-metal accepts the RISCs of DRAM cores, which are not served here. */
    try_word(match, "DR", DPRINT_TENSIX, 0);
    try_word(match, "DRISC", DPRINT_TENSIX, 0);
    for (uint32_t type = 0; type < DPRINT_CORE_TYPE_COUNT; type++) {
        try_word(match, "ALL", type, UINT32_MAX);
    }
}

/* tt-metal looks for substrings, so names may run together, and any punctuation may separate them. */
static bool parse_riscs(struct scanner *scanner, void *context) {
    struct risc_list *list = context;
    struct risc_match match = {.start = scanner};
    try_names_of_all_archs(&match);
    try_other_words(&match);
    if (match.length == 0 || scanner_take_any(&match.after, "0123456789")) {
        return scanner_refuse(scanner, "the name of a RISC");
    }
    *scanner = match.after;
    scanner_take_any(scanner, "/:&_");
    for (size_t type = 0; type < DPRINT_CORE_TYPE_COUNT; type++) {
        list->masks[type] |= match.riscs.masks[type];
    }
    return true;
}

bool risc_list_parse(struct risc_list *list, const char *name, const char *text, struct dprint_error *error) {
    struct scanner scanner;
    *list = (struct risc_list){0};
    return scanner_open(&scanner, name, text,
                        "BR, NC, TR0, TR1, TR2, TR*, ER0, ER1, ER*; long names such as BRISC; a list of those; all",
                        error) &&
           list_parse_items(&scanner, parse_riscs, list);
}

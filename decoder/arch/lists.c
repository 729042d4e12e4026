#include "decoder/arch/lists.h"

#include <string.h>

#define SEPARATORS ",;+|"

/* Parses one item after another. A separator is optional where the items can be told apart without one. */
static bool parse_items(struct scanner *scanner, bool (*parse_item)(struct scanner *, void *), void *list) {
    uint32_t count = 0;
    do {
        if (++count > MAX_LIST_ITEMS) {
            return dprint_fail(scanner->error, DPRINT_ERROR_USAGE, "%s has more than the limit of %u items",
                               scanner->name, MAX_LIST_ITEMS);
        }
        if (!parse_item(scanner, list)) {
            return false;
        }
        scanner_take_any(scanner, SEPARATORS);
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
    if (!scanner_expect_u32(scanner, x) ||
        (!scanner_take_any(scanner, enclosed ? ",;" : ",") && !enclosed && !scanner_expect(scanner, ","))) {
        return false;
    }
    scanner_take(scanner, labels[1]);
    return scanner_expect_u32(scanner, y) && (!enclosed || scanner_expect(scanner, ")"));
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
    return (!take_dash(scanner) || parse_point(scanner, labels, &corners.x1, &corners.y1)) &&
           add_rectangle(scanner, list, corners);
}

static bool parse_cores(struct scanner *scanner, void *context) {
    struct core_list *list = context;
    bool all = scanner_take(scanner, "all");
    bool workers = all || scanner_take(scanner, "workers") || scanner_take(scanner, "worker");
    bool dispatchers = all || (!workers && scanner_take(scanner, "dispatch"));
    list->workers |= workers;
    list->dispatchers |= dispatchers;
    if (workers || dispatchers || scanner_take(scanner, "n/a") || scanner_take(scanner, "none")) {
        return true;
    }
    return parse_rectangle(scanner, (const char *const[]){"x=", "y="}, list);
}

bool core_list_parse(struct core_list *list, const char *name, const char *text, struct dprint_error *error) {
    struct scanner scanner;
    return scanner_open(&scanner, name, text,
                        "x,y or (x,y); a rectangle (x1,y1)-(x2,y2); a list of those; all, worker, dispatch or none",
                        error) &&
           parse_items(&scanner, parse_cores, list);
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
    list->workers = scanner_take(&scanner, "all");
    return list->workers ? scanner_expect_end(&scanner)
                         : parse_items(&scanner, as_nodes ? parse_node : parse_mesh_place, list);
}

static bool parse_numbers(struct scanner *scanner, void *context) {
    number_list *list = context;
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

bool number_list_parse(number_list *list, const char *name, const char *text, struct dprint_error *error) {
    struct scanner scanner;
    if (!scanner_open(&scanner, name, text, "a number; a range such as 0-3; a list of those; all", error)) {
        return false;
    }
    return scanner_take(&scanner, "all") ? scanner_expect_end(&scanner) : parse_items(&scanner, parse_numbers, list);
}

bool number_list_has(const number_list *list, uint32_t number) {
    VECTOR_FOR(range, list) {
        if (number >= range->first && number <= range->last) {
            return true;
        }
    }
    return list->count == 0;
}

#define TENSIX_NAMES(index, name, long_name, compute) {name, {{1u << (index), 0}}}, {long_name, {{1u << (index), 0}}},
#define ETHERNET_NAMES(index, name, long_name, compute) {name, {{0, 1u << (index)}}}, {long_name, {{0, 1u << (index)}}},
#define OR_COMPUTE(index, name, long_name, compute) | (uint32_t)(compute) << (index)
#define COMPUTE_RISCS (0 DPRINT_TENSIX_RISCS(OR_COMPUTE))

static const struct risc_word {
    const char *word;
    struct risc_list riscs;
} risc_words[] = {
    DPRINT_TENSIX_RISCS(TENSIX_NAMES) DPRINT_ETHERNET_RISCS(ETHERNET_NAMES) /* the single RISCs */
    {"UNPACK", {{1u << DPRINT_TRISC0, 0}}},
    {"MATH", {{1u << DPRINT_TRISC1, 0}}},
    {"PACK", {{1u << DPRINT_TRISC2, 0}}},
    {"TR", {{COMPUTE_RISCS, 0}}},
    {"TR*", {{COMPUTE_RISCS, 0}}},
    {"TRISC", {{COMPUTE_RISCS, 0}}},
    {"TRISC*", {{COMPUTE_RISCS, 0}}},
    {"ER", {{0, UINT32_MAX}}},
    {"ER*", {{0, UINT32_MAX}}},
    {"ERISC", {{0, UINT32_MAX}}},
    {"ERISC*", {{0, UINT32_MAX}}},
    {"DR", {{0, 0}}}, /* valid in tt-metal; DRAM cores are not served here */
    {"DRISC", {{0, 0}}},
    {"ALL", {{UINT32_MAX, UINT32_MAX}}},
};

/* tt-metal looks for substrings, so names may run together, and any punctuation may part them. */
static bool parse_riscs(struct scanner *scanner, void *context) {
    struct risc_list *list = context;
    const struct risc_word *longest = NULL;
    for (const struct risc_word *word = risc_words; word < risc_words + COUNT_OF(risc_words); word++) {
        struct scanner attempt = *scanner;
        if (scanner_take(&attempt, word->word) && (longest == NULL || strlen(word->word) > strlen(longest->word))) {
            longest = word;
        }
    }
    struct scanner after = *scanner;
    if (longest == NULL || (scanner_take(&after, longest->word) && scanner_take_any(&after, "0123456789"))) {
        return scanner_refuse(scanner, "the name of a RISC");
    }
    *scanner = after;
    scanner_take_any(scanner, "/:&_");
    for (size_t type = 0; type < DPRINT_CORE_TYPE_COUNT; type++) {
        list->masks[type] |= longest->riscs.masks[type];
    }
    return true;
}

bool risc_list_parse(struct risc_list *list, const char *name, const char *text, struct dprint_error *error) {
    struct scanner scanner;
    *list = (struct risc_list){0};
    return scanner_open(&scanner, name, text,
                        "BR, NC, TR0, TR1, TR2, TR*, ER0, ER1, ER*; long names such as BRISC; a list of those; all",
                        error) &&
           parse_items(&scanner, parse_riscs, list);
}

/* The lists that variables and flags share: of cores, of numbers and of RISCs. */
#pragma once

#include "decoder/arch/arch.h"
#include "util/scanner.h"
#include "util/vector.h"

#define MAX_LIST_ITEMS 4096u
#define LIST_SEPARATORS ",;+|"

/* Parses one item after another. A separator is optional where the items can be told apart without one. */
bool list_parse_items(struct scanner *scanner, bool (*parse_item)(struct scanner *, void *), void *list);

struct rectangle {
    uint32_t x0, y0, x1, y1; /* inclusive */
};

/* Each list starts zeroed, and its storage is the caller's to free, also on failure. */
struct core_list {
    bool workers, dispatchers;
    VECTOR(struct rectangle) rectangles;
};
bool core_list_parse(struct core_list *list, const char *name, const char *text, struct dprint_error *error);
bool core_list_has(const struct core_list *list, uint32_t x, uint32_t y, bool dispatch);

/* (row,column) of a mesh, or with `as_nodes` (M<mesh>,D<device>). `all` sets `workers`. */
bool mesh_list_parse(struct core_list *list, bool as_nodes, const char *name, const char *text,
                     struct dprint_error *error);

struct number_range {
    uint32_t first, last;
};

/* An empty list stands for `all`. */
typedef VECTOR(struct number_range) number_list;
bool number_list_parse(number_list *list, const char *name, const char *text, struct dprint_error *error);
bool number_list_parse_range(struct scanner *scanner, number_list *list); /* one item, as "3" or "0-3" */
bool number_list_has(const number_list *list, uint32_t number);

struct risc_list {
    uint32_t masks[DPRINT_CORE_TYPE_COUNT];
};
#define ALL_RISCS ((struct risc_list){FOR_ALL_CORE_TYPES(UINT32_MAX, UINT32_MAX)})
bool risc_list_parse(struct risc_list *list, const char *name, const char *text, struct dprint_error *error);

/* The lowest RISC of a mask first. */
#define FOR_EACH_RISC(risc, mask) \
    for (uint32_t risc = 0; (risc) < DPRINT_MAX_RISCS && (mask) >> (risc) != 0; (risc)++) \
        if (((mask) >> (risc)&1) != 0)

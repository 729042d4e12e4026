/* Ops as people name them: by id, by name, by ttnn call or by Python line. */
#pragma once

#include "decoder/arch/lists.h"
#include "decoder/events/event.h"

/* A name, a file with lines, or both. */
struct op_pattern {
    char *text;        /* as it was given */
    char *name, *file; /* each may be null */
    number_list lines;
    bool has_matched;
};

/* It starts zeroed. */
struct op_list {
    bool has_all;
    number_list ids;
    VECTOR(struct op_pattern) patterns;
};

/* Adds the items of a text. `name` is the option's, for a refusal. */
bool op_list_parse(struct op_list *list, const char *name, const char *text, struct dprint_error *error);

/* Whether any id from `first` to `last` is listed. */
bool op_list_has_id(const struct op_list *list, uint32_t first, uint32_t last);

/* Whether a pattern matches the op's name, its call, or the line of that or of a caller. Names may have commas between.
 */
bool op_list_matches(struct op_list *list, struct op_texts texts);

void op_list_free(struct op_list *list);

/* Either path may be the longer one: a build or a script may name a file more fully than the user does, or less. */
bool paths_name_one_file(const char *a, const char *b);

/* The lines of a group of prints, each with a prefix. */
#pragma once

#include "decoder/events/bundle.h"

#define PREFIX_ROOM 80u /* includes LITERAL_PADDING */

/* The room that group_write() needs. */
static inline size_t group_room(const struct print_group *group) {
    return (size_t)(group->count + 1) * (PREFIX_ROOM + group->site->line_room);
}

/* Returns the end. */
char *group_write(char *at, const char *prefix, size_t prefix_size, const struct print_group *group);

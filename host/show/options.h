/* The options of the commands that show records. */
#pragma once

#include "host/tool/option_values.h"
#include "util/bytes.h"

/* As dprint_filter_add() takes it. */
struct filter_term {
    const char *name, *value;
};
typedef VECTOR(struct filter_term) filter_terms;

#define FORMAT_CHOICES "text|json|trace"     /* enum dprint_output */
#define PREFIX_CHOICES "current|legacy|none" /* enum dprint_prefix */
#define TILES_CHOICES "values|heatmap|stats" /* enum dprint_tiles */
#define STATS_BY_CHOICES "site|op|kernel"    /* enum dprint_grouping */
#define COLOR_CHOICES "auto|always|never"
enum { COLOR_AUTO, COLOR_ALWAYS, COLOR_NEVER };

struct show_options {
    filter_terms filters;
    struct bytes pattern;   /* of each --grep, one to a line. Its data is null without one */
    const char *npy_folder; /* or null */
    struct chosen format, prefix, tiles, stats_by, color;
    bool stats, time, location, context, quiet;
};

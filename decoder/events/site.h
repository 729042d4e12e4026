/* A print site, parsed once into the steps that render it. */
#pragma once

#include <dprint/format_syntax.h>
#include <dprint/record.h>

#include "util/bytes.h"
#include "util/vector.h"

#define MAX_SITE_BYTES 65536u

/* How a report of tt-metal's LLK sanitizer begins. Its level follows. */
#define SANITIZER_TITLE "\u250C\u2500[ llk::san ]\u2500[ "

/* A literal may be read in whole blocks of this size, past its end. */
#define LITERAL_PADDING 16u

struct parameter {
    enum dprint_type type;
    enum dprint_type base; /* an enum's integer type; otherwise the same as `type` */
    uint32_t offset;       /* of its fixed words */
    bool placed;           /* a struct dprint_wire_place follows those of a tile */
    const char *enum_name;
    struct bytes enumerators; /* (varint value, name field)... */
};

/* Besides STEP_GENERAL: a word in plain decimal, and a float with the fewest digits or with a few fixed places. */
enum step_kind { STEP_END, STEP_UNSIGNED, STEP_SIGNED, STEP_SHORTEST_FLOAT, STEP_FIXED_FLOAT, STEP_GENERAL };

/* A literal, then an argument. */
struct step {
    const char *literal;
    uint32_t literal_size;
    enum step_kind kind;
    uint32_t parameter, offset;
    struct dprint_spec spec;
};

struct frame_table {
    uint32_t risc;
    struct bytes ranges;
};

struct site {
    struct dprint_site view;
    enum dprint_site_kind kind;
    struct bytes entry; /* as in the ELF file */
    size_t format_size;

    struct parameter *parameters;
    uint32_t parameter_count;
    uint32_t fixed_words;
    bool has_data; /* beyond the fixed words */

    struct step *steps;
    char *literals, *enum_names;
    bool plain_line;    /* the text is always one line, with its end, and no control bytes */
    uint32_t line_room; /* if it has no STEP_GENERAL either, the room that this line needs */

    const char *fault;  /* why its records cannot be shown, if so */
    struct site *rival; /* another site with the same id */
    bool reported;
    bool opens_sanitizer_report;
    uint32_t reported_op; /* of such a site: the latest op that has had a notice */

    VECTOR(struct frame_table) frame_tables; /* one for each kernel that has the site */
};

uint32_t site_entry_id(const void *entry, size_t size);

/* Null if the entry is malformed or memory ran out. A wrong format is not malformed: it sets `fault`. */
struct site *site_create(const void *entry, size_t size);
void site_destroy(struct site *site);

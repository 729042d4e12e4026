#include "host/exec/mesh_files.h"

#include <ctype.h>

#include "util/error.h"
#include "util/scoped.h"

#define MAX_NUMBERS 4096u /* in one line */

typedef VECTOR(uint32_t) number_vector;

static const char *next_line(const char *line) {
    line += strcspn(line, "\n");
    return line + (*line != 0);
}

/* What follows the key, if the line has that one. Otherwise null. */
static const char *value_of(const char *line, const char *key) {
    line += strspn(line, " -");
    return strncmp(line, key, strlen(key)) == 0 && line[strlen(key)] == ':' ? line + strlen(key) + 1 : NULL;
}

/* All numbers up to the line's end. It takes null. */
static void read_numbers(const char *at, number_vector *numbers) {
    numbers->count = 0;
    while (at != NULL && *at != 0 && *at != '\n' && numbers->count < MAX_NUMBERS) {
        if (isdigit((unsigned char)*at)) {
            VECTOR_PUSH(numbers, (uint32_t)min_u64(strtoull(at, NULL, 10), UINT32_MAX));
            at += strspn(at, "0123456789");
        } else {
            at++;
        }
    }
}

/* Chips are listed row by row. A shape of one dimension is one row. */
static void add_mesh(const number_vector *chips, const number_vector *shape, mesh_place_vector *places) {
    const uint32_t columns = shape->count == 0 || shape->count > 2 ? 0 : shape->items[shape->count - 1];
    const uint64_t rows = shape->count == 2 ? shape->items[0] : 1;
    /* A mesh that spans hosts may list only this host's chips, and their places are not known then. */
    for (uint32_t i = 0; i < chips->count && rows * columns == chips->count; i++) {
        VECTOR_PUSH(places, (struct mesh_place){chips->items[i], i / columns, i % columns});
    }
}

void mesh_parse_opened(const char *text, mesh_place_vector *places) {
    SCOPED_MEMORY number_vector chips = {0};
    SCOPED_MEMORY number_vector shape = {0};
    bool is_part = false;
    for (const char *line = text;; line = next_line(line)) {
        if (*line == '-' || *line == 0) {
            add_mesh(&chips, is_part ? &(number_vector){0} : &shape, places);
            chips.count = shape.count = 0;
            is_part = false;
        }
        if (*line == 0) {
            return;
        }
        is_part |= value_of(line, "parent_mesh_id") != NULL;
        if (value_of(line, "devices") != NULL) {
            read_numbers(line, &chips);
        } else if (value_of(line, "shape") != NULL) {
            read_numbers(line, &shape);
        }
    }
}

void mesh_parse_system(const char *text, mesh_place_vector *places) {
    SCOPED_MEMORY number_vector numbers = {0};
    for (const char *line = text; *line != 0; line = next_line(line)) {
        read_numbers(line, &numbers);
        if (numbers.count == 3) {
            VECTOR_PUSH(places, (struct mesh_place){numbers.items[0], numbers.items[1], numbers.items[2]});
        }
    }
}

static uint32_t number_at(const char *value) {
    return (uint32_t)min_u64(strtoull(value, NULL, 10), UINT32_MAX);
}

/* A file that names one host is this one's, whatever tt-metal calls it. */
void mesh_parse_nodes(const char *text, const char *host, mesh_place_vector *places) {
    const char *first_host = strstr(text, "hostname:");
    const bool has_other_hosts = first_host != NULL && strstr(first_host + 1, "hostname:") != NULL;
    bool is_here = false;
    struct mesh_place place = {0};
    for (const char *line = text, *value = NULL; *line != 0; line = next_line(line)) {
        if ((value = value_of(line, "hostname")) != NULL) {
            value += strspn(value, " ");
            is_here =
                !has_other_hosts || (strcspn(value, "\n") == strlen(host) && strncmp(value, host, strlen(host)) == 0);
        } else if ((value = value_of(line, "umd_chip_id")) != NULL) {
            place.chip = number_at(value);
        } else if ((value = value_of(line, "mesh_id")) != NULL) {
            place.first = number_at(value);
        } else if ((value = value_of(line, "chip_id")) != NULL && is_here) {
            place.second = number_at(value);
            VECTOR_PUSH(places, place);
        }
    }
}

const struct mesh_place *mesh_find_chip(const mesh_place_vector *places, uint32_t chip) {
    for (size_t i = places->count; i-- > 0;) {
        if (places->items[i].chip == chip) {
            return &places->items[i];
        }
    }
    return NULL;
}

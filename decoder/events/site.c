#include "decoder/events/site.h"

#include <stdlib.h>

#include "decoder/numbers/decimal.h"

uint32_t site_entry_id(const void *entry, size_t size) {
    uint32_t hash = DPRINT_HASH_START;
    for (size_t i = 0; i < size; i++) {
        hash = dprint_hash_byte(hash, ((const uint8_t *)entry)[i]);
    }
    return dprint_site_id(hash);
}

static bool is_integer(int type) {
    return (dprint_type_category(type) & (DPRINT_CATEGORY_SIGNED | DPRINT_CATEGORY_UNSIGNED)) != 0;
}

/* `types` is the site's own copy, in which enum names get their NULs. */
static const char *parse_parameters(struct site *site, char *types) {
    while (*types != 0) {
        if (site->parameter_count == DPRINT_MAX_ARGUMENTS) {
            return "it has too many arguments";
        }
        struct parameter *parameter = &site->parameters[site->parameter_count++];
        parameter->type = parameter->base = (enum dprint_type)(uint8_t)*types++;
        uint32_t category = dprint_type_category((int)parameter->type);
        if (category == DPRINT_CATEGORY_ENUM) {
            char *name_end = strchr(types, ';');
            if (name_end == NULL || !is_integer(*types)) {
                return "an enum's type is malformed";
            }
            parameter->base = (enum dprint_type)(uint8_t)*types;
            parameter->enum_name = types + 1;
            *name_end = 0;
            types = name_end + 1;
        } else if (category == 0) {
            return "it has a type that this version does not know";
        }
        parameter->offset = site->fixed_words;
        site->fixed_words += dprint_type_words((int)parameter->base);
        site->has_data |= category == DPRINT_CATEGORY_STRING || category == DPRINT_CATEGORY_ELEMENTS;
        if (parameter->type == DPRINT_TYPE_PLACED_TILE) {
            parameter->placed = true;
            parameter->type = parameter->base = DPRINT_TYPE_TILE;
        }
    }
    return NULL;
}

static const char *check_format(const struct site *site) {
    static const char *const texts[] = {
        [DPRINT_FORMAT_OK] = NULL,
        [DPRINT_BAD_BRACE] = DPRINT_BAD_BRACE_TEXT,
        [DPRINT_MIXED_INDEXING] = DPRINT_MIXED_INDEXING_TEXT,
        [DPRINT_INDEX_TOO_HIGH] = DPRINT_INDEX_TOO_HIGH_TEXT,
        [DPRINT_UNUSED_ARGUMENT] = DPRINT_UNUSED_ARGUMENT_TEXT,
        [DPRINT_WRONG_COUNT] = DPRINT_WRONG_COUNT_TEXT,
        [DPRINT_SPEC_MISFIT] = DPRINT_SPEC_MISFIT_TEXT,
        [DPRINT_TOO_WIDE] = DPRINT_TOO_WIDE_TEXT,
    };
    uint32_t categories[DPRINT_MAX_ARGUMENTS] = {0};
    for (uint32_t i = 0; i < site->parameter_count; i++) {
        categories[i] = dprint_type_category((int)site->parameters[i].type);
    }
    return texts[dprint_format_check(site->view.format, (uint32_t)site->format_size, categories,
                                     site->parameter_count)];
}

static enum step_kind step_kind_of(const struct parameter *parameter, const struct dprint_spec *spec) {
    if (spec->width != 0 || spec->alternate || dprint_is_one_of(spec->sign, "+ ")) {
        return STEP_GENERAL;
    }
    if (parameter->type == DPRINT_TYPE_F32 && spec->type == 0 && spec->precision < 0) {
        return STEP_SHORTEST_FLOAT;
    }
    if (parameter->type == DPRINT_TYPE_F32 && spec->type == 'f' && spec->precision > 0 &&
        spec->precision <= DECIMAL_MAX_PLACES) {
        return STEP_FIXED_FLOAT;
    }
    if (!is_integer((int)parameter->type) || dprint_type_words((int)parameter->type) != 1 ||
        (spec->type != 0 && spec->type != 'd')) {
        return STEP_GENERAL;
    }
    return dprint_type_category((int)parameter->type) == DPRINT_CATEGORY_SIGNED ? STEP_SIGNED : STEP_UNSIGNED;
}

static bool is_printable_ascii(const char *text, size_t size) {
    for (size_t i = 0; i < size; i++) {
        if (text[i] < ' ' || text[i] > '~') {
            return false;
        }
    }
    return true;
}

static bool renders_as_number(const struct parameter *parameter, const struct dprint_spec *spec) {
    const uint32_t numbers = DPRINT_CATEGORY_SIGNED | DPRINT_CATEGORY_UNSIGNED | DPRINT_CATEGORY_FLOAT |
                             DPRINT_CATEGORY_BOOL | DPRINT_CATEGORY_POINTER;
    return (dprint_type_category((int)parameter->type) & numbers) != 0 && spec->type != 'c' &&
           is_printable_ascii(spec->fill, spec->fill_bytes);
}

/* The format has passed its check. */
static bool compile_steps(struct site *site) {
    size_t fields = 0;
    for (size_t i = 0; i < site->format_size; i++) {
        fields += site->view.format[i] == '{';
    }
    site->steps = calloc(fields + 1, sizeof *site->steps);
    site->literals = calloc(site->format_size + LITERAL_PADDING, 1);
    if (site->steps == NULL || site->literals == NULL) {
        return false;
    }
    struct dprint_format_cursor cursor = {site->view.format, (uint32_t)site->format_size, 0};
    struct step *step = site->steps;
    char *end = site->literals;
    bool only_numbers = true;
    bool only_decimals = true;
    step->literal = end;
    while (cursor.at < cursor.size) {
        if (!dprint_format_at_field(&cursor)) {
            *end++ = dprint_format_take_plain(&cursor);
            step->literal_size++;
            continue;
        }
        struct dprint_field field;
        dprint_format_take_field(&cursor, &field);
        step->spec = field.spec;
        step->parameter = field.index >= 0 ? (uint32_t)field.index : (uint32_t)(step - site->steps);
        const struct parameter *parameter = &site->parameters[step->parameter];
        step->offset = parameter->offset;
        step->kind = step_kind_of(parameter, &field.spec);
        only_numbers = only_numbers && renders_as_number(parameter, &field.spec);
        only_decimals = only_decimals && step->kind != STEP_GENERAL;
        (++step)->literal = end;
    }
    site->plain_line = site->kind == DPRINT_SITE_PRINT && only_numbers && step->literal_size != 0 && end[-1] == '\n' &&
                       is_printable_ascii(site->literals, (size_t)(end - site->literals) - 1);
    if (site->plain_line && only_decimals) {
        site->line_room = (uint32_t)(site->format_size + LITERAL_PADDING + fields * DECIMAL_ROOM);
    }
    return true;
}

static bool has_only(const struct site *site, enum dprint_type type) {
    return site->parameter_count == 1 && site->parameters[0].type == type;
}

static const char *check_kind(const struct site *site) {
    const char *misfit = "its arguments do not fit its kind";
    switch (site->kind) {
    case DPRINT_SITE_PRINT:
    case DPRINT_SITE_ASSERT:
    case DPRINT_SITE_SPAN_BEGIN:
    case DPRINT_SITE_SPAN_END:
        return check_format(site);
    case DPRINT_SITE_TILE:
        return has_only(site, DPRINT_TYPE_TILE) ? check_format(site) : misfit;
    case DPRINT_SITE_BUFFER:
        return has_only(site, DPRINT_TYPE_BUFFER) ? check_format(site) : misfit;
    case DPRINT_SITE_RAISE:
    case DPRINT_SITE_WAIT:
        return has_only(site, DPRINT_TYPE_U32) ? NULL : misfit;
    case DPRINT_SITE_CHECK:
        return site->fixed_words == DPRINT_SHORT_WORDS && !site->has_data ? check_format(site) : misfit;
    case DPRINT_SITE_STREAM:
        return NULL;
    case DPRINT_SITE_STRING:
        return "it is a constant string, not a print";
    }
    return "it is of a kind that this version does not know";
}

struct site *site_create(const void *entry, size_t size) {
    struct site *site = size <= MAX_SITE_BYTES ? calloc(1, sizeof *site) : NULL;
    if (site == NULL) {
        return NULL;
    }
    bytes_append(&site->entry, entry, size);
    struct cursor cursor = cursor_over(bytes_string(&site->entry), site->entry.size);
    site->view.id = site_entry_id(entry, size);
    site->view.line = cursor_take_u32(&cursor);
    const uint8_t *kind = cursor_take(&cursor, 1);
    const char *types = cursor_take_field(&cursor);
    site->view.file = cursor_take_field(&cursor);
    site->view.format = (const char *)cursor.at;
    site->format_size = cursor_left(&cursor);
    site->enum_names = strdup(types);
    site->parameters = calloc(strnlen(types, DPRINT_MAX_ARGUMENTS) + 1, sizeof *site->parameters);
    if (cursor.failed || kind == NULL || site->enum_names == NULL || site->parameters == NULL) {
        goto failed;
    }
    site->kind = (enum dprint_site_kind) * kind;
    site->fault = parse_parameters(site, site->enum_names);
    if (site->fault == NULL) {
        site->fault = check_kind(site);
    }
    site->opens_sanitizer_report = strncmp(site->view.format, SANITIZER_TITLE, strlen(SANITIZER_TITLE)) == 0;
    bool has_format =
        site->kind != DPRINT_SITE_STREAM && site->kind != DPRINT_SITE_RAISE && site->kind != DPRINT_SITE_WAIT;
    if (site->fault == NULL && has_format && !compile_steps(site)) {
        goto failed;
    }
    return site;

failed:
    site_destroy(site);
    return NULL;
}

void site_destroy(struct site *site) {
    while (site != NULL) {
        struct site *rival = site->rival;
        for (uint32_t i = 0; i < site->parameter_count; i++) {
            bytes_free(&site->parameters[i].enumerators);
        }
        VECTOR_FOR(table, &site->frame_tables) {
            bytes_free(&table->ranges);
        }
        VECTOR_FREE(&site->frame_tables);
        bytes_free(&site->entry);
        free(site->parameters);
        free(site->steps);
        free(site->literals);
        free(site->enum_names);
        free(site);
        site = rival;
    }
}

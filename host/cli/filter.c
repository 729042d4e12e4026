#include "host/cli/filter.h"

#include <stdlib.h>

#include "decoder/values/elements.h"

enum verdict { UNDECIDED, KEPT, LEFT_OUT };

struct source_place {
    const char *file;
    size_t file_size;
    number_list lines;
};

static bool add_place(struct filter *filter, const char *text, struct dprint_error *error) {
    struct source_place *place = ARRAY_PUSH(&filter->places, struct source_place);
    if (place == NULL) {
        return fail_memory(error);
    }
    const char *colon = strrchr(text, ':');
    place->file = text + strspn(text, " ");
    place->file += strncmp(place->file, "./", 2) == 0 ? 2 : 0;
    place->file_size = colon != NULL ? (size_t)(colon - place->file) : strlen(place->file);
    while (place->file_size != 0 && place->file[place->file_size - 1] == ' ') {
        place->file_size--;
    }
    return colon == NULL || number_list_parse(&place->lines, "the lines of --source", colon + 1, error);
}

bool filter_open(struct filter *filter, const struct arguments *arguments, const struct dprint_selection *selection,
                 struct dprint_error *error) {
    for (enum option_id id = OPTION_RANK; id <= OPTION_BUFFER; id++) {
        filter->active |= option_value(arguments, id) != NULL;
    }
    filter->selection = selection != NULL && selection->narrows ? selection : NULL;
    filter->active |= filter->selection != NULL;
    filter->by_core = option_value(arguments, OPTION_CORE) != NULL || option_value(arguments, OPTION_ETH_CORE) != NULL;
    filter->by_buffer = option_value(arguments, OPTION_BUFFER) != NULL;
    filter->riscs = ALL_RISCS;
    if (selection != NULL && selection->mesh_variable != NULL) {
        return dprint_fail(error, DPRINT_ERROR_USAGE,
                           "%s cannot be applied to a capture, which has no mesh. Use --chip",
                           selection->mesh_variable);
    }
    FOR_EACH_VALUE(place, arguments, OPTION_SOURCE) {
        if (!add_place(filter, *place, error)) {
            return false;
        }
    }
    return option_cores(arguments, OPTION_CORE, &filter->cores[DPRINT_TENSIX], error) &&
           option_cores(arguments, OPTION_ETH_CORE, &filter->cores[DPRINT_ETHERNET], error) &&
           option_riscs(arguments, OPTION_RISC, &filter->riscs, error) &&
           option_numbers(arguments, OPTION_RANK, &filter->ranks, error) &&
           option_numbers(arguments, OPTION_CHIP, &filter->chips, error) &&
           option_numbers(arguments, OPTION_LAUNCH, &filter->launches, error) &&
           option_numbers(arguments, OPTION_BUFFER, &filter->buffers, error);
}

static bool keeps_source(struct filter *filter, const struct dprint_source *source) {
    uint8_t *verdict = ARRAY_AT(&filter->verdicts, uint8_t, source->index);
    if (verdict != NULL && *verdict != UNDECIDED) {
        return *verdict == KEPT;
    }
    struct dprint_core core = source->core;
    bool kept = number_list_has(&filter->ranks, source->rank) && number_list_has(&filter->chips, core.chip) &&
                (filter->riscs.masks[core.type] >> source->risc & 1) != 0 &&
                (!filter->by_core || core_list_has(&filter->cores[core.type], core.x, core.y, source->dispatch)) &&
                (filter->selection == NULL || dprint_selection_includes(filter->selection, source));
    if (verdict != NULL) {
        *verdict = kept ? KEPT : LEFT_OUT;
    }
    return kept;
}

/* One path must end in the other, in whole components: a build may have named the file more fully than the user. */
static bool is_in_file(const char *file, const struct source_place *place) {
    size_t size = strlen(file);
    size_t shared = min_u64(size, place->file_size);
    const char *tail = file + size - shared;
    const char *named_tail = place->file + place->file_size - shared;
    return shared == 0 ? place->file_size == 0
                       : memcmp(tail, named_tail, shared) == 0 && (tail == file || tail[-1] == '/' || *tail == '/') &&
                             (named_tail == place->file || named_tail[-1] == '/');
}

static bool keeps_site(const struct filter *filter, const struct dprint_site *site) {
    ARRAY_FOR(const struct source_place, place, &filter->places) {
        if (number_list_has(&place->lines, site->line) && is_in_file(site->file, place)) {
            return true;
        }
    }
    return filter->places.size == 0;
}

static bool shows_buffer(const struct filter *filter, const struct record *record) {
    struct argument arguments[DPRINT_MAX_ARGUMENTS];
    record_unpack(record, arguments);
    for (uint32_t i = 0; i < record->site->parameter_count; i++) {
        struct elements elements;
        if (arguments[i].parameter->type == DPRINT_TYPE_BUFFER &&
            number_list_has(&filter->buffers, argument_scalar(&arguments[i]).as.buffer->id)) {
            return true;
        }
        if (elements_open(&elements, &arguments[i]) && elements.type == DPRINT_TYPE_TILE &&
            (elements.tile.flags & DPRINT_TILE_IN_BUFFER) != 0 &&
            number_list_has(&filter->buffers, elements.tile.buffer)) {
            return true;
        }
    }
    return false;
}

bool filter_keeps(struct filter *filter, const struct dprint_record *record) {
    if (record->source == NULL) {
        return true;
    }
    if (!keeps_source(filter, record->source)) {
        return false;
    }
    if (record->site == NULL) {
        /* A gap's launch is that of the print before it, and it may reach into any later one. */
        return record->type == DPRINT_RECORD_LOST || record->type == DPRINT_RECORD_QUIET ||
               number_list_has(&filter->launches, record->launch);
    }
    return number_list_has(&filter->launches, record->launch) && keeps_site(filter, record->site) &&
           (!filter->by_buffer || shows_buffer(filter, record_of(record)));
}

void filter_free(struct filter *filter) {
    for (size_t type = 0; type < DPRINT_CORE_TYPE_COUNT; type++) {
        VECTOR_FREE(&filter->cores[type].rectangles);
    }
    ARRAY_FOR(struct source_place, place, &filter->places) {
        VECTOR_FREE(&place->lines);
    }
    VECTOR_FREE(&filter->ranks);
    VECTOR_FREE(&filter->chips);
    VECTOR_FREE(&filter->launches);
    VECTOR_FREE(&filter->buffers);
    bytes_free(&filter->places);
    bytes_free(&filter->verdicts);
}

#include "host/show/filter.h"

#include "host/tool/say.h"

static bool add_terms(struct dprint_filter *filter, const filter_terms *terms, struct dprint_error *error) {
    VECTOR_FOR(term, terms) {
        if (!dprint_filter_add(filter, term->name, term->value, error)) {
            return false;
        }
    }
    return true;
}

bool filter_term_acts_on_device(const struct filter_term *term) {
    return strcmp(term->name, "--op") == 0 || strcmp(term->name, "--kernel") == 0;
}

struct dprint_filter *filter_from_terms(const filter_terms *terms, const struct dprint_selection *selection,
                                        struct dprint_error *error) {
    struct dprint_filter *filter = dprint_filter_create(error);
    if (filter == NULL) {
        return NULL;
    }
    if (!add_terms(filter, terms, error) ||
        (selection != NULL && !dprint_filter_add_selection(filter, selection, error))) {
        dprint_filter_destroy(filter);
        return NULL;
    }
    return filter;
}

bool variables_narrow(const struct dprint_selection *selection) {
    struct dprint_error ignored;
    struct dprint_filter *filter = dprint_filter_create(&ignored);
    bool narrows =
        filter != NULL && dprint_filter_add_selection(filter, selection, &ignored) && !dprint_filter_is_empty(filter);
    dprint_filter_destroy(filter);
    return narrows;
}

void say_unmatched_ops(const struct dprint_filter *filter) {
    const char *text = NULL;
    for (size_t i = 0; (text = dprint_filter_unmatched_op(filter, i)) != NULL; i++) {
        say(DPRINT_NOTE, "--op has found no op that matches '%s'. --stats-by op lists their names, calls and lines",
            text);
    }
}

void say_selection_warnings(const struct dprint_selection *selection) {
    const char *warning = NULL;
    for (size_t i = 0; (warning = dprint_selection_warning(selection, i)) != NULL; i++) {
        say(DPRINT_WARNING, "%s", warning);
    }
}

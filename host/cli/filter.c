#include "host/cli/filter.h"

#include "host/cli/say.h"

/* The library knows each of these by the option's own name. */
static const enum option_id filter_options[] = {
    OPTION_RANK,   OPTION_CHIP, OPTION_CORE,   OPTION_ETH_CORE, OPTION_RISC,
    OPTION_LAUNCH, OPTION_OP,   OPTION_KERNEL, OPTION_SOURCE,   OPTION_BUFFER,
};

static bool add_options(struct dprint_filter *filter, const struct arguments *arguments, struct dprint_error *error) {
    for (size_t i = 0; i < COUNT_OF(filter_options); i++) {
        FOR_EACH_VALUE(value, arguments, filter_options[i]) {
            if (!dprint_filter_add(filter, option_name(filter_options[i]), *value, error)) {
                return false;
            }
        }
    }
    return true;
}

struct dprint_filter *filter_from_arguments(const struct arguments *arguments, const struct dprint_selection *selection,
                                            struct dprint_error *error) {
    struct dprint_filter *filter = dprint_filter_create(error);
    if (filter == NULL) {
        return NULL;
    }
    if (!add_options(filter, arguments, error) ||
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

void say_selection_warnings(const struct dprint_selection *selection) {
    const char *warning = NULL;
    for (size_t i = 0; (warning = dprint_selection_warning(selection, i)) != NULL; i++) {
        say(DPRINT_WARNING, "%s", warning);
    }
}

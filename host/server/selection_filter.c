/* A selection applied to records, where no server has applied it to the chip. */
#include "decoder/output/filter.h"
#include "host/server/selection.h"

static bool includes(const void *selection, const struct dprint_source *source) {
    return dprint_selection_includes(selection, source);
}

bool dprint_filter_add_selection(struct dprint_filter *filter, const struct dprint_selection *selection,
                                 struct dprint_error *error) {
    if (selection->mesh_variable != NULL) {
        return dprint_fail(error, DPRINT_ERROR_USAGE,
                           "%s cannot be applied to a capture, which has no mesh. Choose the chips by their numbers",
                           selection->mesh_variable);
    }
    if (selection->narrows) {
        filter_set_source_test(filter, includes, selection);
    }
    return true;
}

const char *dprint_selection_warning(const struct dprint_selection *selection, size_t index) {
    struct cursor warnings = cursor_over(selection->warnings.data, selection->warnings.size);
    for (size_t i = 0; cursor_left(&warnings) != 0; i++) {
        const char *warning = cursor_take_field(&warnings);
        if (i == index) {
            return warning;
        }
    }
    return NULL;
}

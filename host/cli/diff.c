#include <dprint/diff.h>
#include <dprint/server.h>
#include <strings.h>

#include "host/cli/commands.h"
#include "host/cli/filter.h"
#include "host/cli/say.h"

static bool is_npy(const char *path) {
    const char *suffix = strrchr(path, '.');
    return suffix != NULL && strcasecmp(suffix, ".npy") == 0;
}

/* It leaves the results alone if the option was not given. */
static bool read_threshold(const struct arguments *arguments, enum option_id id, double maximum, double *value,
                           bool *given, struct dprint_error *error) {
    const char *text = option_value(arguments, id);
    if (text == NULL) {
        return true;
    }
    *given = true;
    return parse_real(option_name(id), text, maximum, value, error);
}

static bool read_options(const struct arguments *arguments, struct dprint_diff_options *options,
                         struct dprint_error *error) {
    const double any = 1e300;
    return read_threshold(arguments, OPTION_PCC, 1, &options->pcc, &options->has_pcc, error) &&
           read_threshold(arguments, OPTION_ATOL, any, &options->atol, &options->also_elements, error) &&
           read_threshold(arguments, OPTION_RTOL, any, &options->rtol, &options->also_elements, error);
}

static struct dprint_diff *compare(const struct dprint_diff_input sides[2], const struct dprint_diff_options *options,
                                   struct dprint_error *error) {
    const char *first = sides[0].capture_path;
    const char *second = sides[1].capture_path;
    if (is_npy(first) && is_npy(second)) {
        dprint_fail(error, DPRINT_ERROR_USAGE, "both files are arrays, and one must be a capture");
        return NULL;
    }
    if (is_npy(first)) {
        return dprint_diff_npy(&sides[1], first, options, error);
    }
    if (is_npy(second)) {
        return dprint_diff_npy(&sides[0], second, options, error);
    }
    return dprint_diff_runs(&sides[0], &sides[1], options, error);
}

static struct dprint_diff *compare_selected(const struct arguments *arguments, const struct dprint_selection *selection,
                                            struct dprint_error *error) {
    struct dprint_diff_options options = {.size = sizeof options};
    struct dprint_diff_input sides[2] = {0};
    bool ok = read_options(arguments, &options, error);
    for (size_t i = 0; ok && i < COUNT_OF(sides); i++) {
        sides[i] = (struct dprint_diff_input){.size = sizeof sides[i],
                                              .capture_path = arguments->operands[i],
                                              .filter = filter_from_arguments(arguments, selection, error)};
        ok = sides[i].filter != NULL;
    }
    struct dprint_diff *diff = ok ? compare(sides, &options, error) : NULL;
    dprint_filter_destroy(sides[0].filter);
    dprint_filter_destroy(sides[1].filter);
    return diff;
}

int command_diff(const struct arguments *arguments) {
    struct dprint_error error;
    struct dprint_selection *selection = dprint_selection_create(arguments->environment, &error);
    if (selection == NULL) {
        return say_failure(&error);
    }
    say_selection_warnings(selection);
    struct dprint_diff *diff = compare_selected(arguments, selection, &error);
    dprint_selection_destroy(selection);
    if (diff == NULL) {
        return say_failure(&error);
    }
    fputs(dprint_diff_text(diff), stdout);
    int status = dprint_diff_agrees(diff) ? STATUS_DONE : STATUS_FAILED;
    dprint_diff_destroy(diff);
    return status;
}

#include <dprint/diff.h>
#include <dprint/printer.h>
#include <dprint/server.h>
#include <stdio.h>
#include <strings.h>
#include <unistd.h>

#include "host/cli/commands.h"
#include "host/show/filter.h"
#include "host/tool/say.h"
#include "util/clock.h"

#define PROGRESS_PERIOD_NS (500 * NS_PER_MS)

static bool is_npy(const char *path) {
    const char *suffix = strrchr(path, '.');
    return suffix != NULL && strcasecmp(suffix, ".npy") == 0;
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

static void show_progress(void *shown_ns, double share) {
    const uint64_t now = monotonic_ns();
    if (now - *(uint64_t *)shown_ns >= PROGRESS_PERIOD_NS && share > 0 && share < 1) {
        *(uint64_t *)shown_ns = now;
        say_progress(share);
    }
}

static struct dprint_diff *compare_selected(const struct options *options, const struct dprint_selection *selection,
                                            struct dprint_error *error) {
    const struct diff_options *limits = &options->diff;
    uint64_t shown_ns = monotonic_ns();
    const struct dprint_diff_options criteria = {
        .size = sizeof criteria,
        .atol = limits->atol.value,
        .rtol = limits->rtol.value,
        .has_pcc = limits->pcc.given,
        .pcc = limits->pcc.value,
        .also_elements = limits->atol.given || limits->rtol.given,
        .on_progress = isatty(STDERR_FILENO) ? show_progress : NULL,
        .context = &shown_ns,
    };
    struct dprint_diff_input sides[2] = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(sides); i++) {
        sides[i] = (struct dprint_diff_input){.size = sizeof sides[i],
                                              .capture_path = options->operands[i],
                                              .filter = filter_from_terms(&options->show.filters, selection, error)};
        ok = sides[i].filter != NULL;
    }
    struct dprint_diff *diff = ok ? compare(sides, &criteria, error) : NULL;
    say_progress(1);
    if (diff != NULL) {
        say_unmatched_ops(sides[is_npy(options->operands[1]) ? 0 : 1].filter);
    }
    dprint_filter_destroy(sides[0].filter);
    dprint_filter_destroy(sides[1].filter);
    return diff;
}

static bool write_json(const struct dprint_diff *diff, struct dprint_error *error) {
    const size_t size = dprint_diff_json(diff, NULL, 0);
    SCOPED_MEMORY char *text = size != SIZE_MAX ? malloc(size + 1) : NULL;
    if (text == NULL || dprint_diff_json(diff, text, size + 1) != size) {
        return fail_memory(error);
    }
    puts(text);
    return true;
}

int command_diff(const struct options *options) {
    const enum dprint_output format = (enum dprint_output)options->show.format.index;
    struct dprint_error error;
    if (format != DPRINT_OUTPUT_TEXT && format != DPRINT_OUTPUT_JSON) {
        dprint_fail(&error, DPRINT_ERROR_USAGE, "diff has --format text and json");
        return say_failure(&error);
    }
    struct dprint_selection *selection = dprint_selection_create(own_environment(), &error);
    if (selection == NULL) {
        return say_failure(&error);
    }
    say_selection_warnings(selection);
    struct dprint_diff *diff = compare_selected(options, selection, &error);
    dprint_selection_destroy(selection);
    if (diff == NULL) {
        return say_failure(&error);
    }
    int status = dprint_diff_agrees(diff) ? STATUS_DONE : STATUS_FAILED;
    if (format == DPRINT_OUTPUT_TEXT) {
        fputs(dprint_diff_text(diff), stdout);
    } else if (!write_json(diff, &error)) {
        status = say_failure(&error);
    }
    dprint_diff_destroy(diff);
    return status;
}

#include "decoder/output/filter.h"

#include <dprint/tensor.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <strings.h>

#include "decoder/arch/lists.h"
#include "decoder/events/record.h"
#include "decoder/output/op_list.h"

enum key { RANK, PROCESS, CHIP, LAUNCH, BUFFER, OP, CORE, ETH_CORE, RISC, KERNEL, SOURCE, KEY_COUNT };
#define NUMBER_KEY_COUNT (BUFFER + 1)

static const char *const key_names[KEY_COUNT] = {
    [RANK] = "rank", [PROCESS] = "process", [CHIP] = "chip",     [LAUNCH] = "launch",
    [OP] = "op",     [BUFFER] = "buffer",   [CORE] = "core",     [ETH_CORE] = "eth-core",
    [RISC] = "risc", [KERNEL] = "kernel",   [SOURCE] = "source",
};

struct numbers {
    number_list list;
    bool all; /* one of the values was "all", so the others do not count */
};

struct file_lines {
    char *file; /* empty for any */
    number_list lines;
};

enum decision { UNDECIDED, KEPT, LEFT_OUT };

struct dprint_filter {
    bool given[KEY_COUNT];
    struct numbers numbers[NUMBER_KEY_COUNT];
    struct op_list ops;
    struct core_list cores[DPRINT_CORE_TYPE_COUNT];
    struct risc_list riscs;
    VECTOR(char *) kernels;
    VECTOR(struct file_lines) files;
    source_test *test;
    const void *test_context;

    VECTOR(enum decision) decisions; /* by source */

    /* Neighbouring records mostly have the same texts, and a decoder has one address for each. */
    const char *latest_kernel;
    struct op_texts latest_op;
    bool keeps_latest_kernel, matches_latest_op;
};

struct dprint_filter *dprint_filter_create(struct dprint_error *error) {
    struct dprint_filter *filter = calloc(1, sizeof *filter);
    if (filter == NULL) {
        fail_memory(error);
    }
    return filter;
}

static enum key find_key(const char *given) {
    char name[16];
    snprintf(name, sizeof name, "%s", given + strspn(given, "-"));
    char *underscore = strchr(name, '_');
    if (underscore != NULL) {
        *underscore = '-';
    }
    enum key key = RANK;
    while (key < KEY_COUNT && strcmp(name, key_names[key]) != 0) {
        key++;
    }
    return key;
}

static bool add_numbers(struct numbers *numbers, const char *name, const char *value, struct dprint_error *error) {
    size_t before = numbers->list.count;
    if (!number_list_parse(&numbers->list, name, value, error)) {
        return false;
    }
    if (numbers->list.count == before) {
        numbers->all = true;
    }
    return true;
}

static bool add_riscs(struct dprint_filter *filter, const char *name, const char *value, struct dprint_error *error) {
    struct risc_list riscs;
    if (!risc_list_parse(&riscs, name, value, error)) {
        return false;
    }
    for (size_t type = 0; type < DPRINT_CORE_TYPE_COUNT; type++) {
        filter->riscs.masks[type] |= riscs.masks[type];
    }
    return true;
}

static char *copy_trimmed(const char *start, const char *end) {
    const char *const blanks = " \t\r\n";
    while (start < end && strchr(blanks, *start) != NULL) {
        start++;
    }
    while (start < end && strchr(blanks, end[-1]) != NULL) {
        end--;
    }
    return strndup(start, (size_t)(end - start));
}

/* Takes the folder and the suffix off a kernel's name, in place. */
static void reduce_to_stem(char *name) {
    static const char *const suffixes[] = {".cpp", ".cc", ".c", ".elf"};
    const char *base = basename(name);
    memmove(name, base, strlen(base) + 1);
    char *dot = strrchr(name, '.');
    for (size_t i = 0; dot != NULL && i < COUNT_OF(suffixes); i++) {
        if (strcasecmp(dot, suffixes[i]) == 0) {
            *dot = 0;
        }
    }
}

static bool add_kernels(struct dprint_filter *filter, const char *name, const char *value, struct dprint_error *error) {
    size_t before = filter->kernels.count;
    for (const char *start = value; *start != 0; start += strspn(start, ",;")) {
        const char *end = start + strcspn(start, ",;");
        char *kernel = copy_trimmed(start, end);
        start = end;
        if (kernel != NULL && *kernel == 0) {
            free(kernel);
            continue;
        }
        if (kernel == NULL || !VECTOR_PUSH(&filter->kernels, kernel)) {
            free(kernel);
            return fail_memory(error);
        }
        reduce_to_stem(kernel);
    }
    if (filter->kernels.count == before) {
        return dprint_fail(error, DPRINT_ERROR_USAGE, "%s needs the name of a kernel", name);
    }
    if (filter->kernels.count - before > MAX_LIST_ITEMS) {
        return dprint_fail(error, DPRINT_ERROR_USAGE, "%s has more than the limit of %u items", name, MAX_LIST_ITEMS);
    }
    return true;
}

static bool add_file(struct dprint_filter *filter, const char *name, const char *value, struct dprint_error *error) {
    const char *colon = strrchr(value, ':');
    const char *start = value + strspn(value, " ");
    if (strncmp(start, "./", 2) == 0) {
        start += 2;
    }
    char *file = copy_trimmed(start, colon != NULL ? colon : value + strlen(value));
    if (file == NULL || !VECTOR_PUSH(&filter->files, (struct file_lines){.file = file})) {
        free(file);
        return fail_memory(error);
    }
    if (colon == NULL) {
        return true;
    }
    char title[64];
    snprintf(title, sizeof title, "the lines of %s", name);
    return number_list_parse(&filter->files.items[filter->files.count - 1].lines, title, colon + 1, error);
}

bool filter_names_ops(const struct dprint_filter *filter) {
    return filter->ops.patterns.count != 0 && !filter->ops.has_all;
}

const char *dprint_filter_unmatched_op(const struct dprint_filter *filter, size_t index) {
    VECTOR_FOR(pattern, &filter->ops.patterns) {
        if (filter_names_ops(filter) && !pattern->has_matched && index-- == 0) {
            return pattern->text;
        }
    }
    return NULL;
}

struct launch_filter filter_launches(const struct dprint_filter *filter) {
    struct launch_filter launches = {.kernels = filter->kernels.items, .kernel_count = filter->kernels.count};
    launches.names_ops = filter_names_ops(filter);
    if (!filter->ops.has_all && !launches.names_ops) {
        launches.ops = filter->ops.ids;
    }
    return launches;
}

void filter_forget_records(struct dprint_filter *filter) {
    filter->decisions.count = 0;
    filter->latest_kernel = NULL;
    filter->latest_op = (struct op_texts){0};
    filter->keeps_latest_kernel = filter->matches_latest_op = false;
}

bool dprint_filter_add(struct dprint_filter *filter, const char *name, const char *value, struct dprint_error *error) {
    enum key key = find_key(name);
    if (key == KEY_COUNT) {
        return dprint_fail(
            error, DPRINT_ERROR_USAGE,
            "there is no filter '%.40s'. There are rank, process, chip, core, eth_core, risc, launch, op, "
            "kernel, source and buffer",
            name);
    }
    if (strnlen(value, MAX_VALUE_BYTES + 1) > MAX_VALUE_BYTES) {
        return dprint_fail(error, DPRINT_ERROR_USAGE, "%s is longer than the limit of %u bytes", name, MAX_VALUE_BYTES);
    }
    filter->given[key] = true;
    filter_forget_records(filter);
    switch (key) {
    case OP:
        return op_list_parse(&filter->ops, name, value, error);
    case CORE:
        return core_list_parse(&filter->cores[DPRINT_TENSIX], name, value, error);
    case ETH_CORE:
        return core_list_parse(&filter->cores[DPRINT_ETHERNET], name, value, error);
    case RISC:
        return add_riscs(filter, name, value, error);
    case KERNEL:
        return add_kernels(filter, name, value, error);
    case SOURCE:
        return add_file(filter, name, value, error);
    default:
        return add_numbers(&filter->numbers[key], name, value, error);
    }
}

void filter_set_source_test(struct dprint_filter *filter, source_test *test, const void *context) {
    filter->test = test;
    filter->test_context = context;
    filter_forget_records(filter);
}

bool dprint_filter_is_empty(const struct dprint_filter *filter) {
    return filter->test == NULL && memchr(filter->given, true, sizeof filter->given) == NULL;
}

static bool has_number(const struct dprint_filter *filter, enum key key, uint32_t number) {
    return !filter->given[key] || filter->numbers[key].all || number_list_has(&filter->numbers[key].list, number);
}

static bool source_passes(const struct dprint_filter *filter, const struct dprint_source *source) {
    struct dprint_core core = source->core;
    if (!has_number(filter, RANK, source->rank) || !has_number(filter, CHIP, core.chip)) {
        return false;
    }
    if (filter->given[RISC] && (filter->riscs.masks[core.type] >> source->risc & 1) == 0) {
        return false;
    }
    if ((filter->given[CORE] || filter->given[ETH_CORE]) &&
        !core_list_has(&filter->cores[core.type], core.x, core.y, source->dispatch)) {
        return false;
    }
    return filter->test == NULL || filter->test(filter->test_context, source);
}

static bool keeps_source(struct dprint_filter *filter, const struct dprint_source *source) {
    enum decision *decision = VECTOR_SLOT(&filter->decisions, source->index);
    if (decision == NULL) {
        return source_passes(filter, source);
    }
    if (*decision == UNDECIDED) {
        *decision = source_passes(filter, source) ? KEPT : LEFT_OUT;
    }
    return *decision == KEPT;
}

bool filter_keeps_kernel(const struct dprint_filter *filter, const char *name) {
    if (!filter->given[KERNEL]) {
        return true;
    }
    if (name == NULL) {
        return false;
    }
    char stem[PATH_MAX];
    snprintf(stem, sizeof stem, "%s", name);
    reduce_to_stem(stem);
    VECTOR_FOR(wanted, &filter->kernels) {
        if (fnmatch(*wanted, stem, FNM_CASEFOLD) == 0) {
            return true;
        }
    }
    return false;
}

bool filter_keeps_ops(struct dprint_filter *filter, uint32_t first, uint32_t last, struct op_texts texts) {
    return !filter->given[OP] || op_list_matches(&filter->ops, texts) || op_list_has_id(&filter->ops, first, last);
}

static bool keeps_op(struct dprint_filter *filter, const struct dprint_record *record) {
    struct op_texts *latest = &filter->latest_op;
    if (!filter->given[OP]) {
        return true;
    }
    if (record->op_name != latest->name || record->op_call != latest->call || record->op_callers != latest->callers) {
        *latest = (struct op_texts){.name = record->op_name, .call = record->op_call, .callers = record->op_callers};
        filter->matches_latest_op = op_list_matches(&filter->ops, *latest);
    }
    return filter->matches_latest_op || op_list_has_id(&filter->ops, record->op, record->op);
}

static bool keeps_launch(struct dprint_filter *filter, const struct dprint_record *record) {
    if (!has_number(filter, PROCESS, record->process) || !has_number(filter, LAUNCH, record->launch) ||
        !keeps_op(filter, record)) {
        return false;
    }
    if (!filter->given[KERNEL]) {
        return true;
    }
    if (record->kernel != filter->latest_kernel) {
        filter->latest_kernel = record->kernel;
        filter->keeps_latest_kernel = filter_keeps_kernel(filter, record->kernel);
    }
    return filter->keeps_latest_kernel;
}

static bool keeps_site(const struct dprint_filter *filter, const struct dprint_site *site) {
    VECTOR_FOR(wanted, &filter->files) {
        if (number_list_has(&wanted->lines, site->line) &&
            (*wanted->file == 0 || paths_name_one_file(site->file, wanted->file))) {
            return true;
        }
    }
    return !filter->given[SOURCE];
}

static bool keeps_buffer(const struct dprint_filter *filter, const struct dprint_record *record) {
    if (!filter->given[BUFFER]) {
        return true;
    }
    struct dprint_value value;
    for (size_t i = 0; dprint_record_argument(record, i, &value); i++) {
        if (value.type == DPRINT_VALUE_BUFFER && has_number(filter, BUFFER, value.as.buffer->id)) {
            return true;
        }
        if (value.type == DPRINT_VALUE_ELEMENTS && value.as.elements.in_buffer &&
            has_number(filter, BUFFER, value.as.elements.buffer)) {
            return true;
        }
    }
    return false;
}

bool filter_chooses_chips(const struct dprint_filter *filter) {
    return filter->given[CHIP] && !filter->numbers[CHIP].all;
}

bool filter_chooses_ops(const struct dprint_filter *filter) {
    return filter->given[OP];
}

bool filter_looks_inside_ops(const struct dprint_filter *filter) {
    static const enum key keys[] = {LAUNCH, BUFFER, CORE, ETH_CORE, RISC, KERNEL, SOURCE};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (filter->given[keys[i]]) {
            return true;
        }
    }
    return false;
}

bool filter_keeps_place_of_tensor(const struct dprint_filter *filter, const struct dprint_record *record) {
    return has_number(filter, RANK, record_of(record)->rank) && has_number(filter, PROCESS, record->process) &&
           has_number(filter, CHIP, record_of(record)->chip);
}

/* A tensor is of no core or kernel, so the filters of those let it pass. Any op of its call chooses it. */
static bool keeps_tensor(struct dprint_filter *filter, const struct dprint_record *record) {
    struct dprint_recorded_tensor tensor;
    if (!filter_keeps_place_of_tensor(filter, record) || !dprint_record_tensor(record, &tensor)) {
        return false;
    }
    const struct op_texts texts = {.name = tensor.op_names, .call = record->op_call, .callers = tensor.callers};
    if (tensor.op_count == 0) {
        return !filter->given[OP] || filter->ops.has_all || op_list_matches(&filter->ops, texts);
    }
    return filter_keeps_ops(filter, tensor.first_op, record->op, texts);
}

/* Where it would have run is not known. */
static bool keeps_unseen_op(struct dprint_filter *filter, const struct dprint_record *record) {
    return has_number(filter, RANK, record_of(record)->rank) && has_number(filter, PROCESS, record->process) &&
           keeps_op(filter, record) && !filter_looks_inside_ops(filter);
}

bool dprint_filter_keeps(struct dprint_filter *filter, const struct dprint_record *record) {
    if (record->type == DPRINT_RECORD_UNSEEN_OP) {
        return keeps_unseen_op(filter, record);
    }
    if (record->source == NULL) {
        return record->type != DPRINT_RECORD_TENSOR || keeps_tensor(filter, record);
    }
    if (!keeps_source(filter, record->source)) {
        if (filter_names_ops(filter)) {
            keeps_op(filter, record); /* for dprint_filter_unmatched_op() */
        }
        return false;
    }
    /* A gap has the launch of the print before it, and may reach into any later one. */
    if (record->type == DPRINT_RECORD_LOST || record->type == DPRINT_RECORD_QUIET) {
        return true;
    }
    if (!keeps_launch(filter, record)) {
        return false;
    }
    if (record_is_of_launch(record)) {
        return !filter->given[SOURCE] && !filter->given[BUFFER];
    }
    return record->site == NULL || (keeps_site(filter, record->site) && keeps_buffer(filter, record));
}

void dprint_filter_destroy(struct dprint_filter *filter) {
    if (filter == NULL) {
        return;
    }
    for (size_t key = 0; key < NUMBER_KEY_COUNT; key++) {
        VECTOR_FREE(&filter->numbers[key].list);
    }
    for (size_t type = 0; type < DPRINT_CORE_TYPE_COUNT; type++) {
        VECTOR_FREE(&filter->cores[type].rectangles);
    }
    VECTOR_FOR(kernel, &filter->kernels) {
        free(*kernel);
    }
    VECTOR_FOR(wanted, &filter->files) {
        free(wanted->file);
        VECTOR_FREE(&wanted->lines);
    }
    op_list_free(&filter->ops);
    VECTOR_FREE(&filter->kernels);
    VECTOR_FREE(&filter->files);
    VECTOR_FREE(&filter->decisions);
    free(filter);
}

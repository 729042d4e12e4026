#include "host/cli/values.h"

#include <dprint/wire.h>

#include "host/run/placement.h"
#include "util/clock.h"

static bool read_choice(struct chosen *chosen, const struct option_row *option, const char *text,
                        struct dprint_error *error) {
    chosen->given = true;
    return parse_choice(option->name, text, option->value, &chosen->index, error);
}

static bool read_number(struct given_number *number, const char *name, const char *text, struct dprint_error *error) {
    number->given = true;
    return parse_number(name, text, UINT64_MAX, &number->value, error);
}

static bool read_real(struct given_real *real, const struct option_row *option, const char *text,
                      struct dprint_error *error) {
    real->given = true;
    return parse_real(option->name, text, option->maximum, &real->value, error);
}

static bool read_wait_limit(uint32_t *limit_ms, const char *name, const char *text, struct dprint_error *error) {
    uint64_t ns = 0;
    if (!parse_seconds(name, text, &ns, error)) {
        return false;
    }
    uint64_t ms = (ns + NS_PER_MS / 2) / NS_PER_MS;
    *limit_ms = (uint32_t)ms;
    return (ms != 0 && ms <= DPRINT_MAX_WAIT_LIMIT_MS) ||
           dprint_fail(error, DPRINT_ERROR_USAGE, "%s must be from 0.001 to %u seconds. `--when-full drop` never waits",
                       name, DPRINT_MAX_WAIT_LIMIT_MS / 1000);
}

static bool read_cores(struct given_cores *cores, const char *name, const char *text, struct dprint_error *error) {
    cores->given = true;
    return core_list_parse(&cores->list, name, text, error);
}

static bool read_numbers(struct given_numbers *numbers, const char *name, const char *text,
                         struct dprint_error *error) {
    size_t earlier = numbers->list.count;
    bool ok = number_list_parse(&numbers->list, name, text, error);
    numbers->given = true;
    numbers->all |= numbers->list.count == earlier;
    return ok;
}

static bool read_riscs(struct given_riscs *riscs, const char *name, const char *text, struct dprint_error *error) {
    struct risc_list more;
    if (!risc_list_parse(&more, name, text, error)) {
        return false;
    }
    riscs->given = true;
    for (size_t type = 0; type < DPRINT_CORE_TYPE_COUNT; type++) {
        riscs->list.masks[type] |= more.masks[type];
    }
    return true;
}

static bool read_finds(uint32_t *finds, const char *name, const char *text, struct dprint_error *error) {
    struct scanner scanner;
    if (!scanner_open(&scanner, name, text, "nan, inf or nan,inf", error)) {
        return false;
    }
    do {
        if (scanner_take(&scanner, "nan")) {
            *finds |= DPRINT_FOUND_NAN;
        } else if (scanner_take(&scanner, "infinity") || scanner_take(&scanner, "inf")) {
            *finds |= DPRINT_FOUND_INFINITY;
        } else {
            return scanner_refuse(&scanner, "nan or inf");
        }
        scanner_take_any(&scanner, ",;+|");
    } while (scanner_peek(&scanner) != 0);
    return true;
}

/* Lists for the same RISCs add up. Null if memory ran out. */
static struct kernel_arguments *arguments_for(kernel_arguments_vector *all, struct risc_list riscs) {
    VECTOR_FOR(earlier, all) {
        if (memcmp(&earlier->riscs, &riscs, sizeof riscs) == 0) {
            return earlier;
        }
    }
    return VECTOR_PUSH(all, (struct kernel_arguments){.riscs = riscs}) ? &all->items[all->count - 1] : NULL;
}

static bool read_kernel_arguments(kernel_arguments_vector *all, const char *name, const char *text,
                                  struct dprint_error *error) {
    struct risc_list riscs = ALL_RISCS;
    const char *numbers = take_risc_prefix(text, &riscs);
    struct kernel_arguments *arguments = arguments_for(all, riscs);
    if (arguments == NULL) {
        return fail_memory(error);
    }
    struct scanner scanner;
    bool ok = scanner_open(&scanner, name, numbers, "[RISC=] and 32-bit integers, as in NC=4,-1,0x100", error);
    while (ok && scanner_peek(&scanner) != 0) {
        bool negative = scanner_take(&scanner, "-");
        uint64_t magnitude = 0;
        ok = scanner_expect_number(&scanner, negative ? 1ull << 31 : UINT32_MAX, &magnitude);
        bytes_append(&arguments->words, &(uint32_t){(uint32_t)(negative ? -magnitude : magnitude)}, sizeof(uint32_t));
        scanner_take_any(&scanner, ",;+");
    }
    return ok;
}

static bool read_pattern(struct bytes *pattern, const char *text, struct dprint_error *error) {
    bytes_printf(pattern, "%s%s", pattern->data != NULL ? "\n" : "", text);
    return !pattern->failed || fail_memory(error);
}

bool option_read_value(struct options *options, const struct option_row *option, const char *text,
                       struct dprint_error *error) {
    void *member = (char *)options + option->member;
    switch (option->kind) {
    case OPTION_SWITCH:
        *(bool *)member = true;
        break;
    case OPTION_TEXT:
        *(const char **)member = text;
        break;
    case OPTION_TEXTS:
        return VECTOR_PUSH((text_vector *)member, text) || fail_memory(error);
    case OPTION_CHOICE:
        return read_choice(member, option, text, error);
    case OPTION_NUMBER:
        return read_number(member, option->name, text, error);
    case OPTION_REAL:
        return read_real(member, option, text, error);
    case OPTION_SECONDS:
        return parse_seconds(option->name, text, member, error);
    case OPTION_WAIT_LIMIT:
        return read_wait_limit(member, option->name, text, error);
    case OPTION_CORES:
        return read_cores(member, option->name, text, error);
    case OPTION_NUMBERS:
        return read_numbers(member, option->name, text, error);
    case OPTION_RISCS:
        return read_riscs(member, option->name, text, error);
    case OPTION_FINDS:
        return read_finds(member, option->name, text, error);
    case OPTION_KERNEL_ARGUMENTS:
        return read_kernel_arguments(member, option->name, text, error);
    case OPTION_FILTER:
        return VECTOR_PUSH((filter_terms *)member, (struct filter_term){option->name, text}) || fail_memory(error);
    case OPTION_PATTERN:
        return read_pattern(member, text, error);
    }
    return true;
}

static void free_kernel_arguments(kernel_arguments_vector *all) {
    VECTOR_FOR(arguments, all) {
        bytes_free(&arguments->words);
    }
    VECTOR_FREE(all);
}

void option_free_value(struct options *options, const struct option_row *option) {
    void *member = (char *)options + option->member;
    switch (option->kind) {
    case OPTION_TEXTS:
        VECTOR_FREE((text_vector *)member);
        break;
    case OPTION_CORES:
        VECTOR_FREE(&((struct given_cores *)member)->list.rectangles);
        break;
    case OPTION_NUMBERS:
        VECTOR_FREE(&((struct given_numbers *)member)->list);
        break;
    case OPTION_KERNEL_ARGUMENTS:
        free_kernel_arguments(member);
        break;
    case OPTION_FILTER:
        VECTOR_FREE((filter_terms *)member);
        break;
    case OPTION_PATTERN:
        bytes_free(member);
        break;
    default:
        break;
    }
}

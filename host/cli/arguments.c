#include "host/cli/arguments.h"

#include <getopt.h>
#include <unistd.h>

#define FIRST_LONG_CODE 256

static const struct option_row {
    const char *name;
    const char *value;
    const char *help;
    int commands;
    char letter;
} rows[] = {
#define OPTION_ROW(identifier, name, letter, value, commands, help) {"--" name, value, help, commands, letter},
    OPTIONS(OPTION_ROW)};

const char *option_name(enum option_id id) {
    return rows[id].name;
}

static int code_of(size_t id) {
    return rows[id].letter != 0 ? rows[id].letter : FIRST_LONG_CODE + (int)id;
}

static bool take_option(struct arguments *arguments, int code, char **argv, struct dprint_error *error) {
    for (size_t id = 0; id < OPTION_COUNT; id++) {
        if (code == code_of(id)) {
            const char *value = optarg != NULL ? optarg : "";
            if (optarg == argv[optind - 1] && strcmp(value, "--") == 0) {
                return dprint_fail(error, DPRINT_ERROR_USAGE, "%s needs a value: %s", rows[id].name, rows[id].value);
            }
            return VECTOR_PUSH(&arguments->values[id], value) || fail_memory(error);
        }
        if (optopt == code_of(id) && (rows[id].commands & (int)arguments->command) != 0) {
            return code == ':'
                       ? dprint_fail(error, DPRINT_ERROR_USAGE, "%s needs a value: %s", rows[id].name, rows[id].value)
                       : dprint_fail(error, DPRINT_ERROR_USAGE, "%s takes no value", rows[id].name);
        }
    }
    char letter[] = {'-', (char)optopt, 0};
    return dprint_fail(error, DPRINT_ERROR_USAGE, "`%s` has no option %s. `tt-dprint %s --help` lists its options",
                       argv[0], optopt != 0 ? letter : argv[optind - 1], argv[0]);
}

/* An abbreviation that works today could not survive a new option. */
static bool check_spelling(int index, const struct option *options, char **argv, struct dprint_error *error) {
    const char *word = argv[optind - (optarg != NULL && optarg == argv[optind - 1] ? 2 : 1)];
    return index < 0 || strcspn(word + 2, "=") == strlen(options[index].name) ||
           dprint_fail(error, DPRINT_ERROR_USAGE, "`%s` has no option %.*s. Did you mean --%s?", argv[0],
                       (int)strcspn(word, "="), word, options[index].name);
}

bool arguments_parse(struct arguments *arguments, enum command_bit command, int argc, char **argv,
                     struct dprint_error *error) {
    struct option options[OPTION_COUNT + 1] = {0};
    struct bytes letters = {0};
    size_t count = 0;
    *arguments = (struct arguments){.command = command, .environment = (const char *const *)environ};
    /* What follows exec's first operand is the command's own. */
    bytes_append_string(&letters, command == EXEC ? "+:" : ":");
    for (size_t id = 0; id < OPTION_COUNT; id++) {
        if ((rows[id].commands & (int)command) != 0) {
            options[count++] = (struct option){rows[id].name + 2, rows[id].value != NULL, NULL, code_of(id)};
            bytes_append(&letters, (char[]){rows[id].letter, ':'},
                         rows[id].letter == 0     ? 0
                         : rows[id].value == NULL ? 1
                                                  : 2);
        }
    }
    bool ok = true;
    for (int code = 0, index = -1;
         ok && (code = getopt_long(argc, argv, bytes_string(&letters), options, &index)) != -1; index = -1) {
        ok = take_option(arguments, code, argv, error) && check_spelling(index, options, argv, error);
    }
    arguments->operands = argv + optind;
    arguments->operand_count = (size_t)(argc - optind);
    bytes_free(&letters);
    return ok;
}

void arguments_free(struct arguments *arguments) {
    for (size_t id = 0; id < OPTION_COUNT; id++) {
        VECTOR_FREE(&arguments->values[id]);
    }
}

void arguments_print_help(FILE *out, enum command_bit command) {
    for (const struct option_row *row = rows; row < rows + OPTION_COUNT; row++) {
        char usage[64];
        snprintf(usage, sizeof usage, "%s %s", row->name, row->value != NULL ? row->value : "");
        if ((row->commands & (int)command) != 0) {
            fprintf(out, "  %s %-32s %s\n", row->letter != 0 ? (char[]){'-', row->letter, ',', 0} : "   ", usage,
                    row->help);
        }
    }
}

const char *option_value(const struct arguments *arguments, enum option_id id) {
    size_t count = arguments->values[id].count;
    return count == 0 ? NULL : arguments->values[id].items[count - 1];
}

bool option_choice(const struct arguments *arguments, enum option_id id, uint32_t *index, struct dprint_error *error) {
    return option_value(arguments, id) == NULL ||
           parse_choice(rows[id].name, option_value(arguments, id), rows[id].value, index, error);
}

bool option_number(const struct arguments *arguments, enum option_id id, uint64_t maximum, uint64_t *number,
                   struct dprint_error *error) {
    return option_value(arguments, id) == NULL ||
           parse_number(rows[id].name, option_value(arguments, id), maximum, number, error);
}

bool option_seconds(const struct arguments *arguments, enum option_id id, uint64_t *ns, struct dprint_error *error) {
    return option_value(arguments, id) == NULL || parse_seconds(rows[id].name, option_value(arguments, id), ns, error);
}

bool option_cores(const struct arguments *arguments, enum option_id id, struct core_list *list,
                  struct dprint_error *error) {
    FOR_EACH_VALUE(value, arguments, id) {
        if (!core_list_parse(list, rows[id].name, *value, error)) {
            return false;
        }
    }
    return true;
}

bool option_numbers(const struct arguments *arguments, enum option_id id, number_list *list,
                    struct dprint_error *error) {
    bool all = false;
    FOR_EACH_VALUE(value, arguments, id) {
        size_t size = list->count;
        if (!number_list_parse(list, rows[id].name, *value, error)) {
            return false;
        }
        all |= list->count == size;
    }
    list->count = all ? 0 : list->count;
    return true;
}

bool option_riscs(const struct arguments *arguments, enum option_id id, struct risc_list *list,
                  struct dprint_error *error) {
    struct risc_list joined = {0};
    FOR_EACH_VALUE(value, arguments, id) {
        if (!risc_list_parse(list, rows[id].name, *value, error)) {
            return false;
        }
        for (size_t type = 0; type < DPRINT_CORE_TYPE_COUNT; type++) {
            list->masks[type] = joined.masks[type] |= list->masks[type];
        }
    }
    return true;
}

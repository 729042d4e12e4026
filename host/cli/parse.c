#include "host/cli/parse.h"

#include <getopt.h>

#include "host/cli/values.h"
#include "util/clock.h"

#define FIRST_LONG_CODE 256

/* The options of one command, as getopt_long() takes them. */
struct syntax {
    VECTOR(struct option) names;
    struct bytes letters;
};

static void syntax_free(struct syntax *syntax) {
    VECTOR_FREE(&syntax->names);
    bytes_free(&syntax->letters);
}

static int code_of(const struct option_row *option) {
    return option->letter != 0 ? option->letter : FIRST_LONG_CODE + (int)(option - option_rows);
}

static const struct option_row *find_option(enum command command, int code) {
    FOR_EACH_OPTION(option) {
        if (code == code_of(option) && option_is_for(option, command)) {
            return option;
        }
    }
    return NULL;
}

static bool describe_syntax(struct syntax *syntax, enum command command, struct dprint_error *error) {
    /* What follows exec's first operand is the command's own. */
    bytes_append_string(&syntax->letters, command == COMMAND_EXEC ? "+:" : ":");
    FOR_EACH_OPTION(option) {
        if (!option_is_for(option, command)) {
            continue;
        }
        VECTOR_PUSH(&syntax->names, (struct option){option->name + 2, option->value != NULL, NULL, code_of(option)});
        if (option->letter != 0) {
            bytes_printf(&syntax->letters, "%c%s", option->letter, option->value != NULL ? ":" : "");
        }
    }
    return VECTOR_PUSH(&syntax->names, (struct option){0}) || fail_memory(error);
}

static bool refuse_missing_value(const struct option_row *option, struct dprint_error *error) {
    return dprint_fail(error, DPRINT_ERROR_USAGE, "%s needs a value: %s", option->name, option->value);
}

/* Says why getopt_long() has failed. */
static bool refuse_word(enum command command, int code, const char *word, struct dprint_error *error) {
    const struct option_row *option = find_option(command, optopt);
    if (option != NULL) {
        return code == ':' ? refuse_missing_value(option, error)
                           : dprint_fail(error, DPRINT_ERROR_USAGE, "%s takes no value", option->name);
    }
    const char *name = command_rows[command].name;
    char letter[] = {'-', (char)optopt, 0};
    return dprint_fail(error, DPRINT_ERROR_USAGE, "`%s` has no option %s. `tt-dprint %s --help` lists its options",
                       name, optopt != 0 ? letter : word, name);
}

static bool take_option(struct options *options, enum command command, int code, char **argv,
                        struct dprint_error *error) {
    const struct option_row *option = find_option(command, code);
    if (option == NULL) {
        return refuse_word(command, code, argv[optind - 1], error);
    }
    bool value_is_apart = option->value != NULL && optarg == argv[optind - 1];
    if (value_is_apart && strcmp(optarg, "--") == 0) {
        return refuse_missing_value(option, error);
    }
    /* An abbreviation that works today could not survive a new option. */
    const char *word = argv[optind - (value_is_apart ? 2 : 1)];
    size_t length = strcspn(word, "=");
    if (strncmp(word, "--", 2) == 0 && length < strlen(option->name) && strncmp(word, option->name, length) == 0) {
        return dprint_fail(error, DPRINT_ERROR_USAGE, "`%s` has no option %.*s. Did you mean %s?", argv[0], (int)length,
                           word, option->name);
    }
    return option_read_value(options, option, optarg, error);
}

bool options_parse(struct options *options, enum command command, int argc, char **argv, struct dprint_error *error) {
    SCOPED(syntax) syntax = {0};
    *options = (struct options){.live = {.show = &options->show, .hang_after_ns = DEFAULT_HANG_AFTER_NS}};
    if (!describe_syntax(&syntax, command, error)) {
        return false;
    }
    int code = 0;
    while ((code = getopt_long(argc, argv, bytes_string(&syntax.letters), syntax.names.items, NULL)) != -1) {
        if (!take_option(options, command, code, argv, error)) {
            return false;
        }
    }
    options->operands = argv + optind;
    options->operand_count = (size_t)(argc - optind);
    options->live.operands = options->operands;
    return true;
}

void options_free(struct options *options) {
    FOR_EACH_OPTION(option) {
        option_free_value(options, option);
    }
}

/* Part of the build: copies a template to a file, and writes the man page's or the completion's tables into it. */
#include <ctype.h>
#include <stdio.h>

#include "host/cli/table.h"
#include "util/file.h"

#define MAX_TEMPLATE_BYTES (1u << 20)

/* A plain hyphen would be set as a dash, which cannot be searched for or pasted. */
static void append_roff(struct bytes *out, const char *text) {
    for (; *text != 0; text++) {
        if (*text == '-') {
            bytes_append_char(out, '\\');
        }
        bytes_append_char(out, *text);
    }
}

static void append_entry(struct bytes *out, const char *name, const char *value, const char *summary,
                         const char *details) {
    bytes_append_string(out, ".TP\n.BI ");
    append_roff(out, name);
    bytes_append_string(out, " \" ");
    append_roff(out, value != NULL ? value : "");
    bytes_printf(out, "\"\n%c",
                 strchr(summary, ':') == summary + strcspn(summary, " :") ? *summary : toupper(*summary));
    append_roff(out, summary + 1);
    bytes_append_string(out, ".\n");
    if (details != NULL) {
        append_roff(out, details);
        bytes_append_char(out, '\n');
    }
}

static void append_commands(struct bytes *out) {
    for (const struct command_row *command = command_rows; command < command_rows + COMMAND_COUNT; command++) {
        append_entry(out, command->name, command->operands, command->summary, command->details);
    }
}

static void append_options(struct bytes *out) {
    FOR_EACH_OPTION(option) {
        if (option->heading != NULL) {
            bytes_printf(out, ".SS %s\n", option->heading);
        }
        append_entry(out, option->name, option->value, option->help, option->details);
        if (option->letter != 0) {
            bytes_printf(out, "Its short form is \\-%c.\n", option->letter);
        }
        const char *separator = "It is for ";
        for (enum command command = 0; command < COMMAND_COUNT; command++) {
            if (option_is_for(option, command)) {
                bytes_printf(out, "%s%s", separator, command_rows[command].name);
                separator = ", ";
            }
        }
        bytes_append_string(out, ".\n");
    }
}

static void append_completion(struct bytes *out) {
    bytes_append_string(out, "    local commands=()\n");
    for (enum command command = 0; command < COMMAND_COUNT; command++) {
        bytes_printf(out, "    commands+=(%s) options[%s]='", command_rows[command].name, command_rows[command].name);
        FOR_EACH_OPTION(option) {
            if (option_is_for(option, command)) {
                bytes_printf(out, " %s", option->name);
            }
        }
        bytes_append_string(out, "'\n");
    }
    FOR_EACH_OPTION(option) {
        const char *words = option->kind == OPTION_CHOICE ? option->value : option->suggestions;
        if (words != NULL) {
            bytes_printf(out, "    values[%s]='%s'\n", option->name, words);
        }
    }
}

static void append_line(struct bytes *out, const char *line) {
    if (strcmp(line, "@COMMANDS@") == 0) {
        append_commands(out);
    } else if (strcmp(line, "@OPTIONS@") == 0) {
        append_options(out);
    } else if (strcmp(line, "@COMPLETION@") == 0) {
        append_completion(out);
    } else {
        bytes_printf(out, "%s\n", line);
    }
}

static bool generate(const char *template_path, const char *path, struct dprint_error *error) {
    SCOPED(bytes) template = {0};
    SCOPED(bytes) out = {0};
    if (!file_load(template_path, MAX_TEMPLATE_BYTES, &template, error)) {
        return false;
    }
    bytes_string(&template);
    char *rest = NULL;
    for (char *line = strtok_r(template.data, "\n", &rest); line != NULL; line = strtok_r(NULL, "\n", &rest)) {
        append_line(&out, line);
    }
    return file_save(path, &out, error);
}

int main(int argc, char **argv) {
    struct dprint_error error = {.message = "usage: generate TEMPLATE OUTPUT"};
    if (argc != 3 || !generate(argv[1], argv[2], &error)) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    return 0;
}

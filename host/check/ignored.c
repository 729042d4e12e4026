#include "host/check/ignored.h"

#include <ctype.h>

#define BLANKS " \t\r\n"

/* It also takes off the brackets in which a message shows a check. */
static char *trim(char *text) {
    text += strspn(text, BLANKS "[");
    for (size_t size = strlen(text); size != 0 && strchr(BLANKS "]", text[size - 1]) != NULL;) {
        text[--size] = 0;
    }
    return text;
}

static bool find_check(char *name, uint32_t *check, struct dprint_error *error) {
    SCOPED(bytes) names = {0};
    for (char *at = name; *at != 0; at++) {
        *at = (char)(*at == '_' || *at == ' ' ? '-' : tolower((unsigned char)*at));
    }
    for (*check = 1; *check < DPRINT_CHECK_COUNT; ++*check) {
        if (strcmp(name, check_name(*check)) == 0) {
            return true;
        }
        bytes_printf(&names, "%s%s", names.size == 0 ? "" : ", ", check_name(*check));
    }
    return dprint_fail(error, DPRINT_ERROR_USAGE, "--check-ignore: no check is named '%s'. They are %s", name,
                       bytes_string(&names));
}

static bool parse_item(ignored_findings *ignored, char *rest, struct dprint_error *error) {
    struct ignored_finding item = {0};
    if (!find_check(trim(strsep(&rest, ":@")), &item.check, error)) {
        return false;
    }
    const char *file = rest != NULL ? trim(strsep(&rest, ":")) : NULL;
    const char *line = rest != NULL ? trim(rest) : NULL;
    char *end = NULL;
    item.line =
        line != NULL && isdigit((unsigned char)*line) ? (uint32_t)min_u64(strtoul(line, &end, 10), UINT32_MAX) : 0;
    if ((file != NULL && *file == 0) || (line != NULL && (item.line == 0 || *end != 0))) {
        return dprint_fail(error, DPRINT_ERROR_USAGE,
                           "--check-ignore takes CHECK[:FILE[:LINE]], as in %s:reader.cpp:22", check_name(item.check));
    }
    item.file = file != NULL ? strdup(file) : NULL;
    if ((file != NULL && item.file == NULL) || !VECTOR_PUSH(ignored, item)) {
        free(item.file);
        return fail_memory(error);
    }
    return true;
}

bool ignored_findings_parse(ignored_findings *ignored, const text_vector *texts, struct dprint_error *error) {
    VECTOR_FOR(text, texts) {
        SCOPED_MEMORY char *copy = strdup(*text);
        if (copy == NULL) {
            return fail_memory(error);
        }
        for (char *rest = copy; rest != NULL;) {
            char *item = strsep(&rest, ",;\n");
            if (item[strspn(item, BLANKS)] != 0 && !parse_item(ignored, item, error)) {
                return false;
            }
        }
    }
    return true;
}

static bool names_line(const struct ignored_finding *item, struct finding_line line) {
    const size_t before = strlen(line.file) - min_u64(strlen(item->file), strlen(line.file));
    return strcmp(line.file + before, item->file) == 0 && (before == 0 || line.file[before - 1] == '/') &&
           (item->line == 0 || item->line == line.line);
}

bool ignored_findings_have(const ignored_findings *ignored, const struct finding *finding) {
    VECTOR_FOR(item, ignored) {
        /* A finding without a line shows its kernel's name. */
        bool has_place = item->file == NULL || names_line(item, (struct finding_line){finding->kernel, 0});
        for (size_t i = 0; !has_place && i < MAX_FINDING_LINES; i++) {
            has_place = names_line(item, finding->lines[i]);
        }
        if (item->check == finding->check && has_place) {
            return true;
        }
    }
    return false;
}

void ignored_findings_free(ignored_findings *ignored) {
    VECTOR_FOR(item, ignored) {
        free(item->file);
    }
    VECTOR_FREE(ignored);
}

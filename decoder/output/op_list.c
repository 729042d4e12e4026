#include "decoder/output/op_list.h"

#include <ctype.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <strings.h>

#include "decoder/events/op_key.h"

#define FORMS "an id or a range such as 10-12; a name such as SDPA* or ttnn.matmul; model.py:41; a list of those; all"
#define BEFORE_LINE " at " /* in the text of a call */

/* ---- Reading. ---- */

/* Of the name or path that comes next. */
static size_t word_size(struct scanner *scanner) {
    scanner_peek(scanner);
    return min_u64(strcspn(scanner->at, LIST_SEPARATORS ": \t\r\n"), (size_t)(scanner->end - scanner->at));
}

static bool take_whole_word(struct scanner *scanner, const char *word) {
    return word_size(scanner) == strlen(word) && scanner_take(scanner, word);
}

static bool file_comes_next(struct scanner *scanner) {
    const size_t size = word_size(scanner);
    struct scanner after = *scanner;
    after.at += size;
    const bool is_number = strspn(scanner->at, "0123456789") >= size;
    return !is_number &&
           (scanner_peek(&after) == ':' || (size > 3 && strncasecmp(scanner->at + size - 3, ".py", 3) == 0));
}

static bool take_text(struct scanner *scanner, size_t size, char **text) {
    *text = strndup(scanner->at, size);
    scanner->at += size;
    return *text != NULL || fail_memory(scanner->error);
}

static bool parse_place(struct scanner *scanner, struct op_pattern *pattern) {
    if (!file_comes_next(scanner)) {
        return scanner_refuse(scanner, "a Python file");
    }
    scanner_take(scanner, "./");
    return take_text(scanner, word_size(scanner), &pattern->file) &&
           (!scanner_take(scanner, ":") || number_list_parse_range(scanner, &pattern->lines));
}

static bool parse_name(struct scanner *scanner, struct op_pattern *pattern) {
    size_t size = 0;
    while (size < word_size(scanner) &&
           (isalnum((unsigned char)scanner->at[size]) || strchr("_.*?", scanner->at[size]))) {
        size++;
    }
    if (size == 0) {
        return scanner_refuse(scanner, "an op");
    }
    return take_text(scanner, size, &pattern->name);
}

/* A call may be pasted as messages show it: "ttnn.matmul at model.py:41". */
static bool parse_pattern(struct scanner *scanner, struct op_pattern *pattern) {
    const char *start = scanner->at;
    const bool ok = file_comes_next(scanner) ? parse_place(scanner, pattern)
                                             : parse_name(scanner, pattern) &&
                                                   (!take_whole_word(scanner, "at") || parse_place(scanner, pattern));
    size_t size = (size_t)(scanner->at - start);
    while (size != 0 && isspace((unsigned char)start[size - 1])) {
        size--;
    }
    return ok && ((pattern->text = strndup(start, size)) != NULL || fail_memory(scanner->error));
}

static bool parse_item(struct scanner *scanner, void *context) {
    struct op_list *list = context;
    struct scanner after_word = *scanner;
    if (scanner_take(&after_word, "op") && isdigit((unsigned char)scanner_peek(&after_word)) &&
        !file_comes_next(scanner)) {
        *scanner = after_word;
    }
    if (take_whole_word(scanner, "all")) {
        list->has_all = true;
        return true;
    }
    if (isdigit((unsigned char)scanner_peek(scanner)) && !file_comes_next(scanner)) {
        return number_list_parse_range(scanner, &list->ids) &&
               (!isalpha((unsigned char)*scanner->at) || isspace((unsigned char)scanner->at[-1]) ||
                scanner_refuse(scanner, "a comma"));
    }
    if (!VECTOR_PUSH(&list->patterns, (struct op_pattern){0})) {
        return fail_memory(scanner->error);
    }
    return parse_pattern(scanner, &list->patterns.items[list->patterns.count - 1]);
}

bool op_list_parse(struct op_list *list, const char *name, const char *text, struct dprint_error *error) {
    struct scanner scanner;
    return scanner_open(&scanner, name, text, FORMS, error) && list_parse_items(&scanner, parse_item, list);
}

void op_list_free(struct op_list *list) {
    VECTOR_FOR(pattern, &list->patterns) {
        free(pattern->text);
        free(pattern->name);
        free(pattern->file);
        VECTOR_FREE(&pattern->lines);
    }
    VECTOR_FREE(&list->patterns);
    VECTOR_FREE(&list->ids);
}

/* ---- Matching. ---- */

bool op_list_has_id(const struct op_list *list, uint32_t first, uint32_t last) {
    VECTOR_FOR(range, &list->ids) {
        if (range->first <= last && range->last >= first) {
            return true;
        }
    }
    return list->has_all;
}

static bool name_matches(const char *wanted, const char *name, size_t size) {
    char whole[NAME_MAX];
    snprintf(whole, sizeof whole, "%.*s", (int)size, name);
    return size != 0 && fnmatch(wanted, whole, FNM_CASEFOLD) == 0;
}

/* "Matmul" stands for "MatmulDeviceOperation". */
static bool names_op(const char *wanted, const char *names) {
    while (names != NULL && *names != 0) {
        const size_t size = strcspn(names, ",");
        if (name_matches(wanted, names, size) || name_matches(wanted, names, op_name_stem_size(names, size))) {
            return true;
        }
        names += size + (names[size] != 0 ? 1 : 0);
    }
    return false;
}

/* "matmul" stands for "ttnn.matmul". */
static bool names_call(const char *wanted, const char *call) {
    while (call != NULL) {
        const size_t size = strcspn(call, " ");
        if (name_matches(wanted, call, size)) {
            return true;
        }
        const char *dot = memchr(call, '.', size);
        call = dot != NULL ? dot + 1 : NULL;
    }
    return false;
}

static bool path_ends_in(const char *path, const char *tail) {
    size_t size = strlen(path);
    size_t tail_size = strlen(tail);
    if (tail_size == 0 || tail_size > size || strcmp(path + size - tail_size, tail) != 0) {
        return false;
    }
    return size == tail_size || *tail == '/' || path[size - tail_size - 1] == '/';
}

bool paths_name_one_file(const char *a, const char *b) {
    return path_ends_in(a, b) || path_ends_in(b, a);
}

/* Each line of `places` is as "model.py:41". */
static bool names_place(const struct op_pattern *pattern, const char *places) {
    while (places != NULL && *places != 0) {
        const size_t size = strcspn(places, "\n");
        char file[PATH_MAX];
        snprintf(file, sizeof file, "%.*s", (int)size, places);
        char *colon = strrchr(file, ':');
        if (colon != NULL) {
            *colon = 0;
            if (paths_name_one_file(file, pattern->file) &&
                number_list_has(&pattern->lines, (uint32_t)strtoul(colon + 1, NULL, 10))) {
                return true;
            }
        }
        places += size + (places[size] != 0 ? 1 : 0);
    }
    return false;
}

static bool pattern_matches(const struct op_pattern *pattern, struct op_texts texts) {
    if (pattern->name != NULL && !names_op(pattern->name, texts.name) && !names_call(pattern->name, texts.call)) {
        return false;
    }
    const char *line = texts.call != NULL ? strstr(texts.call, BEFORE_LINE) : NULL;
    return pattern->file == NULL || (line != NULL && names_place(pattern, line + strlen(BEFORE_LINE))) ||
           names_place(pattern, texts.callers);
}

bool op_list_matches(struct op_list *list, struct op_texts texts) {
    bool matches = false;
    VECTOR_FOR(pattern, &list->patterns) {
        if ((!matches || !pattern->has_matched) && pattern_matches(pattern, texts)) {
            matches = pattern->has_matched = true;
        }
    }
    return matches;
}

#include "host/watch/source_call.h"

#include <ctype.h>
#include <sys/stat.h>

#include "util/file.h"

#define MAX_SOURCE_BYTES (4u << 20)
#define MAX_CALL_LINES 12u
#define BLANKS " \t\r\n"

struct piece {
    const char *start, *end;
};

static bool is_in_name(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

static bool piece_has(struct piece piece, const char *part) {
    return memmem(piece.start, (size_t)(piece.end - piece.start), part, strlen(part)) != NULL;
}

/* The name or number that ends at `end`, which may be empty. */
static struct piece name_before(const char *text, const char *end) {
    const char *start = end;
    while (start != text && is_in_name(start[-1])) {
        start--;
    }
    return (struct piece){start, end};
}

static const char *line_start(const char *text, uint32_t line) {
    for (; line > 1 && *text != 0; line--) {
        text += strcspn(text, "\n");
        text += *text != 0;
    }
    return text;
}

/* The one call of the function in the last line that has any. Null if that line has two. */
static const char *find_call(const char *text, uint32_t line, const char *function) {
    const size_t length = strcspn(function, "<");
    for (uint32_t back = 0; back < min_u32(line, MAX_CALL_LINES); back++) {
        const char *start = line_start(text, line - back);
        const char *call = NULL;
        uint32_t count = 0;
        for (const char *at = start; *at != 0 && *at != '\n'; at++) {
            if (strncmp(at, function, length) == 0 && (at[length] == '(' || at[length] == '<') &&
                (at == start || !is_in_name(at[-1]))) {
                call = at;
                count++;
            }
        }
        if (count != 0) {
            return count == 1 ? call : NULL;
        }
    }
    return NULL;
}

/* Takes the bracket or the comma before it. */
static struct piece argument_after(const char *before) {
    const char *at = before + 1;
    for (int depth = 0; *at != 0 && (depth != 0 || (*at != ',' && *at != ')')); at++) {
        depth += (*at == '(') - (*at == ')');
    }
    return (struct piece){before + 1, at};
}

/* Passes over opening brackets, casts of either kind, and get_semaphore(). */
static const char *skip_wrappers(struct piece argument) {
    static const char *const wrappers[] = {"reinterpret_cast<", "static_cast<", "get_semaphore("};
    for (const char *at = argument.start;;) {
        at += strspn(at, BLANKS);
        const char *before = at;
        for (size_t i = 0; i < COUNT_OF(wrappers); i++) {
            if (strncmp(at, wrappers[i], strlen(wrappers[i])) == 0) {
                at += strcspn(at, "(");
            }
        }
        if (*at == '(') {
            const char *close = at + 1 + strcspn(at + 1, "()");
            const bool is_cast =
                *close == ')' && close > at + 2 && (close[-1] == '*' || memcmp(close - 2, "_t", 2) == 0);
            at = is_cast ? close + 1 : at + 1;
        }
        if (at == before || at >= argument.end) {
            return at;
        }
    }
}

/* An argument that is one name, as in `dfb::in0`; otherwise nothing. `CBIndex::c_0` is only a number. */
static struct piece plain_name(struct piece argument) {
    struct piece name = {skip_wrappers(argument), NULL};
    for (name.end = name.start; is_in_name(*name.end) || *name.end == ':'; name.end++) {
    }
    const bool is_whole = name.end + strspn(name.end, BLANKS ")") >= argument.end;
    return is_whole && !piece_has(name, "::c_") ? name : (struct piece){name.start, name.start};
}

/* A signal's address is made of several values, and kernels call the semaphore's one so. */
static struct piece last_semaphore_name(const char *bracket) {
    struct piece found = {bracket, bracket};
    for (const char *at = bracket + 1; *at != 0 && *at != ';'; at++) {
        const struct piece name = name_before(bracket, at + 1);
        if (!is_in_name(at[1]) && at[1] != '(' && at[1] != '<' && piece_has(name, "sem")) {
            found = name;
        }
    }
    return found;
}

static struct piece find_subject(const char *text, const char *call, const char *bracket) {
    if (call - text >= 1 && call[-1] == '.') {
        return name_before(text, call - 1);
    }
    const bool is_over_fabric = strncmp(call, "fabric_", strlen("fabric_")) == 0;
    const struct piece name = plain_name(argument_after(bracket));
    const bool is_signal = is_over_fabric || strncmp(call, "noc_semaphore_inc", strlen("noc_semaphore_inc")) == 0;
    return is_over_fabric || (is_signal && name.start == name.end) ? last_semaphore_name(bracket) : name;
}

struct source_call source_call_parse(const char *text, uint32_t line, const char *function) {
    struct source_call parsed = {0};
    const char *call = find_call(text, line, function);
    const char *bracket = call == NULL ? NULL : strchr(call, '(');
    if (bracket == NULL) {
        return parsed;
    }
    const struct piece subject = find_subject(text, call, bracket);
    const char *comma = argument_after(bracket).end;
    if (!isdigit((unsigned char)*subject.start) && subject.end - subject.start < MAX_SUBJECT_BYTES) {
        memcpy(parsed.subject, subject.start, (size_t)(subject.end - subject.start));
    }
    parsed.subtracts = *comma == ',' && *skip_wrappers(argument_after(comma)) == '-';
    return parsed;
}

struct source_call source_call_read(struct source_line line, const char *function) {
    SCOPED(bytes) text = {0};
    struct dprint_error ignored;
    struct stat status;
    if (stat(line.file, &status) != 0 || !S_ISREG(status.st_mode) ||
        !file_load(line.file, MAX_SOURCE_BYTES, &text, &ignored)) {
        return (struct source_call){0};
    }
    return source_call_parse(bytes_string(&text), line.line, function);
}

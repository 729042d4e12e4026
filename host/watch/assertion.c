#include "host/watch/assertion.h"

#include <ctype.h>

#include "util/file.h"

#define MACRO_END "ASSERT("
#define MAX_SOURCE_BYTES (16u << 20)
#define MAX_CONDITION_BYTES 200u

/* The end of a literal or a comment that starts here, or else the next character. */
static const char *step(const char *at) {
    if (at[0] == '/' && at[1] == '/') {
        return strchrnul(at, '\n');
    }
    if (at[0] == '/' && at[1] == '*') {
        const char *end = strstr(at + 2, "*/");
        return end != NULL ? end + 2 : at + strlen(at);
    }
    if (*at == '"' || (*at == '\'' && !isalnum((unsigned char)at[-1]))) {
        const char *end = at + 1;
        while (*end != 0 && *end != *at && *end != '\n') {
            end += end[0] == '\\' && end[1] != 0 ? 2 : 1;
        }
        return *end == 0 ? end : end + 1;
    }
    return at + 1;
}

static void append_piece(struct bytes *out, const char *start, const char *end) {
    const bool is_comment = *start == '/' && end > start + 1;
    if (!is_comment && !isspace((unsigned char)*start) && *start != '\\') {
        bytes_append(out, start, (size_t)(end - start));
    } else if (out->size != 0 && out->data[out->size - 1] != ' ' && out->data[out->size - 1] != '(') {
        bytes_append_char(out, ' ');
    }
}

/* `at` is just past the macro's parenthesis. Returns its partner, or null. */
static const char *take_arguments(const char *at, struct bytes *first) {
    bool is_first = true;
    for (uint32_t depth = 0; *at != 0; at = step(at)) {
        if (*at == ')' && depth-- == 0) {
            first->size -= first->size != 0 && first->data[first->size - 1] == ' ';
            return at;
        }
        depth += *at == '(';
        is_first &= *at != ',' || depth != 0;
        if (is_first) {
            append_piece(first, at, step(at));
        }
    }
    return NULL;
}

static const char *line_start(const char *text, uint32_t line) {
    for (; line > 1 && *text != 0; text++) {
        line -= *text == '\n';
    }
    return text;
}

bool assertion_find_condition(const char *source, uint32_t line, struct bytes *condition) {
    const char *start = line_start(source, line);
    const char *end = strchrnul(start, '\n');
    uint32_t found = 0;
    for (const char *at = *source != 0 && strchr("\"'", *source) != NULL ? source + 1 : source; at < end;
         at = step(at)) {
        SCOPED(bytes) first = {0};
        const char *last =
            strncmp(at, MACRO_END, strlen(MACRO_END)) == 0 ? take_arguments(at + strlen(MACRO_END), &first) : NULL;
        if (last != NULL && last >= start && found++ == 0) {
            bytes_append(condition, first.data, first.size);
        }
    }
    /* Of two in one line, either may have failed. */
    return found == 1 && condition->size != 0 && condition->size <= MAX_CONDITION_BYTES;
}

static const char *read_condition(struct snapshot *snapshot, struct source_line line) {
    SCOPED(bytes) source = {0};
    SCOPED(bytes) condition = {0};
    struct dprint_error ignored;
    return line.file != NULL && file_load(line.file, MAX_SOURCE_BYTES, &source, &ignored) &&
                   assertion_find_condition(bytes_string(&source), line.line, &condition)
               ? snapshot_keep_text(snapshot, bytes_string(&condition))
               : NULL;
}

void assertion_add_conditions(struct snapshot *snapshot) {
    const struct hang_risc *previous = NULL;
    VECTOR_FOR(risc, &snapshot->riscs) {
        if (risc->state != RISC_FAILED) {
            continue;
        }
        const bool is_same = previous != NULL && places_equal(&previous->place, &risc->place) &&
                             previous->place.innermost.line == risc->place.innermost.line;
        risc->condition = is_same ? previous->condition : read_condition(snapshot, risc->place.innermost);
        previous = risc;
    }
}

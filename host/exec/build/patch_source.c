#include "host/exec/build/patch_source.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_:"
#define BLANKS " \t\r\n"
#define MAX_NAME_BYTES 128

static char *skip_string(char *at) {
    for (at++; *at != 0 && *at != '"' && *at != '\n'; at++) {
        at += at[0] == '\\' && at[1] != 0;
    }
    return *at == 0 ? at : at + 1;
}

/* Returns the end of the comment that starts here, or null if none does. */
static char *find_comment_end(char *at) {
    if (at[1] == '/') {
        return strchrnul(at, '\n');
    }
    char *end = at[1] == '*' ? strstr(at + 2, "*/") : NULL;
    return end != NULL ? end + 2 : NULL;
}

void source_blank_comments(const char *text, struct bytes *code) {
    bytes_append_string(code, text);
    bytes_string(code);
    for (char *at = code->failed ? NULL : code->data; at != NULL && (at = strpbrk(at, "\"/")) != NULL;) {
        const char *end = *at == '/' ? find_comment_end(at) : NULL;
        if (end == NULL) {
            at = *at == '"' ? skip_string(at) : at + 1;
        }
        for (; end != NULL && at < end; at++) {
            *at = *at == '\n' ? '\n' : ' ';
        }
    }
}

/* Returns what follows the bracket that closes the one at `at`, or else the text's end. */
static const char *skip_brackets(const char *at, const char *pair) {
    for (size_t depth = 0; *at != 0; at++) {
        depth += *at == pair[0];
        if (*at == pair[1] && --depth == 0) {
            return at + 1;
        }
    }
    return at;
}

/* Takes what follows a name. Returns the body's first brace, or null if this is a call or only a declaration. */
static const char *find_body(const char *at) {
    at += strspn(at, BLANKS);
    if (*at != '(') {
        return NULL;
    }
    /* After the parameters may come such as `const`, `noexcept(true)` and attributes. */
    while (*at == '(') {
        at = skip_brackets(at, "()");
        at += strspn(at, NAME_CHARACTERS BLANKS "[]&->");
    }
    return *at == '{' ? at : NULL;
}

bool source_find_function(const char *code, const char *name, struct span *span) {
    char prefix[MAX_NAME_BYTES];
    snprintf(prefix, sizeof prefix, "%.*s", (int)strspn(name, NAME_CHARACTERS), name);
    for (const char *at = code + span->end; (at = strstr(at, prefix)) != NULL; at++) {
        if (at != code && !isspace((unsigned char)at[-1])) {
            continue;
        }
        char found[MAX_NAME_BYTES];
        size_t length = strspn(at, NAME_CHARACTERS);
        snprintf(found, sizeof found, "%.*s", (int)length, at);
        const char *body = fnmatch(name, found, FNM_EXTMATCH) == 0 ? find_body(at + length) : NULL;
        if (body != NULL) {
            *span = (struct span){(size_t)(at - code), (size_t)(skip_brackets(body, "{}") - code)};
            return true;
        }
    }
    return false;
}

#include "util/scanner.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "util/clock.h"
#include "util/utf8.h"

#define SPACES " \t\r\n"

static void trim(struct scanner *scanner) {
    scanner_peek(scanner);
    while (scanner->end > scanner->at && strchr(SPACES, scanner->end[-1]) != NULL) {
        scanner->end--;
    }
}

bool scanner_open(struct scanner *scanner, const char *name, const char *text, const char *forms,
                  struct dprint_error *error) {
    static const char wrappers[][2] = {{'"', '"'}, {'\'', '\''}, {'[', ']'}};
    size_t size = strnlen(text, MAX_VALUE_BYTES + 1);
    *scanner =
        (struct scanner){.name = name, .forms = forms, .text = text, .at = text, .end = text + size, .error = error};
    if (size > MAX_VALUE_BYTES) {
        return dprint_fail(error, DPRINT_ERROR_USAGE, "%s is longer than the limit of %u bytes", name, MAX_VALUE_BYTES);
    }
    trim(scanner);
    for (size_t i = 0; i < COUNT_OF(wrappers); i++) {
        if (scanner->end - scanner->at >= 2 && *scanner->at == wrappers[i][0] && scanner->end[-1] == wrappers[i][1]) {
            scanner->at++;
            scanner->end--;
            trim(scanner);
        }
    }
    return true;
}

char scanner_peek(struct scanner *scanner) {
    while (scanner->at < scanner->end && strchr(SPACES, *scanner->at) != NULL) {
        scanner->at++;
    }
    return (char)(scanner->at < scanner->end ? *scanner->at : 0);
}

bool scanner_take(struct scanner *scanner, const char *word) {
    size_t size = strlen(word);
    scanner_peek(scanner);
    if (size > (size_t)(scanner->end - scanner->at) || strncasecmp(scanner->at, word, size) != 0) {
        return false;
    }
    scanner->at += size;
    return true;
}

bool scanner_take_any(struct scanner *scanner, const char *characters) {
    if (scanner_peek(scanner) == 0 || strchr(characters, *scanner->at) == NULL) {
        return false;
    }
    scanner->at++;
    return true;
}

bool scanner_expect(struct scanner *scanner, const char *word) {
    char quoted[32];
    snprintf(quoted, sizeof quoted, "'%s'", word);
    return scanner_take(scanner, word) || scanner_refuse(scanner, quoted);
}

bool scanner_expect_number(struct scanner *scanner, uint64_t maximum, uint64_t *number) {
    if (!isdigit((unsigned char)scanner_peek(scanner))) {
        return scanner_refuse(scanner, "a number");
    }
    char *end = NULL;
    errno = 0;
    *number = strtoull(scanner->at, &end, strncasecmp(scanner->at, "0x", 2) == 0 ? 16 : 10);
    if (errno != 0 || *number > maximum) {
        char expected[64];
        snprintf(expected, sizeof expected, "a number up to %" PRIu64, maximum);
        return scanner_refuse(scanner, expected);
    }
    scanner->at = end;
    return true;
}

bool scanner_expect_u32(struct scanner *scanner, uint32_t *number) {
    uint64_t wide = 0;
    bool ok = scanner_expect_number(scanner, UINT32_MAX, &wide);
    *number = (uint32_t)wide;
    return ok;
}

bool scanner_expect_end(struct scanner *scanner) {
    return scanner_peek(scanner) == 0 || scanner_refuse(scanner, "the end");
}

bool scanner_refuse(struct scanner *scanner, const char *expected) {
    char quote[121];
    bool cut = (size_t)snprintf(quote, sizeof quote, "%s", scanner->text) >= sizeof quote;
    SCOPED(bytes) shown = {0};
    utf8_append_printable(&shown, quote);
    bool at_end = scanner_peek(scanner) == 0;
    dprint_fail(scanner->error, DPRINT_ERROR_USAGE, "%s='%s%s': expected %s at position %td%s. Valid forms: %s",
                scanner->name, bytes_string(&shown), cut ? "..." : "", expected, scanner->at - scanner->text + 1,
                at_end ? ", where the value ends" : "", scanner->forms);
    return false;
}

bool parse_choice(const char *name, const char *text, const char *choices, uint32_t *index,
                  struct dprint_error *error) {
    struct scanner scanner;
    if (!scanner_open(&scanner, name, text, choices, error)) {
        return false;
    }
    *index = 0;
    for (const char *choice = choices; *choice != 0; ++*index) {
        size_t size = strcspn(choice, "|");
        if (size == (size_t)(scanner.end - scanner.at) && strncasecmp(choice, scanner.at, size) == 0) {
            return true;
        }
        choice += size;
        if (*choice == '|') {
            choice++;
        }
    }
    return scanner_refuse(&scanner, "a known word");
}

bool parse_switch(const char *name, const char *text, bool *on, struct dprint_error *error) {
    uint32_t index = 0;
    bool ok = parse_choice(name, text, "0|1|off|on|no|yes|false|true", &index, error);
    *on = index % 2 == 1;
    return ok;
}

bool parse_number(const char *name, const char *text, uint64_t maximum, uint64_t *number, struct dprint_error *error) {
    struct scanner scanner;
    return scanner_open(&scanner, name, text, "a whole number, as 4096 or 0x1000", error) &&
           scanner_expect_number(&scanner, maximum, number) && scanner_expect_end(&scanner);
}

static bool expect_real(struct scanner *scanner, double maximum, double *number) {
    char *end = NULL;
    char expected[64];
    snprintf(expected, sizeof expected, "a number from 0 to %g", maximum);
    *number = strtod(scanner->at, &end);
    if (end == scanner->at || !(*number >= 0 && *number <= maximum)) {
        return scanner_refuse(scanner, expected);
    }
    scanner->at = end;
    return true;
}

bool parse_real(const char *name, const char *text, double maximum, double *number, struct dprint_error *error) {
    struct scanner scanner;
    return scanner_open(&scanner, name, text, "as 0.99 or 1e-3", error) && expect_real(&scanner, maximum, number) &&
           scanner_expect_end(&scanner);
}

bool parse_seconds(const char *name, const char *text, uint64_t *ns, struct dprint_error *error) {
    const double most_seconds = 1e9;
    struct scanner scanner;
    double seconds = 0;
    if (!scanner_open(&scanner, name, text, "seconds, as 30, 0.5, 2s or 250ms", error) ||
        !expect_real(&scanner, most_seconds, &seconds)) {
        return false;
    }
    uint64_t unit_ns = NS_PER_SECOND;
    if (scanner_take(&scanner, "ms")) {
        unit_ns = NS_PER_MS;
    } else {
        scanner_take(&scanner, "s");
    }
    *ns = (uint64_t)(seconds * (double)unit_ns);
    return scanner_expect_end(&scanner);
}

const char *environment_get(const char *const *environment, const char *name) {
    size_t size = strlen(name);
    for (const char *const *entry = environment; entry != NULL && *entry != NULL; entry++) {
        if (strncmp(*entry, name, size) == 0 && (*entry)[size] == '=') {
            const char *value = *entry + size + 1;
            return value[strspn(value, SPACES)] == 0 ? NULL : value;
        }
    }
    return NULL;
}

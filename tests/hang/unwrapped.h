/* A report's long lines, joined again, so that a test need not know where they break. */
#pragma once

#include "tests/support/shell.h"
#include "util/bytes.h"
#include "util/scoped.h"

#define REPORT_COLUMNS 120u

/* It also checks the width. No line that starts something new is indented by more than four spaces. */
static inline const char *unwrapped(const char *report) {
    SCOPED(bytes) text = {0};
    for (const char *line = report; *line != 0;) {
        const size_t length = strcspn(line, "\n");
        const size_t indent = strspn(line, " ");
        cr_expect(indent == 0 || length <= REPORT_COLUMNS, "too wide: %.*s", (int)length, line);
        bytes_append_string(&text, line == report ? "" : indent > 4 ? " " : "\n");
        bytes_append(&text, line + (indent > 4 ? indent : 0), length - (indent > 4 ? indent : 0));
        line += length + (line[length] != 0);
    }
    return text_of("%s\n", bytes_string(&text));
}

/* The folders of tests/cases. */
#pragma once

#include <glob.h>

#include "tests/support/shell.h"

/* `command` runs in the case's folder, with the case's arguments after it. A --device among those is left out. */
static inline void check_cases(const char *pattern, const char *command) {
    glob_t found;
    cr_assert_eq(glob(text_of(SOURCE_FOLDER "/tests/cases/%s/args", pattern), 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct result result = sh("cd $(dirname %s); eval \"%s $(sed \"s/--device [^ ]*//; s|=|=$PWD/|g\" args)\" | "
                                  "../../normalize.sh | diff -a - expected.txt",
                                  found.gl_pathv[i], command);
        cr_expect_eq(result.status, 0, "%s:\n%.2000s%.2000s", found.gl_pathv[i], result.out, result.err);
    }
    globfree(&found);
}

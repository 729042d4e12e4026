/* The condition of a failed assertion, as its source has it. */
#include "host/watch/assertion.h"

#include "tests/support/shell.h"

/* Null if none is found. */
static const char *condition_at(const char *source, uint32_t line) {
    SCOPED(bytes) condition = {0};
    return assertion_find_condition(source, line, &condition) ? text_of("%s", bytes_string(&condition)) : NULL;
}

Test(assertion, the_condition_is_the_first_argument) {
    cr_expect_str_eq(condition_at("int x;\n  ASSERT(f(a, b) < 4, DebugAssertTripped);\n", 2), "f(a, b) < 4");
    cr_expect_str_eq(condition_at("LLK_ASSERT(c != ')' && n < 1'000, \"a, (b\");", 1), "c != ')' && n < 1'000");
}

Test(assertion, one_of_several_lines_is_found_from_each_and_becomes_one_line) {
    const char *source =
        "ASSERT(x);\r\nASSERT(\r\n    a < b && // why, and ASSERT(\r\n    c /* ) */ > d\r\n);\r\nf();\r\n";
    for (uint32_t line = 2; line <= 5; line++) {
        cr_expect_str_eq(condition_at(source, line), "a < b && c > d");
    }
    cr_expect_null(condition_at(source, 6));
}

Test(assertion, nothing_is_given_where_it_could_be_the_wrong_one) {
    cr_expect_null(condition_at("ASSERT(a); ASSERT(b);", 1));
    cr_expect_null(condition_at("// ASSERT(a);\nCHECK(b);", 2));
    cr_expect_null(condition_at("puts(\"ASSERT(a)\");", 1));
    cr_expect_null(condition_at("ASSERT(a", 1));
    cr_expect_null(condition_at("ASSERT(a);\n", 7));
    cr_expect_null(condition_at("'", 1));
    cr_expect_null(condition_at("", 1));
}

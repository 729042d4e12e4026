/*
 * What commands have said on standard error. A test fails on a message that it does not expect: each one must hold a
 * part that the test has looked for, through the checks of shell.h, or has allowed.
 */
#pragma once

#include <criterion/criterion.h>

/* `errors` must live until the test ends. */
void messages_add(const char *command, const char *errors);

/* If `text` lies in what was added, its messages that `part` touches are now expected. */
void messages_expect(const char *text, const char *part);

/* Expects each message of this test that holds `part`, whether or not there is one. */
void allow_message(const char *part);

void messages_check(void);

/* Criterion's Test(), with that check after its body. */
#undef Test
#define Test(...) TEST_WITH_BODY(TEST_JOIN(test_body_, __LINE__), __VA_ARGS__)
#define TEST_JOIN(a, b) TEST_JOIN_EXPANDED(a, b)
#define TEST_JOIN_EXPANDED(a, b) a##b
#define TEST_WITH_BODY(body, ...) \
    static void body(void); \
    CR_TEST_BASE(__VA_ARGS__, .sentinel_ = 0) { \
        body(); \
        messages_check(); \
    } \
    static void body(void)

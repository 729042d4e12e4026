/* Runs commands as a user would, in a folder that each test has to itself. */
#pragma once

#include <sys/types.h>

#include "tests/support/messages.h"
#include "util/bytes.h"
#include "util/error.h"

/* The strings live until the test ends. */
struct result {
    int status;
    const char *out, *err;
};

/* `tt-dprint` is the build with sanitizers and the driver's model. $SOURCE is the project's root. */
struct result sh(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The same for a command that must succeed. Returns its output. */
const char *sh_ok(const char *format, ...) __attribute__((format(printf, 1, 2)));

const char *text_of(const char *format, ...) __attribute__((format(printf, 1, 2)));
void put_file(const char *name, const char *text);
void enter_test_folder(void);

/* Like the checks below, it makes the messages that hold `part` expected. */
size_t count_of(const char *text, const char *part);

/* Writes a kernel whose kernel_main() has this body, which begins in line 10. `before` is at file scope. */
void put_kernel(const char *name, const char *before, const char *body);

#define CODE(...) #__VA_ARGS__

/* `tt-dprint run` on the emulator, or on the last chip of $TEST_DEVICE. */
const char *run_command(void);

/* These run a kernel there, without prefixes. */
struct result run_file(const char *name, const char *flags);
struct result run_c(const char *flags, const char *body);
struct result run_cpp(const char *flags, const char *body);

/* A command that runs on, while the test reads its output. */
struct child {
    pid_t process;
    int output;
    const char *command;
    struct bytes text;
};
struct child child_start(const char *command);
void child_await(struct child *child, const char *part);

/* Sends the signal, unless it is zero, and waits for the end. */
struct result child_finish(struct child *child, int signal_number);

/* Ends the test as skipped, in words that CTest looks for; or as failed, if the pattern $TEST_NO_SKIP matches `what`.
 */
void skip_without(const char *what);

void check_has(const char *file, int line, const char *text, const char *part, bool wanted);
void check_errors(const char *file, int line, struct result result, const char *all);
void check_result(const char *file, int line, struct result result, int status, const char *out, const char *err_part);

#define expect_has(text, part) check_has(__FILE__, __LINE__, text, part, true)
#define expect_lacks(text, part) check_has(__FILE__, __LINE__, text, part, false)
#define expect_errors(result, all) check_errors(__FILE__, __LINE__, result, all)
#define expect_output(result, out) check_result(__FILE__, __LINE__, result, 0, out, "")
#define expect_failure(result, status, err_part) check_result(__FILE__, __LINE__, result, status, NULL, err_part)
#define expect_result(result, status, out, err_part) check_result(__FILE__, __LINE__, result, status, out, err_part)

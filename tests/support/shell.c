#include "tests/support/shell.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "util/file.h"
#include "util/process.h"
#include "util/vector.h"

#define MAX_OUTPUT_BYTES (256u << 20)

static struct bytes folder;
static VECTOR(const char *) kept; /* so that the leak checker can reach them */

static void leave_test_folder(void) {
    file_remove_tree(folder.data);
}

static void forget_variables(const char *prefix) {
    for (char **entry = environ; *entry != NULL;) {
        if (strncmp(*entry, prefix, strlen(prefix)) == 0) {
            unsetenv(text_of("%.*s", (int)strcspn(*entry, "="), *entry));
        } else {
            entry++;
        }
    }
}

void enter_test_folder(void) {
    if (folder.size != 0) {
        return;
    }
    path_of(&folder, "%s/dprint-test-XXXXXX", getenv("TMPDIR") != NULL ? getenv("TMPDIR") : P_tmpdir);
    cr_assert(mkdtemp(folder.data) != NULL && chdir(folder.data) == 0);
    atexit(leave_test_folder);
    forget_variables("TT_");
    forget_variables("BXFI_"); /* Criterion's own, which would derail a test program that a test starts */
    unsetenv("NO_COLOR");
    setenv("PATH", text_of(CHECKED_FOLDER ":%s", getenv("PATH")), 1);
    setenv("TT_METAL_CACHE", text_of("%s/cache", folder.data), 1);
    setenv("SOURCE", SOURCE_FOLDER, 1);
    setenv("BUILD", BUILD_FOLDER, 1);
    setenv("ASAN_OPTIONS", "exitcode=99", 1);
    setenv("UBSAN_OPTIONS", "exitcode=99", 1);
    setenv("LC_ALL", "C.UTF-8", 1);
}

static const char *keep(struct bytes text) {
    const char *string = bytes_string(&text);
    VECTOR_PUSH(&kept, string);
    return string;
}

const char *text_of(const char *format, ...) {
    struct bytes text = {0};
    va_list arguments;
    va_start(arguments, format);
    bytes_vprintf(&text, format, arguments);
    va_end(arguments);
    return keep(text);
}

void put_file(const char *name, const char *text) {
    struct dprint_error error;
    enter_test_folder();
    cr_assert(file_save(name, &(struct bytes){.data = (char *)text, .size = strlen(text)}, &error), "%s",
              error.message);
}

static const char *load(const char *name) {
    struct bytes text = {0};
    struct dprint_error error;
    cr_assert(file_load(name, MAX_OUTPUT_BYTES, &text, &error), "%s", error.message);
    return keep(text);
}

size_t count_of(const char *text, const char *part) {
    size_t count = 0;
    messages_expect(text, part);
    for (const char *end = text + strlen(text); (text = memmem(text, (size_t)(end - text), part, strlen(part))) != NULL;
         text++) {
        count++;
    }
    return count;
}

static pid_t start_shell(const char *command, int output) {
    enter_test_folder();
    pid_t process = fork();
    if (process == 0) {
        dup2(output, STDOUT_FILENO);
        dup2(open(text_of(".err-%d", getpid()), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600), STDERR_FILENO);
        dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
        signal(SIGPIPE, SIG_DFL);
        execlp("bash", "bash", "-o", "pipefail", "-c", command, NULL);
        _exit(127);
    }
    return process;
}

struct child child_start(const char *command) {
    int ends[2];
    cr_assert_eq(pipe2(ends, O_CLOEXEC), 0);
    struct child child = {start_shell(command, ends[1]), ends[0], text_of("%s", command), {0}};
    close(ends[1]);
    return child;
}

static bool read_more(struct child *child) {
    const size_t step = 65536;
    ssize_t got = read(child->output, bytes_reserve(&child->text, step), step);
    child->text.size += got > 0 ? (size_t)got : 0;
    return got > 0;
}

void child_await(struct child *child, const char *part) {
    while (strstr(bytes_string(&child->text), part) == NULL) {
        cr_assert(read_more(child), "the output ended without '%s':\n%s%s", part, bytes_string(&child->text),
                  load(text_of(".err-%d", child->process)));
    }
}

struct result child_finish(struct child *child, int signal_number) {
    kill(child->process, signal_number);
    while (read_more(child)) {
    }
    close(child->output);
    int status = process_wait(child->process);
    struct result result = {status, keep(child->text), load(text_of(".err-%d", child->process))};
    messages_add(child->command, result.err);
    return result;
}

static struct result run_formatted(const char *format, va_list arguments) {
    struct bytes command = {0};
    bytes_vprintf(&command, format, arguments);
    struct child child = child_start(keep(command));
    return child_finish(&child, 0);
}

struct result sh(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    struct result result = run_formatted(format, arguments);
    va_end(arguments);
    return result;
}

const char *sh_ok(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    struct result result = run_formatted(format, arguments);
    va_end(arguments);
    cr_assert_eq(result.status, 0, "`%s` gave status %d:\n%.3000s%.3000s", format, result.status, result.out,
                 result.err);
    return result.out;
}

void put_kernel(const char *name, const char *before, const char *body) {
    bool is_c = strcmp(strrchr(name, '.'), ".c") == 0;
    put_file(
        name,
        text_of("#include \"dataflow_api.h\"\n#include <dprint/%s>\n%s\nvoid kernel_main(void) {\n#line 10\n%s\n}\n",
                is_c ? "kernel.h" : "pages.hpp", before, body));
}

const char *run_command(void) {
    const char *device = getenv("TEST_DEVICE");
    bool has_two = device != NULL && strstr(device, "_x2") != NULL;
    return text_of("%s tt-dprint run --device %s", has_two ? "TT_METAL_DPRINT_CHIPS=1" : "",
                   device != NULL ? device : "emu:wormhole");
}

struct result run_file(const char *name, const char *flags) {
    return sh("%s --prefix none %s %s", run_command(), flags, name);
}

struct result run_c(const char *flags, const char *body) {
    put_kernel("k.c", "", body);
    return run_file("k.c", flags);
}

struct result run_cpp(const char *flags, const char *body) {
    put_kernel("k.cpp", "", body);
    return run_file("k.cpp", flags);
}

void skip_without(const char *what) {
    const char *installed = getenv("TEST_NO_SKIP");
    cr_assert(installed == NULL || fnmatch(installed, what, FNM_EXTMATCH) != 0, "It lacks %s", what);
    cr_log_warn("Skipped: it needs %s", what);
    cr_skip_test();
}

void check_has(const char *file, int line, const char *text, const char *part, bool wanted) {
    messages_expect(text, part);
    cr_expect((strstr(text, part) != NULL) == wanted, "%s:%d: '%s' is %s in:\n%.3000s", file, line, part,
              wanted ? "not" : "wrongly", text);
}

void check_errors(const char *file, int line, struct result result, const char *all) {
    messages_expect(result.err, result.err);
    cr_expect_str_eq(result.err, all, "%s:%d: errors:\n%.3000s\nexpected:\n%.3000s", file, line, result.err, all);
}

void check_result(const char *file, int line, struct result result, int status, const char *out, const char *err_part) {
    messages_expect(result.err, err_part);
    cr_expect(result.status == status && (out == NULL || strcmp(result.out, out) == 0) &&
                  strstr(result.err, err_part) != NULL,
              "%s:%d: status %d, output:\n%.3000s\nerrors:\n%.3000s\nexpected status %d, '%s' among the errors, "
              "and:\n%.3000s",
              file, line, result.status, result.out, result.err, status, err_part, out != NULL ? out : "any output");
}

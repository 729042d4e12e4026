#include "util/process.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/file.h"
#include "util/scanner.h"

void words_add(struct words *words, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    bytes_vprintf(&words->text, format, arguments);
    va_end(arguments);
    bytes_append_char(&words->text, 0);
}

char **words_list(struct words *words) {
    words->list.count = 0;
    for (struct cursor left = cursor_over(words->text.data, words->text.size); cursor_left(&left) != 0;) {
        char *word = (char *)cursor_take_field(&left);
        VECTOR_PUSH(&words->list, word);
    }
    VECTOR_PUSH(&words->list, NULL);
    return words->text.failed || words->list.failed ? NULL : words->list.items;
}

static void append_quoted(struct bytes *out, const char *word) {
    const char *plain = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-+=.,/:@%";
    if (*word != 0 && word[strspn(word, plain)] == 0) {
        bytes_append_string(out, word);
        return;
    }
    bytes_append_char(out, '\'');
    for (; *word != 0; word++) {
        if (*word == '\'') {
            bytes_append_string(out, "'\\''");
        } else {
            bytes_append_char(out, *word);
        }
    }
    bytes_append_char(out, '\'');
}

void words_append_quoted(struct bytes *out, const struct words *words) {
    for (struct cursor left = cursor_over(words->text.data, words->text.size); cursor_left(&left) != 0;) {
        append_quoted(out, cursor_take_field(&left));
        if (cursor_left(&left) != 0) {
            bytes_append_char(out, ' ');
        }
    }
}

void words_free(struct words *words) {
    bytes_free(&words->text);
    VECTOR_FREE(&words->list);
}

static bool is_program(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

bool process_find_program(const char *word, const char *const *environment, struct bytes *path) {
    if (strchr(word, '/') != NULL) {
        return is_program(path_of(path, "%s", word));
    }
    for (const char *folder = environment_get(environment, "PATH"); folder != NULL;) {
        int length = (int)strcspn(folder, ":");
        if (is_program(path_of(path, "%.*s%s/%s", length, folder, length == 0 ? "." : "", word))) {
            return true;
        }
        folder = folder[length] == ':' ? folder + length + 1 : NULL;
    }
    return false;
}

int process_shell_status(int status) {
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

int process_wait(pid_t process) {
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(process, &status, 0));
    return process_shell_status(status);
}

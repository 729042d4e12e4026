/*
 * Runs commands across the guest's border, through a folder that both sides see.
 *
 *     relay serve FOLDER PROGRAM    runs PROGRAM for each request, with that request's arguments and current folder
 *     relay ask FOLDER WORD...      makes a request, and gives its output and its status
 *
 * Under any other name it asks in $COMPILER_RELAY. So it stands in for the cross compiler, which would take minutes
 * for each kernel in the guest.
 */
#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>

#include "util/clock.h"
#include "util/file.h"
#include "util/process.h"

#define HOST_POLL_NS (20 * NS_PER_MS)
#define GUEST_POLL_NS (700 * NS_PER_MS) /* a look into a shared folder costs the guest several milliseconds */
#define MAX_FILE_BYTES (64u << 20)
#define REQUEST ".request"
#define STATUS_BROKEN 125

static struct dprint_error error;

/* Only the guest has that variable. */
static const char *compiler_folder(void) {
    return getenv("COMPILER_RELAY");
}

static void pause_polling(void) {
    sleep_ns(compiler_folder() != NULL ? GUEST_POLL_NS : HOST_POLL_NS);
}

static void check(bool ok) {
    if (!ok) {
        fprintf(stderr, "relay: %s\n", error.message);
        exit(STATUS_BROKEN);
    }
}

/* The other side never sees half of a file. */
static void publish(const char *job, const char *suffix, const struct bytes *contents) {
    SCOPED(bytes) draft = {0};
    SCOPED(bytes) path = {0};
    check(file_save(path_of(&draft, "%s.draft", job), contents, &error));
    check(rename(draft.data, path_of(&path, "%s%s", job, suffix)) == 0 || fail_system(&error, "cannot publish"));
}

static void take(const char *job, const char *suffix, struct bytes *contents) {
    SCOPED(bytes) path = {0};
    contents->size = 0;
    check(file_load(path_of(&path, "%s%s", job, suffix), MAX_FILE_BYTES, contents, &error));
    unlink(path.data);
}

/* Writes what the job has added to its output after `*shown` bytes. */
static void show_output(const char *job, size_t *shown) {
    SCOPED(bytes) path = {0};
    SCOPED(bytes) text = {0};
    if (file_load(path_of(&path, "%s.out", job), MAX_FILE_BYTES, &text, &error) && text.size > *shown) {
        check(file_write_all(STDOUT_FILENO, text.data + *shown, text.size - *shown, "the output", &error));
        *shown = text.size;
    }
}

static int ask(const char *folder, char **words) {
    SCOPED(bytes) job = {0};
    SCOPED(bytes) text = {0};
    SCOPED_MEMORY char *here = getcwd(NULL, 0);
    size_t shown = 0;
    bytes_append_field(&text, here);
    for (; *words != NULL; words++) {
        bytes_append_field(&text, *words);
    }
    publish(path_of(&job, "%s/%d", folder, getpid()), REQUEST, &text);
    while (!file_exists("%s.status", job.data)) {
        pause_polling();
        if (compiler_folder() == NULL) {
            show_output(job.data, &shown);
        }
    }
    show_output(job.data, &shown);
    take(job.data, ".err", &text);
    check(file_write_all(STDERR_FILENO, text.data, text.size, "the errors", &error));
    take(job.data, ".status", &text);
    return (unsigned char)bytes_string(&text)[0];
}

static void redirect(int fd, const char *job, const char *suffix) {
    SCOPED(bytes) path = {0};
    dup2(open(path_of(&path, "%s%s", job, suffix), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644), fd);
}

static void answer(const char *job, const struct bytes *request, const char *program) {
    struct cursor fields = cursor_over(request->data, request->size);
    const char *folder = cursor_take_field(&fields);
    SCOPED(words) command = {0};
    words_add(&command, "%s", program);
    while (cursor_left(&fields) != 0) {
        words_add(&command, "%s", cursor_take_field(&fields));
    }
    const pid_t process = fork();
    if (process == 0) {
        redirect(STDOUT_FILENO, job, ".out");
        redirect(STDERR_FILENO, job, ".err");
        if (chdir(folder) == 0 || chdir("/") == 0) {
            execv(program, words_list(&command));
        }
        _exit(STATUS_BROKEN);
    }
    char status = (char)process_wait(process);
    publish(job, ".status", &(struct bytes){.data = &status, .size = 1});
}

static void start_job(const char *folder, const char *name, const char *program) {
    SCOPED(bytes) job = {0};
    SCOPED(bytes) request = {0};
    take(path_of(&job, "%s/%.*s", folder, (int)(strlen(name) - strlen(REQUEST)), name), REQUEST, &request);
    if (fork() == 0) {
        signal(SIGCHLD, SIG_DFL);
        answer(job.data, &request, program);
        _exit(0);
    }
}

static int serve(const char *folder, const char *program) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGCHLD, SIG_IGN);
    for (DIR *entries = NULL; (entries = opendir(folder)) != NULL; pause_polling()) {
        for (const struct dirent *entry = NULL; (entry = readdir(entries)) != NULL;) {
            if (strstr(entry->d_name, REQUEST) != NULL) {
                start_job(folder, entry->d_name, program);
            }
        }
        closedir(entries);
    }
    return 0;
}

int main(int argc, char **argv) {
    if (strcmp(basename(argv[0]), "relay") != 0) {
        sync(); /* the guest holds back what it writes to the kernel cache */
        return ask(compiler_folder(), argv + 1);
    }
    if (argc == 4 && strcmp(argv[1], "serve") == 0) {
        return serve(argv[2], argv[3]);
    }
    return argc > 3 && strcmp(argv[1], "ask") == 0 ? ask(argv[2], argv + 3) : STATUS_BROKEN;
}

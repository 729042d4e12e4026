#include "host/cli/hang_watch.h"

#include <signal.h>

#include "host/cli/say.h"
#include "host/cli/stop.h"
#include "util/clock.h"

#define DEFAULT_HANG_AFTER_NS (30 * NS_PER_SECOND)
#define DUMP_INTERVAL_NS (200 * NS_PER_MS) /* between two looks, to see whether anything moves */

typedef VECTOR(struct kernel_file) kernel_file_vector;

enum on_hang { ON_HANG_REPORT, ON_HANG_STOP }; /* as in ON_HANG_CHOICES */

static bool read_limit(const struct arguments *arguments, uint64_t *after_ns, struct dprint_error *error) {
    *after_ns = DEFAULT_HANG_AFTER_NS;
    return option_seconds(arguments, OPTION_HANG_AFTER, after_ns, error);
}

bool hang_watch_open(struct hang_watch *watch, const struct arguments *arguments, struct dprint_error *error) {
    uint32_t on_hang = ON_HANG_REPORT;
    if (!read_limit(arguments, &watch->watchdog.after_ns, error) ||
        !option_choice(arguments, OPTION_ON_HANG, &on_hang, error)) {
        return false;
    }
    watch->stops = on_hang == ON_HANG_STOP;
    if (watch->stops && watch->watchdog.after_ns == 0) {
        return dprint_fail(error, DPRINT_ERROR_USAGE, "--on-hang stop would never act, since --hang-after is 0");
    }
    return true;
}

void hang_watch_start(struct hang_watch *watch, const struct service *service) {
    hang_reader_start(&watch->watchdog.reader, service->device, service->server);
    server_leave_unfinished_to_caller(service->server);
}

bool hang_watch_add_flags(struct words *flags, const struct arguments *arguments, struct dprint_error *error) {
    uint64_t after_ns = 0;
    if (!read_limit(arguments, &after_ns, error)) {
        return false;
    }
    if (after_ns != 0) {
        words_add(flags, "-DDPRINT_HANGS_");
    }
    if (option_value(arguments, OPTION_ASSERTS) != NULL) {
        words_add(flags, "-DDPRINT_ASSERTS_");
    }
    return true;
}

bool hang_watch_step(struct hang_watch *watch) {
    enum verdict verdict = watchdog_step(&watch->watchdog);
    watch->has_verdict |= verdict != VERDICT_NONE;
    return verdict == VERDICT_ASSERTION || (verdict == VERDICT_HANG && watch->stops);
}

bool hang_watch_report_signal(struct hang_watch *watch, int signal_number) {
    enum hang_reason reason = signal_number == SIGALRM  ? HANG_TIMEOUT
                              : signal_number == SIGINT ? HANG_INTERRUPT
                                                        : HANG_TERMINATION;
    return watchdog_report(&watch->watchdog, reason);
}

void hang_watch_supervise(struct hang_watch *watch, struct supervisor *supervisor) {
    if (watch->ends_command || supervisor->ending_ns != 0) {
        return; /* what a dying command leaves on the chip would only mislead */
    }
    if (stop_timed_out()) {
        hang_watch_report_signal(watch, SIGALRM);
    } else if (supervisor->interrupted) {
        supervisor->interrupted = false;
        if (hang_watch_report_signal(watch, SIGINT)) {
            say(DPRINT_NOTE,
                "ttnn does not answer Ctrl-C while it waits for the chip. If the command goes on, Ctrl-\\ ends it");
        }
    } else {
        watch->ends_command = hang_watch_step(watch);
    }
}

bool hang_watch_finish(struct hang_watch *watch, const struct supervisor *supervisor) {
    if (!watch->ends_command && supervisor->ending_ns == 0) {
        watchdog_report(&watch->watchdog, supervisor->interrupted ? HANG_INTERRUPT : HANG_EXIT);
    }
    return watch->ends_command || watch->watchdog.has_reported_failure;
}

/* Kernels on our own runtime have no id, so only a file that the user names can be told to belong to a RISC. */
static void open_named_kernels(char *const *paths, struct own_launch *own, kernel_file_vector *files) {
    for (; *paths != NULL; paths++) {
        struct kernel_file file = {0};
        struct dprint_error ignored;
        if (!kernel_file_open(&file, *paths, &ignored) || !file.section.has_layout || !VECTOR_PUSH(files, file)) {
            kernel_file_close(&file);
        }
    }
    VECTOR_FOR(file, files) {
        own->files[file->section.layout.core_type][file->section.layout.risc] = file;
    }
}

void hang_report_dump(const struct service *service) {
    struct watchdog watchdog = {0};
    kernel_file_vector files = {0};
    hang_reader_start(&watchdog.reader, service->device, service->server);
    open_named_kernels(service->arguments->operands, &watchdog.reader.own, &files);
    if (watchdog_finds_known_kernel(&watchdog)) {
        server_leave_unfinished_to_caller(service->server);
        server_drain(service->server);
        sleep_ns(DUMP_INTERVAL_NS);
        watchdog_report(&watchdog, HANG_DUMP);
    }
    watchdog_free(&watchdog);
    VECTOR_FOR(file, &files) {
        kernel_file_close(file);
    }
    VECTOR_FREE(&files);
}

void hang_watch_close(struct hang_watch *watch) {
    watchdog_free(&watch->watchdog);
}

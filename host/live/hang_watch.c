#include "host/live/hang_watch.h"

#include <signal.h>

#include "util/clock.h"

#define DUMP_INTERVAL_NS (200 * NS_PER_MS) /* between two looks, to see whether anything moves */

typedef VECTOR(struct kernel_file) kernel_file_vector;

bool hang_watch_open(struct hang_watch *watch, const struct live_options *options, struct dprint_error *error) {
    watch->watchdog.after_ns = options->hang_after_ns;
    watch->stops = options->on_hang.index == ON_HANG_STOP;
    if (watch->stops && watch->watchdog.after_ns == 0) {
        return dprint_fail(error, DPRINT_ERROR_USAGE, "--on-hang stop would never act, since --hang-after is 0");
    }
    return true;
}

void hang_watch_start(struct hang_watch *watch, struct service *service) {
    watch->show = &service->show;
    hang_reader_start(&watch->watchdog.reader, service->device, service->server);
    server_leave_unfinished_to_caller(service->server);
}

bool hang_watch_step(struct hang_watch *watch) {
    enum watchdog_result result = watchdog_step(&watch->watchdog);
    if (result == WATCHDOG_SUSPECT) {
        show_say_held_report(watch->show);
    } else if (result == WATCHDOG_HANG) {
        show_advise_holder(watch->show, "if this is no hang, allow more time with --dprint-options='--hang-after "
                                        "SECONDS'. With 0, no hang is looked for");
    }
    return result == WATCHDOG_ASSERTION || (result == WATCHDOG_HANG && watch->stops);
}

bool hang_watch_report_signal(struct hang_watch *watch, int signal_number) {
    enum hang_reason reason = signal_number == SIGALRM  ? HANG_TIMEOUT
                              : signal_number == SIGINT ? HANG_INTERRUPT
                                                        : HANG_TERMINATION;
    return watchdog_report(&watch->watchdog, reason);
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
    open_named_kernels(service->options->operands, &watchdog.reader.own, &files);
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
    *watch = (struct hang_watch){0};
}

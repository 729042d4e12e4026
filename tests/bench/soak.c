/* 100 million prints of a real kernel, checked one by one: live, and again from the capture. */
#include <dprint/dprint.h>
#include <inttypes.h>
#include <sys/resource.h>

#include "tests/bench/measure.h"

#define SOAK_PRINTS 100000000u

struct progress {
    uint64_t prints, first_cycle, cycle;
};

static bool check_record(void *context, const struct dprint_record *record, struct dprint_error *error) {
    struct progress *progress = context;
    struct dprint_value number;
    struct dprint_value check;
    if (record->type != DPRINT_RECORD_PRINT) {
        return record->type != DPRINT_RECORD_LOST || dprint_fail(error, DPRINT_ERROR_DATA, "prints were lost");
    }
    /* A stamp that was put into the wrong wrap would be off by 2^32. */
    bool sound = dprint_record_argument(record, 0, &number) && dprint_record_argument(record, 1, &check) &&
                 number.as.natural == progress->prints && check.as.natural == scramble((uint32_t)progress->prints) &&
                 (progress->prints == 0 || record->cycle - progress->cycle - 1 < INT32_MAX);
    if (progress->prints == 0) {
        progress->first_cycle = record->cycle;
    }
    progress->cycle = record->cycle;
    progress->prints++;
    return sound || dprint_fail(error, DPRINT_ERROR_DATA, "print %" PRIu64 " is wrong", progress->prints);
}

static double peak_mib(void) {
    struct rusage used = {0};
    getrusage(RUSAGE_SELF, &used);
    return (double)used.ru_maxrss / 1024;
}

static void serve_until(struct dprint_device *device, struct dprint_server *server, const struct progress *progress,
                        uint64_t prints) {
    while (progress->prints < prints) {
        dprint_device_advance(device);
        require(dprint_server_poll(server, &failure) != DPRINT_POLL_FAILED);
    }
}

static struct progress read_capture(const char *path) {
    struct progress progress = {0};
    struct dprint_reader *reader = dprint_reader_open(&path, 1, NULL, &failure);
    require(reader != NULL);
    const struct dprint_record *record = NULL;
    for (enum dprint_next next; (next = dprint_reader_next(reader, &record, &failure)) != DPRINT_NEXT_END;) {
        require(next == DPRINT_NEXT_RECORD && check_record(&progress, record, &failure));
    }
    dprint_reader_close(reader);
    return progress;
}

void bench_soak(void) {
    const char *elf = BENCH_KERNEL("soak");
    struct progress live = {0};
    struct dprint_server_options options = {
        .size = sizeof options, .on_record = check_record, .context = &live, .capture_path = "soak.dplog"};
    struct dprint_device *device = dprint_device_open("emu:wormhole", NULL, &failure);
    struct dprint_server *server = device != NULL ? dprint_server_create(device, &options, &failure) : NULL;
    require(server != NULL && dprint_server_add_elf(server, elf, &failure) &&
            dprint_device_launch(device, (struct dprint_core){0}, &elf, 1, &failure));
    serve_until(device, server, &live, SOAK_PRINTS / 10);
    double early_mib = peak_mib();
    serve_until(device, server, &live, SOAK_PRINTS);
    require(dprint_server_finish(server, &failure));
    double late_mib = peak_mib();
    dprint_server_destroy(server);
    dprint_device_close(device);

    struct progress offline = read_capture(options.capture_path);
    require((offline.prints == live.prints && offline.cycle == live.cycle) ||
            dprint_fail(&failure, DPRINT_ERROR_DATA, "the capture differs from the live run"));
    print_heading("Soak", "after a tenth");
    print_row("right and in order, live and from the capture", "M prints", (double)live.prints / 1e6, 0);
    print_row("wraps of the stamp", "", (uint32_t)(live.cycle >> 32) - (uint32_t)(live.first_cycle >> 32), 0);
    print_row("peak memory", "MiB", late_mib, early_mib);
}

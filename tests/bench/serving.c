/* The live server, against the model of a busy chip: its rate, its idle cost, and how long it lets a RISC wait. */
#include <dprint/dprint.h>
#include <fcntl.h>
#include <unistd.h>

#include "decoder/output/printer.h"
#include "host/server/state.h"
#include "tests/bench/busy_chip.h"
#include "tests/bench/measure.h"
#include "util/file.h"

#define GALAXY_CHIPS 32u
#define DEFAULT_BLOCK BENCH_KERNEL("workloads")
#define MAILBOX_BLOCK BENCH_KERNEL("workloads-mailbox")

struct served {
    struct dprint_device *device;
    struct dprint_server *server;
    struct dprint_printer *printer;
    int output;
};

static bool write_lines(void *context, const struct dprint_source *source, const char *bytes, size_t size,
                        struct dprint_error *error) {
    (void)source;
    return file_write_all(((struct served *)context)->output, bytes, size, "/dev/null", error);
}

static bool show(void *context, const struct dprint_record *record, struct dprint_error *error) {
    bool sound = record->type != DPRINT_RECORD_LOST && record->type != DPRINT_RECORD_UNDECODED &&
                 record->severity == DPRINT_NOTE;
    return sound ? printer_put_and_following(((struct served *)context)->printer, record, error)
                 : dprint_fail(error, DPRINT_ERROR_DATA, "the server found fault with the model");
}

static void serve(struct served *served, struct busy_chip *model, const char *elf) {
    struct dprint_printer_options printing = {.size = sizeof printing, .write = write_lines, .context = served};
    struct dprint_server_options serving = {
        .size = sizeof serving, .on_record = show, .context = served, .capture_path = "live.dplog"};
    *served = (struct served){.device = busy_chip_open(model, elf), .output = open("/dev/null", O_WRONLY | O_CLOEXEC)};
    require((served->printer = dprint_printer_create(&printing, &failure)) != NULL &&
            (served->server = dprint_server_create(served->device, &serving, &failure)) != NULL &&
            dprint_server_add_elf(served->server, elf, &failure));
}

static void poll_once(struct served *served) {
    require(dprint_server_poll(served->server, &failure) != DPRINT_POLL_FAILED);
}

/* The same visits, each core in its turn and no more. */
static void poll_round_robin(struct served *served) {
    served->server->now.device_ns = device_now_ns(served->device);
    served->server->now.poll++;
    for (size_t index = 0; index < server_block_count(served->server); index++) {
        block_visit(served->server, server_block(served->server, index));
    }
}

static void finish(struct served *served) {
    require(dprint_server_finish(served->server, &failure) && dprint_printer_finish(served->printer, &failure));
    dprint_printer_destroy(served->printer);
    dprint_server_destroy(served->server);
    dprint_device_close(served->device);
    close(served->output);
}

static struct usage serve_all(struct busy_chip *model, const char *elf, void (*poll)(struct served *)) {
    struct served served;
    serve(&served, model, elf);
    double start = seconds_now();
    server_survey(served.server);
    poll_round_robin(&served);
    poll_round_robin(&served);
    model->waited_ns = model->longest_gap_ns = 0; /* the first visits also learn each ring's state */
    while (model->unfinished_rings != 0) {
        poll(&served);
    }
    struct usage usage = {.seconds = seconds_now() - start};
    finish(&served);
    return usage;
}

static struct usage serve_full_rings(const char *elf, uint32_t chips, uint32_t lines, uint32_t stamp_noise) {
    struct busy_chip model = {
        .chips = chips, .busy_cores = chips * WORMHOLE_CORES, .lines = lines, .stamp_noise = stamp_noise};
    return serve_all(&model, elf, poll_once);
}

static void compare_rates(const char *work, const char *elf, uint32_t riscs, uint32_t stamp_noise) {
    const uint32_t lines_per_core = 62500;
    const double millions = WORMHOLE_CORES * lines_per_core / 1e6;
    struct usage ours = {0};
    struct usage peer = {0};
    for (uint32_t repeat = 0; repeat < REPEATS; repeat++) {
        keep_fastest(&ours, serve_full_rings(elf, 1, lines_per_core / riscs, stamp_noise));
        keep_fastest(&peer, measure_command("exec " PEER " %d %u", INTEGER_LINES, lines_per_core));
    }
    print_row(work, "M lines/s", millions / ours.seconds, millions / peer.seconds);
}

static void compare_core_counts(void) {
    const uint32_t lines = 12500;
    struct usage more = {0};
    struct usage fewer = {0};
    for (uint32_t repeat = 0; repeat < REPEATS; repeat++) {
        keep_fastest(&more, serve_full_rings(DEFAULT_BLOCK, 10, lines, 0));
        keep_fastest(&fewer, serve_full_rings(DEFAULT_BLOCK, 1, lines, 0));
    }
    print_heading("Serving ten times the cores", "80 cores");
    print_row("time", "ms", more.seconds * 1e3, fewer.seconds * 1e3);
}

static double idle_reads_per_core(void) {
    const uint32_t polls = 1000;
    struct busy_chip model = {.chips = 1};
    struct served served;
    serve(&served, &model, MAILBOX_BLOCK);
    poll_once(&served);
    model.reads = 0;
    for (uint32_t i = 0; i < polls; i++) {
        poll_once(&served);
    }
    double reads = (double)model.reads / polls / WORMHOLE_CORES;
    finish(&served);
    return reads;
}

/* The difference of two runs leaves out the start. */
static double idle_cpu_percent(const char *system) {
    struct usage shorter = measure_command("exec " TOOL " attach --device emu:%s --timeout 1 " MAILBOX_BLOCK, system);
    struct usage longer = measure_command("exec " TOOL " attach --device emu:%s --timeout 5 " MAILBOX_BLOCK, system);
    return 100 * (longer.cpu_seconds - shorter.cpu_seconds) / (longer.seconds - shorter.seconds);
}

static void compare_waiting(void) {
    struct busy_chip ours = {.chips = GALAXY_CHIPS, .busy_cores = 1, .lines = 1000000, .print_period_ns = 100};
    struct busy_chip plain = ours;
    serve_all(&ours, DEFAULT_BLOCK, poll_once);
    serve_all(&plain, DEFAULT_BLOCK, poll_round_robin);
    print_heading("One busy core of 2,560, in modelled time", "round robin");
    print_row("its waiting", "ms", (double)ours.waited_ns / 1e6, (double)plain.waited_ns / 1e6);
    print_row("longest time without a visit, of any core", "ms", (double)ours.longest_gap_ns / 1e6,
              (double)plain.longest_gap_ns / 1e6);
}

void bench_serving(void) {
    print_heading("Serving full rings, with a capture", "{fmt} loop");
    compare_rates("one RISC in 4,096 bytes", DEFAULT_BLOCK, 1, 0);
    compare_rates("  with stamps that waver by 3 cycles", DEFAULT_BLOCK, 1, 3);
    compare_rates("five RISCs in 1,020 bytes", MAILBOX_BLOCK, 5, 0);
    compare_core_counts();
    print_heading("Idle", "tt-metal");
    print_row("a sweep", "reads a core", idle_reads_per_core(), 5);
    print_row("`attach` to 80 emulated cores", "% of a CPU", idle_cpu_percent("wormhole"), 0);
    print_row("`attach` to 2,560 emulated cores", "% of a CPU", idle_cpu_percent("galaxy"), 0);
    compare_waiting();
}

#include "tests/bench/served.h"

#include <fcntl.h>
#include <unistd.h>

#include "decoder/arch/lists.h"
#include "host/server/server.h"
#include "tests/bench/measure.h"
#include "tests/bench/stock_model.h"
#include "util/clock.h"
#include "util/file.h"

/* As the tool's, after a poll that found nothing. They double while that goes on. */
#define SHORTEST_PAUSE_NS (50 * NS_PER_US)
#define LONGEST_PAUSE_NS (2 * NS_PER_MS)
#define MAX_IDLE_POLLS 1000u

static bool write_lines(void *context, const struct dprint_source *source, const char *bytes, size_t size,
                        struct dprint_error *error) {
    const struct served *served = context;
    (void)source;
    return file_write_all(served->output, bytes, size, "/dev/null", error);
}

static void count_prints(struct served *served, uint64_t count) {
    served->prints += count;
    if (served->model != NULL) {
        served->model->now_ns += count * HOST_NS_PER_PRINT;
    }
}

static bool show(void *context, const struct dprint_record *record, struct dprint_error *error) {
    struct served *served = context;
    if (record->type == DPRINT_RECORD_BUNDLE) {
        count_prints(served, record->count);
    } else if (record->type == DPRINT_RECORD_PRINT) {
        count_prints(served, 1);
    } else if (record->type == DPRINT_RECORD_STALL) {
        served->stall_cycles += record->count;
    } else if (record->type == DPRINT_RECORD_LOST || record->type == DPRINT_RECORD_UNDECODED ||
               record->severity != DPRINT_NOTE) {
        char text[256];
        dprint_record_text(record, text, sizeof text);
        return dprint_fail(error, DPRINT_ERROR_DATA, "the server found fault with the model: %s", text);
    }
    return dprint_printer_put(served->printer, record, error);
}

static enum presence presence(void *context, struct dprint_core core) {
    (void)context, (void)core;
    return BLOCK_RESERVED;
}

/* A server with these hooks does more work, so it has them here too. */
static void ignore_id(void *context, uint32_t id) {
    (void)context, (void)id;
}

static void ignore_op(void *context, uint32_t process, uint32_t op) {
    (void)context, (void)process, (void)op;
}

void served_open(struct served *served, struct dprint_device *device, const struct load *load,
                 struct card_model *model) {
    const char *const variables[] = {load->only_brisc_is_selected ? "TT_METAL_DPRINT_RISCVS=BR" : NULL, NULL};
    const struct dprint_printer_options printing = {.size = sizeof printing, .write = write_lines, .context = served};
    *served = (struct served){.device = device, .model = model, .output = open("/dev/null", O_WRONLY | O_CLOEXEC)};
    require((served->selection = dprint_selection_create(variables, &failure)) != NULL);
    require((served->printer = dprint_printer_create(&printing, &failure)) != NULL);
    const struct dprint_server_options serving = {.size = sizeof serving,
                                                  .on_record = show,
                                                  .context = served,
                                                  .selection = served->selection,
                                                  .capture_path = "live.dplog"};
    require((served->server = dprint_server_create(device, &serving, &failure)) != NULL);
    dprint_server_allow_bundles(served->server);
    dprint_server_record_launches(served->server);
    server_set_hooks(served->server, &(struct server_hooks){
                                         .presence = presence, .on_unknown_kernel = ignore_id, .name_op = ignore_op});
    FOR_EACH_RISC(risc, load->pace.riscs) {
        require(dprint_server_add_elf(served->server, paced_kernel(risc), &failure));
    }
    server_clear_new_blocks(served->server);
    served_poll(served);
    if (model != NULL) {
        card_model_start(model);
    }
}

bool served_poll(struct served *served) {
    enum dprint_poll poll = dprint_server_poll(served->server, &failure);
    require(poll != DPRINT_POLL_FAILED);
    return poll == DPRINT_POLL_BUSY;
}

void served_run(struct served *served, uint64_t prints) {
    uint64_t pause_ns = SHORTEST_PAUSE_NS;
    for (uint32_t idle_polls = 0; served->prints < prints;) {
        if (served_poll(served)) {
            pause_ns = SHORTEST_PAUSE_NS;
            idle_polls = 0;
            continue;
        }
        require(++idle_polls < MAX_IDLE_POLLS ||
                dprint_fail(&failure, DPRINT_ERROR_DATA, "the kernels have stopped printing"));
        if (served->model != NULL) {
            served->model->now_ns += pause_ns;
        }
        pause_ns = min_u64(2 * pause_ns, LONGEST_PAUSE_NS);
    }
}

void served_close(struct served *served) {
    require(dprint_server_finish(served->server, &failure) && dprint_printer_finish(served->printer, &failure));
    dprint_printer_destroy(served->printer);
    dprint_server_destroy(served->server);
    dprint_selection_destroy(served->selection);
    dprint_device_close(served->device);
    close(served->output);
}

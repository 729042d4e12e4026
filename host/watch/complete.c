/* Turns a sample into the facts of a report. */
#include "host/watch/place.h"
#include "host/watch/read_logs.h"
#include "host/watch/surroundings.h"

/*
 * In a saved image, a kernel that release 2 built without marks may not have logged its launch. Its last print would
 * then be an earlier kernel's. Only later releases also give what is left out as a symbol.
 */
static bool may_have_logged_no_launch(const struct kernel_facts *kernel) {
    return kernel != NULL && kernel->built_without != 0 && ((const struct opened_kernel *)kernel)->file.without == 0;
}

static void add_last_print(struct hang_reader *reader, struct snapshot *snapshot, struct hang_risc *risc) {
    SCOPED(bytes) text = {0};
    bool is_unfinished = risc->state == RISC_RUNNING || risc->state == RISC_WAITING;
    if (is_unfinished && !may_have_logged_no_launch(risc->kernel) &&
        server_last_print(reader->server, risc_core(snapshot, risc)->core, risc->index, &text)) {
        risc->last_print = snapshot_keep_text(snapshot, bytes_string(&text));
    }
}

void hang_reader_complete(struct hang_reader *reader, struct snapshot *snapshot) {
    read_logs(reader, snapshot);
    VECTOR_FOR(risc, &snapshot->riscs) {
        add_last_print(reader, snapshot, risc);
    }
    for (uint32_t chip = 0; chip < dprint_device_chip_count(reader->device); chip++) {
        if (server_chip_is_lost(reader->server, chip) || server_chip_is_busy(reader->server, chip)) {
            VECTOR_PUSH(&snapshot->unseen_chips, (struct unseen_chip){.chip = chip});
        }
    }
    snapshot_locate(snapshot);
    read_surroundings(reader, snapshot);
}

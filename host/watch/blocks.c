#include "host/watch/blocks.h"

/* A kernel with nothing of ours looks so, and so does one that is loaded while the op before it still runs. */
static bool is_only_loaded(const struct risc_report *risc) {
    return risc->state == DPRINT_RISC_RUNNING && risc->kernel == 0 && risc->op != 0;
}

/* The op whose turn it is on the chip of these cores: one that a kernel has entered, or else the first. */
static uint32_t find_present_op(const struct core_report *reports, size_t count, uint32_t chip) {
    uint32_t first = UINT32_MAX;
    for (const struct core_report *report = reports; report < reports + count; report++) {
        FOR_EACH_RISC_REPORT(risc, report) {
            if (report->core.chip != chip) {
                break;
            }
            if (is_only_loaded(risc)) {
                first = min_u32(first, risc->op);
            } else if (risc->op != 0 && (risc->state == DPRINT_RISC_RUNNING || risc->state == DPRINT_RISC_HALTED)) {
                return risc->op;
            }
        }
    }
    return first;
}

/* Two ops run at once on sub-devices. A core on which a kernel has entered the op has had its turn too. */
static bool has_entered(const struct core_report *report, uint32_t op) {
    FOR_EACH_RISC_REPORT(risc, report) {
        if (risc->op == op && risc->kernel != 0) {
            return true;
        }
    }
    return false;
}

static void forget_latest_launch(struct risc_report *risc) {
    risc->state = DPRINT_RISC_IDLE;
    risc->launch--;
    risc->op = risc->earlier[0].op;
    risc->kernel = risc->earlier[0].kernel;
    risc->earlier_count -= risc->earlier_count != 0;
    memmove(&risc->earlier[0], &risc->earlier[1], sizeof risc->earlier - sizeof risc->earlier[0]);
}

void blocks_read_reports(struct dprint_server *server, report_vector *reports) {
    server_begin_reading_blocks(server);
    for (size_t block = 0; block < server_block_count(server); block++) {
        struct core_report report;
        if (server_read_block(server, block, &report)) {
            VECTOR_PUSH(reports, report);
        }
    }
    server_end_reading_blocks(server);
    uint32_t present_ops[MAX_CHIPS] = {0};
    VECTOR_FOR(report, reports) {
        uint32_t *present = &present_ops[report->core.chip];
        FOR_EACH_RISC_REPORT(risc, report) {
            if (!is_only_loaded(risc) || has_entered(report, risc->op)) {
                continue;
            }
            *present = *present != 0 ? *present : find_present_op(reports->items, reports->count, report->core.chip);
            if (risc->op != *present) {
                forget_latest_launch(risc);
            }
        }
    }
}

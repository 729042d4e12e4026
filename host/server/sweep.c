/* The order of visits. A RISC with a full ring waits for the next one, so busy cores get more than their turn. */
#include "host/server/rest.h"
#include "util/clock.h"

#define LONGEST_PUT_OFF_NS (500 * NS_PER_MS)
#define TURNS_PER_EXTRA_VISIT 8u
#define MAX_DRAIN_VISITS 16u

/*
 * A block whose ring was found crowded is hot, until its allowance of extra visits in a row has found nothing. The
 * allowance doubles each time, so that the many cores which print one burst at a launch cost the one busy core little.
 */
#define LEAST_ALLOWANCE 4u
#define MOST_ALLOWANCE 256u

/* These two return whether there was anything new. */
static bool visit_hot_block(struct dprint_server *server) {
    server->hot.next = (server->hot.next + 1) % server->hot.blocks.count;
    struct block *block = server->hot.blocks.items[server->hot.next];
    if (block_look(server, block)) {
        block->schedule.extra_visits = block->schedule.allowance;
        return true;
    }
    if (--block->schedule.extra_visits == 0) {
        server->hot.blocks.items[server->hot.next] = server->hot.blocks.items[--server->hot.blocks.count];
    }
    return false;
}

static bool visit_in_turn(struct dprint_server *server, struct block *block) {
    struct schedule *schedule = &block->schedule;
    schedule->crowded = false;
    bool has_news = block_look(server, block);
    bool is_hot = schedule->extra_visits != 0;
    if (schedule->crowded && (is_hot || VECTOR_PUSH(&server->hot.blocks, block))) {
        schedule->allowance =
            schedule->allowance < LEAST_ALLOWANCE ? LEAST_ALLOWANCE : min_u32(2 * schedule->allowance, MOST_ALLOWANCE);
        schedule->extra_visits = schedule->allowance;
    } else if (!has_news && !is_hot) {
        schedule->allowance /= 2;
    }
    return has_news;
}

static bool is_swept(const struct dprint_server *server, const struct block *block) {
    return block->stage == BLOCK_SERVED && !block_is_recorder(server, block);
}

void block_plan_drain(const void *server, const struct block *block, struct read_plan *plan) {
    if (is_swept(server, block)) {
        plan_read(plan, block->layout.address, block->format->header_bytes(&block->layout));
    }
}

static void plan_visit(const void *server, const struct block *block, struct read_plan *plan) {
    if (block_needs_visit(server, block)) {
        block_plan_drain(server, block, plan);
    }
}

bool server_chip_is_busy(const struct dprint_server *server, uint32_t chip) {
    const struct served_chip *served = &server->access.chips[chip];
    return !served->lost && !served->unused && served->delay.status == DPRINT_ERROR_BUSY;
}

void server_set_patient(struct dprint_server *server, bool is_patient) {
    if (server->device->set_patient != NULL) {
        server->device->set_patient(server->device->context, is_patient);
    }
    for (uint32_t chip = 0; is_patient && chip < dprint_device_chip_count(server->device); chip++) {
        if (server_chip_is_busy(server, chip)) {
            server->access.chips[chip].resume_poll = 0;
        }
    }
}

static void review_chips(struct dprint_server *server) {
    const struct dprint_device *device = server->device;
    for (uint32_t index = 0; index < device->chips.count; index++) {
        struct served_chip *chip = &server->access.chips[index];
        chip->is_idle = chip->accesses != 0;
        chip->has_resting_core = false;
        if (!server_chip_is_busy(server, index)) {
            chip->put_off_ns = 0;
        } else if (chip->put_off_ns == 0) {
            chip->put_off_ns = server->access.now.device_ns;
        }
        if (!chip->jam_reported && !chip->lost && device->is_jammed != NULL &&
            device->is_jammed(device->context, index)) {
            chip->jam_reported = true;
            sink_notice(&server->sink, ABOUT_NOBODY, DPRINT_RUN_FAILED,
                        "NoC 0 of chip %u is hung, so the chip is read over NoC 1. It needs a reset, as by `tt-smi -r`",
                        index);
        }
    }
    VECTOR_FOR(block, &server->blocks) {
        struct served_chip *chip = &server->access.chips[(*block)->core.chip];
        chip->is_idle &= (*block)->rest.is_resting || (*block)->core.type != DPRINT_TENSIX;
        chip->has_resting_core |= (*block)->rest.is_resting;
    }
}

/* A visit takes several turns at a remote queue. While tt-metal polls that chip, one of them is always refused. */
static bool claim_overdue_turn(struct dprint_server *server) {
    bool is_overdue = false;
    for (uint32_t index = 0; index < server->device->chips.count; index++) {
        struct served_chip *chip = &server->access.chips[index];
        if (chip->put_off_ns != 0 && server->access.now.device_ns - chip->put_off_ns >= LONGEST_PUT_OFF_NS) {
            chip->put_off_ns = 0;
            is_overdue = true;
        }
    }
    return is_overdue;
}

bool server_sweep(struct dprint_server *server) {
    bool has_news = false;
    const bool is_patient = claim_overdue_turn(server);
    if (is_patient) {
        server_set_patient(server, true);
    }
    server->has_new_launches = false;
    blocks_read_ahead(&server->access, &server->blocks, plan_visit, server);
    /* A hook may add blocks meanwhile. */
    for (size_t turn = 0; turn < server->blocks.count; turn++) {
        struct block *block = server->blocks.items[turn];
        if (is_swept(server, block) && block_is_due(server, block)) {
            has_news |= visit_in_turn(server, block);
        }
        if (turn % TURNS_PER_EXTRA_VISIT == TURNS_PER_EXTRA_VISIT - 1 && server->hot.blocks.count != 0) {
            has_news |= visit_hot_block(server);
        }
    }
    blocks_forget_early_reads(&server->access, &server->blocks);
    if (is_patient) {
        server_set_patient(server, false);
    }
    review_chips(server);
    return has_news || server->has_new_launches;
}

void block_drain(struct dprint_server *server, struct block *block) {
    const struct served_chip *chip = &server->access.chips[block->core.chip];
    /* Nothing is shown of a stray store into a resting block until it wakes. */
    if (server->finishing && block_has_ring(block)) {
        block_wake(block);
    }
    for (uint32_t visit = 0; visit < MAX_DRAIN_VISITS; visit++) {
        if (server->finishing && chip->delay.status == DPRINT_ERROR_BUSY) {
            block_await_chip(&server->access, block);
        }
        server->access.now.poll++; /* a chip that timed out gets its next try at once */
        block->audit_due |= !block->rest.is_resting;
        bool has_news = block_look(server, block);
        if (!has_news && (chip->lost || chip->unused || chip->delay.status == DPRINT_OK)) {
            return;
        }
    }
}

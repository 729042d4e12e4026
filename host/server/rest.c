/* Spares the chips the visits that would find nothing. */
#include "host/server/rest.h"

#include "decoder/wire/context.h"
#include "util/clock.h"

/* A core that has been idle for this long has nothing more to show, not even an unfinished line. */
#define SETTLING_NS (300 * NS_PER_MS)

/* Between two visits to a quiet chip's block. tt-metal's own server comes three times as often. */
#define LONGEST_QUIET_WAIT_NS (333 * NS_PER_MS)

/* A RISC with a full ring waits five times as long for us. */
#define SELDOM_NS NS_PER_SECOND
#define WATCHED_REMOTE_FACTOR 3u
#define LONGEST_REMOTE_WAIT_NS (4 * SELDOM_NS) /* however slow the queue is, or that RISC would drop its prints */

/* How many times as long as a round of visits the remote queue is then left to tt-metal. */
#define IDLE_QUEUE_FACTOR 100u
#define PRINTING_QUEUE_FACTOR 10u
#define WAIT_PER_SILENCE 4u /* a wait grows with the time for which nothing has happened */

/* On a shared simulator, a whole sweep is one exchange anyway. */
static bool may_rest(const struct chip_access *access) {
    return access->device->read_together == NULL;
}

bool block_is_vacant(const struct dprint_server *server, const struct block *block) {
    return may_rest(&server->access) && server->hooks.presence != NULL && block->core.type != DPRINT_TENSIX &&
           !block->reserved && !block->audit_due && !block_has_ring(block);
}

static bool shares_queue(const struct chip_access *access, uint32_t chip) {
    return !access->device->runs_kernels && access->device->chips.items[chip].is_remote;
}

static uint64_t silence_ns(const struct chip_access *access, uint32_t chip) {
    return access->now.device_ns - access->chips[chip].active_ns;
}

/* An op on which no core has work changes only the stamps, which are read once in SETTLING_NS. */
static bool is_quiet(const struct chip_access *access, uint32_t chip) {
    return access->chips[chip].has_resting_core && silence_ns(access, chip) >= 2 * SETTLING_NS;
}

bool server_is_quiet(const struct dprint_server *server) {
    for (uint32_t chip = 0; chip < server->device->chips.count; chip++) {
        if (!server->access.chips[chip].unused && !server->access.chips[chip].lost &&
            !is_quiet(&server->access, chip)) {
            return false;
        }
    }
    return true;
}

/*
 * In fast dispatch each op sends its go signal to every worker. So the first core stands watch for the others, which
 * costs no turn of the window.
 */
static bool is_watched_over(const struct chip_access *access, const struct block *block) {
    return is_quiet(access, block->core.chip) &&
           (block->core.type != DPRINT_TENSIX || block->core.x != 0 || block->core.y != 0);
}

static uint64_t local_wait_ns(const struct chip_access *access, const struct block *block) {
    return is_watched_over(access, block)
               ? min_u64(silence_ns(access, block->core.chip) / WAIT_PER_SILENCE, LONGEST_QUIET_WAIT_NS)
               : 0;
}

static uint64_t remote_wait_ns(const struct chip_access *access, const struct block *block) {
    const struct dprint_chip *description = &access->device->chips.items[block->core.chip];
    const struct served_chip *chip = &access->chips[block->core.chip];
    const uint64_t now_ns = access->now.device_ns;
    const uint64_t round_ns = chip->fastest_visit_ns * description->grid_width * description->grid_height;
    uint64_t wait_ns = max_u64(SELDOM_NS, IDLE_QUEUE_FACTOR * round_ns);
    if (block->rest.is_resting && is_watched_over(access, block)) {
        wait_ns *= WATCHED_REMOTE_FACTOR;
    }
    if (chip->printed_ns != 0) {
        wait_ns =
            min_u64(wait_ns, max_u64(PRINTING_QUEUE_FACTOR * round_ns, (now_ns - chip->printed_ns) / WAIT_PER_SILENCE));
    }
    if (block->rest.news_ns != 0) {
        wait_ns = min_u64(wait_ns, (now_ns - block->rest.news_ns) / WAIT_PER_SILENCE);
    }
    return min_u64(wait_ns, LONGEST_REMOTE_WAIT_NS);
}

bool block_is_loading(const struct chip_access *access, const struct block *block) {
    return access->now.device_ns < access->chips[block->core.chip].loading_ns;
}

bool block_is_due(const struct dprint_server *server, const struct block *block) {
    const struct chip_access *access = &server->access;
    const bool is_remote = shares_queue(access, block->core.chip);
    const bool is_loading = block_is_loading(access, block);
    uint64_t wait_ns = is_remote ? remote_wait_ns(access, block) : local_wait_ns(access, block);
    if (is_loading || block_is_vacant(server, block)) {
        wait_ns = max_u64(SELDOM_NS, 2 * wait_ns);
    }
    return !(is_loading && is_remote) &&
           (block->rest.visited_ns == 0 || access->now.device_ns - block->rest.visited_ns >= wait_ns);
}

void block_wake(struct block *block) {
    block->audit_due |= block->rest.is_resting;
    block->rest.is_resting = false;
    free(block->rest.report);
    block->rest.report = NULL;
}

/* `is_unchanged`: the block's core has run no kernel since the last call. */
static bool read_idle_stamp(struct chip_access *access, struct block *block, bool *is_unchanged) {
    uint32_t stamp = 0;
    if (!block_read(access, block, block->layout.address + DPRINT_WAIT_SLOT_OFFSET(block->ring_count, 0), &stamp,
                    sizeof stamp)) {
        return false;
    }
    *is_unchanged = stamp == block->rest.stamp && (stamp & DPRINT_CORE_IS_IDLE) != 0;
    block->rest.stamp = stamp;
    block->rest.stamped_ns = access->now.device_ns;
    return true;
}

static bool has_work_left(const struct chip_access *access, const struct block *block) {
    FOR_EACH_RING(ring, block) {
        if (ring->release_due) {
            return true;
        }
    }
    return block->audit_due || access->chips[block->core.chip].delay.status != DPRINT_OK;
}

static bool visit_unless_resting(struct dprint_server *server, struct block *block) {
    struct chip_access *access = &server->access;
    struct rest *rest = &block->rest;
    bool is_unchanged = false;
    if (!block->has_our_plan || !may_rest(access) ||
        (!rest->is_resting && access->now.device_ns - rest->stamped_ns < SETTLING_NS)) {
        return block_visit(server, block);
    }
    if (!read_idle_stamp(access, block, &is_unchanged) || (is_unchanged && rest->is_resting)) {
        return false;
    }
    block_wake(block);
    block->audit_due |= is_unchanged;
    const bool has_news = block_visit(server, block);
    rest->is_resting = is_unchanged && !has_news && !has_work_left(access, block);
    return has_news;
}

/* It changes with each op that the block's core has been seen to get. */
static uint32_t work_of(const struct block *block) {
    uint32_t work = block->rest.stamp;
    FOR_EACH_RING(ring, block) {
        work += ring->status.launch;
    }
    return work;
}

static bool look_at_remote(struct dprint_server *server, struct block *block) {
    struct chip_access *access = &server->access;
    struct served_chip *chip = &access->chips[block->core.chip];
    const uint64_t start_ns = device_now_ns(access->device);
    const uint64_t accesses = chip->accesses;
    const bool has_news = visit_unless_resting(server, block);
    const uint64_t cost_ns = device_now_ns(access->device) - start_ns;
    /* The others may have been held up by something else. */
    if (chip->accesses != accesses && (chip->fastest_visit_ns == 0 || cost_ns < chip->fastest_visit_ns)) {
        chip->fastest_visit_ns = cost_ns;
    }
    if (has_news) {
        chip->printed_ns = block->rest.news_ns = access->now.device_ns;
    }
    return has_news;
}

bool block_look(struct dprint_server *server, struct block *block) {
    struct chip_access *access = &server->access;
    if (!block_may_be_accessed(access, block)) {
        return false;
    }
    struct served_chip *chip = &access->chips[block->core.chip];
    const uint32_t work = work_of(block);
    chip->is_quiet = is_quiet(access, block->core.chip);
    const bool has_news =
        shares_queue(access, block->core.chip) ? look_at_remote(server, block) : visit_unless_resting(server, block);
    if (chip->delay.status == DPRINT_OK) {
        block->rest.visited_ns = access->now.device_ns;
    }
    if (has_news || work_of(block) != work) {
        chip->active_ns = access->now.device_ns;
    }
    return has_news;
}

#include "host/server/access.h"

#include <errno.h>

#include "util/clock.h"

#define MAX_TIMEOUTS 3u
#define CLOCK_PERIOD_NS (20 * NS_PER_MS)

/* For a chip that says "later". */
#define BUSY_PAUSE_NS NS_PER_MS
#define BUSY_LIMIT_NS (5 * NS_PER_SECOND)

void access_read_clocks(struct chip_access *access) {
    access->now.device_ns = device_now_ns(access->device);
    access->now.host_ns = monotonic_ns();
    access->now.poll++;
}

void access_note_failure(struct chip_access *access, uint32_t index, const struct dprint_error *error) {
    struct served_chip *chip = &access->chips[index];
    chip->resume_poll = access->now.poll + 1;
    chip->delay = *error;
    if (chip->lost || error->status == DPRINT_ERROR_BUSY) {
        return;
    }
    if (error->status == DPRINT_ERROR_TIMEOUT && ++chip->timeouts < MAX_TIMEOUTS) {
        return;
    }
    chip->lost = true;
    if (error->system_error == ENODEV && chip->is_idle) {
        sink_notice(access->sink, ABOUT_NOBODY, DPRINT_NOTE, "chip %u has been reset or removed while it was idle",
                    index);
        return;
    }
    sink_notice(access->sink, ABOUT_NOBODY, DPRINT_RUN_FAILED, "chip %u is lost, with any prints still on it: %s",
                index, error->message);
}

static bool note_outcome(struct chip_access *access, const struct block *block, bool ok,
                         const struct dprint_error *error) {
    if (ok) {
        access->chips[block->core.chip].accesses++;
        access->chips[block->core.chip].timeouts = 0;
        access->chips[block->core.chip].delay.status = DPRINT_OK;
    } else {
        access_note_failure(access, block->core.chip, error);
    }
    return ok;
}

bool block_read(struct chip_access *access, const struct block *block, uint32_t address, void *bytes, uint32_t size) {
    if (!block_may_be_accessed(access, block)) {
        return false;
    }
    if (block_take_early_read(block, address, bytes, size)) {
        return true;
    }
    struct dprint_error error;
    bool ok = access->device->ops.read(access->device->context, block->core, address, bytes, size, &error);
    return note_outcome(access, block, ok, &error);
}

bool block_write(struct chip_access *access, const struct block *block, uint32_t address, const void *bytes,
                 uint32_t size) {
    if (!block_may_be_accessed(access, block)) {
        return false;
    }
    block_forget_early_read(block);
    struct dprint_error error;
    bool ok = access->device->ops.write(access->device->context, block->core, address, bytes, size, &error);
    return note_outcome(access, block, ok, &error);
}

void block_await_chip(struct chip_access *access, const struct block *block) {
    struct served_chip *chip = &access->chips[block->core.chip];
    const uint64_t start_ns = device_now_ns(access->device);
    uint32_t word = 0;
    for (uint64_t slept_ns = 0; !chip->lost && !chip->unused; slept_ns += BUSY_PAUSE_NS) {
        access->now.poll++;
        if (block_read(access, block, block->layout.address, &word, sizeof word) ||
            chip->delay.status != DPRINT_ERROR_BUSY) {
            return;
        }
        if (slept_ns >= BUSY_LIMIT_NS || device_now_ns(access->device) - start_ns >= BUSY_LIMIT_NS) {
            struct dprint_error error = chip->delay;
            error.status = DPRINT_ERROR_DEVICE;
            access_note_failure(access, block->core.chip, &error);
            return;
        }
        sleep_ns(BUSY_PAUSE_NS);
    }
}

bool block_store(struct chip_access *access, const struct block *block, struct store store) {
    return block_write(access, block, store.address, &store.value, sizeof store.value);
}

static bool is_all_ones(const uint32_t *words, uint32_t size) {
    for (uint32_t i = 0; i < size / 4; i++) {
        if (words[i] != UINT32_MAX) {
            return false;
        }
    }
    return true;
}

static bool read_start(struct chip_access *access, const struct block *block, uint32_t *words, uint32_t size) {
    if (!block_read(access, block, block->layout.address, words, size)) {
        return false;
    }
    if (!is_all_ones(words, block->ring_count * DPRINT_RING_HEADER_BYTES)) {
        return true;
    }
    struct served_chip *chip = &access->chips[block->core.chip];
    if (!chip->all_ones_reported) {
        chip->all_ones_reported = true;
        sink_put(access->sink, (struct event){.type = EVENT_EVIDENCE, .data = words, .size = size});
        sink_notice(
            access->sink, ABOUT_NOBODY, DPRINT_WARNING,
            "%s: its print block reads as all ones. Either the link to the chip is down, or something has filled L1",
            core_name(block->core).text);
    }
    return false;
}

bool block_read_front(struct chip_access *access, const struct block *block, uint32_t *front) {
    return read_start(access, block, front, layout_front_bytes(&block->layout));
}

static bool read_audit(struct chip_access *access, const struct block *block, struct audit *audit) {
    if (!read_start(access, block, audit->header.words, block->format->header_bytes(&block->layout))) {
        return false;
    }
    for (uint32_t i = 0; i < block->ring_count; i++) {
        audit->rings[i] = block->format->status(&block->layout, &audit->header, i);
    }
    return true;
}

static bool is_doubtful(const struct ring_status *status) {
    return status->integrity == RING_BROKEN || status->integrity == RING_UNSIGNED;
}

/* The RISC's counts only grow, so equal counts mean that it did not touch them between the two reads. */
static bool reads_agree(const struct ring_status *a, const struct ring_status *b) {
    return a->integrity == b->integrity && a->seal == b->seal && a->dropped == b->dropped &&
           a->waited_ticks == b->waited_ticks && a->launch == b->launch && a->state == b->state &&
           a->mark_due == b->mark_due;
}

bool block_audit(struct chip_access *access, const struct block *block, struct audit *audit) {
    if (!read_audit(access, block, audit)) {
        return false;
    }
    bool has_doubt = false;
    for (uint32_t i = 0; i < block->ring_count; i++) {
        has_doubt |= is_doubtful(&audit->rings[i]);
    }
    if (!has_doubt) {
        return true;
    }
    const struct audit first = *audit;
    if (!read_audit(access, block, audit)) {
        return false;
    }
    for (uint32_t i = 0; i < block->ring_count; i++) {
        struct ring_status *status = &audit->rings[i];
        if (is_doubtful(status) && !reads_agree(status, &first.rings[i])) {
            status->integrity = status->integrity == RING_BROKEN ? RING_CHANGING : RING_ABSENT;
        }
    }
    return true;
}

bool ring_read_write_word(struct chip_access *access, const struct block *block, const struct ring *ring,
                          uint32_t *write_word) {
    return block_read(access, block, block->layout.address + 4 * ring->index, write_word, sizeof *write_word);
}

bool ring_read_words(struct chip_access *access, const struct block *block, const struct ring_area *area, uint32_t from,
                     struct ring_words *words) {
    bool wraps = words->end < from;
    uint32_t first = (wraps ? area->capacity : words->end) - from;
    uint32_t second = wraps ? words->end : 0;
    words->size = first + second;
    if (first != 0 && !block_read(access, block, area->address + from, words->words, first)) {
        return false;
    }
    return second == 0 || block_read(access, block, area->address, words->words + first / 4, second);
}

void block_sample_clock(struct chip_access *access, const struct block *block) {
    const struct dprint_device *device = access->device;
    struct sampled_clock *clock = &access->chips[block->core.chip].clocks[block->core.type];
    /* The poll's time will not do: a slow reader of our output may have held it up for any time. */
    uint64_t before = device_now_ns(device);
    access->now.device_ns = before;
    bool is_fresh = clock->is_sampled && before - clock->sampled_ns < CLOCK_PERIOD_NS;
    if (is_fresh || device->ops.read_clock == NULL || !block_may_be_accessed(access, block)) {
        return;
    }
    uint64_t cycles = 0;
    struct dprint_error error;
    if (!note_outcome(access, block, device->ops.read_clock(device->context, block->core, &cycles, &error), &error)) {
        return;
    }
    clock->is_sampled = true;
    clock->sampled_ns = before + (device_now_ns(device) - before) / 2;
    struct bytes *data = sink_begin_data(access->sink);
    if (block->core.type != DPRINT_TENSIX) {
        bytes_append_varint(data, block->core.type);
    }
    sink_put_with_data(access->sink, (struct event){.type = EVENT_CLOCK,
                                                    .chip = block->core.chip,
                                                    .cycles = cycles,
                                                    .elapsed_ns = clock->sampled_ns - access->start_ns});
}

/* Reads and writes print blocks, and gives up a chip that fails. */
#include "host/server/state.h"

#include "util/clock.h"

#define MAX_TIMEOUTS 3u
#define CLOCK_PERIOD_NS (20 * NS_PER_MS)

bool server_chip_is_lost(const struct dprint_server *server, uint32_t chip) {
    return server->chips[chip].lost;
}

void server_access_failed(struct dprint_server *server, uint32_t index, const struct dprint_error *error) {
    struct served_chip *chip = &server->chips[index];
    chip->resume_poll = server->now.poll + 1;
    if (!chip->lost && (error->status != DPRINT_ERROR_TIMEOUT || ++chip->timeouts >= MAX_TIMEOUTS)) {
        chip->lost = true;
        sink_notice(&server->sink, 0, DPRINT_RUN_FAILED, "chip %u is lost, with any prints still on it: %s", index,
                    error->message);
    }
}

static bool may_access(const struct dprint_server *server, const struct block *block) {
    const struct served_chip *chip = &server->chips[block->core.chip];
    return !chip->lost && server->now.poll >= chip->resume_poll;
}

static bool conclude(struct dprint_server *server, const struct block *block, bool ok,
                     const struct dprint_error *error) {
    if (ok) {
        server->chips[block->core.chip].timeouts = 0;
    } else {
        server_access_failed(server, block->core.chip, error);
    }
    return ok;
}

bool block_read(struct dprint_server *server, const struct block *block, uint32_t offset, void *bytes, uint32_t size) {
    const struct dprint_device *device = server->device;
    struct dprint_error error;
    return may_access(server, block) &&
           conclude(server, block,
                    device->ops.read(device->context, block->core, block->layout.address + offset, bytes, size, &error),
                    &error);
}

bool block_write(struct dprint_server *server, const struct block *block, uint32_t offset, const void *bytes,
                 uint32_t size) {
    const struct dprint_device *device = server->device;
    struct dprint_error error;
    return may_access(server, block) && conclude(server, block,
                                                 device->ops.write(device->context, block->core,
                                                                   block->layout.address + offset, bytes, size, &error),
                                                 &error);
}

bool block_read_header(struct dprint_server *server, const struct block *block, struct header *header) {
    uint32_t size = block->ring_count * DPRINT_RING_HEADER_BYTES;
    if (!block_read(server, block, 0, header->words, size)) {
        return false;
    }
    for (uint32_t i = 0; i < size / 4; i++) {
        if (header->words[i] != UINT32_MAX) {
            return true;
        }
    }
    struct served_chip *chip = &server->chips[block->core.chip];
    if (!chip->all_ones_reported) {
        chip->all_ones_reported = true;
        sink_put(&server->sink, (struct event){.type = EVENT_EVIDENCE, .data = header->words, .size = size});
        sink_notice(
            &server->sink, 0, DPRINT_WARNING,
            "%s: its print block reads as all ones. Either the link to the chip is down, or something has filled L1",
            core_name(block->core).text);
    }
    return false;
}

struct dprint_ring_status header_status(const struct header *header, const struct block *block,
                                        const struct ring *ring) {
    struct dprint_ring_status status;
    memcpy(&status, (const char *)header->words + DPRINT_STATUS_OFFSET(block->ring_count, ring->index), sizeof status);
    return status;
}

bool ring_read_position(struct dprint_server *server, const struct block *block, const struct ring *ring,
                        uint32_t *write) {
    return block_read(server, block, 4 * ring->index, write, sizeof *write);
}

bool ring_read_status(struct dprint_server *server, const struct block *block, const struct ring *ring,
                      struct dprint_ring_status *status) {
    return block_read(server, block, DPRINT_STATUS_OFFSET(block->ring_count, ring->index), status, sizeof *status);
}

bool ring_read_span(struct dprint_server *server, const struct block *block, const struct ring *ring, uint32_t from,
                    uint32_t to, uint32_t *words, uint32_t *size) {
    uint32_t base = DPRINT_RING_OFFSET(block->layout.bytes, block->ring_count, ring->index);
    uint32_t start = DPRINT_OFFSET(from);
    uint32_t end = DPRINT_OFFSET(to);
    uint32_t first = (end < start ? block->capacity : end) - start;
    uint32_t wrapped = end < start ? end : 0;
    *size = first + wrapped;
    return (first == 0 || block_read(server, block, base + start, words, first)) &&
           (wrapped == 0 || block_read(server, block, base, words + first / 4, wrapped));
}

bool ring_write_status(struct dprint_server *server, const struct block *block, const struct ring *ring, size_t field,
                       uint32_t value) {
    return block_write(server, block, DPRINT_STATUS_OFFSET(block->ring_count, ring->index) + (uint32_t)field, &value,
                       sizeof value);
}

void block_sample_clock(struct dprint_server *server, const struct block *block) {
    const struct dprint_device *device = server->device;
    struct served_chip *chip = &server->chips[block->core.chip];
    /* The poll's time will not do: a slow reader of our output may have held it up for any time. */
    uint64_t before = server->now.device_ns = device_now_ns(device);
    if (device->ops.read_clock == NULL || !may_access(server, block) ||
        (chip->clock_sampled && before - chip->clock_sampled_ns < CLOCK_PERIOD_NS)) {
        return;
    }
    uint64_t cycles = 0;
    struct dprint_error error;
    if (conclude(server, block, device->ops.read_clock(device->context, block->core, &cycles, &error), &error)) {
        chip->clock_sampled = true;
        chip->clock_sampled_ns = before + (device_now_ns(device) - before) / 2;
        sink_put(&server->sink, (struct event){.type = EVENT_CLOCK,
                                               .subject = block->core.chip,
                                               .a = cycles,
                                               .b = chip->clock_sampled_ns - server->start_ns});
    }
}

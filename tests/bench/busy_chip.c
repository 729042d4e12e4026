#include "tests/bench/busy_chip.h"

#include <stdlib.h>

#include "decoder/arch/arch.h"
#include "decoder/elf/kernel_file.h"
#include "decoder/values/site.h"
#include "tests/bench/measure.h"

#define RECORD_BYTES 16u
#define GENERATION (1u << 16)
#define CYCLES_PER_PRINT 40u

static bool describe(void *context, uint32_t chip, struct dprint_chip *description) {
    const struct arch *arch = arch_get(DPRINT_WORMHOLE);
    *description =
        (struct dprint_chip){.arch = DPRINT_WORMHOLE, .grid_width = arch->grid_width, .grid_height = arch->grid_height};
    return chip < ((struct busy_chip *)context)->chips;
}

static struct busy_core *core_of(struct busy_chip *model, struct dprint_core core) {
    return &model->cores[core.chip * WORMHOLE_CORES + core.y * arch_get(DPRINT_WORMHOLE)->grid_width + core.x];
}

static uint64_t total_bytes(const struct busy_chip *model, const struct busy_ring *ring) {
    return ring->records == NULL ? 0 : (uint64_t)model->lines * RECORD_BYTES;
}

/* Makes the prints that are due and fit. Returns whether the RISC is left waiting. */
static bool catch_up(struct busy_chip *model, struct busy_ring *ring) {
    uint64_t left = (total_bytes(model, ring) - ring->written) / RECORD_BYTES;
    uint64_t room = (model->capacity - 4 - (ring->written - ring->consumed)) / RECORD_BYTES;
    uint64_t due = model->print_period_ns == 0 ? left
                   : ring->next_print_ns > model->now_ns
                       ? 0
                       : min_u64(left, 1 + (model->now_ns - ring->next_print_ns) / model->print_period_ns);
    ring->written += RECORD_BYTES * min_u64(due, room);
    ring->next_print_ns += model->print_period_ns * min_u64(due, room);
    return due > room;
}

static void read_header(struct busy_chip *model, struct busy_core *core, uint32_t offset, void *bytes, uint32_t size) {
    uint32_t header[DPRINT_MAX_RISCS * DPRINT_RING_HEADER_BYTES / 4];
    for (uint32_t i = 0; i < model->ring_count; i++) {
        catch_up(model, &core->rings[i]);
        struct dprint_ring_status status = {
            .signature = DPRINT_SIGNATURE(model->layout.bytes, model->layout.risc_mask, model->layout.when_full),
            .launch = 1,
            .read = GENERATION | (uint32_t)core->rings[i].consumed % model->capacity,
        };
        header[i] = GENERATION | (uint32_t)core->rings[i].written % model->capacity;
        memcpy((char *)header + DPRINT_STATUS_OFFSET(model->ring_count, i), &status, sizeof status);
    }
    memcpy(bytes, (char *)header + offset, size);
}

/* How many bytes lie between the ring's first unread one and this offset. */
static uint32_t distance_to(const struct busy_chip *model, const struct busy_ring *ring, uint32_t offset) {
    return (offset + model->capacity - (uint32_t)ring->consumed % model->capacity) % model->capacity;
}

static bool read_core(void *context, struct dprint_core id, uint32_t address, void *bytes, uint32_t size,
                      struct dprint_error *error) {
    struct busy_chip *model = context;
    struct busy_core *core = core_of(model, id);
    uint32_t offset = address - model->layout.address;
    uint32_t header_bytes = model->ring_count * DPRINT_RING_HEADER_BYTES;
    (void)error;
    model->reads++;
    model->now_ns += MODEL_READ_NS;
    if (model->now_ns - core->visited_ns > model->longest_gap_ns) {
        model->longest_gap_ns = model->now_ns - core->visited_ns;
    }
    core->visited_ns = model->now_ns;
    if (offset < header_bytes) {
        read_header(model, core, offset, bytes, size);
    } else {
        const struct busy_ring *ring = &core->rings[(offset - header_bytes) / model->capacity];
        memcpy(bytes,
               (char *)ring->records + ring->consumed +
                   distance_to(model, ring, (offset - header_bytes) % model->capacity),
               size);
    }
    return true;
}

/* The server writes nothing but read positions here. */
static bool write_core(void *context, struct dprint_core id, uint32_t address, const void *bytes, uint32_t size,
                       struct dprint_error *error) {
    struct busy_chip *model = context;
    struct busy_ring *ring =
        &core_of(model, id)
             ->rings[(address - model->layout.address - 4 * model->ring_count) / sizeof(struct dprint_ring_status)];
    uint32_t position = 0;
    (void)size, (void)error;
    memcpy(&position, bytes, sizeof position);
    uint32_t freed = distance_to(model, ring, DPRINT_OFFSET(position));
    if (freed != 0 && catch_up(model, ring)) {
        model->waited_ns += model->now_ns - ring->next_print_ns;
        ring->next_print_ns = model->now_ns;
    }
    ring->consumed += freed;
    model->unfinished_rings -= freed != 0 && ring->consumed == total_bytes(model, ring);
    return true;
}

static uint64_t now_ns(void *context) {
    return ((struct busy_chip *)context)->now_ns;
}

static void close_model(void *context) {
    struct busy_chip *model = context;
    for (uint32_t i = 0; i < model->busy_cores * model->ring_count; i++) {
        free(model->cores[i / model->ring_count].rings[i % model->ring_count].records);
    }
    free(model->cores);
}

static bool find_site(void *header, const struct event *event, struct dprint_error *error) {
    (void)error;
    if (event->type == EVENT_SITE && memmem(event->data, event->size, INTEGER_FORMAT, strlen(INTEGER_FORMAT)) != NULL) {
        *(uint32_t *)header = site_entry_id(event->data, event->size) | 2;
    }
    return true;
}

static void require_memory(const void *memory) {
    if (memory == NULL) {
        fail_memory(&failure);
        give_up();
    }
}

static uint32_t *make_records(const struct busy_chip *model, uint32_t header, uint32_t core) {
    const uint32_t lines = model->lines;
    uint32_t *records = malloc((size_t)lines * RECORD_BYTES);
    require_memory(records);
    for (uint32_t line = 0; line < lines; line++) {
        uint32_t stamp = line * CYCLES_PER_PRINT + scramble(core << 24 ^ line) % (model->stamp_noise + 1);
        memcpy(&records[(size_t)line * RECORD_BYTES / 4],
               (uint32_t[]){header, stamp, workload_tile(core, line), workload_address(core, line)}, RECORD_BYTES);
    }
    return records;
}

struct dprint_device *busy_chip_open(struct busy_chip *model, const char *elf) {
    static const struct dprint_device_ops ops = {.size = sizeof ops,
                                                 .describe = describe,
                                                 .read = read_core,
                                                 .write = write_core,
                                                 .now_ns = now_ns,
                                                 .close = close_model};
    struct kernel_file file = {0};
    uint32_t header = 0;
    require(kernel_file_open(&file, elf, &failure) && kernel_file_events(&file, find_site, &header, &failure));
    model->layout = file.section.layout;
    kernel_file_close(&file);
    model->ring_count = (uint32_t)__builtin_popcount(model->layout.risc_mask);
    model->capacity = DPRINT_RING_BYTES(model->layout.bytes, model->ring_count);
    model->unfinished_rings = model->busy_cores * model->ring_count;
    model->cores = calloc((size_t)model->chips * WORMHOLE_CORES, sizeof *model->cores);
    require_memory(model->cores);
    for (uint32_t i = 0; i < model->unfinished_rings; i++) {
        model->cores[i / model->ring_count].rings[i % model->ring_count].records =
            make_records(model, header, i / model->ring_count % WORMHOLE_CORES);
    }
    struct dprint_device *device = dprint_device_create(&ops, model, &failure);
    require(device != NULL);
    return device;
}

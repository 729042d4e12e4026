#include "decoder/wire/layout.h"

#include <string.h>

#include "decoder/arch/arch.h"
#include "decoder/wire/header.h"

uint32_t layout_front_bytes(const struct dprint_layout *layout) {
    return DPRINT_FRONT_BYTES(layout_ring_count(layout), layout->log_depth);
}

/* A kernel whose mask is empty still reserves the room of one ring. */
static uint32_t reserved_rings(const struct dprint_layout *layout) {
    return layout->risc_mask == 0 ? 1 : layout_ring_count(layout);
}

static bool ranges_overlap(uint32_t a, uint32_t a_bytes, uint32_t b, uint32_t b_bytes) {
    return a < (uint64_t)b + b_bytes && b < (uint64_t)a + a_bytes;
}

static bool is_possible(const struct dprint_layout *layout) {
    const struct arch *arch = arch_get(layout->arch);
    if (arch == NULL || layout->core_type >= DPRINT_CORE_TYPE_COUNT || layout->when_full > DPRINT_OVERWRITE) {
        return false;
    }
    uint32_t riscs = arch_risc_count(arch, layout->core_type);
    if (layout->risc >= riscs || (uint64_t)layout->risc_mask >> riscs != 0) {
        return false;
    }
    uint32_t depth = layout->log_depth;
    if (depth == 1 || depth > DPRINT_MAX_LOG_DEPTH || (depth & (depth - 1)) != 0) {
        return false;
    }
    uint32_t l1_end = arch_l1_end(arch, layout->core_type);
    uint32_t front = layout_front_bytes(layout);
    return (layout->address | layout->rings_address) % 4 == 0 && layout->bytes >= front &&
           (uint64_t)layout->address + layout->bytes <= l1_end &&
           (uint64_t)layout->rings_address + layout->rings_bytes <= l1_end &&
           layout->rings_bytes >= layout_ring_count(layout) * DPRINT_RING_MIN_BYTES &&
           layout->rings_bytes + layout_ring_count(layout) * DPRINT_RING_HEADER_BYTES <= DPRINT_BLOCK_MAX_BYTES &&
           !ranges_overlap(layout->address, front, layout->rings_address, layout->rings_bytes);
}

bool layout_parse(struct dprint_layout *layout, const void *body, size_t size, struct dprint_error *error) {
    *layout = (struct dprint_layout){0};
    memcpy(layout, body, size < sizeof *layout ? size : sizeof *layout);
    const struct wire_format *format = wire_format_of(layout->version);
    if (layout->version > DPRINT_WIRE_VERSION) {
        return dprint_fail(error, DPRINT_ERROR_USAGE,
                           "it has wire format %u, and tt-dprint %s reads formats 1 to %u. Use a newer tt-dprint",
                           layout->version, dprint_version(), DPRINT_WIRE_VERSION);
    }
    if (size == offsetof(struct dprint_layout, log_depth)) {
        layout->rings_address = layout->address + layout_front_bytes(layout);
        layout->rings_bytes = layout->bytes - layout_front_bytes(layout);
    }
    if (format == NULL || size != format->layout_bytes || !is_possible(layout)) {
        return dprint_fail(error, DPRINT_ERROR_USAGE, "it describes a print block that its architecture cannot have");
    }
    return true;
}

void layout_make(struct dprint_layout *layout, uint32_t address, uint32_t ring_bytes) {
    uint32_t rings = reserved_rings(layout);
    layout->version = DPRINT_WIRE_VERSION;
    layout->log_depth = DPRINT_MAX_LOG_DEPTH;
    layout->address = address;
    layout->rings_address = address + DPRINT_FRONT_BYTES(rings, layout->log_depth);
    layout->rings_bytes = ring_bytes - rings * DPRINT_RING_HEADER_BYTES;
    layout->bytes = layout->rings_address + layout->rings_bytes - address;
}

uint32_t layout_fewest_bytes(uint32_t rings) {
    return rings * (DPRINT_RING_HEADER_BYTES + DPRINT_RING_MIN_BYTES);
}

uint32_t layout_most_bytes(void) {
    return DPRINT_BLOCK_MAX_BYTES;
}

bool layouts_agree(const struct dprint_layout *a, const struct dprint_layout *b) {
    struct dprint_layout same_risc = *b;
    same_risc.risc = a->risc;
    return memcmp(a, &same_risc, sizeof same_risc) == 0;
}

bool layouts_overlap(const struct dprint_layout *a, const struct dprint_layout *b) {
    if (a->arch != b->arch || a->core_type != b->core_type) {
        return false;
    }
    return ranges_overlap(a->address, a->bytes, b->address, b->bytes) ||
           ranges_overlap(a->address, a->bytes, b->rings_address, b->rings_bytes) ||
           ranges_overlap(a->rings_address, a->rings_bytes, b->address, b->bytes) ||
           ranges_overlap(a->rings_address, a->rings_bytes, b->rings_address, b->rings_bytes);
}

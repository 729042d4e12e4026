#include "decoder/wire/context.h"

#include <string.h>

static int compare_ranges(const void *a, const void *b) {
    const struct number_range *left = a;
    const struct number_range *right = b;
    return (left->first > right->first) - (left->first < right->first);
}

/* Sorts the ranges, and joins the two that lie closest until the slots hold them all. Returns how many are left. */
static size_t join_ranges(struct number_range *ranges, size_t count) {
    qsort(ranges, count, sizeof *ranges, compare_ranges);
    for (; count > DPRINT_FILTER_SLOTS; count--) {
        size_t closest = 0;
        for (size_t i = 1; i + 1 < count; i++) {
            if ((int64_t)ranges[i + 1].first - ranges[i].last <
                (int64_t)ranges[closest + 1].first - ranges[closest].last) {
                closest = i;
            }
        }
        if (ranges[closest + 1].last > ranges[closest].last) {
            ranges[closest].last = ranges[closest + 1].last;
        }
        memmove(&ranges[closest + 1], &ranges[closest + 2], (count - closest - 2) * sizeof *ranges);
    }
    return count;
}

static bool set_ops(struct dprint_settings *settings, const number_list *ops) {
    number_list ranges = {0};
    VECTOR_FOR(range, ops) {
        VECTOR_PUSH(&ranges, *range);
    }
    size_t count = ranges.failed || ranges.count == 0 ? 0 : join_ranges(ranges.items, ranges.count);
    for (size_t i = 0; i < DPRINT_FILTER_SLOTS; i++) {
        struct number_range range = count == 0 ? (struct number_range){0, UINT32_MAX} : ranges.items[i % count];
        settings->slots[i].first_op = range.first;
        settings->slots[i].more_ops = range.last - range.first;
    }
    VECTOR_FREE(&ranges);
    return count != 0;
}

static bool set_kernels(struct dprint_settings *settings, char *const *kernels, size_t count) {
    if (count == 0 || count > DPRINT_FILTER_SLOTS) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        if (strpbrk(kernels[i], "*?[\\") != NULL) {
            return false;
        }
    }
    for (size_t i = 0; i < DPRINT_FILTER_SLOTS; i++) {
        settings->slots[i].kernel = dprint_name_hash(kernels[i % count]);
    }
    return true;
}

/* A kernel reads the slots in this order. */
enum { LATER_OPS, EARLIER_OPS };

static void prepare_to_skip_ops(struct dprint_settings *settings) {
    for (size_t i = 0; i < DPRINT_FILTER_SLOTS; i++) {
        settings->slots[i].more_ops = i == LATER_OPS ? INT32_MAX : 0;
    }
}

void settings_skip_ops(struct dprint_settings *settings, struct skipped_ops skipped) {
    settings->slots[EARLIER_OPS].more_ops = skipped.after;
    settings->slots[LATER_OPS].first_op = skipped.before;
}

void context_skip_ops(const struct dprint_layout *layout, struct skipped_ops skipped, struct store stores[2]) {
    const uint32_t address = layout->address + context_settings(layout).offset;
    stores[0] = (struct store){address + (uint32_t)offsetof(struct dprint_settings, slots[EARLIER_OPS].more_ops),
                               skipped.after};
    stores[1] =
        (struct store){address + (uint32_t)offsetof(struct dprint_settings, slots[LATER_OPS].first_op), skipped.before};
}

void settings_set_filter(struct dprint_settings *settings, const struct launch_filter *filter) {
    memset(settings->slots, 0, sizeof settings->slots);
    bool filters_ops = set_ops(settings, &filter->ops);
    bool filters_kernels = set_kernels(settings, filter->kernels, filter->kernel_count);
    if (filter->names_ops) {
        prepare_to_skip_ops(settings);
    }
    settings->filter = filters_ops || filter->names_ops || filters_kernels ? DPRINT_FILTER_ON : 0;
}

/* A bfloat16 tile with its place, and room for a mark and a print of two words, or else for padding at a wrap. */
static uint32_t bytes_for_a_tile(void) {
    enum { SHORT_PRINT = 4, HEAD = 2, FRAGMENT = 1, END = 1, TERMINATOR = 1 }; /* in words */
    return 4 * (DPRINT_OP_MARK_WORDS + SHORT_PRINT + HEAD + FRAGMENT + END + TERMINATOR) +
           (uint32_t)sizeof(struct dprint_wire_placed_tile) +
           dprint_tile_bytes(DPRINT_Float16_b, DPRINT_TILE_SIDE, DPRINT_TILE_SIDE);
}

/*
 * The sharers get equal rings. But if those just miss holding a tile, the math RISC gives up the difference: it has no
 * circular buffers to print.
 */
static uint32_t ring_bytes(const struct dprint_layout *layout, uint32_t sharers, uint32_t risc) {
    const uint32_t count = (uint32_t)__builtin_popcount(sharers);
    const uint32_t share = layout->rings_bytes / count & ~3u;
    const uint32_t tile = bytes_for_a_tile();
    const bool has_math = layout->core_type == DPRINT_TENSIX && (sharers >> DPRINT_TRISC1 & 1) != 0;
    if (!has_math || share >= tile || (count - 1) * (tile - share) > share / 2) {
        return share;
    }
    return risc == DPRINT_TRISC1 ? share - (count - 1) * (tile - share) : tile;
}

void context_make_front(const struct dprint_layout *layout, uint32_t selected, const struct dprint_settings *settings,
                        uint32_t *front) {
    memset(front, 0, layout_front_bytes(layout));
    if (!layout_has_context(layout)) {
        return;
    }
    const uint32_t rings = layout_ring_count(layout);
    uint32_t ring = 0;
    uint32_t offset = 0;
    FOR_EACH_RISC(risc, layout->risc_mask) {
        uint32_t *placement = &front[DPRINT_PLACEMENT_OFFSET(rings, ring) / 4];
        if ((selected >> risc & 1) != 0) {
            const uint32_t bytes = ring_bytes(layout, layout->risc_mask & selected, risc);
            *placement = DPRINT_PLACEMENT(offset, bytes);
            offset += bytes;
        } else {
            struct store mute = header_mute(layout, ring);
            front[(mute.address - layout->address) / 4] = mute.value;
            *placement = DPRINT_MUTED;
        }
        ring++;
    }
    memcpy(&front[DPRINT_SETTINGS_OFFSET(rings) / 4], settings, sizeof *settings);
}

struct byte_range context_host_part(const struct dprint_layout *layout) {
    uint32_t rings = layout_ring_count(layout);
    return (struct byte_range){DPRINT_PLACEMENT_OFFSET(rings, 0),
                               DPRINT_WAIT_SLOT_OFFSET(rings, 0) - DPRINT_PLACEMENT_OFFSET(rings, 0)};
}

struct byte_range context_settings(const struct dprint_layout *layout) {
    return (struct byte_range){DPRINT_SETTINGS_OFFSET(layout_ring_count(layout)), sizeof(struct dprint_settings)};
}

uint32_t context_stack_note_address(const struct dprint_layout *layout, uint32_t ring) {
    return layout->address + DPRINT_STACK_NOTE_OFFSET(layout_ring_count(layout), ring, layout->log_depth);
}

uint32_t context_stack_notes_bytes(const struct dprint_layout *layout) {
    const uint32_t end = context_stack_note_address(layout, layout_ring_count(layout));
    const uint32_t block_end = layout->address + layout->bytes;
    const bool has_room = layout_has_context(layout) && end <= block_end && layout->rings_address >= block_end;
    return has_room ? end - context_stack_note_address(layout, 0) : 0;
}

uint32_t context_poll_bytes(const struct dprint_layout *layout) {
    return DPRINT_RING_HEADER_OFFSET(layout_ring_count(layout), 0);
}

bool context_launch_differs(const struct dprint_layout *layout, const struct header *header, uint32_t ring,
                            const struct ring_status *status) {
    uint32_t word = header->words[DPRINT_LAUNCH_WORD_OFFSET(layout_ring_count(layout), ring) / 4];
    return word >> DPRINT_LAUNCH_SHIFT != status->launch || launch_word_state(word) != status->state;
}

const struct dprint_log_entry *context_log_entry(const struct dprint_layout *layout, const uint32_t *front,
                                                 uint32_t ring, uint32_t launch) {
    const void *log = &front[DPRINT_LOG_OFFSET(layout_ring_count(layout), ring, layout->log_depth) / 4];
    return (const struct dprint_log_entry *)log + launch % layout->log_depth;
}

const void *context_wait_slot(const struct dprint_layout *layout, const uint32_t *front, uint32_t ring) {
    return &front[DPRINT_WAIT_SLOT_OFFSET(layout_ring_count(layout), ring) / 4];
}

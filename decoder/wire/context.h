/* The context of a print block: what the host sets before a run, and the launches that each RISC logs. */
#pragma once

#include "decoder/arch/lists.h"
#include "decoder/wire/header.h"

static inline bool layout_has_context(const struct dprint_layout *layout) {
    return layout->log_depth != 0;
}

/* The launches that may print. An empty list admits everything. */
struct launch_filter {
    number_list ops;
    char *const *kernels; /* names without folder or suffix */
    size_t kernel_count;
    bool names_ops; /* so their ids come to be known only in the run: see settings_skip_ops() */
};

/* The settings may admit more than the filter does: they hold few ranges and names, and no wildcards. */
void settings_set_filter(struct dprint_settings *settings, const struct launch_filter *filter);

/* The ops with ids between these two. Zeroed, it has none. */
struct skipped_ops {
    uint32_t after, before;
};

/* For settings whose filter `names_ops`. */
void settings_skip_ops(struct dprint_settings *settings, struct skipped_ops skipped);

/*
 * The two stores that do the same in a block whose kernels are running. If both ids rise, and the stores are made in
 * this order, a kernel skips only an op that lies in the old range or in the new one.
 */
void context_skip_ops(const struct dprint_layout *layout, struct skipped_ops skipped, struct store stores[2]);

/*
 * Writes the front of a new block, which has layout_front_bytes(). The RISCs in `selected` share the room for the
 * rings, and the others are muted.
 */
void context_make_front(const struct dprint_layout *layout, uint32_t selected, const struct dprint_settings *settings,
                        uint32_t *front);

/* The part of the front that the host owns, as an offset and a size in bytes. A header includes it. */
struct byte_range {
    uint32_t offset, size;
};
struct byte_range context_host_part(const struct dprint_layout *layout);
struct byte_range context_settings(const struct dprint_layout *layout);

/* The notes of stacks follow the front. Zero if the block has none. */
uint32_t context_stack_notes_bytes(const struct dprint_layout *layout);
uint32_t context_stack_note_address(const struct dprint_layout *layout, uint32_t ring);

/* The write words and the launch words. */
uint32_t context_poll_bytes(const struct dprint_layout *layout);

/* Whether the ring's count of launches or its state differs between the poll words and a status. */
bool context_launch_differs(const struct dprint_layout *layout, const struct header *header, uint32_t ring,
                            const struct ring_status *status);

/* These take a copy of the whole front. */
const struct dprint_log_entry *context_log_entry(const struct dprint_layout *layout, const uint32_t *front,
                                                 uint32_t ring, uint32_t launch);
const void *context_wait_slot(const struct dprint_layout *layout, const uint32_t *front, uint32_t ring);

/* Whether the entry of `launch` is still whole, if the count of launches was `latest` after the entry was read. */
static inline bool context_log_keeps(const struct dprint_layout *layout, uint32_t launch, uint32_t latest) {
    return launch != 0 && latest - launch < layout->log_depth - 1;
}

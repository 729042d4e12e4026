/* The message of a find. */
#pragma once

#include "decoder/events/elements.h"
#include "decoder/find/origins.h"

/* `kinds` are those to tell of, as bits of enum dprint_found. */
void find_append_tensor(struct bytes *out, const struct dprint_record *record,
                        const struct dprint_recorded_tensor *tensor, const struct origin_of_values *origin,
                        uint32_t kinds);

/* Of a tapped page that lies outside its buffer. */
void find_append_stray_page(struct bytes *out, const struct dprint_record *record, const struct elements *page);

/* Of a page that the kernels of release 2 sent for --find. */
void find_append_scanned_page(struct bytes *out, const struct dprint_record *record, const struct elements *page);

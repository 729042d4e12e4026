/* What a print knows of circular buffers. */
#ifndef DPRINT_KERNEL_BUFFER_H
#define DPRINT_KERNEL_BUFFER_H

#include <dprint/kernel/memory.h>

/*
 * The runtime around the kernel defines DPRINT_PLATFORM_ and these:
 *
 *   uint32_t dprint_platform_valid_start_(void)
 *       The end of what firmware, kernels and the print block occupy.
 *   void dprint_platform_buffer_(struct dprint_wire_buffer *buffer, bool as_output)
 *       Fills in the format, geometry, pointers and counts of buffer->id, which is within the architecture's count.
 *       It leaves `page_bytes` zero if there is no such buffer.
 *   uint32_t dprint_platform_current_page_(const struct dprint_wire_buffer *buffer)
 *       The address of the page that this RISC is filling, or else of the one at the front.
 */
#ifndef DPRINT_PLATFORM_
DPRINT_INLINE_ uint32_t dprint_platform_valid_start_(void) {
    return (DPRINT_BLOCK_ADDRESS) + (DPRINT_BLOCK_BYTES);
}

DPRINT_INLINE_ void dprint_platform_buffer_(struct dprint_wire_buffer *buffer, bool as_output) {
    (void)as_output;
    buffer->page_bytes = 0;
}

DPRINT_INLINE_ uint32_t dprint_platform_current_page_(const struct dprint_wire_buffer *buffer) {
    return buffer->read;
}
#endif

DPRINT_INLINE_ struct dprint_address_range dprint_valid_range_(void) {
    struct dprint_address_range range = {dprint_platform_valid_start_(), dprint_l1_end_()};
    return range;
}

DPRINT_INLINE_ struct dprint_wire_buffer dprint_read_buffer_(uint32_t id, bool as_output) {
    struct dprint_wire_buffer buffer = {DPRINT_ACCEPTED, DPRINT_NO_FORMAT, 0, 0, id, {0, 0}, 0, 0, 0, 0, 0, 0, {0, 0}};
    dprint_platform_buffer_(&buffer, as_output);
    return buffer;
}

/*
 * A runtime that has a co-processor, and knows its buffers' tiles while the kernel compiles, defines
 * DPRINT_PLATFORM_TILES_ and these as well:
 *
 *   uint32_t dprint_platform_tile_(struct dprint_wire_tile *tile, bool as_output)
 *       Fills in the format and the shape of the tiles in tile->buffer, and returns the bytes from one to the next.
 *   void dprint_platform_await_writes_(void)
 *       Returns once the writes to L1 that this RISC has asked of the co-processor are done.
 */
#ifndef DPRINT_PLATFORM_TILES_
DPRINT_INLINE_ uint32_t dprint_platform_tile_(struct dprint_wire_tile *tile, bool as_output) {
    struct dprint_wire_buffer buffer = dprint_read_buffer_(tile->buffer, as_output);
    tile->format = buffer.format;
    tile->rows = buffer.rows;
    tile->columns = buffer.columns;
    return buffer.page_bytes;
}

DPRINT_INLINE_ void dprint_platform_await_writes_(void) {}
#endif

/* Why this RISC cannot look at a buffer with this id, if so. */
DPRINT_INLINE_ uint8_t dprint_check_buffer_id_(uint32_t id) {
    if (DPRINT_CORE_TYPE == DPRINT_ETHERNET) {
        return DPRINT_ON_ETHERNET;
    }
    if (DPRINT_IS_RISC_(DPRINT_TRISC1)) {
        return DPRINT_ON_MATH;
    }
    return id < dprint_circular_buffers_() ? DPRINT_ACCEPTED : DPRINT_NO_SUCH_BUFFER;
}

DPRINT_SHARED_ struct dprint_wire_buffer dprint_buffer_(uint32_t id) {
    struct dprint_wire_buffer buffer = {
        dprint_check_buffer_id_(id), DPRINT_NO_FORMAT, 0, 0, id, {0, 0}, 0, 0, 0, 0, 0, 0, dprint_valid_range_(),
    };
    if (buffer.refusal == DPRINT_ACCEPTED) {
        dprint_refresh_l1_();
        dprint_platform_buffer_(&buffer, DPRINT_IS_RISC_(DPRINT_TRISC2));
        if (buffer.format == DPRINT_NO_FORMAT || buffer.page_bytes == 0) {
            buffer.refusal = DPRINT_UNCONFIGURED_BUFFER;
        }
    }
    return buffer;
}

#endif

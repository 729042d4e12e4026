#include "decoder/tile/buffer_text.h"

#include "decoder/numbers/data_format.h"
#include "decoder/tile/refusal.h"

int32_t buffer_filled_pages(const struct dprint_wire_buffer *buffer) {
    return (int16_t)(buffer->pushed - buffer->popped);
}

static uint32_t page_address(const struct dprint_wire_buffer *buffer, int64_t page) {
    int64_t pages = buffer->pages;
    return buffer->fifo.start + (uint32_t)((page % pages + pages) % pages) * buffer->page_bytes;
}

static bool is_on_page(const struct dprint_wire_buffer *buffer, uint32_t pointer) {
    return pointer >= buffer->fifo.start && pointer < buffer->fifo.end &&
           (pointer - buffer->fifo.start) % buffer->page_bytes == 0;
}

/* A pointer that has moved is a surer start than a count, which may have wrapped. */
static int64_t find_read_page(const struct dprint_wire_buffer *buffer) {
    uint32_t base = buffer->fifo.start;
    if (buffer->read != base && is_on_page(buffer, buffer->read)) {
        return (buffer->read - base) / buffer->page_bytes;
    }
    if (buffer->write != base && is_on_page(buffer, buffer->write)) {
        return (int64_t)((buffer->write - base) / buffer->page_bytes) - buffer_filled_pages(buffer);
    }
    return buffer->popped;
}

struct buffer_pointers buffer_pointers(const struct dprint_wire_buffer *buffer) {
    struct buffer_pointers own = {buffer->read, buffer->write};
    uint32_t base = buffer->fifo.start;
    if (buffer->pages == 0 || buffer->page_bytes == 0) {
        return own;
    }
    int64_t read_page = find_read_page(buffer);
    return (struct buffer_pointers){
        own.read != base ? own.read : page_address(buffer, read_page),
        own.write != base ? own.write : page_address(buffer, read_page + buffer_filled_pages(buffer)),
    };
}

static void append_pointer(struct bytes *out, const struct dprint_wire_buffer *buffer, const char *name,
                           uint32_t pointer) {
    bytes_printf(out, ", %s 0x%x ", name, pointer);
    if (pointer < buffer->fifo.start || pointer >= buffer->fifo.end || buffer->page_bytes == 0) {
        bytes_append_string(out, "(OUT OF RANGE)");
        return;
    }
    uint32_t offset = pointer - buffer->fifo.start;
    if (is_on_page(buffer, pointer)) {
        bytes_printf(out, "(page %u)", offset / buffer->page_bytes);
    } else {
        bytes_printf(out, "(OFF A PAGE BOUNDARY: page %u + %u bytes)", offset / buffer->page_bytes,
                     offset % buffer->page_bytes);
    }
}

void buffer_append_text(struct bytes *out, const struct dprint_wire_buffer *buffer) {
    bytes_printf(out, "CB %u: ", buffer->id);
    if (buffer->refusal != DPRINT_ACCEPTED) {
        refusal_append_buffer(out, buffer->refusal);
        return;
    }
    const struct data_format *format = data_format_get(buffer->format);
    if (format != NULL) {
        bytes_printf(out, "%s %ux%u", format->name, buffer->rows, buffer->columns);
    } else {
        bytes_printf(out, "unknown format (%u)", buffer->format);
    }
    bytes_printf(out, ", base 0x%x, limit 0x%x, page size %u", buffer->fifo.start, buffer->fifo.end,
                 buffer->page_bytes);
    struct buffer_pointers pointers = buffer_pointers(buffer);
    append_pointer(out, buffer, "read", pointers.read);
    append_pointer(out, buffer, "write", pointers.write);
    int64_t filled = buffer_filled_pages(buffer);
    bytes_printf(out, ", %d filled, %d free", (int)filled, (int)(buffer->pages - filled));
    if (filled < 0) {
        bytes_append_string(out, " (MORE POPPED THAN PUSHED)");
    } else if (filled > buffer->pages) {
        bytes_append_string(out, " (MORE PUSHED THAN FITS)");
    }
    if (buffer->fifo.start < buffer->valid.start || buffer->fifo.end > buffer->valid.end) {
        bytes_printf(out, "; OUTSIDE THE VALID RANGE [0x%x, 0x%x)", buffer->valid.start, buffer->valid.end);
    }
}

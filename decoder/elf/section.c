#include "decoder/elf/section.h"

#include <stdio.h>

#include "decoder/events/site.h"
#include "util/vector.h"

typedef VECTOR(struct dprint_chunk) chunk_vector;

static bool malformed(struct dprint_error *error) {
    return dprint_fail(error, DPRINT_ERROR_USAGE, "its " DPRINT_SECTION " section is malformed");
}

static bool take_layout(struct site_section *section, const uint8_t *body, uint32_t size, struct dprint_error *error) {
    struct dprint_layout layout;
    if (!layout_parse(&layout, body, size, error)) {
        return false;
    }
    if (section->has_layout && (!layouts_agree(&layout, &section->layout) || layout.risc != section->layout.risc)) {
        return dprint_fail(error, DPRINT_ERROR_USAGE, "its source files were compiled with different DPRINT_* flags");
    }
    section->has_layout = true;
    section->layout = layout;
    return true;
}

static bool check_site_size(uint32_t size, struct dprint_error *error) {
    return size <= MAX_SITE_BYTES ||
           dprint_fail(error, DPRINT_ERROR_USAGE, "a print's format is longer than the limit of %u bytes",
                       MAX_SITE_BYTES);
}

/* By key, size and offset, which come first in a chunk. */
static int compare_chunks(const void *a, const void *b) {
    const struct dprint_chunk *left = a;
    const struct dprint_chunk *right = b;
    int order = memcmp(left, right, offsetof(struct dprint_chunk, offset));
    return order != 0 ? order : (left->offset > right->offset) - (left->offset < right->offset);
}

static bool join_chunks(struct site_section *section, struct dprint_chunk *chunks, size_t count,
                        struct dprint_error *error) {
    qsort(chunks, count, sizeof *chunks, compare_chunks);
    for (size_t next = 0; next < count;) {
        const struct dprint_chunk *first = &chunks[next];
        uint32_t joined = 0;
        if (!check_site_size(first->site_bytes, error)) {
            return false;
        }
        bytes_append(&section->sites, &first->site_bytes, sizeof first->site_bytes);
        for (; next < count && memcmp(first, &chunks[next], offsetof(struct dprint_chunk, offset)) == 0; next++) {
            uint32_t size = chunks[next].offset == joined ? min_u32(DPRINT_CHUNK_BYTES, first->site_bytes - joined) : 0;
            bytes_append(&section->sites, chunks[next].bytes, size);
            joined += size;
        }
        if (joined != first->site_bytes) {
            return malformed(error);
        }
    }
    return true;
}

static bool take_entry(struct site_section *section, uint32_t tag, const uint8_t *body, uint32_t size,
                       chunk_vector *chunks, struct dprint_error *error) {
    struct dprint_chunk chunk;
    switch (tag) {
    case DPRINT_ENTRY_LAYOUT:
        return take_layout(section, body, size, error);
    case DPRINT_ENTRY_SITE:
        if (!check_site_size(size, error)) {
            return false;
        }
        bytes_append(&section->sites, &size, sizeof size);
        bytes_append(&section->sites, body, size);
        return true;
    case DPRINT_ENTRY_CHUNK:
        if (size != sizeof chunk) {
            return malformed(error);
        }
        memcpy(&chunk, body, sizeof chunk);
        return VECTOR_PUSH(chunks, chunk) || fail_memory(error);
    case DPRINT_ENTRY_NAME:
        snprintf(section->name, sizeof section->name, "%.*s", (int)min_u64(size, sizeof section->name), body);
        return true;
    default:
        return true;
    }
}

static bool take_entries(struct site_section *section, struct cursor entries, chunk_vector *chunks,
                         struct dprint_error *error) {
    while (cursor_left(&entries) >= sizeof(uint32_t)) {
        uint32_t tag = cursor_take_u32(&entries);
        if (tag == 0) {
            continue; /* the linker's padding */
        }
        uint32_t size = cursor_take_u32(&entries);
        const uint8_t *body = cursor_take(&entries, size);
        if (entries.failed) {
            return malformed(error);
        }
        cursor_take(&entries, -size % 4);
        if (!take_entry(section, tag, body, size, chunks, error)) {
            return false;
        }
    }
    return true;
}

bool site_section_parse(struct site_section *section, const void *data, size_t size, struct dprint_error *error) {
    SCOPED_MEMORY chunk_vector chunks = {0};
    bool ok = take_entries(section, cursor_over(data, size), &chunks, error);
    if (ok && chunks.count != 0) {
        ok = join_chunks(section, chunks.items, chunks.count, error);
    }
    return ok && (!section->sites.failed || fail_memory(error));
}

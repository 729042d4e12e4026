#include "decoder/elf/section.h"

#include <stdlib.h>

#include "decoder/arch/arch.h"
#include "decoder/values/site.h"

static bool malformed(struct dprint_error *error) {
    return dprint_fail(error, DPRINT_ERROR_USAGE, "its " DPRINT_SECTION " section is malformed");
}

bool layouts_agree(const struct dprint_layout *a, const struct dprint_layout *b) {
    return a->arch == b->arch && a->core_type == b->core_type && a->risc_mask == b->risc_mask &&
           a->address == b->address && a->bytes == b->bytes && a->when_full == b->when_full;
}

static bool layout_is_possible(const struct dprint_layout *layout) {
    const struct arch *arch = arch_get(layout->arch);
    if (arch == NULL || layout->core_type >= DPRINT_CORE_TYPE_COUNT) {
        return false;
    }
    uint32_t riscs = arch_risc_count(arch, layout->core_type);
    uint32_t rings = (uint32_t)__builtin_popcount(layout->risc_mask);
    return layout->risc < riscs && (uint64_t)layout->risc_mask >> riscs == 0 && layout->when_full <= DPRINT_OVERWRITE &&
           layout->address % 4 == 0 && layout->bytes <= DPRINT_BLOCK_MAX_BYTES &&
           layout->bytes >= rings * (DPRINT_RING_HEADER_BYTES + DPRINT_RING_MIN_BYTES) &&
           (uint64_t)layout->address + layout->bytes <= arch_l1_end(arch, layout->core_type);
}

static bool take_layout(struct site_section *section, const uint8_t *body, uint32_t size, struct dprint_error *error) {
    struct dprint_layout layout = {0};
    memcpy(&layout, body, min_u64(size, sizeof layout));
    if (layout.version > DPRINT_WIRE_VERSION) {
        return dprint_fail(error, DPRINT_ERROR_USAGE,
                           "it has wire format %u, and tt-dprint %s reads format %u. Use a newer tt-dprint",
                           layout.version, dprint_version(), DPRINT_WIRE_VERSION);
    }
    if (size != sizeof layout || layout.version == 0 || !layout_is_possible(&layout)) {
        return dprint_fail(error, DPRINT_ERROR_USAGE, "it describes a print block that its architecture cannot have");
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

static bool take_entries(struct site_section *section, struct cursor entries, struct bytes *chunks,
                         struct dprint_error *error) {
    while (cursor_left(&entries) >= sizeof(uint32_t)) {
        uint32_t tag = cursor_take_u32(&entries);
        if (tag == 0) {
            continue; /* the linker's padding */
        }
        uint32_t size = cursor_take_u32(&entries);
        const uint8_t *body = cursor_take(&entries, size);
        if (entries.failed || (tag == DPRINT_ENTRY_CHUNK && size != sizeof(struct dprint_chunk))) {
            return malformed(error);
        }
        cursor_take(&entries, -size % 4);
        if ((tag == DPRINT_ENTRY_LAYOUT && !take_layout(section, body, size, error)) ||
            (tag == DPRINT_ENTRY_SITE && !check_site_size(size, error))) {
            return false;
        }
        if (tag == DPRINT_ENTRY_SITE) {
            bytes_append(&section->sites, &size, sizeof size);
            bytes_append(&section->sites, body, size);
        } else if (tag == DPRINT_ENTRY_CHUNK) {
            bytes_append(chunks, body, size);
        }
    }
    return true;
}

bool site_section_parse(struct site_section *section, const void *data, size_t size, struct dprint_error *error) {
    struct bytes chunks = {0};
    bool ok = take_entries(section, cursor_over(data, size), &chunks, error) &&
              (chunks.size == 0 || join_chunks(section, ARRAY_ITEMS(&chunks, struct dprint_chunk),
                                               ARRAY_COUNT(&chunks, struct dprint_chunk), error)) &&
              ((!chunks.failed && !section->sites.failed) || fail_memory(error));
    bytes_free(&chunks);
    return ok;
}

#include "host/launch/buffers.h"

#include <inttypes.h>
#include <stdio.h>

#include "decoder/numbers/pack.h"
#include "decoder/tile/npy.h"
#include "util/scanner.h"

#define FORMAT_WORD(name, number, bits, encoding, exponent_bits) {#name, DPRINT_##name},
#define FORMAT_NAME(name, number, bits, encoding, exponent_bits) " " #name

static bool parse_format(struct scanner *scanner, uint8_t *format) {
    static const struct {
        const char *word;
        enum dprint_data_format format;
    } words[] = {DPRINT_DATA_FORMATS(FORMAT_WORD) /* and as ttnn has them */
                 {"bfloat16", DPRINT_Float16_b},
                 {"bf16", DPRINT_Float16_b},
                 {"bfloat8_b", DPRINT_Bfp8_b},
                 {"bfloat4_b", DPRINT_Bfp4_b}};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        struct scanner attempt = *scanner;
        if (scanner_take(&attempt, words[i].word) && strchr(":,", scanner_peek(&attempt)) != NULL) {
            *scanner = attempt;
            *format = (uint8_t)words[i].format;
            return true;
        }
    }
    return scanner_refuse(scanner, "a data format");
}

static bool expect_separator(struct scanner *scanner) {
    return scanner_take(scanner, ",") || scanner_expect(scanner, ":");
}

static bool parse_shape(struct scanner *scanner, struct dprint_launch_buffer *shared) {
    uint32_t rows = DPRINT_TILE_SIDE;
    uint32_t columns = DPRINT_TILE_SIDE;
    if (scanner_take_any(scanner, ":,")) {
        struct scanner start = *scanner;
        if (!scanner_expect_u32(scanner, &rows) || !scanner_expect(scanner, "x") ||
            !scanner_expect_u32(scanner, &columns)) {
            return false;
        }
        if (!dprint_tile_shape_is_valid(rows, columns)) {
            return scanner_refuse(&start, "a tile of 1, 2, 4, 8, 16 or 32 rows and 16 or 32 columns");
        }
    }
    shared->rows = (uint8_t)rows;
    shared->columns = (uint8_t)columns;
    return true;
}

/* A TRISC cannot name a smaller unit. */
static uint32_t alignment_of(const struct arch *arch) {
    return 1u << arch->compute_address_shift;
}

static bool parse_buffer(struct scanner *scanner, const struct arch *arch, struct buffer *buffer) {
    struct dprint_launch_buffer *shared = &buffer->shared;
    uint64_t id = 0;
    if (!scanner_expect_number(scanner, arch->circular_buffers - 1, &id) || !expect_separator(scanner) ||
        !parse_format(scanner, &shared->format) || !expect_separator(scanner)) {
        return false;
    }
    struct scanner at_pages = *scanner;
    if (!scanner_expect_u32(scanner, &shared->pages)) {
        return false;
    }
    if (shared->pages == 0) {
        return scanner_refuse(&at_pages, "at least one page");
    }
    if (!parse_shape(scanner, shared)) {
        return false;
    }
    buffer->id = (uint32_t)id;
    buffer->placed = scanner_take(scanner, "@");
    shared->page_bytes = (dprint_tile_bytes(shared->format, shared->rows, shared->columns) + alignment_of(arch) - 1) &
                         -alignment_of(arch);
    if (buffer->placed && !scanner_expect_u32(scanner, &shared->address)) {
        return false;
    }
    return shared->address % alignment_of(arch) == 0 ||
           dprint_fail(scanner->error, DPRINT_ERROR_USAGE, "--cb: the address of CB %u, 0x%x, is not a multiple of %u",
                       buffer->id, shared->address, alignment_of(arch));
}

static bool pack_tiles(struct buffer *buffer, const struct npy *array, struct dprint_error *error) {
    struct dprint_launch_buffer *shared = &buffer->shared;
    size_t tiles = 0;
    if (!npy_count_tiles(array, shared->rows, shared->columns, &tiles, error)) {
        return false;
    }
    if (tiles > shared->pages) {
        return dprint_fail(error, DPRINT_ERROR_USAGE, "it holds %zu tiles, and CB %u has room for %u", tiles,
                           buffer->id, shared->pages);
    }
    shared->preloaded = shared->pushed = (uint32_t)tiles;
    for (size_t tile = 0; tile < tiles; tile++) {
        double values[DPRINT_TILE_ELEMENTS];
        uint8_t *page = (uint8_t *)bytes_reserve(&buffer->contents, shared->page_bytes);
        npy_get_tile(array, shared->rows, shared->columns, tile, values);
        if (page == NULL) {
            return fail_memory(error);
        }
        memset(page, 0, shared->page_bytes);
        buffer->contents.size += shared->page_bytes;
        if (!tile_pack(data_format_get(shared->format), shared->rows, shared->columns, values, page, error)) {
            return fail_within(error, "tile %zu", tile);
        }
    }
    return true;
}

static bool fill_from_file(struct buffer *buffer, struct scanner *scanner, struct bytes *warnings) {
    SCOPED(bytes) path = {0};
    SCOPED(bytes) file = {0};
    struct npy array;
    if (scanner_peek(scanner) == 0) {
        return scanner_refuse(scanner, "the name of a file");
    }
    bytes_append(&path, scanner->at, (size_t)(scanner->end - scanner->at));
    bool ok = npy_load(&array, bytes_string(&path), &file, scanner->error);
    if (ok && npy_adopt_bfloat16_view(&array, data_format_get(buffer->shared.format))) {
        bytes_printf(warnings, "%s " NPY_BFLOAT16_VIEW_NOTE "%c", path.data, 0);
    }
    if (ok && !pack_tiles(buffer, &array, scanner->error)) {
        ok = fail_within(scanner->error, "%s", path.data);
    }
    return ok;
}

bool buffers_add(struct buffers *buffers, const char *spec, const struct arch *arch, struct dprint_error *error) {
    struct scanner scanner;
    const size_t index = buffers->list.count;
    struct buffer *buffer = VECTOR_SLOT(&buffers->list, index);
    if (buffer == NULL) {
        return fail_memory(error);
    }
    if (!scanner_open(&scanner, "--cb", spec,
                      BUFFER_FORMS ", as in 0:Float16_b:2@0x110000. FORMAT is one of" DPRINT_DATA_FORMATS(FORMAT_NAME),
                      error) ||
        !parse_buffer(&scanner, arch, buffer)) {
        return false;
    }
    for (const struct buffer *earlier = buffers->list.items; earlier != buffer; earlier++) {
        if (earlier->id == buffer->id) {
            return dprint_fail(error, DPRINT_ERROR_USAGE, "--cb names CB %u twice", buffer->id);
        }
    }
    return scanner_take(&scanner, "=") ? fill_from_file(buffer, &scanner, &buffers->warnings)
                                       : scanner_expect_end(&scanner);
}

static uint64_t size_of(const struct buffer *buffer) {
    return (uint64_t)buffer->shared.pages * buffer->shared.page_bytes;
}

static const struct buffer *find_overlap(const struct buffers *buffers, const struct buffer *buffer) {
    VECTOR_FOR(other, &buffers->list) {
        if (other != buffer && other->placed && other->shared.address < buffer->shared.address + size_of(buffer) &&
            buffer->shared.address < other->shared.address + size_of(other)) {
            return other;
        }
    }
    return NULL;
}

static bool check_place(const struct buffers *buffers, const struct buffer *buffer, struct dprint_address_range valid,
                        struct dprint_error *error) {
    uint32_t start = buffer->shared.address;
    const struct buffer *other = find_overlap(buffers, buffer);
    if (start < valid.start || start + size_of(buffer) > valid.end) {
        return dprint_fail(error, DPRINT_ERROR_USAGE,
                           "--cb: CB %u does not fit. It would take [0x%x, 0x%" PRIx64
                           "), and the valid range, from the end of the kernels to the end of L1, is [0x%x, 0x%x)",
                           buffer->id, start, start + size_of(buffer), valid.start, valid.end);
    }
    return other == NULL || dprint_fail(error, DPRINT_ERROR_USAGE, "--cb: CB %u at 0x%x overlaps CB %u at 0x%x",
                                        buffer->id, start, other->id, other->shared.address);
}

bool buffers_place(struct buffers *buffers, struct dprint_address_range valid, struct dprint_error *error) {
    VECTOR_FOR(buffer, &buffers->list) {
        if (buffer->placed && !check_place(buffers, buffer, valid, error)) {
            return false;
        }
    }
    VECTOR_FOR(buffer, &buffers->list) {
        if (buffer->placed) {
            continue;
        }
        buffer->shared.address = valid.start;
        for (const struct buffer *other = NULL; (other = find_overlap(buffers, buffer)) != NULL;) {
            buffer->shared.address = other->shared.address + (uint32_t)size_of(other);
        }
        buffer->placed = true;
        if (!check_place(buffers, buffer, valid, error)) {
            return false;
        }
    }
    return true;
}

void buffers_free(struct buffers *buffers) {
    VECTOR_FOR(buffer, &buffers->list) {
        bytes_free(&buffer->contents);
    }
    VECTOR_FREE(&buffers->list);
    bytes_free(&buffers->warnings);
}

/* A .npy file, on its way into a tile of any format and shape. */
#include "decoder/tile/npy.h"
#include "decoder/numbers/pack.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct npy array;
    struct dprint_error error;
    size_t tiles = 0;
    uint32_t choice = size == 0 ? 0 : data[size - 1];
    uint32_t rows = 1u << choice / DATA_FORMAT_NUMBERS % 6;
    const struct data_format *format = data_format_get(choice % DATA_FORMAT_NUMBERS);
    if (!npy_parse(&array, data, size, &error)) {
        return 0;
    }
    for (size_t i = 0; i < array.count; i++) {
        npy_at(&array, i);
    }
    if (format != NULL && npy_count_tiles(&array, rows, DPRINT_FACE_SIDE, &tiles, &error)) {
        double values[DPRINT_TILE_ELEMENTS];
        /* NOLINTNEXTLINE(clang-analyzer-optin.portability.UnixAPI): no tile is empty */
        uint8_t *tile = malloc(dprint_tile_bytes(format->number, rows, DPRINT_FACE_SIDE));
        npy_get_tile(&array, rows, DPRINT_FACE_SIDE, tiles - 1, values);
        tile_pack(format, rows, DPRINT_FACE_SIDE, values, tile, &error);
        tile_round(format, rows * DPRINT_FACE_SIDE, values);
        free(tile);
    }
    return 0;
}

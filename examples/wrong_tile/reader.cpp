// Copies two tiles from CB 0 to CB 1. docs/tiles.md finds the bug in it.
#include "dataflow_api.h"
#include "debug/dprint.h"

void kernel_main() {
    for (uint32_t tile = 0; tile < 2; tile++) {
        cb_wait_front(0, 1);
        cb_reserve_back(1, 1);
        const auto *from = reinterpret_cast<const uint32_t *>(get_read_ptr(0));
        auto *to = reinterpret_cast<uint32_t *>(get_write_ptr(1));
        // The bug: after the first tile, it skips a 32-byte header that these pages do not have.
        for (uint32_t word = tile == 0 ? 0 : 8; word < get_tile_size(0) / 4; word++) {
            to[word] = from[word];
        }
        cb_push_back(1, 1);
        cb_pop_front(0, 1);
    }
}

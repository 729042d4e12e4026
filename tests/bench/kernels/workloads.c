/* --args WORKLOAD,COUNT */
#include <dprint/kernel.h>

#include "workloads.h"

static void print_tile(uint32_t core, uint32_t number) {
    uint16_t *tile = (uint16_t *)TILE_ADDRESS;
    for (uint32_t i = 0; i < DPRINT_TILE_ELEMENTS; i++) {
        uint32_t column = i % DPRINT_TILE_SIDE;
        uint32_t face_row = dprint_tile_face_row(DPRINT_TILE_SIDE, DPRINT_TILE_SIDE, i / DPRINT_TILE_SIDE, column);
        tile[face_row * DPRINT_FACE_SIDE + column % DPRINT_FACE_SIDE] =
            (uint16_t)(workload_float_bits(core, number * DPRINT_TILE_ELEMENTS + i) >> 16);
    }
    DPRINT_TILE_AT(tile, DPRINT_Float16_b, DPRINT_TILE_SIDE, DPRINT_TILE_SIDE);
}

void kernel_main(void) {
    uint32_t core = get_absolute_logical_y() * dprint_grid_width_() + get_absolute_logical_x();
    uint32_t workload = get_arg_val(0);
    uint32_t count = get_arg_val(1);
    for (uint32_t i = 0; i < count; i++) {
        if (workload == INTEGER_LINES) {
            DPRINT(INTEGER_FORMAT, workload_tile(core, i), workload_address(core, i));
        } else if (workload == FLOAT_LINES) {
            DPRINT(FLOAT_FORMAT, workload_float(core, 2 * i), workload_float(core, 2 * i + 1));
        } else {
            print_tile(core, i);
        }
    }
}

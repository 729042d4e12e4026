#include <dprint/kernel.h>

/* Prints this core's share of a tensor of bfloat16 tiles. diff.py makes the same values. */
void kernel_main(void) {
    const uint32_t words = get_tile_size(0) / sizeof(uint32_t);
    uint32_t *tile = (uint32_t *)get_write_ptr(0);
    for (uint32_t page = get_absolute_logical_x(); page < get_arg_val(0); page += get_arg_val(1)) {
        for (uint32_t word = 0; word < words; word++) {
            uint32_t mixed = (page * words + word) * 0x9E3779B1u;
            mixed = (mixed ^ mixed >> 15) * 0x85EBCA6Bu;
            tile[word] = ((mixed ^ mixed >> 13) & 0x81FF81FFu) | 0x3E003E00u;
        }
        DPRINT_TILE(0, 0);
    }
}

#include <dprint/kernel.h>

void kernel_main(void) {
    DPRINT_SPAN("all {}", get_arg_val(0));
    DPRINT("{} {} {} {} {} {} {} {}\n", (int8_t)-8, (uint8_t)8, (int16_t)-16, (uint16_t)16, -32, 32u, -64ll, 64ull);
    DEVICE_PRINT("{1:.2f} {0} {2} {3} {4} {5} {6:>6}\n", 0.5f, 2.25, (bool)1, (char)'c', bf16_t(0x3FC0), (void *)0x1000,
                 "text");
    DPRINT_DATA0("chip {} at {},{}\n", get_chip_id(), get_absolute_logical_x(), get_absolute_logical_y());
    DPRINT_DATA1("not here\n");
    DPRINT_UNPACK("not here\n");
    DPRINT_MATH("not here\n");
    DPRINT_PACK("not here\n");
    cb_reserve_back(0, 1);
    for (uint32_t i = 0; i < get_tile_size(0) / 2; i++) {
        ((uint16_t *)get_write_ptr(0))[i] = (uint16_t)(0x4000 + 16 * i);
    }
    DPRINT_TILE(0, 0);
    DPRINT_TILE_AT(get_write_ptr(0), DPRINT_Bfp4_b, 1, 16);
    DPRINT_PAGES(get_write_ptr(0), DPRINT_UInt16, 2, 2);
    DPRINT("{:.1f}", dprint_tile_slice(0, 0, dprint_range(0, 2, 1, 0, 16, 8)));
    DPRINT("{}", dprint_tile_slice_at(get_write_ptr(0), DPRINT_Int8, 1, 16, dprint_range(0, 1, 1, 0, 4, 1)));
    cb_push_back(0, 1);
    DPRINT_CB(1);
    DPRINT_ASSERT(get_arg_val(0) == 7, "the argument is {}", get_arg_val(0));
}

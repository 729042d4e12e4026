#include "compute_kernel_api/eltwise_binary.h"
#include "debug/dprint.h"

// Adds the tile to itself.
namespace NAMESPACE {
void MAIN {
    binary_op_init_common(0, 0, 16);
    add_tiles_init(0, 0);
    cb_wait_front(0, 1);
    DPRINT_UNPACK("in {}", TSLICE(0, 0, SliceRange{0, 1, 1, 0, 3, 1}));
    DPRINT_MATH(DPRINT << "math" << ENDL());
    cb_reserve_back(16, 1);
    tile_regs_acquire();
    add_tiles(0, 0, 0, 0, 0);
    tile_regs_commit();
    tile_regs_wait();
    pack_tile(0, 16);
    tile_regs_release();
    DPRINT_PACK("packed\n");
    cb_push_back(16, 1);
    cb_pop_front(0, 1);
}
} // namespace NAMESPACE

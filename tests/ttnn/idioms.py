"""Kernels in the ways that stock tt-metal and release 1 take them, one after another."""

import ttnn
from programs import DATAFLOW_HEADERS, full, program, run

STOCK = r"""
namespace { int WAIT(int n) { return n; } }
void kernel_main() {
    static constexpr char format[] = "own WAIT {}\n";
    DPRINT(format, WAIT(3))
    for (int i = 0; i < 2; i++) DPRINT("a\n"); DPRINT("b\n");

    volatile uint16_t *elements = reinterpret_cast<volatile uint16_t *>(get_write_ptr(0));
    for (uint16_t i = 0; i < 2048; i++) {
        elements[i] = i;
    }
    for (uint32_t cb : {1, 2}) {
        for (uint16_t i = 0; i < 64; i++) {
            reinterpret_cast<volatile uint16_t *>(get_write_ptr(cb))[i] = i;
        }
    }
    const SliceRange two = {0, 1, 1, 0, 2, 1};
    const SliceRange faces = {0, 2, 1, 0, 32, 16};
    DPRINT("second tile {}, small buffer {}, low faces {}",
           TSLICE(0, 1, two, TSLICE_INPUT_CB, TSLICE_WR_PTR, false),
           TSLICE(1, 0, two, TSLICE_INPUT_CB, TSLICE_WR_PTR, false),
           TSLICE(2, 0, faces, TSLICE_INPUT_CB, TSLICE_WR_PTR));
}
"""

RELEASE_1 = r"""
DPRINT << RAISE(1) << WAIT(1) << "stream " << 7 << ENDL();
if (get_write_ptr(0) == 1) DPRINT("then\n"); else DPRINT("else\n");
"""

# The print comes right after pack_tile(), which has then only queued its work.
PACKER = r"""
#include "api/compute/common.h"
#include "api/compute/eltwise_unary/eltwise_unary.h"
#include "api/compute/eltwise_unary/fill.h"
#include "api/compute/tile_move_copy.h"
void kernel_main() {
    compute_kernel_hw_startup(0, 1);
    copy_init(0);
    cb_reserve_back(1, 1);
    tile_regs_acquire();
    fill_tile_init();
    fill_tile(0, 2.5f);
    tile_regs_commit();
    tile_regs_wait();
    pack_tile(0, 1);
    DPRINT_PACK("packed {}", TSLICE(1, 0, SliceRange{31, 32, 1, 30, 32, 1}));
    tile_regs_release();
}
"""


def row_major_buffer(cores, index, total_size, **members):
    pages = ttnn.CBFormatDescriptor(buffer_index=index, data_format=ttnn.uint16, page_size=64)
    for name, value in members.items():
        setattr(pages, name, value)
    return ttnn.CBDescriptor(total_size=total_size, core_ranges=cores, format_descriptors=[pages])


device = ttnn.open_device(device_id=0)
stock = program(br=DATAFLOW_HEADERS + STOCK)
cores = stock.kernels[0].core_ranges
stock.cbs = [
    row_major_buffer(cores, 0, 4096),
    row_major_buffer(cores, 1, 128),
    row_major_buffer(cores, 2, 128, face_geometry=ttnn.FaceGeometry(1, 4)),
]
ttnn.generic_op([full(device, 1.0), full(device, 0.0)], stock)
run(device, br=RELEASE_1, cbs={0: 1})
run(device, compute=PACKER, cbs={0: 1, 1: 1})
ttnn.close_device(device)

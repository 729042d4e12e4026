"""five_riscs.py [WAY]: a tile passes through a dataflow and a compute kernel, and all five RISCs print."""

import sys

import ttnn
from programs import full, program

WRITER = r"""
    cb_wait_front(16, 1);
    DPRINT("writer {:#x} {:>6.2f} {}\n", get_common_arg_val<uint32_t>(0), 1.5f, true);
    DPRINT("{}", TSLICE(16, 0, SliceRange::hw0_32_16(), TSLICE_OUTPUT_CB, TSLICE_RD_PTR));
    cb_pop_front(16, 1);"""
READER = r"""
    cb_reserve_back(0, 1);
    for (int i = 0; i < 1024; i++) { reinterpret_cast<volatile uint16_t *>(get_write_ptr(0))[i] = 0x4000 + i / 256; }
    DPRINT("reader {}\n", -get_common_arg_val<int>(0));
    cb_push_back(0, 1);"""
COMPUTE = r"""
#include "api/compute/eltwise_unary/eltwise_unary.h"
#include "api/compute/tile_move_copy.h"
#include "api/debug/dprint.h"
#pragma GCC diagnostic ignored "-Wdeprecated-declarations" // 0.75 has only the old names
void kernel_main() {
    compute_kernel_hw_startup(0, 16);
    copy_tile_init(0);
    cb_wait_front(0, 1);
    DPRINT_UNPACK("unpack {}\n", TSLICE(0, 0, SliceRange::hw041()));
    tile_regs_acquire();
    copy_tile(0, 0, 0);
    DPRINT_MATH("math {}\n", get_common_arg_val<uint32_t>(0));
    tile_regs_commit();
    tile_regs_wait();
    cb_reserve_back(16, 1);
    pack_tile(0, 16);
    DPRINT_PACK("pack\n");
    tile_regs_release();
    cb_push_back(16, 1);
    cb_pop_front(0, 1);
}"""


def launcher(device):
    tensors = [full(device, 1.0), full(device, 0.0)]
    kernels = {"br": WRITER, "nc": READER, "compute": COMPUTE, "cbs": {0: 1, 16: 1}}
    return lambda number: ttnn.generic_op(tensors, program(**kernels, args=[number]))


def once(device):
    launcher(device)(1)
    return device


def reopen(device):
    launcher(device)(1)
    ttnn.close_device(device)
    device = ttnn.open_device(device_id=0)
    launcher(device)(2)
    return device


def queues(device):
    launch = launcher(device)
    for queue in (0, 1):
        ttnn.synchronize_device(device)
        with ttnn.command_queue(queue):
            launch(queue + 1)
    return device


def trace(device):
    launch = launcher(device)
    launch(1)
    captured = ttnn.begin_trace_capture(device, cq_id=0)
    launch(2)
    ttnn.end_trace_capture(device, captured, cq_id=0)
    for _ in range(2):
        ttnn.execute_trace(device, captured, cq_id=0, blocking=True)
    return device


way = sys.argv[1] if len(sys.argv) > 1 else "once"
options = {"queues": {"num_command_queues": 2}, "trace": {"trace_region_size": 1 << 20}}.get(way, {})
last = globals()[way](ttnn.open_device(device_id=0, **options))
ttnn.synchronize_device(last)
ttnn.close_device(last)

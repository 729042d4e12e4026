"""noticing.py CASE: runs that are hard to tell from a hang, and hangs that leave little sign."""

import sys

import ttnn
from programs import DATAFLOW_HEADERS, full, program, run

SPARE_L1 = 0x100000
WAIT = "noc_semaphore_wait((volatile uint32_t *)get_common_arg_val<uint32_t>(0), 1);"
SIGNAL = """
uint32_t x = get_common_arg_val<uint32_t>(1), y = get_common_arg_val<uint32_t>(2);
noc_semaphore_inc(get_noc_addr(x, y, get_common_arg_val<uint32_t>(0)), 1);
noc_async_atomic_barrier();"""
POLL = """
volatile uint32_t *flag = (volatile uint32_t *)get_common_arg_val<uint32_t>(0);
do {
    noc_async_read(get_noc_addr_from_bank_id<true>(0, get_common_arg_val<uint32_t>(1)), (uint32_t)flag, 32);
    noc_async_read_barrier();
} while (*flag != 1);"""
COUNT = 'for (uint32_t i = get_common_arg_val<uint32_t>(0); i != 0; i--) { asm volatile(""); }'
CHATTER = 'for (uint32_t i = 0;; i++) { if (i % 2048 == 0) { DPRINT("busy\\n"); } }'
OVERWRITE = """
volatile uint32_t *block = (volatile uint32_t *)GET_MAILBOX_ADDRESS_DEV(dprint_buf);
for (uint32_t i = 0; i < sizeof(mailboxes_t::dprint_buf) / 4; i++) { block[i] = 0x3F804000 + i; }
for (;;) { asm volatile(""); }"""
UNCONFIGURED_COPY = """
#include "api/compute/common.h"
#include "api/compute/tile_move_copy.h"
void kernel_main() {
    compute_kernel_hw_startup(0, 16);
    copy_init(1);
    tile_regs_acquire();
    copy_tile(1, 0, 0);
    tile_regs_commit();
    tile_regs_wait();
    tile_regs_release();
}"""


def core(x):
    return ttnn.CoreRangeSet([ttnn.CoreRange(ttnn.CoreCoord(x, 0), ttnn.CoreCoord(x, 0))])


def kernel(body, x, *arguments, **more):
    return ttnn.KernelDescriptor(
        kernel_source=f"{DATAFLOW_HEADERS}void kernel_main() {{\n{body}\n}}\n",
        source_type=ttnn.KernelDescriptor.SourceType.SOURCE_CODE,
        core_ranges=core(x),
        common_runtime_args=list(arguments),
        config=ttnn.ReaderConfigDescriptor(),
        **more,
    )


def launch(*kernels):
    ttnn.generic_op([zeros, zeros], ttnn.ProgramDescriptor(kernels=list(kernels)))


def poll():
    launch(kernel(POLL, 0, SPARE_L1, zeros.buffer_address()), kernel(WAIT, 1, SPARE_L1))


def bare():
    launch(kernel(WAIT, 0, SPARE_L1, defines=[("DPRINT_OFF", "1")]))


def overwrite():
    launch(kernel(OVERWRITE, 0))


def count():
    launch(kernel(COUNT, 0, 250_000))


def resident():
    halves = device.create_sub_device_manager([ttnn.SubDevice([core(1)]), ttnn.SubDevice([core(0)])], 0)
    device.load_sub_device_manager(halves)
    semaphore = ttnn.create_global_semaphore(device, core(1), 0)
    address = ttnn.get_global_semaphore_address(semaphore)
    launch(kernel(WAIT, 1, address))
    device.set_sub_device_stall_group([ttnn.SubDeviceId(1)])
    for value in range(200):
        assert full(device, value).to_list()[0][0] == value
    place = device.worker_core_from_logical_core(ttnn.CoreCoord(1, 0))
    launch(kernel(SIGNAL, 0, address, place.x, place.y))
    device.reset_sub_device_stall_group()
    ttnn.synchronize_device(device)
    device.clear_loaded_sub_device_manager()


def beside_busy():
    programs = ttnn.MeshProgramDescriptor()
    for column, each in enumerate([kernel(WAIT, 0, SPARE_L1), kernel(CHATTER, 0)]):
        chip = ttnn.MeshCoordinate(0, column)
        programs[ttnn.MeshCoordinateRange(chip, chip)] = ttnn.ProgramDescriptor(kernels=[each])
    ttnn.generic_op([zeros, zeros], programs)


def library_assertion():
    run(device, nc="cb_push_back(0, 3);", cbs={0: 2})


def missing_reconfiguration():
    op = program(compute=UNCONFIGURED_COPY, cbs={1: 1, 16: 1})
    formats = [ttnn.CBFormatDescriptor(buffer_index=0, data_format=ttnn.float32, page_size=4096)]
    op.cbs = [*op.cbs, ttnn.CBDescriptor(total_size=4096, core_ranges=core(0), format_descriptors=formats)]
    ttnn.generic_op([zeros, zeros], op)


device = ttnn.open_mesh_device(ttnn.MeshShape(1, 2 if sys.argv[1] == "beside_busy" else 1))
zeros = full(device, 0.0)
globals()[sys.argv[1]]()
ttnn.synchronize_device(device)
ttnn.close_mesh_device(device)
print("done")

"""tensor_cases.py chip|queues|mesh|fabric CASE...: stories for --find and --tensors, which share a few small kernels.

Each case's name is the label of its ops.
"""

import sys
import threading

import numpy as np
import ttnn
from programs import DATAFLOW_HEADERS

from tt_dprint import mark

BIG = 3e38
TILES = dict(dtype=ttnn.bfloat16, layout=ttnn.TILE_LAYOUT)
# One kernel does all that a user's own has to: 0 waits for a word, 1 sets one of another core, 2 one in DRAM.
KERNEL = """
const uint32_t address = get_common_arg_val<uint32_t>(1), x = get_common_arg_val<uint32_t>(2);
const uint32_t value = get_common_arg_val<uint32_t>(3);
if (get_common_arg_val<uint32_t>(0) == 0) {
    noc_semaphore_wait((volatile tt_l1_ptr uint32_t *)address, 1);
} else if (get_common_arg_val<uint32_t>(0) == 1) {
    noc_semaphore_inc(get_noc_addr(x, value, address), 1);
    noc_async_atomic_barrier();
} else {
    const uint32_t own = (get_write_ptr(0) + 63) & ~63u;
    for (uint32_t i = 0; i < 16; i++) { ((volatile uint32_t *)own)[i] = i == 0 ? value : 0x3f803f80; }
    noc_async_write(own, get_noc_addr_from_bank_id<true>(0, address), 64);
    noc_async_write_barrier();
}
"""


def on_host(fill=1.0, at=None, value=None, shape=(32, 32)):
    array = np.full(shape, fill, np.float32)
    if at is not None:
        array[at] = value
    return ttnn.Tensor(array, ttnn.bfloat16, layout=ttnn.TILE_LAYOUT)


def tensor(*args, **kwargs):
    return ttnn.to_device(on_host(*args, **kwargs), device)


def show(result):
    values = np.array(result.to_list())
    is_finite = np.isfinite(values)
    print(f"{case}: sum {values[is_finite].sum():g}, not finite at {np.argwhere(~is_finite).tolist()}", flush=True)


def own_op(tensors, *args, x=0):
    kernel = ttnn.KernelDescriptor(
        kernel_source=f"{DATAFLOW_HEADERS}void kernel_main() {{{KERNEL}}}",
        source_type=ttnn.KernelDescriptor.SourceType.SOURCE_CODE,
        core_ranges=core(x),
        common_runtime_args=list(args),
        config=ttnn.WriterConfigDescriptor(),
    )
    page = ttnn.CBFormatDescriptor(buffer_index=0, data_format=ttnn.bfloat16, page_size=2048)
    buffer = ttnn.CBDescriptor(total_size=2048, core_ranges=core(x), format_descriptors=[page])
    return ttnn.generic_op(tensors, ttnn.ProgramDescriptor(kernels=[kernel], semaphores=[], cbs=[buffer]))


def write_first_element(target, bits, tensors):
    return own_op(tensors, 2, target.buffer_address(), 0, 0x3F80 << 16 | bits)


def core(x):
    return ttnn.CoreRangeSet([ttnn.CoreRange(ttnn.CoreCoord(x, 0), ttnn.CoreCoord(x, 0))])


# ---- Healthy. ----


def padding():
    halves = ttnn.reciprocal(tensor(2.0, shape=(1, 32)))
    show(halves + halves)


def mask():
    masked = tensor() + tensor(0.0, (0, 1), -np.inf)
    show(ttnn.reshape(masked, (1, 32, 32)).reshape(1, 1, 32, 32) + tensor(shape=(1, 1, 32, 32)))
    show(ttnn.full((32, 32), 1.0, device=device, **TILES) + ttnn.Tensor(on_host(0.0, (2, 2), np.inf)).to(device))


def least_number():
    least = tensor(0.0, (3, 3), -float.fromhex("0x1.fep127"))
    show(least + least)


def stale_memory():
    ttnn.deallocate(tensor(np.inf))
    room = ttnn.empty((32, 32), device=device, **TILES)
    assert np.isinf(np.array(room.to_list())).all()
    write_first_element(room, 0, [tensor(), room])
    show(ttnn.add(tensor(), tensor(), output_tensor=room))


def lifetimes():
    first = tensor()
    address = first.buffer_address()
    total = first + first
    del first
    assert tensor().buffer_address() == address
    ttnn.deallocate(total)
    ttnn.deallocate(total)
    show(ttnn.to_layout(on_host(), ttnn.ROW_MAJOR_LAYOUT))


def threads():
    sums = {}

    def work(fill):
        total = tensor(fill)
        for _ in range(5):
            total = total + total
        sums[fill] = total

    workers = [threading.Thread(target=work, args=(fill,)) for fill in (1.0, 2.0)]
    for step in (threading.Thread.start, threading.Thread.join):
        for worker in workers:
            step(worker)
    show(sums[1.0] + sums[2.0])


# ---- Healthy, but with something in the way of a read. They need two queues. ----


def queues():
    given = tensor()
    for fill in (2.0, 3.0):
        ttnn.copy_host_to_device_tensor(on_host(fill), given, 1)
        ttnn.wait_for_event(0, ttnn.record_event(device, 1))
        total = given + given
        ttnn.wait_for_event(1, ttnn.record_event(device, 0))
        copy = total.cpu(False, 1)
        ttnn.synchronize_device(device)
        show(copy)
    show(ttnn.add(given, given, queue_id=1))


def released_by_other_queue():
    """The op ends only when the host has written to a tensor."""
    shard = ttnn.ShardSpec(core(0), (1, 16), ttnn.ShardOrientation.ROW_MAJOR)
    memory = ttnn.MemoryConfig(ttnn.TensorMemoryLayout.HEIGHT_SHARDED, ttnn.BufferType.L1, shard)
    zeros, ones = (ttnn.Tensor(np.full((1, 16), word, np.uint32), ttnn.uint32) for word in (0, 1))
    flag, given = ttnn.to_device(zeros, device, memory_config=memory), tensor()
    ttnn.synchronize_device(device)
    own_op([flag, given], 0, flag.buffer_address(), 0, 0)
    total = given + given
    ttnn.copy_host_to_device_tensor(ones, flag, 1)
    show(total)


def graph():
    given = tensor()
    ttnn._ttnn.graph.begin_graph_capture(ttnn.graph.RunMode.NORMAL)  # the usual call needs torch
    total = given + given
    print("graph:", len(ttnn._ttnn.graph.end_graph_capture()), "nodes")
    show(total)


def sub_devices():
    """The first op ends only when the second has run."""
    tensors = [tensor(), tensor()]
    manager = device.create_sub_device_manager([ttnn.SubDevice([core(0)]), ttnn.SubDevice([core(1)])], 0)
    device.load_sub_device_manager(manager)
    semaphore = ttnn.create_global_semaphore(device, core(0), 0)
    address = ttnn.get_global_semaphore_address(semaphore)
    waiter = device.worker_core_from_logical_core(ttnn.CoreCoord(0, 0))
    own_op(tensors, 0, address, 0, 0)
    device.set_sub_device_stall_group([ttnn.SubDeviceId(1)])
    own_op(tensors, 1, address, waiter.x, waiter.y, x=1)
    device.reset_sub_device_stall_group()
    ttnn.synchronize_device(device)
    device.clear_loaded_sub_device_manager()
    show(tensors[0] + tensors[1])


def replay(*hosts):
    given, other = tensor(), tensor(2.0)
    ttnn.reciprocal(given + other)
    trace = ttnn.begin_trace_capture(device, cq_id=0)
    result = ttnn.reciprocal(given + other) + given
    ttnn.end_trace_capture(device, trace, cq_id=0)
    for host in hosts:
        ttnn.copy_host_to_device_tensor(host, given)
        ttnn.execute_trace(device, trace, cq_id=0, blocking=False)
        show(result.cpu())
    ttnn.release_trace(device, trace)


def trace():
    replay(on_host(2.0), on_host(2.0, (1, 1), -np.inf))


# ---- Faulty. ----


def overflow():
    halves = ttnn.reciprocal(tensor(2.0, shape=(1, 32)))
    large = halves + tensor(1.0, (0, 5), BIG, shape=(1, 32))
    infinite = large + large
    show(infinite + halves + halves)


def zero():
    show(ttnn.reciprocal(tensor(2.0, (1, 40, 50), 0.0, shape=(2, 45, 64))))


def overflow_beside_mask():
    scores = tensor(1.0, (7, 7), -BIG)
    masks = np.zeros((32, 32), np.float32)
    masks[0, 1], masks[7, 7] = -np.inf, -BIG
    show(scores + ttnn.to_device(ttnn.Tensor(masks, ttnn.bfloat16, layout=ttnn.TILE_LAYOUT), device))


def in_place():
    total = tensor(1.0, (4, 9), BIG)
    show(ttnn.add(total, total, output_tensor=total))
    show(ttnn.add_(tensor(1.0, (5, 9), BIG), tensor(BIG)))


def supplied_nan():
    show(tensor(1.0, (2, 3), np.nan) + tensor())


def stray_write():
    victim = tensor()
    write_first_element(victim, 0x7F80, [tensor(), tensor()])
    show(victim + tensor())


def unreturned_result():
    written = tensor()
    write_first_element(written, 0x7FC0, [written, tensor()])
    show(written)


def faulty_trace():
    replay(on_host(2.0), on_host(2.0, (6, 5), -2.0))


def masks_cancel():
    masks = tensor(0.0, (8, 2), -np.inf)
    show(ttnn.subtract(masks, masks, fast_and_approximate_mode=False))


def hang():
    own_op([tensor(shape=(2, 45, 64)), tensor(shape=(1, 32))], 0, 1 << 20, 0, 0)


# ---- On two chips. ----


def each_chip(*fills):
    parts = [on_host(fill, shape=(1, 1, 32, 32)) for fill in fills]
    return ttnn.to_device(ttnn.from_host_shards(parts, device.shape), device)


def mask_on_one_chip():
    given = each_chip(np.inf, 1.0)
    given + tensor()


def mask_beside_fault():
    given = each_chip(np.inf, BIG)
    given + given


def gathered_mask():
    ttnn.all_gather(each_chip(1.0, -np.inf), dim=3)
    ttnn.all_gather(each_chip(1.0, 2.0), dim=3)


def gathered_fault():
    given = each_chip(1.0, BIG)
    ttnn.all_gather(given + given, dim=3)


def open_device(kind):
    if kind == "fabric":
        ttnn.set_fabric_config(ttnn.FabricConfig.FABRIC_1D)
    shape = ttnn.MeshShape(1, 2 if kind in ("mesh", "fabric") else 1)
    return ttnn.open_mesh_device(shape, trace_region_size=1 << 20, num_command_queues=2 if kind == "queues" else 1)


if __name__ == "__main__":
    device = open_device(sys.argv[1])
    for case in sys.argv[2:]:
        mark(case)
        globals()[case]()
    ttnn.close_mesh_device(device)

"""A fixture leaves an op running that waits for the test. Nobody may wait for the device in between."""

import pytest
import ttnn
from programs import full, program

WAIT = "noc_semaphore_wait(get_common_arg_val<volatile uint32_t *>(0), 1);"
SIGNAL = """const auto argument = [](uint32_t index) { return get_common_arg_val<uint32_t>(index); };
noc_semaphore_inc(get_noc_addr(argument(1), argument(2), argument(0)), 1);
noc_async_atomic_barrier();"""


def core(x):
    return ttnn.CoreRangeSet([ttnn.CoreRange(ttnn.CoreCoord(x, 0), ttnn.CoreCoord(x, 0))])


def launch(tensors, source, x, *args):
    (kernel,) = program(br=source, args=args).kernels
    kernel.core_ranges = core(x)
    ttnn.generic_op(tensors, ttnn.ProgramDescriptor(kernels=[kernel]))


@pytest.fixture
def signal():
    device = ttnn.open_device(device_id=0)
    tensors = [full(device, 0.0), full(device, 0.0)]
    halves = device.create_sub_device_manager([ttnn.SubDevice([core(0)]), ttnn.SubDevice([core(1)])], 0)
    device.load_sub_device_manager(halves)
    semaphore = ttnn.create_global_semaphore(device, core(1), 0)
    address = ttnn.get_global_semaphore_address(semaphore)
    place = device.worker_core_from_logical_core(ttnn.CoreCoord(1, 0))
    launch(tensors, WAIT, 1, address)

    def send():
        device.set_sub_device_stall_group([ttnn.SubDeviceId(0)])
        launch(tensors, SIGNAL, 0, address, place.x, place.y)
        device.reset_sub_device_stall_group()

    yield send
    ttnn.synchronize_device(device)
    device.clear_loaded_sub_device_manager()
    ttnn.close_device(device)


def test_ends_the_wait(signal):
    signal()

"""memory_cases.py CASE [ARGUMENT]: uses the memory of one tensor for another."""

import sys

import ttnn
from programs import full


def open_device():
    return ttnn.open_device(device_id=0, trace_region_size=1 << 20)


def capture(device, function):
    function()  # a capture cannot build kernels
    trace = ttnn.begin_trace_capture(device, cq_id=0)
    result = function()
    ttnn.end_trace_capture(device, trace, cq_id=0)
    return trace, result


def replay(device, trace):
    ttnn.execute_trace(device, trace, cq_id=0, blocking=False)


def read_by(device, method):
    a = full(device, 1.0)
    trace, _ = capture(device, lambda: ttnn.neg(ttnn.neg(a)))
    later = full(device, 7.0)
    replay(device, trace)
    getattr(later, method)()


def two_traces(device, order):
    """The second's result lies where the first has an inner one."""
    a, b = full(device, 1.0), full(device, -2.0)
    traces = [capture(device, lambda: ttnn.neg(ttnn.neg(a))), capture(device, lambda: ttnn.neg(b))]
    for index in order:
        replay(device, traces[int(index)][0])
    print(ttnn.from_device(traces[1][1]).to_list()[0][0])


def captured_read(device):
    """The second trace's input is overwritten, and would be filled before a replay."""
    a = full(device, 1.0)
    trace, _ = capture(device, lambda: ttnn.neg(ttnn.neg(a)))
    later = full(device, 7.0)
    replay(device, trace)
    second = ttnn.begin_trace_capture(device, cq_id=0)
    ttnn.neg(later)
    ttnn.end_trace_capture(device, second, cq_id=0)


def reopened(device):
    """The inner results of the last call lie where the first device's tensors did."""
    _kept = [full(device, 1.0) for _ in range(8)]
    ttnn.close_device(device)
    device = open_device()
    ttnn.normalize_hw(full(device, 1.0, (1, 1, 32, 32)))
    return device


opened = open_device()
opened = globals()[sys.argv[1]](opened, *sys.argv[2:]) or opened
ttnn.synchronize_device(opened)
ttnn.close_device(opened)

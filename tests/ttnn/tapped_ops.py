"""tapped_ops.py SCENARIO: real ops on seeded data, for the tests of --tap and --find.

Each result that ttnn reads back is saved as OP.npy, and a line "OP NAME" goes to ops.txt.
"""

import sys
from pathlib import Path

import numpy as np
import ttnn

random = np.random.default_rng(1)
lines = []


def on_device(array, dtype=ttnn.bfloat16):
    values = array.astype(np.float32).ravel().tolist()
    tensor = ttnn.from_buffer(values, list(array.shape), ttnn.bfloat16, device, layout=ttnn.TILE_LAYOUT)
    return ttnn.to_device(ttnn.to_dtype(ttnn.from_device(tensor), dtype), device)


def noted(name, call, *tensors, **options):
    op = ttnn._ttnn.get_device_operation_id()
    result = call(*tensors, **options)
    np.save(f"{op}.npy", np.array(result.to_list(), dtype=np.float32))
    lines.append(f"{op} {name}\n")
    return result


def normal(*shape):
    return random.standard_normal(shape)


def add(inputs=ttnn.bfloat16, output=ttnn.bfloat16):
    noted("add", ttnn.add, on_device(normal(2, 96, 160), inputs), on_device(normal(2, 96, 160), inputs), dtype=output)


def formats():
    # The simulated Wormhole refuses float32 inputs, and a matmul with a float32 result, with or without a tap.
    for inputs, output in [(ttnn.bfloat16,) * 2, (ttnn.bfloat8_b,) * 2, (ttnn.bfloat16, ttnn.float32)]:
        add(inputs, output)
        if output != ttnn.float32 or device.arch() != ttnn.Arch.WORMHOLE_B0:
            left, right = on_device(normal(96, 64), inputs), on_device(normal(64, 128), inputs)
            noted("matmul", ttnn.matmul, left, right, dtype=output)


def chain(planted):
    """The sixth op divides a tensor by itself. A planted zero stays zero until then, and so becomes a NaN."""
    start = random.uniform(1, 2, (96, 160))
    start[70, 133] = planted
    x = on_device(start)
    for name in ["add", "multiply", "add", "multiply", "add"]:
        x = noted(name, getattr(ttnn, name), x, x)
    # Packed to bfloat16, a NaN would become an infinity.
    x = noted("divide", ttnn.divide, x, x, dtype=ttnn.float32)
    x = noted("clone", ttnn.clone, x)
    x = noted("concat", ttnn.concat, [x, x], dim=0)
    x = noted("slice", ttnn.slice, x, slice_start=[32, 0], slice_end=[128, 160])
    noted("clone", ttnn.clone, x)


device = ttnn.open_device(device_id=0)
{"add": add, "formats": formats, "nan": lambda: chain(0), "clean": lambda: chain(1)}[sys.argv[1]]()
ttnn.close_device(device)
Path("ops.txt").write_text("".join(lines))

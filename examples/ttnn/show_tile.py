"""An ordinary ttnn script, with a kernel that prints.

TT_METAL_DPRINT_CORES=0,0 tt-dprint exec -- python show_tile.py
"""

from pathlib import Path

import ttnn

TILE_BYTES = 2048

device = ttnn.open_device(device_id=0)
values = [float(10 * row + column) for row in range(32) for column in range(32)]
tensor = ttnn.from_buffer(values, [32, 32], ttnn.bfloat16, device, layout=ttnn.TILE_LAYOUT)
doubled = ttnn.add(tensor, tensor)

core = ttnn.CoreRangeSet([ttnn.CoreRange(ttnn.CoreCoord(0, 0), ttnn.CoreCoord(0, 0))])
kernel = ttnn.KernelDescriptor(
    kernel_source=str(Path(__file__).resolve().with_suffix(".cpp")),
    core_ranges=core,
    common_runtime_args=[doubled.buffer_address()],
    config=ttnn.ReaderConfigDescriptor(),
)
tiles = ttnn.CBFormatDescriptor(buffer_index=0, data_format=ttnn.bfloat16, page_size=TILE_BYTES)
buffer = ttnn.CBDescriptor(total_size=TILE_BYTES, core_ranges=core, format_descriptors=[tiles])
ttnn.generic_op([tensor, doubled], ttnn.ProgramDescriptor(kernels=[kernel], cbs=[buffer]))
ttnn.close_device(device)

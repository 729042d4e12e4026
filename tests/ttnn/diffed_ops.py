"""diffed_ops.py ops DTYPE... | chain good|planted|subtracting: real ops for the tests of `diff`.

Each result that ttnn reads back is saved as NAME.npy, and its op's id as NAME.op.
"""

import sys
from functools import partial
from pathlib import Path

import numpy as np
import ttnn

TILE_BYTES = 2048
KERNELS = Path(ttnn.__file__).parent / "ttnn/cpp/ttnn/operations/eltwise/unary/device/kernels/dataflow"
PLANTED_PAGE = 34  # element [1, 70, 133] of the chain's tensor is in row 6, column 5 of this tile
PLANT = """if (i == get_common_arg_val<uint32_t>(0)) {
    reinterpret_cast<volatile uint16_t *>(get_write_ptr(0))[6 * 16 + 5] = 0x4300;
}
"""

device = ttnn.open_device(device_id=0)
random = np.random.default_rng(1)


def tensor(shape, dtype=ttnn.bfloat16):
    values = random.uniform(-1, 1, shape).ravel().tolist()
    return ttnn.Tensor(values, list(shape), dtype, ttnn.TILE_LAYOUT, device)


def keep(name, operation):
    Path(f"{name}.op").write_text(str(ttnn._ttnn.get_device_operation_id()))
    result = operation()
    np.save(name, np.float32(result.to_list()))
    return result


def real_ops(dtypes):
    """An add of a batch with padding, and a matmul in which each core has a block of 2 x 2 tiles."""
    for name in dtypes:
        dtype = getattr(ttnn, name)
        a, b = tensor((2, 70, 100), dtype), tensor((2, 70, 100), dtype)
        keep(f"add-{name}", partial(ttnn.add, a, b))
        a, b = tensor((128, 64), dtype), tensor((64, 192), dtype)
        config = ttnn.MatmulMultiCoreReuseMultiCastProgramConfig(
            compute_with_storage_grid_size=(3, 2),
            in0_block_w=2,
            out_subblock_h=1,
            out_subblock_w=2,
            per_core_M=2,
            per_core_N=2,
            transpose_mcast=False,
            fused_activation=None,
        )
        compute = ttnn.init_device_compute_kernel_config(device.arch(), fp32_dest_acc_en=dtype == ttnn.float32)
        keep(f"matmul-{name}", partial(ttnn.matmul, a, b, program_config=config, compute_kernel_config=compute))


def copy_on_four_cores(source, bad_page):
    """ttnn's own reader and writer, of which the reader is a copy that spoils one element of `bad_page`."""
    original = (KERNELS / "reader_unary_interleaved_start_id.cpp").read_text()
    assert original.count("dfb.push_back(") == 1
    Path("planted_reader.cpp").write_text(original.replace("dfb.push_back(", PLANT + "dfb.push_back("))
    target = tensor(tuple(source.shape))
    cores = ttnn.CoreRangeSet([ttnn.CoreRange(ttnn.CoreCoord(0, 0), ttnn.CoreCoord(3, 0))])
    pages = source.buffer_num_pages() // 4

    def kernel(path, first_arguments, data, config):
        arguments = ttnn.RuntimeArgs()
        for x in range(4):
            arguments[x][0] = [data.buffer_address(), pages, x * pages]
        return ttnn.KernelDescriptor(
            kernel_source=str(path),
            core_ranges=cores,
            compile_time_args=first_arguments + ttnn.TensorAccessorArgs(data).get_compile_time_args(),
            runtime_args=arguments,
            common_runtime_args=[bad_page],
            config=config,
        )

    reader = kernel(Path("planted_reader.cpp").resolve(), [], source, ttnn.ReaderConfigDescriptor())
    writer = kernel(KERNELS / "writer_unary_interleaved_start_id.cpp", [0], target, ttnn.WriterConfigDescriptor())
    page = ttnn.CBFormatDescriptor(buffer_index=0, data_format=ttnn.bfloat16, page_size=TILE_BYTES)
    buffer = ttnn.CBDescriptor(total_size=2 * TILE_BYTES, core_ranges=cores, format_descriptors=[page])
    program = ttnn.ProgramDescriptor(kernels=[reader, writer], semaphores=[], cbs=[buffer])
    return lambda: ttnn.generic_op([source, target], program)


def chain(variant):
    a, b = tensor((2, 100, 140)), tensor((2, 100, 140))
    total = keep("sum", lambda: ttnn.add(a, b))
    copy = keep("copy", copy_on_four_cores(total, PLANTED_PAGE if variant == "planted" else 2**31))
    other = tensor((2, 100, 140))
    if variant == "subtracting":
        keep("last", lambda: ttnn.subtract(copy, other))
    else:
        keep("last", lambda: ttnn.add(copy, other))


if sys.argv[1] == "ops":
    real_ops(sys.argv[2:])
else:
    chain(sys.argv[2])
ttnn.close_device(device)

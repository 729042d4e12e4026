"""Runs a test's own kernels through ttnn.generic_op."""

import ttnn

TILE_BYTES = 2048
DATAFLOW_HEADERS = '#include "api/dataflow/dataflow_api.h"\n#include "api/debug/dprint.h"\n'
COMPUTE_HEADERS = '#include "api/compute/common.h"\n#include "api/debug/dprint.h"\n'


def full(device, value, shape=(32, 32)):
    return ttnn.full(shape, value, dtype=ttnn.bfloat16, layout=ttnn.TILE_LAYOUT, device=device)


def _kernel(source, headers, cores, config, arguments):
    kinds = ttnn.KernelDescriptor.SourceType
    is_file = source.endswith(".cpp")
    if not is_file and "kernel_main" not in source:
        source = f"{headers}void kernel_main() {{\n{source}\n}}\n"
    return ttnn.KernelDescriptor(
        kernel_source=source,
        source_type=kinds.FILE_PATH if is_file else kinds.SOURCE_CODE,
        core_ranges=cores,
        common_runtime_args=list(arguments),
        config=config,
    )


def program(*, br=None, nc=None, compute=None, last_core=(0, 0), cbs=None, semaphores=0, args=()):
    """Each kernel is a .cpp file's path, a whole source text, or the body of kernel_main().

    They run on the cores from (0, 0) to `last_core`. `cbs` maps a circular buffer's id to its number of bfloat16
    tiles. A kernel reads `args` with get_common_arg_val<uint32_t>(), so other values need no new build.
    """
    cores = ttnn.CoreRangeSet([ttnn.CoreRange(ttnn.CoreCoord(0, 0), ttnn.CoreCoord(*last_core))])
    kinds = (
        (br, DATAFLOW_HEADERS, ttnn.WriterConfigDescriptor),
        (nc, DATAFLOW_HEADERS, ttnn.ReaderConfigDescriptor),
        (compute, COMPUTE_HEADERS, ttnn.ComputeConfigDescriptor),
    )
    return ttnn.ProgramDescriptor(
        kernels=[_kernel(source, headers, cores, config(), args) for source, headers, config in kinds if source],
        semaphores=[ttnn.SemaphoreDescriptor(id=i, core_ranges=cores, initial_value=0) for i in range(semaphores)],
        cbs=[
            ttnn.CBDescriptor(
                total_size=tiles * TILE_BYTES,
                core_ranges=cores,
                format_descriptors=[
                    ttnn.CBFormatDescriptor(buffer_index=index, data_format=ttnn.bfloat16, page_size=TILE_BYTES)
                ],
            )
            for index, tiles in (cbs or {}).items()
        ],
    )


def run(device, *, tensors=None, wait=True, **kernels):
    """Runs program(**kernels) as one op, and returns the op's id."""
    tensors = tensors or [full(device, 1.0), full(device, 0.0)]
    op = ttnn._ttnn.get_device_operation_id()
    ttnn.generic_op(tensors, program(**kernels))
    if wait:
        ttnn.synchronize_device(device)
    return op

"""break_op.py add|matmul: runs a real ttnn op, with a fault planted in a copy of one of its kernels on one core."""

import os
import re
import sys
from importlib.util import find_spec
from pathlib import Path

OPERATIONS = Path("ttnn/cpp/ttnn/operations")
ROOT = Path(find_spec("ttnn").origin).parent


def skip_on_core(kernels, statement, x, y):
    """Copies the kernels, so that one core leaves out each statement that matches. Their line numbers stay."""
    condition = f"if (get_absolute_logical_x() != {x} || get_absolute_logical_y() != {y}) "
    for original in (ROOT / OPERATIONS).glob(kernels):
        copy = Path(os.environ["TT_METAL_KERNEL_PATH"]) / original.relative_to(ROOT)
        copy.parent.mkdir(parents=True, exist_ok=True)
        text = re.sub(statement, lambda match: condition + match[0], original.read_text())
        # A quoted include may name a neighbour of the original.
        for neighbour in original.parent.glob("*.h*"):
            text = text.replace(f'#include "{neighbour.name}"', f'#include "{neighbour}"')
        copy.write_text(text)


def add(ttnn, device):
    skip_on_core(
        "eltwise/binary_ng/device/kernels_ng/dataflow/reader_interleaved_no_bcast.cpp",
        r"\w+_b\.push_back\(onetile\)",
        2,
        2,
    )
    a = ttnn.full([256, 288], 1.0, dtype=ttnn.bfloat16, layout=ttnn.TILE_LAYOUT, device=device)
    ttnn.add(a, a)


def matmul(ttnn, device):
    skip_on_core(
        "matmul/device/kernels/dataflow/reader_bmm_tile_layout_in0_receiver*.cpp", r"\w*sender_sem\w*\.up\(", 3, 2
    )
    a = ttnn.full([256, 256], 1.0, dtype=ttnn.bfloat16, layout=ttnn.TILE_LAYOUT, device=device)
    config = ttnn.MatmulMultiCoreReuseMultiCastProgramConfig(
        compute_with_storage_grid_size=(8, 8),
        in0_block_w=1,
        out_subblock_h=1,
        out_subblock_w=1,
        per_core_M=1,
        per_core_N=1,
        transpose_mcast=False,
        fused_activation=None,
    )
    ttnn.matmul(a, a, program_config=config)


def main():
    os.environ.setdefault("TT_METAL_KERNEL_PATH", str(Path("kernels").resolve()))
    Path(os.environ["TT_METAL_KERNEL_PATH"]).mkdir(exist_ok=True)
    import ttnn  # it reads that variable

    device = ttnn.open_device(device_id=0)
    {"add": add, "matmul": matmul}[sys.argv[1]](ttnn, device)
    ttnn.synchronize_device(device)
    ttnn.close_device(device)


main()
